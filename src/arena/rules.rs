//! The part of the game that server and client both run.

use std::sync::Arc;

use glam::Vec2;
use hindsight_netcode::{PlayerId, Seconds, Tick, TickRate};
use serde::{Deserialize, Serialize};

use super::tuning::EARLIEST_RESPAWN;
use super::units::AIM_BITS;
use super::{Angle, Arena, Steer, Taken, Weapon, World, movement, pickups, weapons};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Mode {
    /// Everybody against everybody
    #[default]
    Ffa,
    /// Orange against blue
    Teams,
}

/// How a round is won.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub mode: Mode,
    /// 0 for none.
    pub score_limit: u16,
    /// In seconds. 0 for none.
    pub time_limit: u32,
    /// Shots are judged, but do nothing, and the round never ends.
    pub practice: bool,
}

impl Default for Terms {
    fn default() -> Self {
        Self { mode: Mode::Ffa, score_limit: 20, time_limit: 5 * 60, practice: false }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rules {
    pub arena: Arc<Arena>,
    pub tick_rate: TickRate,
    pub terms: Terms,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub steer: Steer,
    /// The top byte of an [`Angle`]. A player who has fallen silent has none.
    pub aim: Option<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Press {
    /// With a [mark](weapons::mark), if there is anybody to aim at.
    Fire(Weapon, Angle, Option<Vec2>),
    Dash(Angle),
    /// Skips the rest of the wait after a death.
    Respawn,
}

impl Rules {
    pub fn empty_world(&self) -> World {
        World { pickups: vec![Taken::default(); self.arena.pickups.len()], ..World::default() }
    }

    /// `None` if the round has no time limit.
    pub fn time_left(&self, world: &World) -> Option<Seconds> {
        let played = self.tick_rate.seconds(world.round.elapsed.into());
        (self.terms.time_limit > 0 && !self.terms.practice)
            .then(|| (f64::from(self.terms.time_limit) - played).max(0.0))
    }

    pub fn allows(&self, world: &World, player: PlayerId, press: Press, tick: Tick) -> bool {
        let (rate, Some(player)) = (self.tick_rate, world.player(player)) else { return false };
        match press {
            Press::Fire(weapon, ..) => !world.round.is_over() && weapons::can_fire(player, weapon, tick, rate),
            Press::Dash(_) => movement::can_dash(player, tick, rate),
            Press::Respawn => !player.is_alive() && tick - player.died_at >= rate.ticks(EARLIEST_RESPAWN),
        }
    }
}

/// One tick, as both sides play it.
impl Rules {
    pub fn steer(&self, world: &mut World, player: PlayerId, input: Input) {
        let Some(player) = world.player_mut(player).filter(|player| player.is_alive()) else { return };
        player.steer = input.steer;
        player.aim = input.aim.map_or(player.aim, |aim| Angle(u16::from(aim) << 8).coarse(AIM_BITS));
    }

    pub fn press(&self, world: &mut World, id: PlayerId, press: Press, tick: Tick) -> bool {
        let allowed = self.allows(world, id, press, tick);
        match (world.player_mut(id).filter(|_| allowed), press) {
            (Some(player), Press::Fire(weapon, angle, _)) => weapons::fire(player, weapon, angle, tick),
            (Some(player), Press::Dash(angle)) => movement::dash(player, angle, tick),
            // Only the server knows where a player comes back.
            (None, _) | (_, Press::Respawn) => {}
        }
        allowed
    }

    pub fn step(&self, world: &mut World, tick: Tick) {
        world.tick = tick;
        movement::step(self, &mut world.players, tick);
        pickups::step(self, world);
        let clock = if world.round.is_over() { &mut world.round.over_for } else { &mut world.round.elapsed };
        *clock = clock.saturating_add(1);
    }
}

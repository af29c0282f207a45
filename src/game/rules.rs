//! The arena shooter as the netcode sees it: the part of the game that server and client both run.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::tuning::{EARLIEST_RESPAWN, RADIUS, RUN_SPEED};
use super::{Angle, Arena, Steer, Taken, Weapon, World, blend, codec, movement, pickups, weapons};
use crate::Seconds;
use crate::netcode::{Game, PlayerId, Snapshot, Tick, TickRate};
use crate::wire::Malformed;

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
    /// The top byte of an [`Angle`]: no finer than it is drawn.
    pub aim: u8,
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

impl Game for Rules {
    type World = World;
    type Input = Input;
    type Press = Press;

    const SNAP_DISTANCE: f32 = 5.0 * RADIUS;

    fn tick_rate(&self) -> TickRate {
        self.tick_rate
    }

    fn steer(&self, world: &mut World, player: PlayerId, input: Option<Input>) {
        let Some(player) = world.player_mut(player).filter(|player| player.is_alive()) else { return };
        player.steer = input.map_or(Steer::default(), |input| input.steer.legal());
        player.aim = input.map_or(player.aim, |input| Angle(u16::from(input.aim) << 8));
    }

    fn press(&self, world: &mut World, id: PlayerId, press: Press, tick: Tick) -> bool {
        let allowed = self.allows(world, id, press, tick);
        match (world.player_mut(id).filter(|_| allowed), press) {
            (Some(player), Press::Fire(weapon, angle, _)) => weapons::fire(player, weapon, angle, tick),
            (Some(player), Press::Dash(angle)) => movement::dash(player, angle, tick),
            // Only the server knows where a player comes back.
            (None, _) | (_, Press::Respawn) => {}
        }
        allowed
    }

    fn step(&self, world: &mut World, tick: Tick) {
        world.tick = tick;
        movement::step(self, &mut world.players, tick);
        pickups::step(self, world);
        let clock = if world.round.is_over() { &mut world.round.over_for } else { &mut world.round.elapsed };
        *clock = clock.saturating_add(1);
    }

    fn position(world: &World, player: PlayerId) -> Option<Vec2> {
        world.player(player).filter(|player| player.is_alive()).map(|player| player.position)
    }

    fn blend(&self, from: &World, to: &World, share: f32) -> World {
        blend::blend(from, to, share, self.tick_rate)
    }

    fn encode(&self, world: &World, expected: &Snapshot<Self>) -> Vec<u8> {
        codec::encode(world, expected)
    }

    fn decode(&self, bytes: &[u8], expected: &Snapshot<Self>) -> Result<World, Malformed> {
        codec::decode(bytes, expected, &self.arena)
    }

    fn narrow(world: &mut World, player: PlayerId, horizon: Seconds) {
        let centre = world.player(player).map(|player| player.position);
        // Two who run at each other, with room for a dash and for the ticks until the next snapshot.
        let reach = 2.0 * RUN_SPEED * horizon as f32 + 10.0 * RADIUS;
        world
            .players
            .retain(|other| centre.is_some_and(|centre| centre.distance_squared(other.position) < reach * reach));
    }

    fn moves_alike(a: Input, b: Input) -> bool {
        a.steer == b.steer
    }
}

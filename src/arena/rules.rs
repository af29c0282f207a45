//! The part of the game that server and client both run.

use std::cmp::Ordering;
use std::sync::Arc;

use glam::Vec2;
use hindsight_netcode::{PlayerId, Seconds, Tick, TickRate};
use serde::{Deserialize, Serialize};

use super::modes::ModeRules;
use super::tuning::EARLIEST_RESPAWN;
use super::units::AIM_BITS;
use super::{Angle, Arena, Mode, PickupState, Round, Scores, Steer, Team, Weapon, World, movement, pickups, weapons};

/// How a round is won.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub mode: Mode,
    pub score_limit: ScoreLimit,
    /// In seconds. 0 for none.
    pub time_limit: u32,
    /// Shots are judged, but do nothing, and the round never ends.
    pub practice: bool,
    /// Enemies are seen, and sent, only in a team's line of sight.
    pub fog: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum ScoreLimit {
    /// The mode's own, for the number of players.
    Default,
    /// 0 for none.
    Fixed(u16),
}

impl ScoreLimit {
    pub const NONE: Self = Self::Fixed(0);
}

impl Default for Terms {
    fn default() -> Self {
        Self { mode: Mode::Ffa, score_limit: ScoreLimit::Fixed(20), time_limit: 5 * 60, practice: false, fog: false }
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

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome {
    Draw,
    Team(Team),
    Player(PlayerId),
}

impl Rules {
    pub fn empty_world(&self) -> World {
        World { pickups: vec![PickupState::default(); self.arena.pickups.len()], ..World::default() }
    }

    /// `None` if the round has no time limit.
    pub fn time_left(&self, world: &World) -> Option<Seconds> {
        let is_timed = self.terms.time_limit > 0 && !self.terms.practice && !world.round.is_warm_up;
        is_timed.then(|| (f64::from(self.terms.time_limit) - self.played(&world.round)).max(0.0))
    }

    pub fn played(&self, round: &Round) -> Seconds {
        self.tick_rate.seconds(round.elapsed.into())
    }

    /// 0 for none.
    pub fn score_limit(&self, round: &Round) -> u16 {
        match self.terms.score_limit {
            ScoreLimit::Default => self.terms.mode.rules().default_limit(round.crowd.into()),
            ScoreLimit::Fixed(limit) => limit,
        }
    }

    /// The mode whose rules hold now. In a warm-up, and between rounds, it is a plain fight.
    pub fn mode_now(&self, round: &Round) -> &'static dyn ModeRules {
        if round.is_live() { self.terms.mode } else { Mode::Ffa }.rules()
    }

    /// Who is ahead, and with what score.
    pub fn standing(&self, round: &Round, scores: &Scores) -> (Outcome, u16) {
        let facts = self.terms.mode.facts();
        let of_teams = Team::ALL.into_iter().map(Outcome::Team).zip(round.team_scores).filter(|_| facts.has_teams);
        let of_players = scores.0.iter().filter(|_| !facts.has_teams);
        let of_players = of_players.map(|(&id, &score)| (Outcome::Player(id), facts.score_of(score)));
        let best = of_teams.chain(of_players).reduce(|best, next| match next.1.cmp(&best.1) {
            Ordering::Greater => next,
            Ordering::Equal => (Outcome::Draw, best.1),
            Ordering::Less => best,
        });
        best.unwrap_or((Outcome::Draw, 0))
    }

    pub fn allows(&self, world: &World, player: PlayerId, press: Press, tick: Tick) -> bool {
        let Some(player) = world.player(player) else { return false };
        let rate = self.tick_rate;
        match press {
            _ if world.round.is_paused => false,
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

    pub fn lets_respawn(&self, world: &World) -> bool {
        self.mode_now(&world.round).lets_respawn(self, world)
    }

    pub fn step(&self, world: &mut World, tick: Tick) {
        world.tick = tick;
        if world.round.is_paused {
            return;
        }
        movement::step(self, &mut world.players, tick);
        pickups::step(self, world);
        let clock = if world.round.is_over() { &mut world.round.over_for } else { &mut world.round.elapsed };
        *clock = clock.saturating_add(1);
        self.mode_now(&world.round).step(self, world);
    }
}

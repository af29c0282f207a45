//! What a player may see. Nothing else is sent to them, so a modified client sees no more.

use glam::Vec2;
use hindsight_netcode::{PlayerId, Seconds};

use super::tuning::{DASH_SPEED, DASH_TIME, RADIUS, RUN_SPEED};
use super::{Rules, Taken, World};

/// The most of a large arena that a window of any shape shows.
pub const SCREEN: Vec2 = Vec2::new(108.0 * RADIUS, 60.0 * RADIUS);
/// For half a player with their name, a camera that trails, and a runner's way from one snapshot to the next.
const EDGE: f32 = 7.0 * RADIUS;

/// The part of the arena that may be on one player's screen.
#[derive(Debug, Clone, Copy)]
pub struct Area {
    pub min: Vec2,
    pub max: Vec2,
}

impl Area {
    /// The screen of a camera that follows `focus`, and keeps inside the arena.
    pub fn screen(arena: Vec2, focus: Vec2) -> Self {
        let min = (focus - SCREEN / 2.0).min(arena - SCREEN).max(Vec2::ZERO);
        Self { min, max: min + SCREEN }
    }

    /// All that may come on a player's screen while they play on for `lookahead`. A spectator follows the leader.
    pub fn of(rules: &Rules, world: &World, player: PlayerId, lookahead: Seconds) -> Self {
        let size = rules.arena.size;
        let focus = world.player(player).or(world.player(world.round.leader)).map_or(size / 2.0, |it| it.position);
        let dashing = lookahead.min(1.5 * DASH_TIME) as f32;
        let travel = RUN_SPEED * lookahead as f32 + (DASH_SPEED - RUN_SPEED) * dashing;
        Self { min: Self::screen(size, focus - travel).min - EDGE, max: Self::screen(size, focus + travel).max + EDGE }
    }

    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }
}

/// The world without what is off a player's screen. `None` if the whole arena is on it.
pub fn visible(rules: &Rules, world: &World, player: PlayerId, lookahead: Seconds) -> Option<World> {
    if rules.arena.size.cmple(SCREEN + EDGE).all() {
        return None;
    }
    let (area, time) = (Area::of(rules, world, player, lookahead), rules.tick_rate.time_of(world.tick));
    let mut seen = world.clone();
    seen.players.retain(|other| area.contains(other.position));
    seen.rockets.retain(|rocket| {
        area.contains(rocket.burst.unwrap_or_else(|| rocket.position(&rules.arena, time, rules.tick_rate)))
    });
    for (taken, pickup) in seen.pickups.iter_mut().zip(&rules.arena.pickups) {
        if !area.contains(pickup.position) {
            *taken = Taken::default();
        }
    }
    Some(seen)
}

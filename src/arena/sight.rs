//! What a player may see. Nothing else is sent to them, so a modified client sees no more.

use glam::Vec2;
use hindsight_netcode::{PlayerId, Seconds};

use super::tuning::{DASH_SPEED, DASH_TIME, DEVICE_REACH, RADIUS, RUN_SPEED, THROW_SPEED, THROW_TIME};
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

    /// All that may come on the screen of a player who gets no further than `travel` from `focus`.
    pub fn around(arena: Vec2, focus: Vec2, travel: f32) -> Self {
        Self {
            min: Self::screen(arena, focus - travel).min - EDGE,
            max: Self::screen(arena, focus + travel).max + EDGE,
        }
    }

    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }
}

/// Where a player's camera is. A spectator follows the leader.
pub fn focus_of(rules: &Rules, world: &World, player: PlayerId) -> Vec2 {
    let followed = world.player(player).or(world.player(world.round.leader));
    followed.map_or(rules.arena.size / 2.0, |followed| followed.position)
}

/// Where a player's camera may be within `lookahead`: each place, and how far from it.
fn viewpoints(rules: &Rules, world: &World, player: PlayerId, lookahead: Seconds) -> Vec<(Vec2, f32)> {
    let focus = focus_of(rules, world, player);
    let dashing = lookahead.min(1.5 * DASH_TIME) as f32;
    let on_foot = RUN_SPEED * lookahead as f32 + (DASH_SPEED - RUN_SPEED) * dashing;
    let is_in_reach = |device: Vec2| device.distance(focus) < on_foot + DEVICE_REACH;
    let is_thrown = world.player(player).is_some_and(|it| it.is_thrown(world.tick, rules.tick_rate));
    let may_be_thrown = is_thrown || rules.arena.pads.iter().any(|pad| is_in_reach(pad.position));
    let thrown = if may_be_thrown { (THROW_SPEED - RUN_SPEED) * lookahead.min(THROW_TIME) as f32 } else { 0.0 };
    let exits = rules.arena.warps().filter(|&(entrance, _)| is_in_reach(entrance)).map(|(_, exit)| (exit, on_foot));
    [(focus, on_foot + thrown)].into_iter().chain(exits).collect()
}

/// The world without what is off a player's screen. `None` if the whole arena is on it.
pub fn visible(rules: &Rules, world: &World, player: PlayerId, lookahead: Seconds) -> Option<World> {
    if rules.arena.size.cmple(SCREEN + EDGE).all() {
        return None;
    }
    let viewpoints = viewpoints(rules, world, player, lookahead).into_iter();
    let areas = Vec::from_iter(viewpoints.map(|(focus, travel)| Area::around(rules.arena.size, focus, travel)));
    let is_on_screen = |point| areas.iter().any(|area| area.contains(point));
    let time = rules.tick_rate.time_of(world.tick);
    let mut seen = world.clone();
    seen.players.retain(|other| is_on_screen(other.position));
    seen.rockets.retain(|rocket| {
        is_on_screen(rocket.burst.unwrap_or_else(|| rocket.position(&rules.arena, time, rules.tick_rate)))
    });
    for (taken, pickup) in seen.pickups.iter_mut().zip(&rules.arena.pickups) {
        if !is_on_screen(pickup.position) {
            *taken = Taken::default();
        }
    }
    Some(seen)
}

//! How a bot follows a route, and keeps out of pits.

use glam::Vec2;
use hindsight_netcode::{Seconds, Tick};

use crate::arena::paths::PIT_MARGIN;
use crate::arena::tuning::{DEVICE_REACH, RADIUS, RUN_SPEED};
use crate::arena::{Arena, Player, hazards};

const ROUTE_LIFE: Seconds = 1.5;
/// A goal that has moved further than this needs a new route.
const GOAL_SLACK: f32 = 6.0 * RADIUS;
const LONGEST_SHORT_CUT: f32 = 24.0 * RADIUS;
/// A runner needs about this long to stop.
const BRAKING_TIME: f32 = 0.12;

#[derive(Default)]
pub struct Navigator {
    /// The last place first.
    route: Vec<Vec2>,
    goal: Vec2,
    planned_at: Seconds,
    /// A long way round is kept to its end. Turning to each goal that seems nearer would be pacing to and fro.
    is_long_way: bool,
    /// When the player last arrived somewhere by other means than walking.
    arrived_at: Tick,
}

impl Navigator {
    /// Which way to run. `None` if there is no way, or only a long one and the goal is not `worth_a_long_way`.
    pub fn head_for(
        &mut self,
        goal: Vec2,
        worth_a_long_way: bool,
        arena: &Arena,
        me: &Player,
        now: Seconds,
    ) -> Option<Vec2> {
        let arrived_at = me.spawned_at.max(me.warped_at).max(me.thrown_at);
        if arrived_at != self.arrived_at {
            *self = Self { arrived_at, ..Self::default() };
        }
        // It takes stepping off a pad or a teleporter to use it again.
        if let Some(device) = devices(arena).find(|&device| hazards::is_on(device, me.position)) {
            self.route.clear();
            return Some(way_off(arena, device, goal));
        }
        let is_stale = now > self.planned_at + ROUTE_LIFE;
        let has_new_goal = !self.is_long_way && self.goal.distance(goal) > GOAL_SLACK;
        if self.route.is_empty() || is_stale || has_new_goal {
            self.plan(goal, worth_a_long_way, arena, me.position, now);
        }
        // Cut corners: drop every place that has a straight way to the one after it.
        while let [.., after, _] = self.route[..]
            && me.position.distance(after) < LONGEST_SHORT_CUT
            && is_walkable(arena, me.position, after)
        {
            self.route.pop();
        }
        self.route.last().map(|&next| (next - me.position).normalize_or_zero())
    }

    fn plan(&mut self, goal: Vec2, worth_a_long_way: bool, arena: &Arena, from: Vec2, now: Seconds) {
        let paths = arena.paths();
        self.planned_at = now;
        if let Some(route) = paths.short_route(arena, from, goal) {
            self.route = route;
            self.goal = goal;
            self.is_long_way = false;
            return;
        }
        if self.is_long_way && self.route.len() > 1 {
            let is_on_it = self.route.last().is_some_and(|&next| is_walkable(arena, from, next));
            if !is_on_it {
                self.route = paths.any_route(arena, from, self.goal).unwrap_or_default();
            }
            return;
        }
        self.route = worth_a_long_way.then(|| paths.any_route(arena, from, goal)).flatten().unwrap_or_default();
        self.goal = goal;
        self.is_long_way = !self.route.is_empty();
    }
}

fn devices(arena: &Arena) -> impl Iterator<Item = Vec2> {
    arena.pads.iter().map(|pad| pad.position).chain(arena.warps().map(|(entrance, _)| entrance))
}

fn way_off(arena: &Arena, device: Vec2, goal: Vec2) -> Vec2 {
    let towards = (goal - device).normalize_or(Vec2::X);
    let ways = [towards, towards.perp(), -towards.perp(), -towards];
    ways.into_iter().find(|&way| is_walkable(arena, device, device + way * 2.0 * DEVICE_REACH)).unwrap_or(towards)
}

/// Whether a player can run straight from one place to another, and meet nothing but what is at either end.
pub fn is_walkable(arena: &Arena, from: Vec2, to: Vec2) -> bool {
    let (direction, length) = (to - from).normalize_and_length();
    let aside = direction.perp() * 0.9 * RADIUS;
    let is_in_the_way = |device: Vec2| {
        let along = direction.dot(device - from).clamp(0.0, length);
        device != to && along > 0.0 && device.distance(from + direction * along) < DEVICE_REACH + 0.4 * RADIUS
    };
    let is_safe = |step: u16| {
        let place = from.move_towards(to, f32::from(step) * RADIUS);
        arena.pit_near(place).is_none_or(|gap| gap.distance > 0.6 * PIT_MARGIN)
    };
    [aside, Vec2::ZERO, -aside].into_iter().all(|edge| arena.is_clear(from + edge, to + edge))
        && !devices(arena).any(is_in_the_way)
        && (arena.pits.is_empty() || (1..=length.ceil() as u16).all(is_safe))
}

/// `movement`, unless that leads into a pit.
pub fn keeping_safe(movement: Vec2, arena: &Arena, me: &Player) -> Vec2 {
    let run = me.velocity.clamp_length_max(RUN_SPEED) * BRAKING_TIME;
    let mut ahead = [0.5, 1.0].into_iter().filter_map(|share| arena.pit_near(me.position + run * share));
    let Some(pit) = ahead.find(|gap| gap.distance < 0.5 * PIT_MARGIN) else { return movement };
    let along_edge = movement - pit.normal * movement.dot(pit.normal).min(0.0);
    (along_edge + pit.normal).normalize_or_zero()
}

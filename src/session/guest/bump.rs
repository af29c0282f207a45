//! Which way a bump goes.

use glam::Vec2;

use crate::arena::tuning::RADIUS;
use crate::arena::{Arena, Player};

/// As far as can be, short of a correction that is too large to smooth.
const LENGTH: f32 = 4.5 * RADIUS;
/// From the key to the correction, in seconds.
const DURATION: f32 = 0.35;
const DIRECTIONS: u8 = 8;

/// Across the player's path, where a correction shows best, and into ground that stays open as they run on.
pub fn error(arena: &Arena, player: &Player) -> Vec2 {
    let heading = player.velocity.try_normalize().unwrap_or(Vec2::Y);
    let inward = (arena.size / 2.0 - player.position).normalize_or_zero();
    let run = arena.ray(player.position, heading, player.velocity.length() * DURATION + RADIUS) - RADIUS;
    let path = [0.0, 0.5, 0.75, 1.0].map(|share| player.position + heading * run.max(0.0) * share);
    let merit = |direction: &Vec2| {
        let room = path.iter().map(|&place| arena.ray(place, *direction, LENGTH + RADIUS)).fold(f32::MAX, f32::min);
        // A runner would paint over a gap that lay along their path.
        let across = if player.velocity == Vec2::ZERO { 4.0 } else { 30.0 };
        10.0 * room + across * heading.perp_dot(*direction).abs() + direction.dot(inward)
    };
    let turn = |step| Vec2::from_angle(std::f32::consts::TAU * f32::from(step) / f32::from(DIRECTIONS));
    let directions = (0..DIRECTIONS).map(|step| heading.rotate(turn(step)));
    LENGTH * directions.max_by(|a, b| merit(a).total_cmp(&merit(b))).unwrap_or(Vec2::X)
}

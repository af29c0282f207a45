//! Keeps the local player from being drawn inside anything solid.
//!
//! The player is drawn in the present and the others in the past. So somebody whom they are pushing has yet to give way
//! on their screen, and smoothing may cut a corner. The player is then drawn short of their place, until there is room.

use glam::Vec2;
use hindsight_netcode::Seconds;

use crate::arena::tuning::{RADIUS, RUN_SPEED};
use crate::arena::{Arena, Player, World};

const CATCH_UP_SPEED: f32 = 1.5 * RUN_SPEED;
/// Any further from their place, and they are caught behind something that they have really passed.
const MAX_OFFSET: f32 = 8.0 * RADIUS;
/// The rules themselves leave overlaps this small.
const TOLERANCE: f32 = 0.03 * RADIUS;
const PASSES: usize = 8;

/// From where the player would be drawn to where they are, given the offset of `elapsed` ago.
pub fn offset(last: Vec2, elapsed: Seconds, arena: &Arena, world: &World, own: &Player) -> Vec2 {
    let kept = if last.length() < MAX_OFFSET { last } else { Vec2::ZERO };
    let mut offset = kept.move_towards(Vec2::ZERO, CATCH_UP_SPEED * elapsed as f32);
    for _ in 0..PASSES {
        let place = own.position + offset;
        let from_walls = arena.contact(place).map(|contact| contact.normal * contact.depth);
        let from_players = world.living().filter(|other| other.id != own.id).map(|other| {
            let (away, distance) = (place - other.position).normalize_and_length();
            away * (2.0 * RADIUS - distance).max(0.0)
        });
        let deepest = from_players.chain(from_walls).max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        match deepest.filter(|push| push.length() > TOLERANCE) {
            Some(push) => offset += push,
            None => break,
        }
    }
    offset
}

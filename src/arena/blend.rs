//! The world between two snapshots.

use glam::Vec2;
use hindsight_netcode::TickRate;

use super::World;

/// Places and aims move. Everything else stays as in `from` until `to` is reached.
pub fn blend(from: &World, to: &World, share: f32, rate: TickRate) -> World {
    if share >= 1.0 {
        return to.clone();
    }
    let span = rate.seconds(to.tick - from.tick) as f32;
    let mut world = from.clone();
    for (place, player) in world.players.iter_mut().enumerate() {
        // Nobody slides from where they died or teleported.
        if let Some(next) = to.player_near(place, player.id).filter(|next| next.body_id() == player.body_id()) {
            player.position =
                curve(player.position, player.velocity * span, next.position, next.velocity * span, share);
            player.velocity = player.velocity.lerp(next.velocity, share);
            player.aim = player.aim.towards(next.aim, share);
        }
    }
    world
}

/// A Hermite curve. It uses the velocity at both ends, so a turn stays round even at 15 snapshots a second.
fn curve(start: Vec2, start_pace: Vec2, end: Vec2, end_pace: Vec2, t: f32) -> Vec2 {
    // A dash that has only just begun would otherwise swing the path backwards.
    let limit = 2.5 * start.distance(end);
    let start_pace = start_pace.clamp_length_max(limit);
    let end_pace = end_pace.clamp_length_max(limit);
    start + (end - start) * t * t * (3.0 - 2.0 * t) + (start_pace * (1.0 - t) - end_pace * t) * t * (1.0 - t)
}

//! Where a player comes into play.

use glam::Vec2;

use super::sight::Area;
use super::tuning::{MAX_HEALTH, RADIUS};
use super::units::{AIM_BITS, POSITION_STEPS, round_to};
use super::{Angle, Arena, Player, Spawn, World};

/// A spawn this far from every enemy is as good as any, which keeps spawns hard to predict and fights easy to find.
const SAFE_DISTANCE: f32 = 32.0 * RADIUS;
/// An enemy who is nearer than this is round the corner at once.
const TOO_NEAR: f32 = 5.0 * RADIUS;

/// `player` at the start of a new life.
pub fn spawn(arena: &Arena, world: &World, player: &Player, dice: &mut fastrand::Rng) -> Player {
    let spot = best_spot(arena, world, player, dice);
    let Player { id, team, hits, .. } = *player;
    Player {
        position: round_to(spot, POSITION_STEPS),
        aim: Angle::of(arena.size / 2.0 - spot).coarse(AIM_BITS),
        health: MAX_HEALTH,
        spawned_at: world.tick,
        ..Player { id, team, hits, ..Player::default() }
    }
}

/// The safest that no enemy sees, on the team's own side if there is one there. If all are seen, the safest there.
fn best_spot(arena: &Arena, world: &World, player: &Player, dice: &mut fastrand::Rng) -> Vec2 {
    let is_own = |spawn: &Spawn| player.team.is_some() && spawn.team == player.team;
    // Team mates count for a little too, so that they do not land on each other.
    let safety = |spot: Vec2| {
        let weight = |other: &Player| if other.is_enemy_of(player) { 1.0 } else { 8.0 };
        world.living().map(|other| other.position.distance(spot) * weight(other)).fold(SAFE_DISTANCE, f32::min)
    };
    let mut rate =
        |spawn: &Spawn| safety(spawn.position) + dice.f32() + if is_own(spawn) { 2.0 * SAFE_DISTANCE } else { 0.0 };
    let mut rated = Vec::from_iter(arena.spawns.iter().map(|spawn| (rate(spawn), spawn.position)));
    rated.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut spots = rated.iter().map(|&(_, spot)| spot);
    spots.find(|&spot| !is_watched(arena, world, player, spot)).unwrap_or(rated[0].1)
}

/// Whether any enemy of `player` would see them at `spot`.
fn is_watched(arena: &Arena, world: &World, player: &Player, spot: Vec2) -> bool {
    let mut eyes = world.living().filter(|other| other.is_enemy_of(player)).map(|enemy| enemy.position);
    let sees = |eye| Area::screen(arena.size, eye).contains(spot) && !arena.hides(spot, eye);
    eyes.any(|eye| eye.distance(spot) < TOO_NEAR || sees(eye))
}

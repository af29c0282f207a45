//! Where a player comes into play.

use glam::Vec2;

use super::tuning::{MAX_HEALTH, RADIUS};
use super::units::{AIM_BITS, POSITION_STEPS, round_to};
use super::{Angle, Arena, Player, Rules, Spawn, Team, World, fog};

/// A spawn this far from every enemy is as good as any, which keeps spawns hard to predict and fights easy to find.
const SAFE_DISTANCE: f32 = 32.0 * RADIUS;
/// An enemy who is nearer than this is round the corner at once.
const TOO_NEAR: f32 = 5.0 * RADIUS;

/// `player` at the start of a new life.
pub fn spawn(rules: &Rules, world: &World, player: &Player, dice: &mut fastrand::Rng) -> Player {
    let spot = best_spot(rules, world, player, dice);
    let Player { id, team, hits, .. } = *player;
    Player {
        position: round_to(spot, POSITION_STEPS),
        aim: Angle::of(rules.arena.size / 2.0 - spot).coarse(AIM_BITS),
        health: MAX_HEALTH,
        spawned_at: world.tick,
        ..Player { id, team, hits, ..Player::default() }
    }
}

/// The safest that no enemy sees, on the team's own side if there is one there. If all are seen, the safest there.
fn best_spot(rules: &Rules, world: &World, player: &Player, dice: &mut fastrand::Rng) -> Vec2 {
    let arena = &rules.arena;
    let is_own = |spawn: &Spawn| player.team.is_some() && side_of(arena, spawn) == player.team;
    let keeps_to_side = !rules.terms.mode.rules().shares_spawns() && arena.spawns.iter().any(is_own);
    let allowed = arena.spawns.iter().filter(|spawn| !keeps_to_side || is_own(spawn));
    // Team mates count for a little too, so that they do not land on each other.
    let safety = |spot: Vec2| {
        let weight = |other: &Player| if other.is_enemy_of(player) { 1.0 } else { 8.0 };
        world.living().map(|other| other.position.distance(spot) * weight(other)).fold(SAFE_DISTANCE, f32::min)
    };
    let mut rate =
        |spawn: &Spawn| safety(spawn.position) + dice.f32() + if is_own(spawn) { 2.0 * SAFE_DISTANCE } else { 0.0 };
    let mut rated = Vec::from_iter(allowed.map(|spawn| (rate(spawn), spawn.position)));
    rated.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut spots = rated.iter().map(|&(_, spot)| spot);
    spots.find(|&spot| !is_watched(arena, world, player, spot)).unwrap_or(rated[0].1)
}

/// One that is marked for no team goes with the nearer flag, if there are flags.
fn side_of(arena: &Arena, spawn: &Spawn) -> Option<Team> {
    let nearer = |bases: [Vec2; 2]| {
        let [orange, blue] = bases.map(|base| base.distance(spawn.position));
        if orange < blue { Team::Orange } else { Team::Blue }
    };
    spawn.team.or(arena.flag_bases.map(nearer))
}

/// Whether any enemy of `player` would see them at `spot`.
fn is_watched(arena: &Arena, world: &World, player: &Player, spot: Vec2) -> bool {
    let mut eyes = world.living().filter(|other| other.is_enemy_of(player)).map(|enemy| enemy.position);
    eyes.any(|eye| eye.distance(spot) < TOO_NEAR || fog::sees(arena, eye, spot))
}

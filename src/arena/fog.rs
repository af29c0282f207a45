//! Fog: a player is sent only the enemies that their team can see, so no client can look through a wall.
//!
//! A player lives a round trip ahead of their snapshots. So that nobody pops in late, they are also sent whoever they
//! could see from where they may have got to by then. Their own game hides those until the line really is clear.

use glam::Vec2;
use hindsight_netcode::PlayerId;

use super::sight::Area;
use super::tuning::RADIUS;
use super::{Angle, Arena, Player, Rules, World};

/// What a team sees is worked out so many times a second.
const SPOTTING_RATE: i64 = 30;
/// For a target's own body, and their way from one snapshot to the next.
const TARGET_MARGIN: f32 = 1.5 * RADIUS;
/// In a larger match, fewer places are looked from.
const CROWD: usize = 32;

pub fn sees(arena: &Arena, eye: Vec2, place: Vec2) -> bool {
    Area::screen(arena.size, eye).contains(place) && !arena.hides(place, eye)
}

/// Notes whom the other team sees, once for all its members.
pub fn spot(rules: &Rules, world: &mut World) {
    if !(rules.terms.fog && rules.terms.mode.facts().has_teams) {
        return world.host_only.spotted.clear();
    }
    if world.tick.0 % (i64::from(rules.tick_rate.hz()) / SPOTTING_RATE).max(1) == 0 {
        let is_spotted = |target: &&Player| {
            let mut enemies = world.living().filter(|other| other.is_enemy_of(target));
            enemies.any(|enemy| sees(&rules.arena, enemy.position, target.position))
        };
        let mut spotted = Vec::from_iter(world.living().filter(is_spotted).map(|player| player.id));
        spotted.sort();
        world.host_only.spotted = spotted;
    }
}

pub fn is_spotted(world: &World, id: PlayerId) -> bool {
    world.host_only.spotted.binary_search(&id).is_ok()
}

/// Whether `target` is no secret to anybody who is playing. Only then may a mere watcher see them.
pub fn is_known_to_all(rules: &Rules, world: &World, target: &Player) -> bool {
    if target.team.is_some() {
        return is_spotted(world, target.id);
    }
    let mut others = world.living().filter(|other| other.id != target.id);
    others.all(|other| sees(&rules.arena, other.position, target.position))
}

/// The places that a player may be looking from by the time that they draw a snapshot.
pub struct Eyes(Vec<Vec2>);

impl Eyes {
    /// Each viewpoint is a place, and how far from it they may have got.
    pub fn new(arena: &Arena, world: &World, viewpoints: &[(Vec2, f32)]) -> Self {
        let shares: &[f32] = if world.players.len() > CROWD { &[0.8] } else { &[0.25, 0.55, 1.0] };
        let mut eyes = Vec::from_iter(viewpoints.iter().map(|&(place, _)| place));
        for &(place, travel) in viewpoints {
            for direction in (0..8).map(|eighth| Angle(eighth << 13).direction()) {
                let reach = (arena.ray(place, direction, travel + RADIUS) - RADIUS).max(0.0);
                let distances = shares.iter().map(|share| (share * travel).min(reach));
                eyes.extend(distances.map(|distance| place + direction * distance));
            }
        }
        eyes.dedup();
        Self(eyes)
    }

    pub fn may_see(&self, arena: &Arena, place: Vec2) -> bool {
        let edge = (place - self.0[0]).normalize_or_zero().perp();
        // The margin must not reach round the far side of a thin wall.
        let sides = [edge, -edge].map(|side| place + side * 0.95 * arena.ray(place, side, TARGET_MARGIN));
        self.0.iter().any(|&eye| [place, sides[0], sides[1]].into_iter().any(|part| arena.is_clear(eye, part)))
    }

    /// For what is small and stands still.
    pub fn see_now(&self, arena: &Arena, place: Vec2) -> bool {
        arena.is_clear(self.0[0], place)
    }
}

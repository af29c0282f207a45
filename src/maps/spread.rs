//! Spawns for a map that has none.

use glam::Vec2;

use crate::arena::tuning::TILE;
use crate::arena::{Arena, Spawn};

const FEWEST: usize = 8;
const MOST: usize = 64;
/// More open tiles than this are thinned out first.
const MAX_CANDIDATES: usize = 20_000;

/// Each is as far as can be from those before it. All are on ground that hangs together, so everybody can meet.
pub fn spawns(arena: &Arena, players: usize) -> Vec<Spawn> {
    let mainland = arena.paths().mainland();
    let stride = mainland.len() / MAX_CANDIDATES + 1;
    // The edge counts as a spawn further out, which keeps them out of the corners and from under the HUD.
    let room = |place: Vec2| 4.0 * place.min(arena.size - place).min_element();
    let mut candidates = Vec::from_iter(mainland.step_by(stride).map(|place| (room(place), place)));
    let mut spawns = Vec::new();
    while spawns.len() < (2 * players).clamp(FEWEST, MOST) {
        let best = candidates.iter().copied().max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, chosen)) = best.filter(|&(room, _)| room >= 2.0 * TILE) else { break };
        spawns.push(chosen.into());
        for (room, place) in candidates.iter_mut() {
            *room = room.min(place.distance(chosen));
        }
    }
    spawns
}

//! Finds a way round walls, on a grid of one player's width.

use glam::{IVec2, Vec2};
use pathfinding::prelude::astar;

use crate::arena::Arena;
use crate::arena::tuning::RADIUS;

const CELL: f32 = 2.0 * RADIUS;
/// A search that gets no further than this on a huge map settles for where it has got to.
const MAX_CELLS_SEARCHED: u32 = 1500;
const NEIGHBOURS: [[i32; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]];

fn centre(cell: IVec2) -> Vec2 {
    (cell.as_vec2() + 0.5) * CELL
}

/// The places to pass on the way from `from` to `to`, the last first.
pub fn route(arena: &Arena, from: Vec2, to: Vec2) -> Vec<Vec2> {
    let (start, goal) = ((from / CELL).as_ivec2(), (to / CELL).as_ivec2());
    let is_free = |cell| cell == start || arena.has_room_at(centre(cell));
    let steps = |&cell: &IVec2| {
        let is_open =
            move |step: &IVec2| [*step, step * IVec2::X, step * IVec2::Y].iter().all(|&part| is_free(cell + part));
        let open = NEIGHBOURS.map(IVec2::from).into_iter().filter(is_open);
        open.map(move |step| (cell + step, if step.x * step.y == 0 { 10 } else { 14 }))
    };
    // An overestimate: routes are a little longer than the best, and found far sooner.
    let estimate = |cell: &IVec2| (13.0 * (goal - cell).as_vec2().length()) as u32;
    let mut searched = 0;
    let is_done = |cell: &IVec2| {
        searched += 1;
        searched > MAX_CELLS_SEARCHED || ((goal - cell).abs().max_element() <= 1 && arena.is_clear(centre(*cell), to))
    };
    let cells = astar(&start, steps, estimate, is_done).map_or(Vec::new(), |(cells, _)| cells);
    [to].into_iter().chain(cells.into_iter().skip(1).rev().map(centre)).collect()
}

/// Whether a player can run straight from one place to another.
pub fn is_walkable(arena: &Arena, from: Vec2, to: Vec2) -> bool {
    let aside = (to - from).normalize_or_zero().perp() * 0.9 * RADIUS;
    [aside, Vec2::ZERO, -aside].into_iter().all(|edge| arena.is_clear(from + edge, to + edge))
}

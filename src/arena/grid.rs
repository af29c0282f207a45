//! Sorts shapes into a grid, so that a query looks at a few of them, however large the map.

use glam::{UVec2, Vec2};

use super::Shape;
use super::shape::edges;
use super::tuning::RADIUS;

/// Bounds the work of every query, whatever the map.
pub const MAX_IN_A_CELL: usize = 48;
const CELL: f32 = 4.0;

#[derive(Debug, Clone)]
pub struct Grid {
    cells: UVec2,
    /// For each cell, the shapes within a player's radius of it.
    nearby: Vec<Vec<u16>>,
}

impl Grid {
    /// It fails with a place where there are too many.
    pub fn new(shapes: &[Shape], size: Vec2) -> Result<Self, Vec2> {
        let cells = if shapes.is_empty() { UVec2::ONE } else { (size / CELL).ceil().as_uvec2() };
        let mut grid = Self { cells, nearby: vec![Vec::new(); cells.element_product() as usize] };
        for (shape, index) in shapes.iter().zip(0..) {
            let (min, max) = shape.bounds();
            for y in grid.cell_of(min - RADIUS).y..=grid.cell_of(max + RADIUS).y {
                let Some((left, right)) = span(shape, y as f32 * CELL, (y + 1) as f32 * CELL) else { continue };
                for x in grid.cell_of(Vec2::splat(left)).x..=grid.cell_of(Vec2::splat(right)).x {
                    let listed = &mut grid.nearby[(y * cells.x + x) as usize];
                    if listed.len() == MAX_IN_A_CELL {
                        return Err(UVec2::new(x, y).as_vec2() * CELL);
                    }
                    listed.push(index);
                }
            }
        }
        Ok(grid)
    }

    fn cell_of(&self, point: Vec2) -> UVec2 {
        (point / CELL).as_uvec2().min(self.cells - 1)
    }

    /// Those of `shapes`, which it was made from, that may be within a player's radius of `point`.
    #[inline]
    pub fn near<'a>(&'a self, shapes: &'a [Shape], point: Vec2) -> impl Iterator<Item = &'a Shape> {
        let cell = self.cell_of(point);
        self.nearby[(cell.y * self.cells.x + cell.x) as usize].iter().map(|&index| &shapes[usize::from(index)])
    }
}

/// From how far left to how far right a shape comes within a player's radius of a row. A long slanted wall is then
/// listed only along its line.
fn span(shape: &Shape, top: f32, bottom: f32) -> Option<(f32, f32)> {
    let (corners, reach) = match shape {
        Shape::Box { min, max } => return Some((min.x - RADIUS, max.x + RADIUS)),
        Shape::Polygon(corners) => (&corners[..], RADIUS),
        Shape::Capsule { ends, radius } => (&ends[..], RADIUS + radius),
    };
    let top = top - reach;
    let bottom = bottom + reach;
    let in_row = edges(corners).filter(|(a, b)| a.y.max(b.y) >= top && a.y.min(b.y) <= bottom);
    let cut = |end: Vec2, other: Vec2| {
        let y = end.y.clamp(top, bottom);
        if y == end.y { end.x } else { end.x + (other.x - end.x) * (y - end.y) / (other.y - end.y) }
    };
    let ends = in_row.flat_map(|(a, b)| [cut(a, b), cut(b, a)]);
    ends.map(|x| (x - reach, x + reach)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

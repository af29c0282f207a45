//! The walls, spawns and pickups of one map, and the two questions asked of walls: what touches, and what blocks.

use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::Weapon;
use super::tuning::RADIUS;

pub const MIN_SIDE: f32 = 8.0;
pub const MAX_SIDE: f32 = 2048.0;
pub const MAX_WALLS: usize = 20_000;
pub const MAX_SPAWNS: usize = 1024;
pub const MAX_PICKUPS: usize = 512;
const MAX_NAME: usize = 32;
/// Bounds the work of every query, whatever the map.
const MAX_WALLS_IN_A_CELL: usize = 48;
const CELL: f32 = 4.0;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Wall {
    pub min: Vec2,
    pub max: Vec2,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Item {
    Health,
    Weapon(Weapon),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Pickup {
    pub item: Item,
    pub position: Vec2,
}

/// A map as plain data. This is what joiners are sent, never the file that it came from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub name: String,
    pub size: Vec2,
    pub walls: Vec<Wall>,
    pub spawns: Vec<Vec2>,
    pub pickups: Vec<Pickup>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ArenaError {
    #[error("each side must be from {} to {} tiles long", MIN_SIDE / 2.0, MAX_SIDE / 2.0)]
    Size,
    #[error("it has {0} {1}, and the limit is {2}")]
    TooMany(usize, &'static str, usize),
    #[error("it has no spawn: add a point and set its class to `spawn`")]
    NoSpawn,
    #[error("something in it lies outside the map")]
    Outside,
    #[error("over {MAX_WALLS_IN_A_CELL} walls overlap near tile {0}, {1}")]
    Crowded(u32, u32),
}

/// A [`Layout`] that has been checked, with its walls sorted into a grid.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Layout", into = "Layout")]
pub struct Arena {
    layout: Layout,
    cells: UVec2,
    /// For each cell, the walls within a player's radius of it.
    nearby: Vec<Vec<u16>>,
}

impl TryFrom<Layout> for Arena {
    type Error = ArenaError;

    fn try_from(mut layout: Layout) -> Result<Self, ArenaError> {
        layout.name = crate::text::clean(&layout.name, MAX_NAME);
        let Layout { size, walls, spawns, pickups, .. } = &layout;
        if !size.to_array().iter().all(|side| (MIN_SIDE..=MAX_SIDE).contains(side)) {
            return Err(ArenaError::Size);
        }
        let counts = [
            (walls.len(), "walls", MAX_WALLS),
            (spawns.len(), "spawns", MAX_SPAWNS),
            (pickups.len(), "pickups", MAX_PICKUPS),
        ];
        if let Some((count, what, limit)) = counts.into_iter().find(|(count, _, limit)| count > limit) {
            return Err(ArenaError::TooMany(count, what, limit));
        }
        if spawns.is_empty() {
            return Err(ArenaError::NoSpawn);
        }
        // Written so that NaN fails.
        let is_between = |low: Vec2, point: Vec2| low.cmple(point).all() && point.cmple(*size).all();
        let mut points = spawns.iter().chain(pickups.iter().map(|pickup| &pickup.position));
        if !points.all(|&point| is_between(Vec2::ZERO, point))
            || !walls.iter().all(|wall| is_between(Vec2::ZERO, wall.min) && is_between(wall.min, wall.max))
        {
            return Err(ArenaError::Outside);
        }

        let cells = (size / CELL).ceil().as_uvec2();
        let mut nearby = vec![Vec::new(); cells.element_product() as usize];
        for (wall, index) in walls.iter().zip(0..) {
            let (first, last) = (cell_of(wall.min - RADIUS, cells), cell_of(wall.max + RADIUS, cells));
            for (x, y) in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (x, y))) {
                let listed = &mut nearby[(y * cells.x + x) as usize];
                if listed.len() == MAX_WALLS_IN_A_CELL {
                    return Err(ArenaError::Crowded(2 * x, 2 * y));
                }
                listed.push(index);
            }
        }
        Ok(Self { layout, cells, nearby })
    }
}

impl From<Arena> for Layout {
    fn from(arena: Arena) -> Self {
        arena.layout
    }
}

impl std::ops::Deref for Arena {
    type Target = Layout;
    fn deref(&self) -> &Layout {
        &self.layout
    }
}

fn cell_of(point: Vec2, cells: UVec2) -> UVec2 {
    (point / CELL).as_uvec2().min(cells - 1)
}

/// A player overlapping a wall: the way out, and how far it is.
pub struct Contact {
    pub normal: Vec2,
    pub depth: f32,
}

impl Arena {
    fn walls_near(&self, point: Vec2) -> impl Iterator<Item = &Wall> {
        let cell = cell_of(point, self.cells);
        self.nearby[(cell.y * self.cells.x + cell.x) as usize].iter().map(|&index| &self.walls[usize::from(index)])
    }

    /// The deepest contact of a player at `point`. Taking that first keeps them from snagging where two walls meet.
    #[inline]
    pub fn contact(&self, point: Vec2) -> Option<Contact> {
        let inward = point.clamp(Vec2::splat(RADIUS), self.size - RADIUS) - point;
        let mut deepest =
            (inward != Vec2::ZERO).then(|| Contact { normal: inward.normalize(), depth: inward.length() });
        for contact in self.walls_near(point).filter_map(|wall| wall.contact(point)) {
            if deepest.as_ref().is_none_or(|deepest| contact.depth > deepest.depth) {
                deepest = Some(contact);
            }
        }
        deepest
    }

    pub fn has_room_at(&self, point: Vec2) -> bool {
        self.contact(point).is_none_or(|contact| contact.depth < 0.01)
    }

    /// How far a ray gets, up to `range`. `direction` has length 1.
    pub fn ray(&self, origin: Vec2, direction: Vec2, range: f32) -> f32 {
        let border = Wall { min: Vec2::ZERO, max: self.size };
        let mut reach = border.crossing(origin, direction).1.min(range).max(0.0);
        // A cell lists all walls within a radius, so one look every two radii misses none.
        let mut looked = 0.0;
        while looked < reach {
            for wall in self.walls_near(origin + direction * (looked + RADIUS)) {
                let (enters, leaves) = wall.crossing(origin, direction);
                if enters <= leaves && leaves > 0.0 {
                    reach = reach.min(enters.max(0.0));
                }
            }
            looked += 2.0 * RADIUS;
        }
        reach
    }

    /// Whether no part of a player at `place` can be seen from `eye`.
    pub fn hides(&self, place: Vec2, eye: Vec2) -> bool {
        let edge = (place - eye).normalize_or_zero().perp() * RADIUS;
        [place - edge, place, place + edge].into_iter().all(|part| !self.is_clear(eye, part))
    }

    pub fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        let (direction, distance) = (to - from).normalize_and_length();
        self.ray(from, direction, distance) >= distance
    }
}

impl Wall {
    fn contact(&self, point: Vec2) -> Option<Contact> {
        let outward = point - point.clamp(self.min, self.max);
        if outward.length_squared() >= RADIUS * RADIUS {
            return None;
        }
        if let Some(normal) = outward.try_normalize() {
            return Some(Contact { normal, depth: RADIUS - outward.length() });
        }
        let (before, after) = (point - self.min, self.max - point);
        let exits = [(Vec2::NEG_X, before.x), (Vec2::X, after.x), (Vec2::NEG_Y, before.y), (Vec2::Y, after.y)];
        let (normal, inside) = exits.into_iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Contact { normal, depth: RADIUS + inside })
    }

    /// The distances at which a line enters and leaves. It misses if the first is the greater.
    fn crossing(&self, origin: Vec2, direction: Vec2) -> (f32, f32) {
        // A line along an axis is tilted by a hair, since zero over zero is NaN.
        let direction = Vec2::select(direction.cmpeq(Vec2::ZERO), Vec2::splat(1e-12), direction);
        let (a, b) = ((self.min - origin) / direction, (self.max - origin) / direction);
        (a.min(b).max_element(), a.max(b).min_element())
    }
}

//! A map that is ready for play, and the questions asked of it: what touches, what blocks, and what lies below.

use std::sync::OnceLock;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::grid::Grid;
use super::layout::ArenaError;
use super::shape::Gap;
use super::tuning::RADIUS;
use super::{Layout, Paths, Shape};
use crate::text;

const MAX_NAME: usize = 32;
const MAX_ABOUT: usize = 80;
const CLEARANCE: f32 = 0.02;

/// A [`Layout`] that has been checked, with its walls and pits sorted into grids.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Layout", into = "Layout")]
pub struct Arena {
    layout: Layout,
    wall_grid: Grid,
    pit_grid: Grid,
    /// A guest with no bot to steer never needs them.
    paths: OnceLock<Paths>,
}

impl TryFrom<Layout> for Arena {
    type Error = ArenaError;

    fn try_from(layout: Layout) -> Result<Self, ArenaError> {
        if layout.spawns.is_empty() {
            return Err(ArenaError::NoSpawn);
        }
        Self::without_spawns(layout)
    }
}

impl From<Arena> for Layout {
    fn from(arena: Arena) -> Self {
        arena.layout
    }
}

impl PartialEq for Arena {
    fn eq(&self, other: &Self) -> bool {
        self.layout == other.layout
    }
}

impl std::ops::Deref for Arena {
    type Target = Layout;
    fn deref(&self) -> &Layout {
        &self.layout
    }
}

/// A player overlapping a wall: the way out, and how far it is.
pub struct Contact {
    pub normal: Vec2,
    pub depth: f32,
}

impl Arena {
    /// Fit only for finding places for spawns.
    pub(crate) fn without_spawns(mut layout: Layout) -> Result<Self, ArenaError> {
        layout.name = text::clean(&layout.name, MAX_NAME);
        layout.about = text::clean(&layout.about, MAX_ABOUT);
        layout.check()?;
        let wall_grid = Grid::new(&layout.walls, layout.size).map_err(ArenaError::Crowded)?;
        let pit_grid = Grid::new(&layout.pits, layout.size).map_err(ArenaError::Crowded)?;
        Ok(Self { layout, wall_grid, pit_grid, paths: OnceLock::new() })
    }

    pub fn paths(&self) -> &Paths {
        self.paths.get_or_init(|| Paths::new(self))
    }

    /// The deepest contact of a player at `point`. Taking that first keeps them from snagging where two walls meet.
    #[inline]
    pub fn contact(&self, point: Vec2) -> Option<Contact> {
        let inward = point.clamp(Vec2::splat(RADIUS), self.size - RADIUS) - point;
        let mut deepest =
            (inward != Vec2::ZERO).then(|| Contact { normal: inward.normalize(), depth: inward.length() });
        for wall in self.wall_grid.near(&self.walls, point) {
            let Gap { normal, distance } = wall.gap(point);
            if RADIUS - distance > deepest.as_ref().map_or(0.0, |deepest| deepest.depth) {
                deepest = Some(Contact { normal, depth: RADIUS - distance });
            }
        }
        deepest
    }

    pub fn has_room_at(&self, point: Vec2) -> bool {
        self.contact(point).is_none_or(|contact| contact.depth < 0.01)
    }

    pub fn is_in_wall(&self, point: Vec2) -> bool {
        self.wall_grid.near(&self.walls, point).any(|wall| wall.gap(point).distance <= 0.0)
    }

    /// The nearest pit, if it is within a player's radius.
    pub fn pit_near(&self, point: Vec2) -> Option<Gap> {
        let gaps = self.pit_grid.near(&self.pits, point).map(|pit| pit.gap(point));
        gaps.filter(|gap| gap.distance < RADIUS).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    pub fn is_over_pit(&self, point: Vec2) -> bool {
        self.pit_near(point).is_some_and(|gap| gap.distance <= 0.0)
    }

    /// How far a ray gets, up to `range`. `direction` has length 1.
    pub fn ray(&self, origin: Vec2, direction: Vec2, range: f32) -> f32 {
        let border = Shape::Box { min: Vec2::ZERO, max: self.size };
        let mut reach = border.crossing(origin, direction).1.min(range).max(0.0);
        // A cell lists all walls within a radius, so one look every two radii misses none.
        let mut looked = 0.0;
        while looked < reach {
            for wall in self.wall_grid.near(&self.walls, origin + direction * (looked + RADIUS)) {
                let (enters, leaves) = wall.crossing(origin, direction);
                if enters <= leaves && leaves > 0.0 {
                    reach = reach.min(enters.max(0.0));
                }
            }
            looked += 2.0 * RADIUS;
        }
        reach
    }

    /// The corners of a shot's way, from `origin` to where it has gone `length` or meets a wall once too often.
    pub fn ricochet(&self, origin: Vec2, mut direction: Vec2, mut length: f32, bounces: u8) -> Vec<Vec2> {
        let mut corners = vec![origin];
        for _ in 0..=bounces {
            let from = corners[corners.len() - 1];
            let reach = self.ray(from, direction, length);
            if reach >= length {
                corners.push(from + direction * length);
                break;
            }
            // Just short of the wall, so that the next leg, or a blast, starts in the open.
            let corner = from + direction * (reach - CLEARANCE).max(0.0);
            corners.push(corner);
            direction = direction.reflect(self.normal_at(corner, direction)).normalize();
            length -= reach;
        }
        corners
    }

    /// Of the surface that a shot going in `direction` is about to meet.
    fn normal_at(&self, point: Vec2, direction: Vec2) -> Vec2 {
        let border = Shape::Box { min: Vec2::ZERO, max: self.size }.gap(point);
        let border = Gap { normal: -border.normal, distance: -border.distance };
        let gaps = self.wall_grid.near(&self.walls, point).map(|wall| wall.gap(point)).chain([border]);
        let facing = gaps.filter(|gap| gap.normal.dot(direction) < 0.0);
        facing.min_by(|a, b| a.distance.total_cmp(&b.distance)).map_or(-direction, |gap| gap.normal)
    }

    /// Whether no part of a player at `place` can be seen from `eye`.
    pub fn hides(&self, place: Vec2, eye: Vec2) -> bool {
        let edge = (place - eye).normalize_or_zero().perp() * RADIUS;
        [place, place - edge, place + edge].into_iter().all(|part| !self.is_clear(eye, part))
    }

    pub fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        let (direction, distance) = (to - from).normalize_and_length();
        self.ray(from, direction, distance) >= distance
    }
}

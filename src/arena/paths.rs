//! Finds a way round walls and pits, and through pads and teleporters, on a grid of tiles.
//!
//! A* finds a short way, but may have to search a whole maze. So it has a budget, and past that a spanning tree of the
//! open ground, made once, gives a way that costs only its own length to find.

use std::collections::{HashMap, VecDeque};

use glam::{IVec2, Vec2};
use pathfinding::prelude::astar;

use super::Arena;
use super::tuning::{DEVICE_REACH, RADIUS, TILE};

const MAX_TILES_SEARCHED: u32 = 2500;
/// How far a way keeps from a pit's edge.
pub const PIT_MARGIN: f32 = 0.95 * RADIUS;
const STRAIGHT: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];
const DIAGONAL: [IVec2; 4] = [IVec2::ONE, IVec2::NEG_ONE, IVec2::new(1, -1), IVec2::new(-1, 1)];
const NONE: u32 = u32::MAX;

/// A pad or a teleporter, as a step from a tile beside it.
#[derive(Debug, Clone, Copy)]
struct Link {
    device: Vec2,
    exit: u32,
    is_two_way: bool,
}

#[derive(Debug, Clone)]
pub struct Paths {
    size: IVec2,
    /// Whether a player can stand in the middle of each tile, and stay there.
    is_open: Vec<bool>,
    links: HashMap<u32, Link>,
    /// The spanning trees. A root is its own parent.
    parents: Vec<u32>,
    depths: Vec<u32>,
    /// The tiles of the largest.
    mainland: Vec<u32>,
}

impl Paths {
    pub fn new(arena: &Arena) -> Self {
        let size = (arena.size / TILE).as_ivec2();
        let count = size.element_product() as usize;
        let mut paths = Self {
            size,
            is_open: Vec::new(),
            links: HashMap::new(),
            parents: vec![NONE; count],
            depths: vec![0; count],
            mainland: Vec::new(),
        };
        let is_safe = |place| arena.pit_near(place).is_none_or(|gap| gap.distance > PIT_MARGIN);
        let centres = (0..count as u32).map(|tile| paths.centre(tile));
        paths.is_open = centres.map(|place| arena.has_room_at(place) && is_safe(place)).collect();
        paths.add_links(arena);
        for root in 0..count as u32 {
            if paths.is_open[root as usize] && paths.parents[root as usize] == NONE {
                let tree = paths.grow_tree(root);
                if tree.len() > paths.mainland.len() {
                    paths.mainland = tree;
                }
            }
        }
        paths
    }

    fn add_links(&mut self, arena: &Arena) {
        let throws = arena.pads.iter().map(|pad| {
            let (direction, length) = (pad.landing() - pad.position).normalize_and_length();
            let flown = arena.ray(pad.position, direction, length + RADIUS) - RADIUS;
            (pad.position, pad.position + direction * flown, false)
        });
        let devices = Vec::from_iter(throws.chain(arena.warps().map(|(from, to)| (from, to, true))));
        for &(device, ..) in &devices {
            for tile in self.tiles_within(device, DEVICE_REACH + 0.5 * RADIUS) {
                self.is_open[tile as usize] = false;
            }
        }
        for (device, end, is_two_way) in devices {
            let Some(exit) = self.nearest_open(arena, end).filter(|_| !arena.is_over_pit(end)) else { continue };
            for tile in self.tiles_within(device, DEVICE_REACH + 1.5 * TILE) {
                if self.is_open[tile as usize] && arena.is_clear(self.centre(tile), device) {
                    self.links.insert(tile, Link { device, exit, is_two_way });
                }
            }
        }
    }

    fn grow_tree(&mut self, root: u32) -> Vec<u32> {
        let mut tree = Vec::new();
        let mut waiting = VecDeque::from([root]);
        self.parents[root as usize] = root;
        while let Some(tile) = waiting.pop_front() {
            tree.push(tile);
            let beside = STRAIGHT.map(|step| self.open_at(self.place_of(tile) + step));
            let beyond = self.links.get(&tile).filter(|link| link.is_two_way).map(|link| link.exit);
            for next in beside.into_iter().chain([beyond]).flatten() {
                if self.parents[next as usize] == NONE {
                    self.parents[next as usize] = tile;
                    self.depths[next as usize] = self.depths[tile as usize] + 1;
                    waiting.push_back(next);
                }
            }
        }
        tree
    }

    /// The middle of each tile of the largest piece of ground that hangs together.
    pub fn mainland(&self) -> impl ExactSizeIterator<Item = Vec2> {
        self.mainland.iter().map(|&tile| self.centre(tile))
    }

    /// The places to pass on a short way, the last first. `None` if there is none, or it is hard to find.
    pub fn short_route(&self, arena: &Arena, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        let start = self.nearest_open(arena, from)?;
        let goal = self.nearest_open(arena, to)?;
        let distance = |from: Vec2| from.distance(self.centre(goal));
        let by_warp = |from: Vec2| arena.warps().map(move |(entrance, exit)| from.distance(entrance) + distance(exit));
        // An overestimate: routes are a little longer than the best, and found far sooner.
        let estimate = |&tile: &u32| {
            let from = self.centre(tile);
            (13.0 * by_warp(from).fold(distance(from), f32::min) / TILE) as u32
        };
        let mut searched = 0;
        let is_done = |&tile: &u32| {
            searched += 1;
            tile == goal || searched > MAX_TILES_SEARCHED
        };
        let (tiles, _) = astar(&start, |&tile| self.steps(tile), estimate, is_done)?;
        (tiles.last() == Some(&goal)).then(|| self.places(&tiles, to))
    }

    /// The same by the spanning tree. It may be roundabout, and is `None` only if there is no way on foot.
    pub fn any_route(&self, arena: &Arena, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        let mut start = self.nearest_open(arena, from)?;
        let mut goal = self.nearest_open(arena, to)?;
        let mut up = Vec::new();
        let mut down = Vec::new();
        while start != goal {
            let is_start_deeper = self.depths[start as usize] >= self.depths[goal as usize];
            let (tile, passed) = if is_start_deeper { (&mut start, &mut up) } else { (&mut goal, &mut down) };
            passed.push(*tile);
            *tile = Some(self.parents[*tile as usize]).filter(|parent| parent != tile)?;
        }
        up.push(start);
        up.extend(down.into_iter().rev());
        Some(self.places(&up, to))
    }

    fn steps(&self, tile: u32) -> impl Iterator<Item = (u32, u32)> + use<'_> {
        let here = self.place_of(tile);
        let cuts_no_corner = move |step: &IVec2| {
            [step * IVec2::X, step * IVec2::Y].into_iter().all(|part| self.open_at(here + part).is_some())
        };
        let straight = STRAIGHT.into_iter().map(|step| (step, 10));
        let diagonal = DIAGONAL.into_iter().filter(cuts_no_corner).map(|step| (step, 14));
        let on_foot = straight.chain(diagonal).filter_map(move |(step, cost)| Some((self.open_at(here + step)?, cost)));
        on_foot.chain(self.links.get(&tile).map(|link| (link.exit, 40)))
    }

    /// A route ends at the first pad or teleporter, since whoever takes one then looks about them anew.
    fn places(&self, tiles: &[u32], to: Vec2) -> Vec<Vec2> {
        let is_leap = |pair: &[u32]| (self.place_of(pair[0]) - self.place_of(pair[1])).abs().max_element() > 1;
        let leap = tiles.windows(2).position(is_leap);
        let device = leap.and_then(|place| self.links.get(&tiles[place])).map(|link| link.device);
        let walked = &tiles[..leap.map_or(tiles.len(), |place| place + 1)];
        [device.unwrap_or(to)].into_iter().chain(walked.iter().rev().map(|&tile| self.centre(tile))).collect()
    }

    fn nearest_open(&self, arena: &Arena, point: Vec2) -> Option<u32> {
        let mut open = self.tiles_within(point, 3.0 * TILE);
        open.retain(|&tile| self.is_open[tile as usize]);
        open.sort_by_key(|&tile| self.centre(tile).distance_squared(point).to_bits());
        open.into_iter().find(|&tile| arena.is_clear(self.centre(tile), point))
    }

    fn tiles_within(&self, point: Vec2, reach: f32) -> Vec<u32> {
        let first = ((point - reach) / TILE).as_ivec2().max(IVec2::ZERO);
        let last = ((point + reach) / TILE).as_ivec2().min(self.size - 1);
        let tiles = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (y * self.size.x + x) as u32));
        tiles.filter(|&tile| self.centre(tile).distance(point) < reach).collect()
    }

    fn open_at(&self, place: IVec2) -> Option<u32> {
        let is_inside = place.cmpge(IVec2::ZERO).all() && place.cmplt(self.size).all();
        Some((place.y * self.size.x + place.x) as u32).filter(|&tile| is_inside && self.is_open[tile as usize])
    }

    fn place_of(&self, tile: u32) -> IVec2 {
        IVec2::new(tile as i32 % self.size.x, tile as i32 / self.size.x)
    }

    fn centre(&self, tile: u32) -> Vec2 {
        (self.place_of(tile).as_vec2() + 0.5) * TILE
    }
}

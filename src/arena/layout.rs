//! A map as plain data. This is what joiners are sent, never the file that it came from.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::grid::MAX_IN_A_CELL;
use super::tuning::TILE;
use super::{Angle, Shape, Team, Weapon};

pub const MIN_SIDE: f32 = 4.0 * TILE;
pub const MAX_SIDE: f32 = 1024.0 * TILE;
/// Of walls, and again of pits.
pub const MAX_SHAPES: usize = 20_000;
pub const MAX_SPAWNS: usize = 1024;
pub const MAX_PICKUPS: usize = 512;
/// Of pads, of pairs of teleporters, and of hills.
pub const MAX_DEVICES: usize = 64;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub name: String,
    /// Its idea, in a few words.
    pub about: String,
    /// The fewest and the most players that it is made for.
    pub suits: [u8; 2],
    pub palette: Palette,
    pub size: Vec2,
    pub walls: Vec<Shape>,
    pub pits: Vec<Shape>,
    pub spawns: Vec<Spawn>,
    pub pickups: Vec<Pickup>,
    pub pads: Vec<Pad>,
    pub teleporters: Vec<[Vec2; 2]>,
    /// In the order of [`Team::ALL`].
    pub flag_bases: Option<[Vec2; 2]>,
    pub hills: Vec<Zone>,
}

/// Red, green and blue.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Palette {
    pub floor: [u8; 3],
    pub wall: [u8; 3],
    pub accent: [u8; 3],
}

impl Default for Palette {
    fn default() -> Self {
        Self { floor: [0x14, 0x19, 0x27], wall: [0x2f, 0x3a, 0x5c], accent: [0x6f, 0x86, 0xc8] }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Spawn {
    pub position: Vec2,
    /// It is for anybody if there is none, or if there are no teams.
    pub team: Option<Team>,
}

impl From<Vec2> for Spawn {
    fn from(position: Vec2) -> Self {
        Self { position, team: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Item {
    Health,
    Weapon(Weapon),
}

impl Item {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Health].into_iter().chain(Weapon::ALL[1..].iter().copied().map(Self::Weapon))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Health => "health",
            Self::Weapon(weapon) => weapon.stats().name,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Pickup {
    pub item: Item,
    pub position: Vec2,
}

/// It throws whoever steps on it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Pad {
    pub position: Vec2,
    pub angle: Angle,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Zone {
    pub centre: Vec2,
    pub radius: f32,
}

impl Zone {
    pub fn contains(self, point: Vec2) -> bool {
        point.distance_squared(self.centre) < self.radius * self.radius
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ArenaError {
    #[error("it is {} by {} tiles, and each side must be from {} to {} tiles; use Map > Resize Map", .0.x / TILE, .0.y / TILE, MIN_SIDE / TILE, MAX_SIDE / TILE)]
    Size(Vec2),
    #[error("it has over {1} {0}")]
    TooMany(&'static str, usize),
    #[error("it has no open ground to spawn on")]
    NoSpawn,
    #[error("something in it lies far outside the map")]
    Outside,
    #[error("over {MAX_IN_A_CELL} walls or pits lie close together near tile {}, {}; use fewer corners there", .0.x / TILE, .0.y / TILE)]
    Crowded(Vec2),
}

impl Layout {
    /// All that is wrong with it that does not take sorting its walls to find.
    pub fn check(&self) -> Result<(), ArenaError> {
        check_size(self.size)?;
        self.check_counts()?;
        let spawns = self.spawns.iter().map(|spawn| spawn.position);
        let mut points = spawns
            .chain(self.pickups.iter().map(|pickup| pickup.position))
            .chain(self.pads.iter().map(|pad| pad.position))
            .chain(self.teleporters.iter().chain(&self.flag_bases).flatten().copied())
            .chain(self.hills.iter().map(|hill| hill.centre));
        // Written so that NaN fails.
        let is_sound = points.all(|point| point.cmpge(Vec2::ZERO).all() && point.cmple(self.size).all())
            && self.walls.iter().chain(&self.pits).all(|shape| shape.is_sound(self.size, MAX_SIDE))
            && self.hills.iter().all(|hill| (0.0..=MAX_SIDE).contains(&hill.radius));
        if is_sound { Ok(()) } else { Err(ArenaError::Outside) }
    }

    pub fn check_counts(&self) -> Result<(), ArenaError> {
        let counts = [
            (self.walls.len(), "walls", MAX_SHAPES),
            (self.pits.len(), "pits", MAX_SHAPES),
            (self.spawns.len(), "spawns", MAX_SPAWNS),
            (self.pickups.len(), "pickups", MAX_PICKUPS),
            (self.pads.len(), "pads", MAX_DEVICES),
            (self.teleporters.len(), "pairs of teleporters", MAX_DEVICES),
            (self.hills.len(), "hills", MAX_DEVICES),
        ];
        let over = counts.into_iter().find(|(count, _, limit)| count > limit);
        over.map_or(Ok(()), |(_, what, limit)| Err(ArenaError::TooMany(what, limit)))
    }

    /// How many players too few or too many there would be. 0 if it suits them.
    pub fn misfit(&self, players: usize) -> usize {
        let [fewest, most] = self.suits.map(usize::from);
        fewest.saturating_sub(players).max(players.saturating_sub(most))
    }
}

pub fn check_size(size: Vec2) -> Result<(), ArenaError> {
    let fits = size.to_array().iter().all(|side| (MIN_SIDE..=MAX_SIDE).contains(side));
    if fits { Ok(()) } else { Err(ArenaError::Size(size)) }
}

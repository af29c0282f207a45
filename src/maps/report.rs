//! Says how a map was read, so that nothing is guessed silently.

use std::collections::BTreeMap;
use std::fmt;

use glam::{IVec2, Vec2};

use crate::arena::tuning::TILE;
use crate::arena::{Arena, Item};
use crate::text;

/// The rest of a layer's outcomes are only counted.
const MAX_OUTCOMES: usize = 100;
pub const LEGEND: &str = "# wall  ~ pit  S spawn  + health  w weapon  ^ pad  O teleporter  F flag  H hill";

/// A line for each layer, and for each thing that was made up.
#[derive(Debug, Clone, Default)]
pub struct Report(pub Vec<String>);

impl Report {
    /// These go first, where they are seen.
    pub fn warn(&mut self, lines: impl IntoIterator<Item = String>) {
        self.0.splice(..0, lines);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.join("\n"))
    }
}

/// What became of the tiles or the objects of one layer.
#[derive(Default)]
pub struct Tally(BTreeMap<String, usize>);

impl Tally {
    pub fn of(outcome: &str) -> Self {
        Self([(outcome.to_owned(), 1)].into())
    }

    pub fn add(&mut self, outcome: String, count: usize) {
        let has_room = self.0.len() < MAX_OUTCOMES || self.0.contains_key(&outcome);
        *self.0.entry(if has_room { outcome } else { "others".into() }).or_default() += count;
    }

    pub fn line(&self, layer: &str) -> String {
        let outcomes = Vec::from_iter(self.0.iter().map(|(outcome, count)| format!("{count} × {outcome}")));
        format!("Layer {}: {}", quoted(layer), if outcomes.is_empty() { "empty".into() } else { outcomes.join("; ") })
    }
}

pub fn quoted(name: &str) -> String {
    format!("\"{}\"", text::clean(name, 40))
}

/// A row of characters for each row of tiles.
pub fn picture(arena: &Arena) -> String {
    let size = (arena.size / TILE).as_ivec2();
    let ground = |x, y| match (IVec2::new(x, y).as_vec2() + 0.5) * TILE {
        centre if arena.is_in_wall(centre) => '#',
        centre if arena.is_over_pit(centre) => '~',
        _ => '.',
    };
    let mut rows = Vec::from_iter((0..size.y).map(|y| Vec::from_iter((0..size.x).map(|x| ground(x, y)))));
    let mut mark = |place: Vec2, letter| {
        let tile = (place / TILE).as_ivec2().min(size - 1);
        let shown = &mut rows[tile.y as usize][tile.x as usize];
        if *shown != '#' {
            *shown = letter;
        }
    };
    for hill in &arena.hills {
        mark(hill.centre, 'H');
    }
    for spawn in &arena.spawns {
        mark(spawn.position, 'S');
    }
    for it in &arena.pickups {
        mark(it.position, if it.item == Item::Health { '+' } else { 'w' });
    }
    for pad in &arena.pads {
        mark(pad.position, '^');
    }
    for (entrance, _) in arena.warps() {
        mark(entrance, 'O');
    }
    for &base in arena.flag_bases.iter().flatten() {
        mark(base, 'F');
    }
    Vec::from_iter(rows.into_iter().map(String::from_iter)).join("\n")
}

//! Turns a map drawn in Tiled into an [`Arena`]. `docs/maps.md` tells map makers the same rules.

use std::io::{self, Cursor};
use std::panic;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use glam::Vec2;
use tiled::{Layer, LayerType, Object, ObjectShape, Orientation, TileLayer};

use crate::arena::layout::{ArenaError, MAX_SIDE};
use crate::arena::tuning::RADIUS;
use crate::arena::{Arena, Item, Layout, Pickup, Wall, Weapon};

/// A tile is as wide as a player, however many pixels it has.
const TILE: f32 = 2.0 * RADIUS;

pub fn parse(path: &Path, read: impl Fn(&Path) -> io::Result<Cursor<String>>) -> Result<Arena> {
    let map = tiled::Loader::with_reader(read).load_tmx_map(path).map_err(|error| match error {
        tiled::Error::ResourceLoadingError { path, err } => anyhow!("cannot read {path:?}: {err}"),
        other => anyhow!("it is not a map as Tiled saves them in TMX: {other}"),
    })?;
    ensure!(map.orientation == Orientation::Orthogonal, "its orientation must be orthogonal");
    ensure!(!map.infinite(), "it is infinite: untick Infinite in Map Properties");
    ensure!(map.tile_width.min(map.tile_height) > 0, "its tile size is zero");
    let size = Vec2::new(map.width as f32, map.height as f32) * TILE;
    ensure!(size.max_element() <= MAX_SIDE, ArenaError::Size);

    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut draft = Draft {
        layout: Layout { name, size, ..Layout::default() },
        scale: TILE / Vec2::new(map.tile_width as f32, map.tile_height as f32),
        places: Vec::new(),
    };
    map.layers().try_for_each(|layer| draft.add_layer(layer, Vec2::ZERO))?;
    let arena = Arena::try_from(draft.layout)?;
    if let Some((_, object)) =
        draft.places.iter().find(|(place, _)| arena.contact(*place).is_some_and(|c| c.depth >= RADIUS))
    {
        bail!("{object} is inside a wall; every tile is a wall, unless its layer's name starts with `floor`");
    }
    Ok(arena)
}

struct Draft {
    layout: Layout,
    /// From Tiled's pixels to world units.
    scale: Vec2,
    /// Spawns and pickups, each with the words for its object.
    places: Vec<(Vec2, String)>,
}

impl Draft {
    fn add_layer(&mut self, layer: Layer, offset: Vec2) -> Result<()> {
        let offset = offset + Vec2::new(layer.offset_x, layer.offset_y) * self.scale;
        if layer.name.trim().to_lowercase().starts_with("floor") {
            return Ok(());
        }
        match layer.layer_type() {
            LayerType::Tiles(tiles) => {
                self.add_tiles(&tiles, offset).with_context(|| format!("layer {:?}", layer.name))
            }
            LayerType::Objects(objects) => objects.objects().try_for_each(|object| {
                let words = format!("object {} {:?} in layer {:?}", object.id(), object.name, layer.name)
                    .replace(" \"\" in", " in");
                self.add_object(&object, offset, &words).context(words)
            }),
            LayerType::Group(group) => group.layers().try_for_each(|layer| self.add_layer(layer, offset)),
            LayerType::Image(_) => Ok(()),
        }
    }

    /// Each run of tiles in a row is one wall, which grows downwards while the rows below have the same run.
    fn add_tiles(&mut self, tiles: &TileLayer, offset: Vec2) -> Result<()> {
        let (width, height) = (tiles.width().unwrap_or(0), tiles.height().unwrap_or(0));
        ensure!(width.max(height) as f32 * TILE <= MAX_SIDE, ArenaError::Size);
        ensure!(has_tile_at(tiles, width as i32 - 1, height as i32 - 1), "its data has fewer tiles than its size says");
        let mut walls: Vec<Wall> = Vec::new();
        let mut above = std::collections::HashMap::new();
        for y in 0..height as i32 {
            let row: Vec<_> = (0..width as i32).map(|x| (x, tiles.get_tile(x, y).is_some())).collect();
            let mut here = std::collections::HashMap::new();
            for run in row.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1) {
                let (left, right) = (run[0].0, run[0].0 + run.len() as i32);
                let corner = |x: i32, y: i32| offset + Vec2::new(x as f32, y as f32) * TILE;
                let index = above.get(&(left, right)).copied().unwrap_or_else(|| {
                    walls.push(Wall { min: corner(left, y), max: Vec2::ZERO });
                    walls.len() - 1
                });
                walls[index].max = corner(right, y + 1);
                here.insert((left, right), index);
            }
            above = here;
        }
        walls.into_iter().try_for_each(|wall| self.add_wall(wall))
    }

    fn add_object(&mut self, object: &Object, offset: Vec2, words: &str) -> Result<()> {
        let (size, is_box) = match object.shape {
            ObjectShape::Text { .. } => return Ok(()),
            ObjectShape::Rect { width, height } => (Vec2::new(width, height) * self.scale, true),
            ObjectShape::Ellipse { width, height } => (Vec2::new(width, height) * self.scale, false),
            _ => (Vec2::ZERO, false),
        };
        // Tiled anchors a tile object at its bottom left corner, and any other at its top left.
        let anchor = offset + Vec2::new(object.x, object.y) * self.scale;
        let corner = anchor - if object.tile_data().is_some() { size * Vec2::Y } else { Vec2::ZERO };
        let centre = corner + size / 2.0;

        let class = object.user_type.trim().to_lowercase();
        let name = object.name.trim().to_lowercase();
        let kind = if class.is_empty() && (name == "spawn" || item_called(&name).is_some()) { name } else { class };
        match (kind.as_str(), item_called(&kind)) {
            ("" | "wall", _) if is_box && size.min_element() > 0.0 => {
                ensure!(object.rotation % 360.0 == 0.0, "a wall cannot be rotated");
                return self.add_wall(Wall { min: corner, max: corner + size });
            }
            ("wall", _) => bail!("a wall must be a rectangle with a width and a height"),
            ("spawn", _) => self.layout.spawns.push(centre),
            (_, Some(item)) => self.layout.pickups.push(Pickup { item, position: centre }),
            _ => {
                let weapons = Vec::from_iter(Weapon::ALL[1..].iter().map(|weapon| weapon.stats().name)).join(", ");
                bail!("its class is {kind:?}, but must be one of: wall (a rectangle), spawn, health, {weapons}")
            }
        }
        ensure!(centre.cmpgt(Vec2::ZERO).all() && centre.cmplt(self.layout.size).all(), "it lies outside the map");
        self.places.push((centre, words.to_owned()));
        Ok(())
    }

    fn add_wall(&mut self, wall: Wall) -> Result<()> {
        let (min, max) = (wall.min.max(Vec2::ZERO), wall.max.min(self.layout.size));
        ensure!(wall.max.is_finite() && min.cmplt(max).all(), "it lies outside the map");
        self.layout.walls.push(Wall { min, max });
        Ok(())
    }
}

/// The `tiled` crate panics on a layer whose data is cut short, and has no way to ask beforehand.
fn has_tile_at(tiles: &TileLayer, x: i32, y: i32) -> bool {
    let loud_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let is_there = panic::catch_unwind(panic::AssertUnwindSafe(|| tiles.get_tile(x, y).is_some())).is_ok();
    panic::set_hook(loud_hook);
    is_there
}

fn item_called(name: &str) -> Option<Item> {
    let weapon = Weapon::ALL[1..].iter().find(|weapon| weapon.stats().name == name);
    if name == "health" { Some(Item::Health) } else { weapon.copied().map(Item::Weapon) }
}

/// The `tiled` crate reads every layer encoding but the oldest, which has an element for each tile.
pub fn tile_elements_to_csv(text: &str) -> String {
    let mut parts = text.split("<data>");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |converted, part| {
        let (tiles, rest) = part.split_once("</data>").unwrap_or((part, ""));
        let ids: Vec<_> =
            tiles.split("<tile").skip(1).map(|tile| tile.split(['"', '\'']).nth(1).unwrap_or("0")).collect();
        format!("{converted}<data encoding=\"csv\">{}</data>{rest}", ids.join(","))
    })
}

//! What a tile set says of its tiles. Its pictures are never needed.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::{Affine2, Vec2};

use super::figures::Figure;
use super::files::{self, Files};
use super::meaning::{self, Meaning};
use super::xml::Element;

const MAX_TILE_COUNT: u32 = 1 << 20;
/// The top bits of a tile's number say how it is flipped.
const FLIPPED_ACROSS: u32 = 1 << 31;
const FLIPPED_DOWN: u32 = 1 << 30;
const FLIPPED_DIAGONALLY: u32 = 1 << 29;
const NUMBER: u32 = (1 << 28) - 1;

#[derive(Default, Clone)]
pub struct Tile {
    pub class: Option<String>,
    /// By its class, a property or its collision shapes.
    pub stated: Option<Meaning>,
    pub colliders: Vec<Figure>,
    /// In pixels, as is the offset at which it is drawn.
    pub size: Vec2,
    pub offset: Vec2,
    /// The point of a tile object that its place is given for, from (0, 0) at its top left to (1, 1).
    pub anchor: Vec2,
}

struct Tileset {
    first: u32,
    plain: Tile,
    special: HashMap<u32, Tile>,
}

pub struct Tilesets(Vec<Tileset>);

impl Tilesets {
    /// Those of a map or a template, whose file is `path`.
    pub fn read(root: &Element, path: &Path, files: &mut Files) -> Result<Self> {
        let mut all = Vec::new();
        for reference in root.all("tileset") {
            let source = reference.get("source").map(|source| files::beside(path, source));
            let external = source.map(|source| files.open_named(&source, ("tileset", "TSX"))).transpose()?;
            let element = external.as_deref().unwrap_or(reference);
            files.spend(external.as_deref().map_or(0, |set| set.weight() / 8))?;
            let first = reference.whole_number("firstgid")?.unwrap_or(1);
            all.push(Tileset::read(element, first).with_context(|| format!("the tileset {:?}", element.name()))?);
        }
        all.sort_by_key(|set| set.first);
        Ok(Self(all))
    }

    pub fn tile(&self, gid: u32) -> Option<&Tile> {
        let number = gid & NUMBER;
        let set = self.0[..self.0.partition_point(|set| set.first <= number)].last()?;
        Some(set.special.get(&(number - set.first)).unwrap_or(&set.plain))
    }
}

impl Tileset {
    fn read(element: &Element, first: u32) -> Result<Self> {
        let count = element.whole_number("tilecount")?.unwrap_or_default();
        ensure!(count <= MAX_TILE_COUNT, "it has {count} tiles, and the limit is {MAX_TILE_COUNT}");
        let offset = element.child("tileoffset").map(|offset| offset.pair("x", "y")).transpose()?;
        let plain = Tile {
            size: element.pair("tilewidth", "tileheight")?,
            offset: offset.unwrap_or_default(),
            anchor: anchor(element.get("objectalignment").unwrap_or_default()),
            ..Tile::default()
        };
        let special = element.all("tile").map(|tile| Ok((tile.whole_number("id")?.unwrap_or(0), plain.with(tile)?)));
        Ok(Self { first, special: special.collect::<Result<_>>()?, plain })
    }
}

impl Tile {
    fn with(&self, element: &Element) -> Result<Self> {
        let objects = element.all("objectgroup").flat_map(|group| group.all("object"));
        let mut colliders = objects.map(Figure::read).collect::<Result<Vec<_>>>()?;
        colliders.retain(Figure::has_body);
        // In a collection of images each tile has a size of its own.
        let sizes = [Some(element), element.child("image")].into_iter().flatten();
        let sizes = sizes.map(|sized| sized.pair("width", "height")).collect::<Result<Vec<_>>>()?;
        Ok(Self {
            class: element.class().map(str::to_owned),
            stated: meaning::stated(element).or((!colliders.is_empty()).then_some(Meaning::Wall)),
            colliders,
            size: sizes.into_iter().find(|size| size.min_element() > 0.0).unwrap_or(self.size),
            ..self.clone()
        })
    }

    /// From its own pixels to those of its picture as it is flipped, and the size of that.
    pub fn flipped(&self, gid: u32) -> (Affine2, Vec2) {
        let mut flip = Affine2::IDENTITY;
        let mut size = self.size;
        if gid & FLIPPED_DIAGONALLY != 0 {
            flip = Affine2::from_cols(Vec2::Y, Vec2::X, Vec2::ZERO);
            size = Vec2::new(size.y, size.x);
        }
        if gid & FLIPPED_ACROSS != 0 {
            flip = Affine2::from_cols(Vec2::NEG_X, Vec2::Y, size * Vec2::X) * flip;
        }
        if gid & FLIPPED_DOWN != 0 {
            flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, size * Vec2::Y) * flip;
        }
        (flip, size)
    }
}

pub fn is_empty(gid: u32) -> bool {
    gid & NUMBER == 0
}

fn anchor(alignment: &str) -> Vec2 {
    if matches!(alignment, "" | "unspecified") {
        return Vec2::Y;
    }
    let along = |low: &str, high: &str| match (alignment.contains(low), alignment.contains(high)) {
        (true, _) => 0.0,
        (_, true) => 1.0,
        _ => 0.5,
    };
    Vec2::new(along("left", "right"), along("top", "bottom"))
}

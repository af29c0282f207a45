//! All that stands still: the floor, the pits and the walls, in the map's own colours. Light comes from the top left.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use egui::{Align2, Color32, FontId};
use glam::{IVec2, Vec2};

use super::mesh::{MeshBuilder, grown};
use super::{Pen, fixtures};
use crate::arena::shape::edges;
use crate::arena::sight::SCREEN;
use crate::arena::{Arena, Shape};
use crate::ui::theme::{self, faded};

const PLATE: f32 = 6.0;
const PIT_RIM: f32 = 0.45;
const WALL_HEIGHT: f32 = 0.6;
const SHADOW: Vec2 = Vec2::new(1.3, 1.9);
const RIM: f32 = 0.16;
/// Players and their names have to stand out on any floor.
const BRIGHTEST_FLOOR: u8 = 72;
/// In points to a unit. Below it, as in a thumbnail, the finer things are left out.
const DETAILED: f32 = 4.0;
/// Past the edge of any screen.
pub const VOID_DEPTH: f32 = 1e4;
const LABEL: Vec2 = Vec2::new(6.0, 4.4);
const SECTOR: Vec2 = Vec2::new(40.0, 32.0);

#[derive(Clone, Copy)]
pub struct Colours {
    pub floor: Color32,
    pub wall: Color32,
    pub accent: Color32,
}

impl Colours {
    fn wall_rim(self) -> Color32 {
        self.wall.lerp_to_gamma(self.accent, 0.7)
    }

    fn pit_rim(self) -> Color32 {
        theme::WARNING.lerp_to_gamma(self.floor, 0.2)
    }

    pub fn of(arena: &Arena) -> Self {
        let colour = |[red, green, blue]: [u8; 3]| Color32::from_rgb(red, green, blue);
        let brightest = arena.palette.floor.into_iter().fold(BRIGHTEST_FLOOR, u8::max);
        let dimming = 1.0 - f32::from(BRIGHTEST_FLOOR) / f32::from(brightest);
        let floor = colour(arena.palette.floor).lerp_to_gamma(Color32::BLACK, dimming);
        Self { floor, wall: colour(arena.palette.wall), accent: colour(arena.palette.accent) }
    }
}

/// It is slow. [`tiles`](super::tiles) keeps what it has drawn.
pub fn draw(pen: &Pen, arena: &Arena) {
    let colours = Colours::of(arena);
    MeshBuilder::draw(pen, |mesh| mesh.rect(Vec2::ZERO, arena.size, colours.floor));
    if pen.camera.scale > DETAILED {
        MeshBuilder::draw(pen, |mesh| plates(mesh, pen, arena, colours));
        markings(pen, arena, colours);
    }
    pits(pen, arena, colours);
    fixtures::device_bases(pen, arena);
    wall_sides(pen, arena, colours);
    wall_tops(pen, arena);
}

/// The same for the same tile, every time.
fn noise(cell: IVec2) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(cell)
}

/// The cells of a grid that are in view and on the map. It starts from the middle, to be as symmetric as the map.
fn cells(pen: &Pen, arena: &Arena, size: Vec2) -> impl Iterator<Item = (IVec2, Vec2)> + use<> {
    let middle = arena.size / 2.0;
    let (min, max) = pen.camera.shown();
    // What is drawn in a cell may reach a little way out of it.
    let [first, last] = [(min - 1.0).max(Vec2::ZERO), (max + 1.0).min(arena.size - 0.01)]
        .map(|at| ((at - middle) / size).floor().as_ivec2());
    let all = (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
    all.map(move |cell| (cell, middle + cell.as_vec2() * size))
}

fn plates(mesh: &mut MeshBuilder, pen: &Pen, arena: &Arena, Colours { floor, wall, accent }: Colours) {
    let pixel = pen.pixel();
    let seam = floor.lerp_to_gamma(wall, 0.28);
    let stud = floor.lerp_to_gamma(accent, 0.3);
    for (cell, corner) in cells(pen, arena, Vec2::splat(PLATE)) {
        match noise(cell) % 9 {
            0 => mesh.rect(corner, corner + PLATE, floor.lerp_to_gamma(wall, 0.11)),
            1 => mesh.rect(corner, corner + PLATE, floor.lerp_to_gamma(Color32::BLACK, 0.14)),
            2 => (0..4).map(|slat| corner + Vec2::new(1.6, 1.7 + 0.8 * slat as f32)).for_each(|slat| {
                mesh.rect(slat, slat + Vec2::new(2.8, 0.25), floor.lerp_to_gamma(Color32::BLACK, 0.3));
            }),
            _ => {}
        }
        mesh.rect(corner, corner + Vec2::new(PLATE, pixel), seam);
        mesh.rect(corner, corner + Vec2::new(pixel, PLATE), seam);
        mesh.rect(corner, corner + Vec2::new(0.5, pixel), stud);
        mesh.rect(corner, corner + Vec2::new(pixel, 0.5), stud);
    }
}

/// Paint on the floor: a ring in the middle, and where the camera has to move, a letter and a number for each part.
fn markings(pen: &Pen, arena: &Arena, Colours { floor, accent, .. }: Colours) {
    let paint = floor.lerp_to_gamma(accent, 0.13);
    pen.ring(arena.size / 2.0, (0.17 * arena.size.min_element()).min(14.0), 0.3, paint);
    if arena.size.cmple(SCREEN).all() {
        return;
    }
    let first = (-arena.size / 2.0 / SECTOR).floor().as_ivec2();
    for (cell, corner) in cells(pen, arena, SECTOR) {
        let Some(at) = open_ground_in(arena, corner) else { continue };
        let place = cell - first;
        let name = format!("{}{}", char::from(b'A' + (place.x % 26) as u8), place.y + 1);
        let font = FontId::monospace(1.1 * LABEL.y * pen.camera.scale);
        pen.painter.text(pen.camera.to_screen(at), Align2::CENTER_CENTER, name, font, paint);
    }
}

/// The place nearest to a sector's middle where no wall, pit or border would cut its label.
fn open_ground_in(arena: &Arena, corner: Vec2) -> Option<Vec2> {
    let grid =
        |reach: IVec2| (-reach.y..=reach.y).flat_map(move |y| (-reach.x..=reach.x).map(move |x| IVec2::new(x, y)));
    let is_open = |point: Vec2| arena.has_room_at(point) && arena.pit_near(point).is_none();
    let has_room =
        |at: &Vec2| grid(IVec2::new(2, 1)).all(|step| is_open(at + step.as_vec2() * LABEL / Vec2::new(4.0, 2.0)));
    let mut steps = Vec::from_iter(grid(IVec2::new(8, 6)));
    steps.sort_by_key(|step| step.length_squared());
    steps.into_iter().map(|step| corner + SECTOR / 2.0 + 2.0 * step.as_vec2()).find(has_room)
}

fn outlines(pen: &Pen, shapes: &[Shape]) -> Vec<Vec<Vec2>> {
    let (min, max) = pen.camera.shown();
    let is_in_view = |shape: &&Shape| {
        let (low, high) = shape.bounds();
        low.cmplt(max + 2.0 * SHADOW).all() && high.cmpgt(min - 2.0 * SHADOW).all()
    };
    shapes.iter().filter(is_in_view).map(Shape::outline).collect()
}

/// All rims and then all fills, so that shapes which touch look like one.
fn pits(pen: &Pen, arena: &Arena, colours: Colours) {
    let pits = outlines(pen, &arena.pits);
    for outline in &pits {
        pen.outline(outline, 2.0 * PIT_RIM, colours.pit_rim());
    }
    MeshBuilder::draw(pen, |mesh| {
        fill_pits(mesh, pen, &pits);
        if pits.is_empty() || pen.camera.scale <= DETAILED {
            return;
        }
        // Glints far below.
        for (cell, corner) in cells(pen, arena, Vec2::splat(2.0)) {
            let [x, y, strength, ..] = noise(cell).to_le_bytes().map(|byte| f32::from(byte) / 255.0);
            let at = corner + 2.0 * Vec2::new(x, y);
            if arena.pit_near(at).is_some_and(|gap| gap.distance < -0.4) {
                mesh.glow(at, 0.15 + 0.5 * strength * strength, faded(colours.accent, 0.7 * strength));
            }
        }
    });
}

fn fill_pits(mesh: &mut MeshBuilder, pen: &Pen, pits: &[Vec<Vec2>]) {
    for outline in pits.iter().filter(|_| pen.camera.scale > DETAILED) {
        stripes(mesh, outline);
    }
    for outline in pits {
        mesh.polygon(outline, Color32::BLACK);
    }
}

/// Black slashes on the yellow of a rim.
fn stripes(mesh: &mut MeshBuilder, outline: &[Vec2]) {
    let mut start = 0.0;
    for (a, b) in edges(outline) {
        let (along, length) = (b - a).normalize_and_length();
        let slant = along * 0.3 - along.perp() * 0.46;
        while start < length {
            let [from, to] = [start, start + 0.55].map(|distance| a + along * distance);
            mesh.polygon(&[from, to, to + slant, from + slant], theme::VOID);
            start += 1.2;
        }
        start -= length;
    }
}

fn rim_width(pen: &Pen) -> f32 {
    RIM.max(pen.pixel())
}

/// With the light and the shadow that they cast on the floor.
fn wall_sides(pen: &Pen, arena: &Arena, Colours { wall, accent, .. }: Colours) {
    let walls = outlines(pen, &arena.walls);
    let side = wall.lerp_to_gamma(Color32::BLACK, 0.5);
    let foot = side.lerp_to_gamma(Color32::BLACK, 0.4);
    let border = Shape::Box { min: Vec2::ZERO, max: arena.size }.outline();
    MeshBuilder::draw(pen, |mesh| {
        if pen.camera.scale > DETAILED {
            mesh.halo(&border, -2.2, faded(accent, 0.13));
            for outline in &walls {
                mesh.halo(outline, 1.1, faded(accent, 0.07));
                mesh.sweep(outline, SHADOW, Color32::from_black_alpha(130), Color32::TRANSPARENT);
            }
        }
        for outline in &walls {
            mesh.sweep(&grown(outline, rim_width(pen)), Vec2::Y * WALL_HEIGHT, side, foot);
        }
    });
}

/// What a player has to see however thick the fog. It is drawn in every frame, so it has no soft edges: those of
/// the ground show from underneath.
pub fn obstacles(pen: &Pen, arena: &Arena) {
    let colours = Colours::of(arena);
    let pits = outlines(pen, &arena.pits);
    let walls = outlines(pen, &arena.walls);
    MeshBuilder::draw(&pen.within(arena.size), |mesh| {
        pits.iter().for_each(|outline| mesh.polygon(&grown(outline, PIT_RIM), colours.pit_rim()));
        fill_pits(mesh, pen, &pits);
        walls.iter().for_each(|outline| mesh.polygon(&grown(outline, 0.7 * rim_width(pen)), colours.wall_rim()));
        fill_walls(mesh, &walls, colours);
    });
}

/// With the arena's border, and the void beyond it.
fn wall_tops(pen: &Pen, arena: &Arena) {
    let colours = Colours::of(arena);
    let walls = outlines(pen, &arena.walls);
    let size = arena.size;
    let rim = rim_width(pen);
    let edge = colours.wall_rim();
    for outline in walls.iter() {
        pen.outline(outline, 2.0 * rim, edge);
    }
    MeshBuilder::draw(pen, |mesh| {
        fill_walls(mesh, &walls, colours);
        mesh.border(size, VOID_DEPTH, theme::VOID);
        mesh.border(size, 1.5 * rim, edge);
    });
}

fn fill_walls(mesh: &mut MeshBuilder, walls: &[Vec<Vec2>], Colours { wall, accent, .. }: Colours) {
    // By the place on the map, so that walls which touch have one shade there.
    let lit = |at: Vec2| wall.lerp_to_gamma(accent, 0.11 + 0.09 * (at.dot(Vec2::new(0.05, 0.11))).cos());
    for outline in walls {
        mesh.shaded(outline.iter().map(|&corner| (corner, lit(corner))));
    }
}

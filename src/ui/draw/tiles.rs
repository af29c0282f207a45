//! The ground never changes, and is most of a frame's triangles. So it is drawn once, in square tiles, which the
//! renderer keeps as textures for as long as they stay on screen.

use std::sync::Arc;

use egui::cache::FramePublisher;
use egui::epaint::ClippedShape;
use egui::{Id, LayerId, Order, PaintCallback, Painter, Pos2, Rect};
use glam::{IVec2, Vec2};

use super::mesh::MeshBuilder;
use super::{Pen, ground};
use crate::arena::Arena;
use crate::ui::camera::Camera;
use crate::ui::theme;

/// In pixels. Small, so that the few which scroll into view at once hold up no frame.
pub const TILE_SIZE: u32 = 256;

pub struct Tile {
    /// With the tile's own top left corner at zero.
    pub shapes: Vec<ClippedShape>,
    /// Held, so that its address stays its own.
    _arena: Arc<Arena>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    arena: usize,
    scale: u32,
    pixels_per_point: u32,
    cell: IVec2,
}

type Cache = FramePublisher<Key, Arc<Tile>>;

/// Covers all of the pen's screen.
pub fn draw(pen: &Pen, arena: &Arc<Arena>) {
    let pixels_per_point = pen.painter.pixels_per_point();
    // With no GPU, a plain colour is quicker than a texture.
    let corners = [Vec2::NEG_ONE, arena.size + 1.0].map(|corner| pen.camera.to_screen(corner));
    let painter = pen.painter.with_clip_rect(Rect::from_points(&corners));
    MeshBuilder::draw(pen, |mesh| mesh.border(arena.size, ground::VOID_DEPTH, theme::VOID));
    let side = TILE_SIZE as f32 / pixels_per_point;
    let origin = (pen.camera.to_screen(Vec2::ZERO) * pixels_per_point).round() / pixels_per_point;
    let cell_at = |point: Pos2| Vec2::new(point.x - origin.x, point.y - origin.y).div_euclid(Vec2::splat(side));
    let first = cell_at(painter.clip_rect().min).as_ivec2();
    let last = cell_at(painter.clip_rect().max).as_ivec2();
    for y in first.y..=last.y {
        for x in first.x..=last.x {
            let corner = origin + side * egui::vec2(x as f32, y as f32);
            let rect = Rect::from_min_size(corner, egui::Vec2::splat(side));
            painter.add(PaintCallback { rect, callback: cached(pen, arena, IVec2::new(x, y)) });
        }
    }
}

fn cached(pen: &Pen, arena: &Arc<Arena>, cell: IVec2) -> Arc<Tile> {
    let context = pen.painter.ctx();
    let key = Key {
        arena: Arc::as_ptr(arena).addr(),
        scale: pen.camera.scale.to_bits(),
        pixels_per_point: context.pixels_per_point().to_bits(),
        cell,
    };
    let kept = context.memory_mut(|memory| memory.caches.cache::<Cache>().get(&key).cloned());
    let tile = kept.unwrap_or_else(|| Arc::new(record(pen, arena, cell)));
    context.memory_mut(|memory| memory.caches.cache::<Cache>().set(key, tile.clone()));
    tile
}

/// Draws on a layer of its own, and takes the shapes off it again.
fn record(pen: &Pen, arena: &Arc<Arena>, cell: IVec2) -> Tile {
    let context = pen.painter.ctx();
    let side = TILE_SIZE as f32 / context.pixels_per_point();
    // A little over, so that no rounding leaves its last row unpainted.
    let rect = Rect::from_min_size(Pos2::ZERO, egui::Vec2::splat(side)).expand(2.0);
    let centre = (cell.as_vec2() + 0.5) * side / pen.camera.scale;
    let layer = LayerId::new(Order::Background, Id::new("tile"));
    let painter = Painter::new(context.clone(), layer, rect);
    ground::draw(&Pen::new(&painter, Camera::new(rect, centre, pen.camera.scale)), arena);
    let drawn = context.graphics_mut(|layers| std::mem::take(layers.entry(layer)));
    Tile { shapes: drawn.all_entries().cloned().collect(), _arena: arena.clone() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_camera_that_moves_a_little_draws_only_the_tiles_that_come_into_view() {
        let context = egui::Context::default();
        let arena = crate::maps::built_in("citadel");
        let screen = Rect::from_min_size(Pos2::ZERO, egui::vec2(1000.0, 500.0));
        let tiles_at = |x: f32| {
            let mut output = context.run_ui(egui::RawInput::default(), |ui| {
                draw(&Pen::new(ui.painter(), Camera::new(screen, Vec2::new(x, 25.0), 10.0)), &arena);
            });
            output.textures_delta.clear();
            Vec::from_iter(output.shapes.iter().filter_map(|clipped| match &clipped.shape {
                egui::Shape::Callback(tile) => Some(tile.callback.clone()),
                _ => None,
            }))
        };
        let before = tiles_at(50.0);
        let after = tiles_at(60.0);
        let new = after.iter().filter(|tile| !before.iter().any(|old| Arc::ptr_eq(old, tile)));
        assert_eq!((before.len(), after.len(), new.count()), (8, 10, 2));
    }
}

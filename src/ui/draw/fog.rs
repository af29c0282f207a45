//! The shadows that walls cast in fog.

use std::f32::consts::TAU;

use egui::Color32;
use glam::Vec2;

use super::Pen;
use super::mesh::MeshBuilder;
use crate::arena::Arena;
use crate::arena::shape::edges;

const SHADE: Color32 = Color32::from_black_alpha(150);
const EVEN_RAYS: u16 = 48;
/// To either side of a corner, so that one ray meets its wall and the other passes.
const HAIR: f32 = 2e-4;
/// Past this, shadows have rougher edges and cost no more.
const MAX_CORNERS: usize = 1500;

/// Shades all that cannot be seen from `eye`, each pixel once.
pub fn shadows(pen: &Pen, arena: &Arena, eye: Vec2) {
    let (min, max) = pen.camera.shown();
    let range = (eye - min).abs().max((max - eye).abs()).length();
    let in_view =
        arena.walls.iter().filter(|wall| wall.bounds().0.cmplt(max).all() && wall.bounds().1.cmpgt(min).all());
    let border = [Vec2::ZERO, arena.size, arena.size * Vec2::X, arena.size * Vec2::Y];
    let corners = border.into_iter().chain(in_view.flat_map(|wall| wall.outline())).take(MAX_CORNERS);
    let at_corners = corners.map(|corner| (corner - eye).to_angle()).flat_map(|angle| [angle - HAIR, angle + HAIR]);
    let even = (0..EVEN_RAYS).map(|ray| TAU * (f32::from(ray) / f32::from(EVEN_RAYS) - 0.5));
    let mut angles = Vec::from_iter(at_corners.chain(even));
    angles.sort_by(f32::total_cmp);

    let directions = Vec::from_iter(angles.into_iter().map(Vec2::from_angle));
    let lit_to = Vec::from_iter(directions.iter().map(|&direction| eye + direction * arena.ray(eye, direction, range)));
    MeshBuilder::draw(&pen.within(arena.size), |mesh| {
        for ((a, b), (towards_a, towards_b)) in edges(&lit_to).zip(edges(&directions)) {
            mesh.polygon(&[a, b, eye + towards_b * 1.1 * range, eye + towards_a * 1.1 * range], SHADE);
        }
    });
}

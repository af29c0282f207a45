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
/// A point this near to a line is on it.
const STRAIGHT: f32 = 0.002;
/// In radians. The far side of a wider shadow would cut across the screen.
const WIDEST: f32 = 0.8;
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

    let lit_to = |angle: f32| {
        let direction = Vec2::from_angle(angle);
        eye + direction * arena.ray(eye, direction, range)
    };
    let outline = corners_of(eye, angles.into_iter().map(lit_to));
    let beyond = |point: Vec2| eye + (point - eye).normalize_or_zero() * 1.1 * range;
    let is_on_border = |point: Vec2| point.min(arena.size - point).min_element() < STRAIGHT;
    MeshBuilder::draw(&pen.within(arena.size), |mesh| {
        for (a, b) in edges(&outline).filter(|&(a, b)| !is_on_border(a.midpoint(b))) {
            mesh.polygon(&[a, b, beyond(b), beyond(a)], SHADE);
        }
    });
}

/// Most rays end along a wall that their neighbours meet too. Each would cost two long triangles, and change nothing.
fn corners_of(eye: Vec2, points: impl Iterator<Item = Vec2>) -> Vec<Vec2> {
    let mut corners: Vec<Vec2> = Vec::new();
    for point in points {
        if let [.., first, middle] = corners[..] {
            let off_line = (point - first).normalize_or_zero().perp_dot(middle - first).abs();
            let is_between = (middle - first).dot(point - middle) >= 0.0;
            if off_line < STRAIGHT && is_between && (first - eye).angle_to(point - eye).abs() < WIDEST {
                corners.pop();
            }
        }
        corners.push(point);
    }
    corners
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_along_a_wall_go_and_its_ends_stay() {
        let points = [[10.0, 0.0], [10.0, 1.0], [10.0, 2.0], [20.0, 4.1], [20.0, 5.0]].map(Vec2::from);
        assert_eq!(corners_of(Vec2::ZERO, points.into_iter()), [points[0], points[2], points[3], points[4]]);
    }
}

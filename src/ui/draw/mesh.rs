//! Flat and shaded polygons in one mesh, with no soft edges: those would show as seams where shapes meet.

use egui::{Color32, Mesh};
use glam::Vec2;

use super::Pen;
use crate::arena::shape::edges;
use crate::ui::camera::Camera;

pub struct MeshBuilder {
    camera: Camera,
    mesh: Mesh,
}

impl MeshBuilder {
    /// Draws all that `paint` adds.
    pub fn draw(pen: &Pen, paint: impl FnOnce(&mut Self)) {
        let mut mesh = Self { camera: pen.camera, mesh: Mesh::default() };
        paint(&mut mesh);
        pen.painter.add(mesh.mesh);
    }

    /// Convex, with a colour for each corner.
    pub fn shaded(&mut self, corners: impl IntoIterator<Item = (Vec2, Color32)>) {
        let first = self.mesh.vertices.len() as u32;
        for (corner, colour) in corners {
            self.mesh.colored_vertex(self.camera.to_screen(corner), colour);
        }
        for last in first + 2..self.mesh.vertices.len() as u32 {
            self.mesh.add_triangle(first, last - 1, last);
        }
    }

    pub fn polygon(&mut self, corners: &[Vec2], colour: Color32) {
        self.shaded(corners.iter().map(|&corner| (corner, colour)));
    }

    pub fn rect(&mut self, min: Vec2, max: Vec2, colour: Color32) {
        let rect = egui::Rect::from_min_max(self.camera.to_screen(min), self.camera.to_screen(max));
        let shown = rect.intersect(self.camera.screen);
        if shown.is_positive() {
            self.mesh.add_colored_rect(shown, colour);
        }
    }

    /// A band round an arena of this size.
    pub fn border(&mut self, size: Vec2, depth: f32, colour: Color32) {
        self.rect(Vec2::splat(-depth), Vec2::new(size.x + depth, 0.0), colour);
        self.rect(Vec2::new(-depth, size.y), size + depth, colour);
        self.rect(Vec2::new(-depth, 0.0), Vec2::new(0.0, size.y), colour);
        self.rect(Vec2::new(size.x, 0.0), Vec2::new(size.x + depth, size.y), colour);
    }

    /// A band outside a clockwise outline, which fades to nothing.
    pub fn halo(&mut self, corners: &[Vec2], width: f32, colour: Color32) {
        let outer = grown(corners, width);
        for ((a, b), (far_a, far_b)) in edges(corners).zip(edges(&outer)) {
            self.shaded([(a, colour), (b, colour), (far_b, Color32::TRANSPARENT), (far_a, Color32::TRANSPARENT)]);
        }
    }

    /// What the sides of a clockwise outline sweep as it moves by `shift`, outside it.
    pub fn sweep(&mut self, corners: &[Vec2], shift: Vec2, near: Color32, far: Color32) {
        for (a, b) in edges(corners).filter(|(a, b)| (a - b).perp().dot(shift) > 0.0) {
            self.shaded([(a, near), (b, near), (b + shift, far), (a + shift, far)]);
        }
    }

    /// A line of light, which fades to nothing at `reach` to either side.
    pub fn streak(&mut self, from: Vec2, to: Vec2, reach: f32, colour: Color32) {
        let aside = (to - from).normalize_or_zero().perp() * reach;
        for side in [aside, -aside] {
            let clear = Color32::TRANSPARENT;
            self.shaded([(from, colour), (to, colour), (to + side, clear), (from + side, clear)]);
        }
    }

    /// A pool of light.
    pub fn glow(&mut self, centre: Vec2, radius: f32, colour: Color32) {
        let sides = (2.0 * (radius * self.camera.scale).sqrt()).clamp(6.0, 14.0) as u8;
        let corner = |step: u8| Vec2::from_angle(std::f32::consts::TAU * f32::from(step) / f32::from(sides));
        let rim = (0..=sides).map(|step| (centre + corner(step) * radius, Color32::TRANSPARENT));
        self.shaded([(centre, colour)].into_iter().chain(rim));
    }
}

/// A clockwise outline with each side moved out. A sharp corner is cut short.
pub fn grown(corners: &[Vec2], by: f32) -> Vec<Vec2> {
    let normals = Vec::from_iter(edges(corners).map(|(a, b)| (a - b).perp().normalize_or_zero()));
    let before = normals.iter().cycle().skip(normals.len() - 1);
    let mitres = before.zip(&normals).map(|(before, after)| (before + after) / (1.0 + before.dot(*after)).max(0.6));
    corners.iter().zip(mitres).map(|(corner, mitre)| corner + mitre * by).collect()
}

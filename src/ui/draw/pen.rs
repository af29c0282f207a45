//! Shapes in world units.

use std::f32::consts::TAU;

use egui::{Align2, Color32, FontId, Painter, Pos2, Shape, Stroke};
use glam::Vec2;

use crate::arena::shape::edges;
use crate::ui::camera::Camera;

pub struct Pen {
    pub painter: Painter,
    pub camera: Camera,
}

impl Pen {
    pub fn new(painter: &Painter, camera: Camera) -> Self {
        Self { painter: painter.with_clip_rect(camera.screen), camera }
    }

    /// One that draws nothing outside an arena of this size.
    pub fn within(&self, arena: Vec2) -> Self {
        let rect = egui::Rect::from_min_max(self.camera.to_screen(Vec2::ZERO), self.camera.to_screen(arena));
        Self { painter: self.painter.with_clip_rect(rect), camera: self.camera }
    }

    /// The size of one of the screen's, in world units.
    pub fn pixel(&self) -> f32 {
        1.0 / self.camera.scale / self.painter.pixels_per_point()
    }

    fn stroke(&self, width: f32, colour: Color32) -> Stroke {
        Stroke::new(width * self.camera.scale, colour)
    }

    fn around(&self, centre: Vec2, radius: f32, angles: impl Iterator<Item = f32>) -> Vec<Pos2> {
        angles.map(|angle| self.camera.to_screen(centre + Vec2::from_angle(angle) * radius)).collect()
    }

    /// Enough for a circle to stay within a quarter of a pixel of round. egui would use up to three times as many.
    fn sides_for(&self, radius: f32) -> f32 {
        (4.5 * (radius / self.pixel()).max(0.0).sqrt()).ceil().clamp(6.0, 128.0)
    }

    fn circle(&self, centre: Vec2, radius: f32) -> Vec<Pos2> {
        let sides = self.sides_for(radius);
        // A corner would lose its sides if they had no length.
        let radius = radius.max(0.2 * self.pixel());
        self.around(centre, radius, (0..sides as u32).map(|side| TAU * side as f32 / sides))
    }

    pub fn disc(&self, centre: Vec2, radius: f32, colour: Color32) {
        self.painter.add(Shape::convex_polygon(self.circle(centre, radius), colour, Stroke::NONE));
    }

    /// It lies outside `radius`.
    pub fn ring(&self, centre: Vec2, radius: f32, width: f32, colour: Color32) {
        self.painter.add(Shape::closed_line(self.circle(centre, radius + width / 2.0), self.stroke(width, colour)));
    }

    pub fn dashed_ring(&self, centre: Vec2, radius: f32, width: f32, colour: Color32) {
        for dash in 0..8 {
            self.arc(centre, radius, (dash as f32 * TAU / 8.0, TAU / 13.0), width, colour);
        }
    }

    /// From an angle, and clockwise for so many radians.
    pub fn arc(&self, centre: Vec2, radius: f32, (start, sweep): (f32, f32), width: f32, colour: Color32) {
        let steps = (self.sides_for(radius) * sweep / TAU).ceil().max(1.0);
        let points = self.around(centre, radius, (0..=steps as u32).map(|step| start + sweep * step as f32 / steps));
        self.path(points, width, colour);
    }

    pub fn line(&self, from: Vec2, to: Vec2, width: f32, colour: Color32) {
        // As a path, since egui would move a level segment to whole pixels, and make it jitter.
        self.path([from, to].map(|end| self.camera.to_screen(end)).to_vec(), width, colour);
    }

    pub fn lines(&self, points: &[Vec2], width: f32, colour: Color32) {
        self.path(points.iter().map(|&point| self.camera.to_screen(point)).collect(), width, colour);
    }

    pub fn outline(&self, corners: &[Vec2], width: f32, colour: Color32) {
        // egui would draw a spike at a sharp corner.
        let sides = edges(corners).map(|(a, b)| (b - a).normalize_or_zero());
        if sides.clone().zip(sides.cycle().skip(1)).any(|(side, next)| side.dot(next) < -0.2) {
            return edges(corners).for_each(|(a, b)| self.line(a, b, width, colour));
        }
        let mut points = Vec::from_iter(corners.iter().map(|&corner| self.camera.to_screen(corner)));
        points.dedup_by(|a, b| a.distance(*b) < 0.1);
        points.pop_if(|last| last.distance(self.camera.to_screen(corners[0])) < 0.1);
        self.painter.add(Shape::closed_line(points, self.stroke(width, colour)));
    }

    pub fn dashed_arrow(&self, from: Vec2, to: Vec2, colour: Color32) {
        let (direction, length) = (to - from).normalize_and_length();
        for dash in 0..(length / 0.7) as u32 {
            let start = from + direction * 0.7 * dash as f32;
            self.line(start, start + direction * 0.35, 0.14, colour);
        }
        self.regular(to - direction * 0.4, 0.4, 3, direction.to_angle(), colour);
    }

    fn path(&self, mut points: Vec<Pos2>, width: f32, colour: Color32) {
        // A step of no length has no sides, and egui would make NaN of them.
        points.dedup_by(|a, b| a.distance(*b) < 0.1);
        self.painter.add(Shape::line(points, self.stroke(width, colour)));
    }

    /// Convex, and clockwise.
    pub fn polygon(&self, corners: &[Vec2], colour: Color32) {
        let corners = corners.iter().map(|&corner| self.camera.to_screen(corner)).collect();
        self.painter.add(Shape::convex_polygon(corners, colour, Stroke::NONE));
    }

    /// A regular polygon with a corner at `angle`.
    pub fn regular(&self, centre: Vec2, radius: f32, sides: u8, angle: f32, colour: Color32) {
        let corners =
            self.around(centre, radius, (0..sides).map(|corner| angle + TAU * f32::from(corner) / f32::from(sides)));
        self.painter.add(Shape::convex_polygon(corners, colour, Stroke::NONE));
    }

    /// Centred above a place.
    pub fn label(&self, above: Vec2, text: &str, colour: Color32) {
        let at = self.camera.to_screen(above);
        self.painter.text(at, Align2::CENTER_BOTTOM, text, FontId::proportional(13.0), colour);
    }

    /// Words that stay in view, on a backing that keeps them readable. Text keeps its size at any zoom.
    pub fn text(&self, at: Vec2, anchor: Align2, size: f32, text: &str, colour: Color32) {
        let galley = self.painter.layout_no_wrap(text.to_owned(), FontId::proportional(size), colour);
        let wanted = anchor.anchor_size(self.camera.to_screen(at), galley.size());
        let room = self.camera.screen.shrink(8.0);
        let corner = wanted.min.min(room.max - galley.size()).max(room.min);
        let backing = egui::Rect::from_min_size(corner, galley.size()).expand2(egui::vec2(4.0, 1.0));
        self.painter.rect_filled(backing, 3.0, Color32::from_black_alpha(colour.a() / 2));
        self.painter.galley(corner, galley, colour);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_of_no_size_make_no_nan() {
        let context = egui::Context::default();
        let mut output = context.run_ui(egui::RawInput::default(), |ui| {
            let pen = Pen::new(ui.painter(), Camera::framing(ui.max_rect(), Vec2::ZERO, Vec2::splat(1000.0)));
            for size in [0.0, 1e-6, 1e-3, 1.0] {
                pen.arc(Vec2::ONE, 1.0, (0.0, size), 0.1, Color32::WHITE);
                pen.disc(Vec2::ONE, size, Color32::WHITE);
                pen.ring(Vec2::ONE, size, size, Color32::WHITE);
                pen.line(Vec2::ONE, Vec2::ONE + size, 0.1, Color32::WHITE);
            }
        });
        output.textures_delta.clear();
        let [egui::ClippedPrimitive { primitive: egui::epaint::Primitive::Mesh(mesh), .. }] =
            &context.tessellate(std::mem::take(&mut output.shapes), 1.0)[..]
        else {
            panic!("one mesh is drawn");
        };
        assert!(mesh.vertices.iter().all(|vertex| vertex.pos.is_finite()));
    }
}

//! Between the world and the screen.

use egui::{Pos2, Rect};
use glam::Vec2;

use crate::arena::sight::SCREEN;

/// The most of the arena that must fit. On a larger map the camera follows the player.
const VIEW: Vec2 = Vec2::new(96.0, 54.0);
/// Room for the arena's border.
const MARGIN: f32 = 0.5;

#[derive(Debug, Clone, Copy)]
pub struct Camera {
    pub screen: Rect,
    centre: Vec2,
    /// Points to a world unit.
    pub scale: f32,
}

impl Camera {
    pub fn new(screen: Rect, centre: Vec2, scale: f32) -> Self {
        Self { screen, centre, scale }
    }

    /// Shows the whole arena if it is small enough, and otherwise the part round `focus`.
    pub fn follow(screen: Rect, arena: Vec2, focus: Vec2) -> Self {
        let fitted = Self::framing(screen, focus, arena.min(VIEW) + 2.0 * MARGIN);
        // A very wide or tall window would show more than the host sends, so it is zoomed in.
        let least_scales = Vec2::new(screen.width(), screen.height()) / SCREEN;
        let least_scale = Vec2::select(arena.cmpgt(SCREEN), least_scales, Vec2::ZERO).max_element();
        Self { scale: fitted.scale.max(least_scale), ..fitted }.kept_inside(arena)
    }

    /// Moved so as to show as little as it can of what lies outside the arena.
    pub fn kept_inside(self, arena: Vec2) -> Self {
        let shown = Vec2::new(self.screen.width(), self.screen.height()) / self.scale;
        let slack = ((arena - shown) / 2.0 + MARGIN).max(Vec2::ZERO);
        Self { centre: self.centre.clamp(arena / 2.0 - slack, arena / 2.0 + slack), ..self }
    }

    /// Shows at least `size` round `centre`.
    pub fn framing(screen: Rect, centre: Vec2, size: Vec2) -> Self {
        Self { screen, centre, scale: (screen.width() / size.x).min(screen.height() / size.y).max(0.01) }
    }

    pub fn shifted(self, by: Vec2) -> Self {
        Self { centre: self.centre + by, ..self }
    }

    pub fn to_screen(&self, point: Vec2) -> Pos2 {
        self.screen.center() + egui::Vec2::from(((point - self.centre) * self.scale).to_array())
    }

    pub fn to_world(&self, point: Pos2) -> Vec2 {
        self.centre + Vec2::from(<[f32; 2]>::from(point - self.screen.center())) / self.scale
    }

    /// The top left and the bottom right of the world that is on screen.
    pub fn shown(&self) -> (Vec2, Vec2) {
        (self.to_world(self.screen.min), self.to_world(self.screen.max))
    }

    pub fn sees(&self, point: Vec2) -> bool {
        self.screen.expand(4.0 * self.scale).contains(self.to_screen(point))
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self::framing(Rect::from_min_size(Pos2::ZERO, egui::vec2(1.0, 1.0)), Vec2::ZERO, Vec2::ONE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cursor_points_at_what_is_drawn_under_it_in_a_window_of_any_shape() {
        for size in [[1280.0, 720.0], [500.0, 1400.0], [3440.0, 900.0]] {
            for (arena, focus) in [(VIEW, Vec2::ONE), (4.0 * VIEW, Vec2::new(300.0, 1.0))] {
                let camera = Camera::follow(Rect::from_min_size(egui::pos2(0.0, 30.0), size.into()), arena, focus);
                assert!(camera.screen.contains(camera.to_screen(focus)));
                assert!(camera.to_world(camera.to_screen(focus + 7.0)).abs_diff_eq(focus + 7.0, 1e-3));
                let shown = Vec2::from(size) / camera.scale;
                assert!(shown.min(arena).cmple(SCREEN + 0.01).all());
            }
        }
    }
}

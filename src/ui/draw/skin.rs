//! How a player is told from the others: by colour, by emblem, and in teams by being solid or hollow.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use egui::Color32;
use glam::Vec2;
use hindsight_netcode::PlayerId;

use super::Pen;
use crate::arena::Team;
use crate::arena::tuning::RADIUS;
use crate::session::Frame;
use crate::ui::camera::Camera;
use crate::ui::theme;

#[derive(Debug, Clone, Copy)]
pub struct Skin {
    colour: Color32,
    emblem: u8,
    is_hollow: bool,
}

impl Skin {
    pub fn numbered(number: u8) -> Self {
        Self { colour: theme::PLAYERS[usize::from(number)], emblem: number, is_hollow: false }
    }

    pub fn of(frame: &Frame, id: PlayerId) -> Self {
        let Some(member) = frame.roster.get(&id) else { return Self { colour: theme::STEEL, ..Self::numbered(0) } };
        let own = Self::numbered(member.colour);
        let is_a_person_s = || frame.roster.values().any(|other| !other.is_bot && other.colour == member.colour);
        match frame.team_of(id) {
            Some(team) => Self { colour: theme::team_colour(team), is_hollow: team == Team::Blue, ..own },
            None if member.is_bot && is_a_person_s() => Self { colour: theme::STEEL, ..own },
            None => own,
        }
    }

    pub fn colour(self) -> Color32 {
        self.colour
    }

    /// For a list. `radius` is in points.
    pub fn badge(self, painter: &egui::Painter, at: egui::Pos2, radius: f32) {
        let rect = egui::Rect::from_center_size(at, egui::Vec2::splat(3.0 * radius));
        self.draw(&Pen::new(painter, Camera::framing(rect, Vec2::ZERO, Vec2::splat(3.0))), Vec2::ZERO, 0.0);
    }

    /// The ball alone. `flash` turns it white.
    pub fn draw(self, pen: &Pen, at: Vec2, flash: f32) {
        let colour = self.colour.lerp_to_gamma(Color32::WHITE, flash);
        if self.is_hollow {
            pen.disc(at, RADIUS, colour);
            pen.disc(at, 0.76 * RADIUS, theme::VOID.lerp_to_gamma(colour, 0.12 + 0.8 * flash));
        } else {
            pen.disc(at, RADIUS, colour.lerp_to_gamma(Color32::BLACK, 0.3));
            pen.disc(at - Vec2::new(0.06, 0.09), 0.88 * RADIUS, colour);
        }
        self.draw_emblem(pen, at, if self.is_hollow { colour } else { theme::VOID });
    }

    /// None is a cross, which stands for health.
    fn draw_emblem(self, pen: &Pen, at: Vec2, ink: Color32) {
        let spoke = |angle: f32, length: f32| at + Vec2::from_angle(angle) * length;
        let spokes =
            |count: u8, start: f32| (0..count).map(move |step| start + TAU * f32::from(step) / f32::from(count));
        let bar = |from: Vec2, to: Vec2| pen.line(from, to, 0.22, ink);
        let star = |count, start| spokes(count, start).for_each(|angle| bar(at, spoke(angle, 0.58)));
        let dots = |count, start| spokes(count, start).for_each(|angle| pen.disc(spoke(angle, 0.35), 0.2, ink));
        match self.emblem {
            0 => pen.disc(at, 0.38, ink),
            1 => pen.regular(at, 0.58, 3, -FRAC_PI_2, ink),
            2 => pen.regular(at, 0.56, 4, 0.0, ink),
            3 => star(5, -FRAC_PI_2),
            4 => pen.regular(at, 0.52, 4, FRAC_PI_4, ink),
            5 => pen.ring(at, 0.3, 0.18, ink),
            6 => star(4, FRAC_PI_4),
            7 => star(2, 0.0),
            8 => dots(2, 0.0),
            9 => star(3, FRAC_PI_2),
            10 => dots(3, -FRAC_PI_2),
            11 => pen.lines(&[spoke(0.9 * PI, 0.55), spoke(-FRAC_PI_2, 0.3), spoke(0.1 * PI, 0.55)], 0.24, ink),
            12 => pen.regular(at, 0.58, 3, FRAC_PI_2, ink),
            13 => [-0.24, 0.24].into_iter().for_each(|x| bar(at + Vec2::new(x, -0.45), at + Vec2::new(x, 0.45))),
            14 => pen.arc(at - Vec2::Y * 0.12, 0.42, (0.0, PI), 0.24, ink),
            _ => dots(4, FRAC_PI_4),
        }
    }
}

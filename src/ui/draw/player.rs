//! A player: a ball with an emblem, an aim mark and a health ring.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

use egui::Color32;
use glam::Vec2;
use hindsight_netcode::PlayerId;

use super::{Pen, weapons};
use crate::arena::tuning::{FALL_TIME, MAX_HEALTH, RADIUS};
use crate::arena::{Player, Weapon};
use crate::session::Frame;
use crate::ui::camera::Camera;
use crate::ui::theme::{self, faded};

/// A colour and the emblem that goes with it, so that players differ by more than hue.
#[derive(Debug, Clone, Copy)]
pub struct Livery(pub u8);

impl Livery {
    pub fn of(frame: &Frame, id: PlayerId) -> Self {
        let team = frame.scores.of(id).and_then(|score| score.team).map(theme::team_colour_index);
        Self(team.or(frame.roster.get(&id).map(|member| member.colour)).unwrap_or_default())
    }

    pub fn colour(self) -> Color32 {
        theme::PLAYERS[usize::from(self.0)]
    }

    /// For a list. `radius` is in points.
    pub fn badge(self, painter: &egui::Painter, at: egui::Pos2, radius: f32) {
        let rect = egui::Rect::from_center_size(at, egui::Vec2::splat(3.0 * radius));
        self.draw(&Pen::new(painter, Camera::framing(rect, Vec2::ZERO, Vec2::splat(3.0))), Vec2::ZERO, 0.0);
    }

    /// The ball alone. `flash` turns it white.
    pub fn draw(self, pen: &Pen, at: Vec2, flash: f32) {
        pen.disc(at, RADIUS, self.colour().lerp_to_gamma(Color32::WHITE, flash));
        let bar = |angle: f32| {
            pen.line(at - Vec2::from_angle(angle) * 0.58, at + Vec2::from_angle(angle) * 0.58, 0.26, theme::VOID)
        };
        match self.0 {
            0 => pen.disc(at, 0.38, theme::VOID),
            1 => pen.regular(at, 0.6, 3, -FRAC_PI_2, theme::VOID),
            2 => pen.regular(at, 0.58, 4, 0.0, theme::VOID),
            3 => [0.0, FRAC_PI_2].into_iter().for_each(bar),
            4 => pen.regular(at, 0.56, 4, FRAC_PI_4, theme::VOID),
            5 => pen.ring(at, 0.36, 0.2, theme::VOID),
            6 => [FRAC_PI_4, -FRAC_PI_4].into_iter().for_each(bar),
            _ => bar(0.0),
        }
    }
}

pub fn draw(pen: &Pen, frame: &Frame, player: &Player, flash: f32) {
    let (at, livery, is_me) = (player.position, Livery::of(frame, player.id), player.id == frame.me);
    if player.is_falling() {
        let now = if is_me { frame.own_tick } else { frame.world.tick };
        let left = (1.0 - frame.rules.tick_rate.seconds(now - player.fell_at) / FALL_TIME).max(0.0) as f32;
        return pen.disc(at, RADIUS * left, faded(livery.colour(), left));
    }
    if is_me {
        pen.disc(at, 2.3, faded(livery.colour(), 0.1));
    }
    livery.draw(pen, at, flash);

    let health = f32::from(player.health) / f32::from(MAX_HEALTH);
    let ring = if health > 0.4 { faded(theme::TEXT, if is_me { 1.0 } else { 0.7 }) } else { theme::DANGER };
    pen.arc(at, 1.3, (-FRAC_PI_2, TAU * health), 0.16, ring);

    let weapon = if is_me { frame.weapon } else { player.carried };
    let colour = if weapon == Weapon::Beam { theme::TEXT } else { weapons::colour(weapon) };
    weapons::draw(pen, weapon, at + player.aim.direction() * 1.8, player.aim.direction() * 0.85, colour);

    if player.is_shielded(if is_me { frame.own_tick } else { frame.world.tick }, frame.rules.tick_rate)
        && !frame.rules.terms.practice
    {
        pen.ring(at, 1.9, 0.1, faded(theme::TEXT, 0.55 + 0.3 * (14.0 * frame.now).sin() as f32));
    }
}

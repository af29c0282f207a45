//! A player in the arena. The local one also wears their own gauges, so that their eyes can stay on the fight.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use egui::Color32;
use glam::Vec2;

use super::mesh::MeshBuilder;
use super::{Pen, Skin, weapons};
use crate::arena::tuning::{DASH_COOLDOWN, FALL_TIME, MAX_HEALTH, RADIUS};
use crate::arena::{Player, Weapon};
use crate::session::Frame;
use crate::ui::theme::{self, faded};

pub const LOW_HEALTH: u8 = 35;
const GAUGE: f32 = 2.55 * RADIUS;
/// Of each of the two, in radians.
const GAUGE_SWEEP: f32 = 1.9;
const RECOIL_TIME: f64 = 0.12;

/// Light and shadow on the floor, all under all players.
pub fn under(mesh: &mut MeshBuilder, frame: &Frame, player: &Player) {
    let (reach, strength) = if frame.followed == Some(player.id) { (5.5, 0.36) } else { (2.4, 0.26) };
    mesh.glow(player.position, reach, faded(Skin::of(frame, player.id).colour(), strength));
    mesh.glow(player.position + Vec2::new(0.35, 0.55), 1.6, Color32::from_black_alpha(220));
}

pub fn draw(pen: &Pen, frame: &Frame, player: &Player, flash: f32) {
    let at = player.position;
    let skin = Skin::of(frame, player.id);
    let is_me = player.id == frame.me;
    let now = if is_me { frame.own_tick } else { frame.world.tick };
    let rate = frame.rules.tick_rate;
    if player.is_falling() {
        let left = (1.0 - rate.seconds(now - player.fell_at) / FALL_TIME).clamp(0.0, 1.0) as f32;
        return pen.disc(at, RADIUS * left, faded(skin.colour(), left));
    }
    let weapon = if is_me { frame.weapon } else { player.carried };
    let ahead = player.aim.direction();
    let recoil = (1.0 - rate.seconds(now - player.shot.tick) / RECOIL_TIME).clamp(0.0, 1.0) as f32;
    let colour = if weapon == Weapon::Beam { theme::TEXT } else { weapons::colour(weapon) };
    weapons::draw(pen, weapon, at + ahead * (1.75 - 0.4 * recoil), ahead * 0.9, colour);
    skin.draw(pen, at, flash);

    let health = f32::from(player.health) / f32::from(MAX_HEALTH);
    if frame.followed == Some(player.id) {
        pen.ring(at, RADIUS, 0.22, Color32::WHITE);
    }
    if is_me {
        gauges(pen, frame, player, health);
    } else if player.health < MAX_HEALTH {
        pen.arc(at, 1.28, (-FRAC_PI_2, TAU * health), 0.18, health_colour(player));
    }
    if player.is_shielded(now, rate) && !frame.rules.terms.practice {
        pen.dashed_ring(at, 1.75, 0.12, faded(theme::TEXT, 0.7));
    }
}

pub fn health_colour(player: &Player) -> Color32 {
    if player.health > LOW_HEALTH { theme::GOOD } else { theme::DANGER }
}

/// Health on the left, shots on the right, and the dash below.
fn gauges(pen: &Pen, frame: &Frame, own: &Player, health: f32) {
    let at = own.position;
    let track = faded(theme::TEXT, 0.16);
    let left = PI - GAUGE_SWEEP / 2.0;
    let right = GAUGE_SWEEP / 2.0;
    pen.arc(at, GAUGE, (left, GAUGE_SWEEP), 0.34, track);
    pen.arc(at, GAUGE, (left, GAUGE_SWEEP * health), 0.34, health_colour(own));

    let full = own.carried.stats().ammo;
    if full == 0 {
        pen.arc(at, GAUGE, (-right, GAUGE_SWEEP), 0.34, faded(theme::TEXT, 0.5));
    }
    for shot in 0..full {
        let step = GAUGE_SWEEP / f32::from(full);
        let colour = if shot < own.ammo { weapons::colour(own.carried) } else { track };
        pen.arc(at, GAUGE, (right - step * f32::from(shot + 1), 0.7 * step), 0.34, colour);
    }

    let charge = (frame.rules.tick_rate.seconds(frame.own_tick - own.dashed_at) / DASH_COOLDOWN).clamp(0.0, 1.0) as f32;
    let colour = if charge < 1.0 { faded(theme::TEXT, 0.55) } else { theme::ACCENT };
    pen.arc(at, GAUGE, (FRAC_PI_2 - 0.35 * charge, 0.7 * charge), 0.34, colour);
}

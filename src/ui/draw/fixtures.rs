//! What lies on the floor: pads, teleporters and pickups.

use std::f32::consts::TAU;

use egui::Color32;
use glam::Vec2;
use hindsight_netcode::Seconds;

use super::mesh::MeshBuilder;
use super::{Pen, weapons};
use crate::arena::tuning::DEVICE_REACH;
use crate::arena::{Arena, Item};
use crate::session::Frame;
use crate::ui::theme::{self, faded};

/// The parts of pads and teleporters that stand still.
pub fn device_bases(pen: &Pen, arena: &Arena) {
    for pad in arena.pads.iter().filter(|pad| pen.camera.sees(pad.position)) {
        pen.disc(pad.position, DEVICE_REACH, theme::VOID.lerp_to_gamma(theme::PAD, 0.18));
        pen.ring(pad.position, DEVICE_REACH, 0.16, theme::PAD);
    }
    for (pair, ends) in arena.teleporters.iter().enumerate() {
        for &at in ends.iter().filter(|&&at| pen.camera.sees(at)) {
            pen.disc(at, DEVICE_REACH, Color32::BLACK);
            MeshBuilder::draw(pen, |mesh| mesh.glow(at, 1.8 * DEVICE_REACH, faded(teleporter_colour(pair), 0.5)));
        }
    }
}

fn teleporter_colour(pair: usize) -> Color32 {
    theme::TELEPORTERS[pair % theme::TELEPORTERS.len()]
}

/// The parts that move.
pub fn devices(pen: &Pen, arena: &Arena, now: Seconds) {
    let beat = (now % 60.0) as f32;
    for pad in arena.pads.iter().filter(|pad| pen.camera.sees(pad.position)) {
        let at = pad.position;
        let ahead = pad.angle.direction();
        for phase in [0.0, 0.33, 0.67].map(|start| (start + 1.2 * beat).fract()) {
            let tip = at + ahead * (2.1 * phase - 0.7);
            let wings = [tip - ahead * 0.6 + ahead.perp() * 0.75, tip, tip - ahead * 0.6 - ahead.perp() * 0.75];
            pen.lines(&wings, 0.28, faded(theme::PAD, 1.6 * (phase * TAU / 2.0).sin()));
        }
    }
    // A pair has one colour, and the same number of arms.
    for (pair, ends) in arena.teleporters.iter().enumerate() {
        let colour = teleporter_colour(pair);
        let arms = 2 + pair % 5;
        for &at in ends.iter().filter(|&&at| pen.camera.sees(at)) {
            for start in (0..arms).map(|arm| TAU * arm as f32 / arms as f32) {
                pen.arc(at, DEVICE_REACH, (start + 1.5 * beat, 0.8 * TAU / arms as f32), 0.22, colour);
                pen.arc(at, 0.55 * DEVICE_REACH, (start - 3.0 * beat, 0.5 * TAU / arms as f32), 0.14, theme::TEXT);
            }
        }
    }
}

pub fn pickups(pen: &Pen, frame: &Frame) {
    let rate = frame.rules.tick_rate;
    for (pickup, taken) in frame.rules.arena.pickups.iter().zip(&frame.world.pickups) {
        let at = pickup.position;
        let colour = weapons::item_colour(pickup.item);
        if !pen.camera.sees(at) {
            continue;
        }
        if taken.is_back(frame.world.tick, rate) {
            // Between brackets, with no body, so that a pickup is never taken for a player.
            MeshBuilder::draw(pen, |mesh| mesh.glow(at, 2.1, faded(colour, 0.26)));
            for corner in [Vec2::ONE, Vec2::NEG_ONE, Vec2::ONE.perp(), Vec2::NEG_ONE.perp()].map(|it| it * 1.2) {
                let bracket = [corner * Vec2::new(0.5, 1.0), corner, corner * Vec2::new(1.0, 0.5)].map(|it| at + it);
                pen.lines(&bracket, 0.13, faded(colour, 0.8));
            }
            icon(pen, pickup.item, at + Vec2::Y * 0.1 * (3.0 * frame.now).sin() as f32, colour);
        } else {
            let waited = rate.seconds(frame.world.tick - taken.at) / crate::arena::tuning::PICKUP_RETURN;
            pen.arc(at, 0.7, (-1.57, std::f32::consts::TAU * waited.clamp(0.0, 1.0) as f32), 0.12, faded(colour, 0.35));
        }
    }
}

fn icon(pen: &Pen, item: Item, at: Vec2, colour: Color32) {
    match item {
        Item::Health => {
            [Vec2::X, Vec2::Y].into_iter().for_each(|arm| pen.line(at - arm * 0.6, at + arm * 0.6, 0.36, colour))
        }
        Item::Weapon(weapon) => weapons::draw(pen, weapon, at, Vec2::new(0.62, -0.62), colour),
    }
}

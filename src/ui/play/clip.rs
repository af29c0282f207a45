//! Draws the moments before a kill, slowed.

use std::f32::consts::TAU;

use egui::{Align2, Color32, Rect};
use glam::Vec2;

use crate::arena::shape::bounds_of;
use crate::arena::{Cause, HitRecord, Kill, Positions, position_in, weapons};
use crate::session::{CLIP_LENGTH, Frame};
use crate::ui::camera::Camera;
use crate::ui::draw::mesh::MeshBuilder;
use crate::ui::draw::{self, Pen, Skin};
use crate::ui::theme::{self, faded};

const SLOW_MOTION: f64 = 0.35;
/// In shares of a clip, how long the blow itself is drawn out for.
const AFTERMATH: f32 = 0.4;
const SHARDS: u8 = 12;
const LONGEST_SHOT_SHOWN: f32 = 50.0;

/// How far a clip has got after being shown for so long: 1 at the kill.
pub fn progress(shown_for: f64) -> f32 {
    (shown_for * SLOW_MOTION / CLIP_LENGTH) as f32
}

/// It takes in `places`, and as much of the shot as fits.
pub fn framing(rect: Rect, frame: &Frame, places: impl Iterator<Item = Vec2>, shot: Option<&HitRecord>) -> Camera {
    let way = shot
        .into_iter()
        .flat_map(|shot| shot.way.iter().map(|&corner| shot.end().move_towards(corner, LONGEST_SHOT_SHOWN)));
    let places = Vec::from_iter(places.chain(way));
    let (low, high) =
        if places.is_empty() { (Vec2::ZERO, frame.rules.arena.size) } else { bounds_of(places.into_iter()) };
    Camera::framing(rect, low.midpoint(high), (high - low + 12.0).max(Vec2::splat(22.0)))
        .kept_inside(frame.rules.arena.size)
}

pub fn draw(pen: &Pen, frame: &Frame, clip: &[Positions], kill: Kill, shot: Option<&HitRecord>, progress: f32) {
    let step = progress.min(1.0) * (clip.len() - 1) as f32;
    let from = &clip[step as usize];
    let to = &clip[(step as usize + 1).min(clip.len() - 1)];
    let after = ((progress - 1.0) / AFTERMATH).min(1.0);
    draw::tiles::draw(pen, &frame.rules.arena);
    draw::fixtures::devices(pen, &frame.rules.arena, 0.0);
    if kill.cause == Cause::Ring {
        draw::objectives::below(pen, frame);
    }
    if let Some(shot) = shot {
        draw_shot(pen, shot, Skin::of(frame, kill.killer).colour(), progress);
    }
    let mut named = Vec::new();
    for &(id, start) in from {
        let at = start.lerp(position_in(to, id).unwrap_or(start), step.fract());
        let skin = Skin::of(frame, id);
        if id != kill.victim && id != kill.killer {
            pen.disc(at, 1.0, faded(skin.colour(), 0.35));
            continue;
        }
        if let Some(shot) = shot.filter(|_| id == kill.killer) {
            let ahead = (shot.way[1] - shot.way[0]).normalize_or(Vec2::X);
            draw::weapons::draw(pen, shot.weapon, at + ahead * 1.75, ahead * 0.9, draw::weapons::colour(shot.weapon));
        }
        if id == kill.victim && after > 0.0 {
            draw_burst(pen, at, skin.colour(), after);
        } else {
            skin.draw(pen, at, 0.0);
        }
        named.push((at, if id == frame.me { "you" } else { frame.name(id) }));
    }
    let size = pen.camera.scale.clamp(14.0, 22.0).round();
    for (at, name) in named {
        let above = at - Vec2::Y * 1.7;
        if pen.camera.to_screen(above).y - size > pen.camera.screen.top() {
            pen.text(above, Align2::CENTER_BOTTOM, size, name, theme::TEXT);
        } else {
            pen.text(at + Vec2::Y * 1.7, Align2::CENTER_TOP, size, name, theme::TEXT);
        }
    }
}

/// The victim, `after` of the way to being in pieces. An outline stays where they stood.
fn draw_burst(pen: &Pen, at: Vec2, colour: Color32, after: f32) {
    pen.ring(at, 1.0, 0.2, colour);
    for shard in 0..SHARDS {
        let way = Vec2::from_angle(TAU * f32::from(shard) / f32::from(SHARDS));
        let reach = 1.0 + after * (2.0 + f32::from(shard % 3));
        pen.line(at + way * reach, at + way * (reach + 0.8), 0.3, faded(colour, 1.0 - 0.7 * after));
    }
}

/// Its line shows faintly from the start, so that the eye can follow what leads there.
fn draw_shot(pen: &Pen, shot: &HitRecord, colour: Color32, progress: f32) {
    let has_landed = progress >= 1.0;
    pen.lines(&shot.way, if has_landed { 0.28 } else { 0.08 }, faded(colour, if has_landed { 1.0 } else { 0.35 }));
    // It was fired before the clip begins, from a place that the killer has left.
    if shot.flight > CLIP_LENGTH {
        pen.dashed_ring(shot.origin(), 1.0, 0.12, faded(colour, 0.7));
        pen.label(shot.origin() + Vec2::Y * 3.0, "fired from here", theme::DIM);
    }
    if has_landed {
        let reach = shot.weapon.splash().unwrap_or(1.5);
        MeshBuilder::draw(pen, |mesh| mesh.glow(shot.end(), reach, faded(draw::weapons::colour(shot.weapon), 0.7)));
        return;
    }
    let age = shot.flight - CLIP_LENGTH * f64::from(1.0 - progress);
    if let (true, [.., from, at]) = (age > 0.0, &weapons::shortened(&shot.way, shot.weapon.flown(age))[..]) {
        draw::weapons::projectile(pen, shot.weapon, *at, (at - from).normalize_or(Vec2::X), age as f32);
    }
}

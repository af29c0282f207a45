//! While waiting to respawn: the fatal shot in slow motion, three ways.

use egui::{Align2, Painter, Rect, Stroke, StrokeKind, vec2};
use glam::Vec2;
use hindsight_netcode::Seconds;

use super::hud;
use crate::arena::tuning::LATEST_RESPAWN;
use crate::arena::weapons;
use crate::session::Frame;
use crate::session::guest::kill_cam::{CLIP_LENGTH, KillCam, Moment, place};
use crate::ui::camera::Camera;
use crate::ui::draw::player::Livery;
use crate::ui::draw::{self, Pen};
use crate::ui::keys::Action;
use crate::ui::settings::Settings;
use crate::ui::theme::{self, faded};

/// The death itself is seen first.
const DELAY: Seconds = 0.5;
const SLOW_MOTION: f64 = 0.35;

#[derive(Default)]
pub struct Screening {
    /// Of the death being shown.
    began: Option<(hindsight_netcode::Tick, Seconds)>,
}

impl Screening {
    pub fn draw(&mut self, painter: &Painter, frame: &Frame, settings: &Settings) {
        let Some(own) = frame.own().filter(|own| !own.is_alive()) else { return };
        let began = self.began.filter(|(death, _)| *death == own.died_at).map_or(frame.now, |(_, began)| began);
        self.began = Some((own.died_at, began));

        let left = LATEST_RESPAWN - frame.rules.tick_rate.seconds(frame.own_tick - own.died_at);
        let prompt = format!("Back in {:.0}, or press {}", left.ceil().max(1.0), settings.keys.label(Action::Dash));
        let can_come_back = frame.rules.mode_now(&frame.world.round).lets_respawn(&frame.rules, &frame.world);
        let prompt = if can_come_back { prompt } else { "You are out until the next bout".into() };
        if left < 0.0 && !can_come_back {
            return;
        }
        let field = painter.clip_rect();
        let Some(cam) = frame.kill_cam.as_ref().filter(|_| settings.kill_cam && frame.now - began > DELAY) else {
            hud::write(
                painter,
                field.center_bottom() - vec2(0.0, 50.0),
                Align2::CENTER_BOTTOM,
                20.0,
                &[(&prompt, theme::TEXT)],
            );
            return;
        };

        let width = ((field.width() - 88.0) / 3.0).min(390.0);
        let card = Rect::from_center_size(field.center(), vec2(3.0 * width + 56.0, 0.7 * width + 132.0));
        painter.rect(card, 10.0, theme::FLOOR, Stroke::new(1.0, theme::WALL), StrokeKind::Inside);
        let (evidence, killer) = (&cam.evidence, Livery::of(frame, cam.evidence.shooter).colour());
        let rewound = format!(". The server rewound {:.0} ms to judge it.", 1000.0 * evidence.rewound);
        let (name, weapon) = (frame.name(evidence.shooter), format!(" got you ({})", evidence.weapon.stats().name));
        let headline = [(name, killer), (&weapon, theme::TEXT), (&rewound, theme::DIM)];
        hud::write(painter, card.center_top() + vec2(0.0, 16.0), Align2::CENTER_TOP, 19.0, &headline);
        hud::write(
            painter,
            card.center_bottom() - vec2(0.0, 14.0),
            Align2::CENTER_BOTTOM,
            15.0,
            &[(&prompt, theme::DIM)],
        );

        let progress = ((frame.now - began - DELAY) * SLOW_MOTION / CLIP_LENGTH).min(1.0) as f32;
        let theirs = format!("As {name} saw it");
        let views = [
            ("As you saw it", &cam.as_you_saw_it),
            (&theirs, &cam.as_the_shooter_saw_it),
            ("As the server had it", &cam.as_the_server_had_it),
        ];
        for (column, (title, clip)) in views.into_iter().enumerate() {
            let rect = Rect::from_min_size(
                card.min + vec2(16.0 + (width + 12.0) * column as f32, 80.0),
                vec2(width, 0.7 * width),
            );
            hud::write(
                painter,
                rect.center_top() - vec2(0.0, 6.0),
                Align2::CENTER_BOTTOM,
                15.0,
                &[(title, theme::TEXT)],
            );
            draw_clip(&Pen::new(painter, framing(rect, cam, frame)), frame, cam, clip, progress);
            painter.rect_stroke(rect, 0.0, Stroke::new(1.0, theme::WALL), StrokeKind::Outside);
        }
    }
}

/// The same for all three, so that they can be compared: the victim in each, and as much of the shot as fits.
fn framing(rect: Rect, cam: &KillCam, frame: &Frame) -> Camera {
    let ends = [&cam.as_you_saw_it, &cam.as_the_server_had_it]
        .map(|clip| clip.last().and_then(|moment| place(moment, frame.me)));
    let towards_shooter = cam.evidence.end().move_towards(cam.evidence.origin(), 30.0);
    let (low, high) = ends
        .into_iter()
        .flatten()
        .chain([towards_shooter])
        .chain(cam.evidence.way[1..].iter().copied())
        .fold((cam.evidence.end(), cam.evidence.end()), |(low, high), at| (low.min(at), high.max(at)));
    Camera::framing(rect, low.midpoint(high), (high - low + 10.0).max(Vec2::splat(18.0)))
        .kept_inside(frame.rules.arena.size)
}

fn draw_clip(pen: &Pen, frame: &Frame, cam: &KillCam, clip: &[Moment], progress: f32) {
    let step = progress * (clip.len() - 1) as f32;
    let (from, to) = (&clip[step as usize], &clip[(step as usize + 1).min(clip.len() - 1)]);
    let (evidence, own) = (&cam.evidence, Livery::of(frame, frame.me));
    draw::ground::ground(pen, &frame.rules.arena);
    for &(id, start) in from {
        let (at, livery) = (start.lerp(place(to, id).unwrap_or(start), step.fract()), Livery::of(frame, id));
        if id == frame.me || id == evidence.shooter {
            livery.draw(pen, at, 0.0);
            pen.label(at - Vec2::Y * 1.4, if id == frame.me { "you" } else { frame.name(id) }, theme::TEXT);
        } else {
            pen.disc(at, 1.0, faded(livery.colour(), 0.25));
        }
    }
    // The shot's line and the place where it was judged show from the start, so that the eye can follow what leads there.
    let (opacity, colour) = (if progress < 1.0 { 0.3 } else { 1.0 }, Livery::of(frame, evidence.shooter).colour());
    pen.lines(&evidence.way, 0.22 * opacity, faded(colour, opacity));
    pen.ring(evidence.end(), evidence.weapon.splash().unwrap_or(0.3), 0.12, faded(colour, opacity));
    let age = evidence.flight - CLIP_LENGTH * f64::from(1.0 - progress);
    if evidence.weapon.is_rocket() && age > 0.0 && progress < 1.0 {
        let flown = weapons::shortened(&evidence.way, evidence.weapon.flown(age));
        if let [.., from, at] = flown[..] {
            draw::weapons::projectile(pen, evidence.weapon, at, (at - from).normalize_or(Vec2::X), age as f32);
        }
    }
    if let Some(judged) = place(&evidence.seen, frame.me) {
        pen.dashed_ring(judged, 1.15, 0.12, faded(own.colour(), 0.4 + opacity));
    }
}

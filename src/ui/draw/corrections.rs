//! Where the prediction was wrong. A large correction leaves a trail with a dot for each frame, so that the gap of a
//! snap, or the run of a glide, stays on screen to be looked at.

use egui::{Align2, Color32};
use glam::Vec2;

use super::Pen;
use crate::Seconds;
use crate::game::tuning::RADIUS;
use crate::netcode::client::{Correction, Technique};
use crate::session::{Effect, Frame};
use crate::ui::theme::{self, faded};

const MARK_TIME: Seconds = 0.7;
const MAX_MARKS: usize = 64;
/// Too small to see, and too many to mark.
const SMALLEST_MARKED: f32 = 0.05 * RADIUS;
const SMALLEST_TRAILED: f32 = 2.5 * RADIUS;
const RECORDING_TIME: Seconds = 0.3;
const TRAIL_TIME: Seconds = 6.0;
/// Between a trail and the other mode's.
const SPACING: f32 = 5.0 * RADIUS;

struct Trail {
    began: Seconds,
    /// From where the player was drawn to where they really were.
    correction: Vec2,
    /// One for each frame, from the last before the correction.
    drawn: Vec<Vec2>,
    is_smoothed: bool,
}

#[derive(Default)]
pub struct Corrections {
    marks: Vec<(Seconds, Correction)>,
    last_drawn: Option<Vec2>,
    trail: Option<Trail>,
    /// The last one of the mode that `trail` is not.
    other_trail: Option<Trail>,
}

impl Corrections {
    /// Call it once with each frame. Corrections leave no trace unless `is_marking`.
    pub fn absorb(&mut self, frame: &Frame, is_marking: bool) {
        self.marks.retain(|(at, _)| frame.now - at < MARK_TIME);
        for effect in frame.effects.iter().filter(|_| is_marking) {
            if let Effect::Corrected(correction) = effect {
                self.add(*correction, frame);
            }
        }
        self.last_drawn = frame.position(frame.me);
        if let Some(trail) = self.trail.as_mut().filter(|trail| frame.now - trail.began < RECORDING_TIME) {
            trail.drawn.extend(self.last_drawn);
        }
    }

    fn add(&mut self, correction: Correction, frame: &Frame) {
        if let Some(from) = self.last_drawn.filter(|_| correction.size() >= SMALLEST_TRAILED) {
            let is_smoothed = frame.switches.is_on(Technique::Smoothing);
            let trail =
                Trail { began: frame.now, correction: correction.to - correction.from, drawn: vec![from], is_smoothed };
            if let Some(last) = self.trail.replace(trail).filter(|last| last.is_smoothed != is_smoothed) {
                self.other_trail = Some(last);
            }
        } else if correction.size() >= SMALLEST_MARKED && self.marks.len() < MAX_MARKS {
            self.marks.push((frame.now, correction));
        }
    }

    pub fn draw(&self, pen: &Pen, frame: &Frame) {
        for &(at, correction) in &self.marks {
            let colour = faded(theme::WARNING, 1.0 - ((frame.now - at) / MARK_TIME) as f32);
            pen.ring(correction.from, 0.2, 0.08, colour);
            pen.line(correction.from, correction.to, 0.12, colour);
            pen.disc(correction.to, 0.2, colour);
        }
        // The size of the latest alone, since they come in runs that would overprint.
        if let Some(&(at, correction)) = self.marks.last() {
            let colour = faded(theme::WARNING, 2.0 * (1.0 - (frame.now - at) / MARK_TIME) as f32);
            let words = format!("corrected {:.2}", correction.size());
            pen.text(correction.to + Vec2::Y * 1.6, Align2::CENTER_TOP, 13.0, &words, colour);
        }
        self.draw_trails(pen, frame);
    }

    fn draw_trails(&self, pen: &Pen, frame: &Frame) {
        let Some(trail) = &self.trail else { return };
        let opacity = (TRAIL_TIME - (frame.now - trail.began)).min(1.0) as f32;
        if opacity <= 0.0 {
            return;
        }
        let (start, direction) = (trail.drawn[0], trail.correction.normalize_or(Vec2::X));
        trail.draw(pen, start, direction, opacity);
        if let Some(other) = &self.other_trail {
            let inward = frame.rules.arena.size / 2.0 - start;
            let beside = start + direction.perp() * SPACING * direction.perp().dot(inward).signum();
            other.draw(pen, beside, direction, 0.8 * opacity);
        }
    }
}

impl Trail {
    /// Moved and turned so that its correction leads from `start` in `direction`.
    fn draw(&self, pen: &Pen, start: Vec2, direction: Vec2, opacity: f32) {
        let (word, colour): (_, Color32) =
            if self.is_smoothed { ("smoothed", theme::GOOD) } else { ("snapped", theme::WARNING) };
        let turn = Vec2::from_angle(self.correction.angle_to(direction));
        let mut places = Vec::from_iter(self.drawn.iter().map(|&place| start + turn.rotate(place - self.drawn[0])));
        places.dedup_by(|a, b| a.distance(*b) < 0.1 * RADIUS);
        for &place in &places {
            pen.ring(place, RADIUS, 0.07, faded(colour, 0.5 * opacity));
        }
        for &place in &places {
            pen.disc(place, 0.2, faded(colour, opacity));
        }

        // The word goes behind the start, where neither trail runs.
        let behind = start - direction * 1.6 * RADIUS;
        let anchor = match (direction.x, direction.y) {
            (0.7.., _) => Align2::RIGHT_CENTER,
            (..-0.7, _) => Align2::LEFT_CENTER,
            (_, 0.0..) => Align2::CENTER_BOTTOM,
            _ => Align2::CENTER_TOP,
        };
        pen.text(behind, anchor, 16.0, word, faded(colour, opacity));
    }
}

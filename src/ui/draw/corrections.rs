//! Where the prediction was wrong. A large correction leaves a trail with a dot for each frame, so that the gap of a
//! snap, or the run of a glide, stays on screen to be looked at.

use egui::{Align2, Color32};
use glam::Vec2;
use hindsight_netcode::{Seconds, Technique};

use super::Pen;
use crate::arena::Arena;
use crate::arena::tuning::RADIUS;
use crate::session::{Effect, Frame};
use crate::ui::theme::{self, faded};

const MARK_TIME: Seconds = 0.7;
const MAX_MARKS: usize = 64;
/// Too small to see, and too many to mark.
const SMALLEST_MARKED: f32 = 0.05 * RADIUS;
const SMALLEST_TRAILED: f32 = 2.5 * RADIUS;
const TRAIL_TIME: Seconds = 6.0;
/// The other mode's trail is kept for so long.
const MEMORY: Seconds = 60.0;
/// From a trail to the other mode's, to either side, the best first.
const SPACINGS: [f32; 6] = [4.0, -4.0, 5.5, -5.5, 2.6, -2.6];

struct Trail {
    began: Seconds,
    /// From where the player was drawn to where they really were.
    correction: Vec2,
    /// One for each frame, from the last before the correction.
    drawn: Vec<Vec2>,
    is_smoothed: bool,
    velocity: Vec2,
}

#[derive(Default)]
pub struct Corrections {
    marks: Vec<(Seconds, Vec2, Vec2)>,
    last_drawn: Option<Vec2>,
    trail: Option<Trail>,
    /// The last one of the mode that `trail` is not.
    other_trail: Option<Trail>,
}

impl Corrections {
    /// Call it once with each frame. Corrections leave no trace unless `is_marking`.
    pub fn absorb(&mut self, frame: &Frame, is_marking: bool) {
        self.marks.retain(|(at, ..)| frame.now - at < MARK_TIME);
        for effect in frame.effects.iter().filter(|_| is_marking) {
            if let Effect::Corrected { from, to } = *effect {
                self.add(from, to, frame);
            }
        }
        self.last_drawn = frame.position(frame.me);
        if let Some(trail) = self.trail.as_mut().filter(|trail| frame.now - trail.began < trail.recording_time()) {
            trail.drawn.extend(self.last_drawn);
        }
    }

    fn add(&mut self, from: Vec2, to: Vec2, frame: &Frame) {
        if let Some(first) = self.last_drawn.filter(|_| from.distance(to) >= SMALLEST_TRAILED) {
            let is_smoothed = frame.switches.is_on(Technique::Smoothing);
            let velocity = frame.own().map_or(Vec2::ZERO, |own| own.velocity);
            let trail = Trail { began: frame.now, correction: to - from, drawn: vec![first], is_smoothed, velocity };
            if let Some(last) = self.trail.replace(trail).filter(|last| last.is_smoothed != is_smoothed) {
                self.other_trail = Some(last);
            }
        } else if from.distance(to) >= SMALLEST_MARKED && self.marks.len() < MAX_MARKS {
            self.marks.push((frame.now, from, to));
        }
    }

    pub fn draw(&self, pen: &Pen, frame: &Frame) {
        for &(at, from, to) in &self.marks {
            let colour = faded(theme::WARNING, 1.0 - ((frame.now - at) / MARK_TIME) as f32);
            pen.ring(from, 0.2, 0.08, colour);
            pen.line(from, to, 0.12, colour);
            pen.disc(to, 0.2, colour);
        }
        // The size of the latest alone, since they come in runs that would overprint.
        if let Some(&(at, from, to)) = self.marks.last().filter(|_| !self.is_trail_fresh(frame)) {
            let colour = faded(theme::WARNING, 2.0 * (1.0 - (frame.now - at) / MARK_TIME) as f32);
            let words = format!("corrected {:.2}", from.distance(to));
            pen.text(to + Vec2::Y * 1.6, Align2::CENTER_TOP, 13.0, &words, colour);
        }
        self.draw_trails(pen, frame);
    }

    fn is_trail_fresh(&self, frame: &Frame) -> bool {
        self.trail.as_ref().is_some_and(|trail| frame.now - trail.began < 2.0 * MARK_TIME)
    }

    fn draw_trails(&self, pen: &Pen, frame: &Frame) {
        let Some(trail) = &self.trail else { return };
        let opacity = (TRAIL_TIME - (frame.now - trail.began)).min(1.0) as f32;
        if opacity <= 0.0 {
            return;
        }
        let start = trail.drawn[0];
        let direction = trail.correction.normalize_or(Vec2::X);
        let other = self.other_trail.as_ref().filter(|other| trail.began - other.began < MEMORY);
        let offset = trail.offset_of_neighbour(&frame.rules.arena, direction);
        let side = offset.normalize();
        trail.draw(pen, start, direction, -side, opacity);
        if let Some(other) = other {
            other.draw(pen, start + offset, direction, side, 0.8 * opacity);
        }
    }
}

impl Trail {
    /// Where the other mode's trail and its word lie on open ground, behind a player who is running.
    fn offset_of_neighbour(&self, arena: &Arena, direction: Vec2) -> Vec2 {
        let clutter = |offset: &Vec2| {
            let along =
                [-1.2, -0.8, -0.4, 0.0, 0.5, 1.0].map(|share| self.drawn[0] + *offset + self.correction * share);
            let is_in_the_way = offset.dot(self.velocity) > 0.0;
            along.into_iter().filter(|&place| !arena.has_room_at(place)).count() + 4 * usize::from(is_in_the_way)
        };
        let offsets = SPACINGS.map(|spacing| direction.perp() * spacing * RADIUS);
        offsets.into_iter().min_by_key(clutter).expect("there are some")
    }

    /// As long as the correction takes to draw. Any more would be plain running.
    fn recording_time(&self) -> Seconds {
        if self.is_smoothed { 0.25 } else { 1e-4 }
    }

    /// Moved and turned so that its correction leads from `start` in `direction`. `outward` is away from the other.
    fn draw(&self, pen: &Pen, start: Vec2, direction: Vec2, outward: Vec2, opacity: f32) {
        let (word, colour): (_, Color32) =
            if self.is_smoothed { ("smoothed", theme::GOOD) } else { ("snapped", theme::DANGER) };
        let turn = Vec2::from_angle(self.correction.angle_to(direction));
        let mut places = Vec::from_iter(self.drawn.iter().map(|&place| start + turn.rotate(place - self.drawn[0])));
        places.dedup_by(|a, b| a.distance(*b) < 0.1 * RADIUS);
        for &place in &places {
            pen.ring(place, RADIUS, if self.is_smoothed { 0.06 } else { 0.14 }, faded(colour, 0.7 * opacity));
        }
        if let (&[from, to], false) = (&places[..], self.is_smoothed) {
            pen.dashed_arrow(from.move_towards(to, 0.6), to.move_towards(from, 1.2 * RADIUS), faded(colour, opacity));
        }
        for &place in &places {
            pen.disc(place, 0.2, faded(colour, opacity));
        }

        // The word goes where neither trail runs: behind the start, or outside two that stand side by side.
        let away = if direction.x.abs() > 0.7 { -direction } else { outward };
        let anchor = if away.x < 0.0 { Align2::RIGHT_CENTER } else { Align2::LEFT_CENTER };
        pen.text(start + away * 1.6 * RADIUS, anchor, 16.0, word, faded(colour, opacity));
    }
}

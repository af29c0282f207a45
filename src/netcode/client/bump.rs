//! A prediction that is wrong on purpose, to show what [reconciliation](super::reconciliation) does about one.
//!
//! The server hears nothing of it, so it moves nobody. The predicted player slides aside, as if shoved, and the next
//! snapshot after that finds them in the wrong place.

use glam::Vec2;

use crate::Seconds;

const SLIDE_TIME: Seconds = 0.2;
/// A pause after the slide, so that the eye tells it from the correction.
const HOLD_TIME: Seconds = 0.15;

#[derive(Debug, Clone, Copy)]
pub struct Bump {
    pub error: Vec2,
    pub since: Seconds,
}

impl Bump {
    /// How wrong the prediction is by now.
    pub fn error_at(self, now: Seconds) -> Vec2 {
        let share = ((now - self.since) / SLIDE_TIME).clamp(0.0, 1.0) as f32;
        self.error * share * (2.0 - share)
    }

    pub fn is_ripe(self, now: Seconds) -> bool {
        now - self.since >= SLIDE_TIME + HOLD_TIME
    }
}

//! A prediction that is wrong on purpose, to show what [reconciliation](super::reconciliation) does about one.
//!
//! The host hears nothing of it, so it moves nobody. A predicted body slides aside, as if shoved, and the next snapshot
//! after that finds it in the wrong place.

use crate::body::{self, Pose};
use crate::{BodyId, Game, Seconds};

const SLIDE_TIME: Seconds = 0.2;
/// A pause after the slide, so that the eye tells it from the correction.
const HOLD_TIME: Seconds = 0.15;
/// With the glide back.
pub const DURATION: Seconds = SLIDE_TIME + HOLD_TIME + 0.35;

#[derive(Debug, Clone, Copy)]
pub struct Bump {
    pub body: BodyId,
    pub error: Pose,
    pub since: Seconds,
}

impl Bump {
    /// Makes `world` as wrong as the prediction is by now.
    pub fn apply<G: Game>(self, world: &mut G::World, now: Seconds) {
        let share = ((now - self.since) / SLIDE_TIME).clamp(0.0, 1.0) as f32;
        let error = self.error.times(share * (2.0 - share));
        body::repose::<G>(world, |id, pose| (id == self.body).then(|| pose.plus(error)));
    }

    pub fn is_ripe(self, now: Seconds) -> bool {
        now - self.since >= SLIDE_TIME + HOLD_TIME
    }
}

//! Smoothing: hide the jump of a correction.
//!
//! **The fault.** [Reconciliation](super::reconciliation) moves a body at once, and the eye catches the jump.
//!
//! **The cure.** Keep drawing it where it was, by adding the error to its pose, and let that error fade. It fades by
//! the clock, not by the frame.
//!
//! **The price.** For a moment, the body is drawn where it is not.

use crate::body::{self, Pose, Poses};
use crate::{BodyId, Game, Seconds};

/// A body has come half of the way to its true pose after this long.
const HALF_LIFE: Seconds = 0.06;
/// By now too little is left to see, and it is dropped.
const SMOOTHING_TIME: Seconds = 0.5;

/// A prediction that was wrong: where it had a body, and where that really is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Correction {
    pub body: BodyId,
    pub from: [f32; 3],
    pub to: [f32; 3],
}

impl Correction {
    pub fn size(self) -> f32 {
        Pose::at(self.from).minus(Pose::at(self.to)).length()
    }
}

/// For each body, how far from its true pose it was drawn, and when.
#[derive(Default)]
pub(super) struct Smoothing(std::collections::BTreeMap<BodyId, (Pose, Seconds)>);

impl Smoothing {
    pub fn error(&self, body: BodyId, now: Seconds) -> Option<Pose> {
        let &(error, since) = self.0.get(&body)?;
        let age = (now - since).max(0.0);
        (age < SMOOTHING_TIME).then(|| error.times((-age / HALF_LIFE).exp2() as f32))
    }

    /// Keeps the bodies drawn as `before`, although the simulation has jumped to `after`.
    pub fn hide(&mut self, before: &Poses, after: &Poses, teleport: f32, now: Seconds) {
        self.0.retain(|_, (_, since)| now - *since < SMOOTHING_TIME);
        for (body, before, after) in changes(before, after) {
            let error = before.plus(self.error(body, now).unwrap_or(Pose::ZERO)).minus(after);
            if error.length() < teleport {
                self.0.insert(body, (error, now));
            } else {
                self.0.remove(&body);
            }
        }
    }

    pub fn apply<G: Game>(&self, world: &mut G::World, now: Seconds) {
        if !self.0.is_empty() {
            body::repose::<G>(world, |id, pose| Some(pose.plus(self.error(id, now)?)));
        }
    }
}

/// The bodies that are in both, and differ.
pub(super) fn changes<'a>(before: &'a Poses, after: &'a Poses) -> impl Iterator<Item = (BodyId, Pose, Pose)> {
    let pairs = before.iter().filter_map(|(&body, &before)| Some((body, before, *after.get(&body)?)));
    pairs.filter(|(_, before, after)| before != after)
}

#[cfg(test)]
mod tests {
    use crate::Technique;
    use crate::toy::*;

    #[test]
    fn a_shove_is_a_glide_or_one_leap_and_ends_in_the_same_place() {
        for (is_on, longest_step) in [(true, 0.1..1.0), (false, 10.0..10.1)] {
            let mut sim = two_guests(Toy, SLOW);
            sim.guests[0].switches = sim.guests[0].switches.with(Technique::Smoothing, is_on);
            sim.host.world_mut().runner(FIRST).x = 10.0;
            let drawn = track(&mut sim, 0, FIRST, 1.0);
            assert!(longest_step.contains(&longest(&drawn)) && drawn.last() == Some(&10.0), "{drawn:?}");
        }
    }
}

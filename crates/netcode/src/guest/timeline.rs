//! A clock that follows a target by running slightly fast or slow, so that nothing on screen jumps or runs backwards.

use crate::Seconds;

/// A gap is closed at the pace that would take this long...
const SETTLE_TIME: Seconds = 0.2;
/// ...but never more than this share faster or slower than real time.
const MAX_SLEW: f64 = 0.2;
/// Past this, gliding would take seconds, and a jump is the lesser evil.
const JUMP_GAP: Seconds = 0.5;

/// The host's time as the local clock plus an offset.
pub struct Timeline {
    offset: Seconds,
    target: Seconds,
    since: Seconds,
}

impl Timeline {
    pub fn new(now: Seconds, offset: Seconds) -> Self {
        Self { offset, target: offset, since: now }
    }

    pub fn at(&self, now: Seconds) -> Seconds {
        let gap = self.target - self.offset;
        let room = self.slew().abs() * (now - self.since).max(0.0);
        now + self.offset + gap.clamp(-room, room)
    }

    /// The local time at which this timeline will reach `time`.
    pub fn when(&self, time: Seconds) -> Seconds {
        let while_slewing = self.since + (time - self.since - self.offset) / (1.0 + self.slew());
        let once_settled = time - self.target;
        if self.target > self.offset { while_slewing.max(once_settled) } else { while_slewing.min(once_settled) }
    }

    pub fn steer(&mut self, now: Seconds, target: Seconds) {
        let offset = self.at(now) - now;
        *self = Self { offset: if (target - offset).abs() > JUMP_GAP { target } else { offset }, target, since: now };
    }

    fn slew(&self) -> f64 {
        ((self.target - self.offset) / SETTLE_TIME).clamp(-MAX_SLEW, MAX_SLEW)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_glides_to_its_target_and_when_undoes_at() {
        for target in [-0.3, -0.01, 0.0, 0.01, 0.3] {
            let mut timeline = Timeline::new(10.0, 0.0);
            timeline.steer(10.0, target);
            assert_eq!(timeline.at(10.0), 10.0);
            assert!((timeline.at(12.0) - 12.0 - target).abs() < 1e-9);
            for now in [10.05, 10.5, 12.0] {
                assert!((timeline.when(timeline.at(now)) - now).abs() < 1e-9);
            }
        }
    }
}

//! How bad a delay has been lately.
//!
//! Most engines take the mean plus a multiple of the deviation. That overpays on an even link and underpays on one
//! that stalls, so this keeps the worst sample of each tenth of a second and reads the answer off those.

use std::collections::VecDeque;

use crate::Seconds;

const SLICE: Seconds = 0.1;
const SLICES: usize = 50;
/// This many slices in a row, all outside the range of those before, mean that the link itself has changed.
const SLICES_OF_A_CHANGE: usize = 8;
const SMALLEST_CHANGE: Seconds = 0.002;

#[derive(Default)]
pub struct Recent {
    slices: VecDeque<Seconds>,
    slice_began: Seconds,
}

impl Recent {
    pub fn add(&mut self, now: Seconds, sample: Seconds) {
        match self.slices.back_mut() {
            Some(worst) if now < self.slice_began + SLICE => *worst = worst.max(sample),
            _ => {
                self.slice_began = now;
                self.slices.push_back(sample);
                if self.slices.len() > SLICES {
                    self.slices.pop_front();
                }
            }
        }
    }

    /// Drops what was measured before a change of link, so that the answers follow it within a second.
    pub fn forget_old_link(&mut self) {
        if self.slices.len() < 2 * SLICES_OF_A_CHANGE {
            return;
        }
        let split = self.slices.len() - SLICES_OF_A_CHANGE;
        let (old, new) = (extremes(self.slices.range(..split)), extremes(self.slices.range(split..)));
        if new.1 + SMALLEST_CHANGE < old.0 || new.0 - SMALLEST_CHANGE > old.1 {
            self.slices.drain(..split);
        }
    }

    /// The worst of an ordinary tenth of a second.
    pub fn usual(&self) -> Seconds {
        self.nth_worst(self.slices.len() / 2)
    }

    /// The worst that has happened twice. One freak delay is not worth paying for afterwards.
    pub fn recurring(&self) -> Seconds {
        self.nth_worst(usize::from(self.slices.len() > 2))
    }

    pub fn worst(&self) -> Seconds {
        self.nth_worst(0)
    }

    fn nth_worst(&self, n: usize) -> Seconds {
        let mut slices = Vec::from_iter(self.slices.iter().copied());
        if slices.is_empty() { 0.0 } else { *slices.select_nth_unstable_by(n, |a, b| b.total_cmp(a)).1 }
    }
}

fn extremes<'a>(samples: impl Iterator<Item = &'a Seconds>) -> (Seconds, Seconds) {
    samples.fold((f64::MAX, f64::MIN), |(low, high), &sample| (low.min(sample), high.max(sample)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(samples: impl IntoIterator<Item = Seconds>) -> Recent {
        let mut recent = Recent::default();
        for (index, sample) in samples.into_iter().enumerate() {
            recent.add(index as f64 * 0.11, sample);
            recent.forget_old_link();
        }
        recent
    }

    #[test]
    fn one_spike_is_ignored_and_two_are_not() {
        assert_eq!(after([0.02, 0.02, 0.5, 0.02, 0.02]).recurring(), 0.02);
        assert_eq!(after([0.02, 0.4, 0.02, 0.5, 0.02]).recurring(), 0.4);
    }

    #[test]
    fn a_faster_link_is_believed_within_a_second() {
        assert_eq!(after([0.2; 40].into_iter().chain([0.04; 8])).worst(), 0.04);
    }
}

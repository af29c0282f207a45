//! How bad a delay has been lately.
//!
//! Most engines take the mean plus a multiple of the deviation. That overpays on an even link and underpays on one
//! that stalls, so this keeps the worst sample of each tenth of a second and reads the answer off those.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use crate::Seconds;

const SLICE: Seconds = 0.1;
const SLICES: usize = 50;
/// This many slices in a row, all better than usual or all worse than any before, mean that the link itself has changed.
const SLICES_OF_A_CHANGE: usize = 8;
/// A delay that is in this many slices is covered in full.
const SLICES_COVERED: usize = 6;
/// Delays this close to each other are one spell.
const SLICES_OF_A_SPELL: usize = 15;
/// A delay this near to the present one is no spell of its own.
const NOISE: Seconds = 0.005;
const SMALLEST_CHANGE: Seconds = 0.002;

#[derive(Default)]
pub struct DelayStats {
    slices: VecDeque<Seconds>,
    slice_began: Seconds,
}

impl DelayStats {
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
        let old = extremes(self.slices.range(..split));
        let new = extremes(self.slices.range(split..));
        if new.1 + SMALLEST_CHANGE < self.usual() || new.0 - SMALLEST_CHANGE > old.1 {
            self.slices.drain(..split);
        }
    }

    /// The worst of an ordinary tenth of a second.
    pub fn usual(&self) -> Seconds {
        self.worst_first().get(self.slices.len() / 2).copied().unwrap_or(0.0)
    }

    /// The delay to allow for at all times: all of one that is frequent, and less of one that is rare.
    ///
    /// It is the mean of the worst few slices. But a single spell of delay that is over is not worth paying for
    /// afterwards, so none counts for more than has happened at another time, or is still happening.
    pub fn worth_covering(&self) -> Seconds {
        let slices = self.worst_first();
        let worst = self.worst();
        let spell = self.spell_of(worst);
        let apart = self.slices.iter().enumerate().filter(|(place, _)| !spell.contains(place));
        let ongoing = extremes(self.slices.iter().rev().skip(usize::from(self.slices.len() > 1)).take(2)).0;
        let cap = match apart.map(|(_, &delay)| delay).reduce(f64::max) {
            Some(elsewhere) => elsewhere.max(ongoing + NOISE),
            None => self.recurring(),
        };
        let covered = &slices[..SLICES_COVERED.min(slices.len())];
        covered.iter().map(|delay| delay.min(cap)).sum::<f64>() / covered.len().max(1) as f64
    }

    /// The places of the unbroken run of bad slices round the worst, and of those near it.
    fn spell_of(&self, worst: Seconds) -> RangeInclusive<usize> {
        let place = self.slices.iter().position(|&delay| delay == worst).unwrap_or(0);
        let bad = self.usual() + (worst - self.usual()) / 4.0 + NOISE;
        let before = self.slices.range(..place).rev().take_while(|&&delay| delay > bad).count();
        let after = self.slices.range(place..).skip(1).take_while(|&&delay| delay > bad).count();
        (place - before).saturating_sub(SLICES_OF_A_SPELL)..=place + after + SLICES_OF_A_SPELL
    }

    /// The worst that has happened twice.
    pub fn recurring(&self) -> Seconds {
        self.worst_first().get(usize::from(self.slices.len() > 2)).copied().unwrap_or(0.0)
    }

    pub fn worst(&self) -> Seconds {
        self.slices.iter().copied().reduce(f64::max).unwrap_or(0.0)
    }

    fn worst_first(&self) -> Vec<Seconds> {
        let mut slices = Vec::from_iter(self.slices.iter().copied());
        slices.sort_unstable_by(|a, b| b.total_cmp(a));
        slices
    }
}

fn extremes<'a>(samples: impl Iterator<Item = &'a Seconds>) -> (Seconds, Seconds) {
    samples.fold((f64::MAX, f64::MIN), |(low, high), &sample| (low.min(sample), high.max(sample)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(samples: impl IntoIterator<Item = Seconds>) -> DelayStats {
        let mut recent = DelayStats::default();
        for (index, sample) in samples.into_iter().enumerate() {
            recent.add(index as f64 * 0.11, sample);
            recent.forget_old_link();
        }
        recent
    }

    #[test]
    fn a_freak_delay_costs_next_to_nothing_a_rare_one_part_and_a_frequent_one_all() {
        let stalling = |every| after((1..=48).map(|slice| if slice % every == 0 { 0.6 } else { 0.0 })).worth_covering();
        assert_eq!([48, 24, 16, 6].map(|every| (1000.0 * stalling(every)).round()), [1.0, 200.0, 300.0, 600.0]);
    }

    #[test]
    fn a_faster_link_is_believed_within_a_second() {
        assert_eq!(after([0.2; 40].into_iter().chain([0.04; 8])).worst(), 0.04);
    }
}

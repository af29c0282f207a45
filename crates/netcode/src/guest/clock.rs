//! The clock: when to play each tick.
//!
//! An input is only of use if it reaches the host before its tick does, so a guest lives in the host's future. Every
//! extra millisecond of lead is a millisecond more before others see us. The host reports how early inputs come, and
//! this clock runs just far enough ahead for nearly all of them to be in time.

use std::collections::VecDeque;

use super::timeline::Timeline;
use crate::delay_stats::DelayStats;
use crate::messages::{InputTiming, MARGIN_UNIT, MAX_LEAD};
use crate::{Seconds, Tick, TickRate};

/// So little more delay that even a rare one is worth it.
const CHEAP: Seconds = 0.0015;
/// Covers the first repeats of a lost input, and the delays that are too rare to have been measured.
const SAFETY: Seconds = 0.004;
/// Until the first report comes, better early than late.
const FIRST_GUESS_SAFETY: Seconds = 0.03;

pub struct Clock {
    rate: TickRate,
    timeline: Timeline,
    /// The newest tick of each message, and when its oldest news was ready to go.
    sent: VecDeque<(Tick, Seconds)>,
    /// For each message, the offset from the local clock that would have brought it just in time.
    needed: DelayStats,
    /// How early the last reported input reached the host.
    pub input_margin: Seconds,
}

impl Clock {
    /// A first guess, from a snapshot that has just arrived.
    pub fn new(rate: TickRate, snapshot: Tick, round_trip: Seconds, now: Seconds) -> Self {
        let offset = rate.time_of(snapshot) + round_trip.min(MAX_LEAD / 2.0) + FIRST_GUESS_SAFETY - now;
        let timeline = Timeline::new(now, offset);
        Self { rate, timeline, sent: VecDeque::new(), needed: DelayStats::default(), input_margin: 0.0 }
    }

    /// The moment of the host's timeline that the player is living in.
    pub fn time(&self, now: Seconds) -> Seconds {
        self.timeline.at(now)
    }

    pub fn due_at(&self, tick: Tick) -> Seconds {
        self.timeline.when(self.rate.time_of(tick))
    }

    /// Whether a snapshot that has just arrived shows the clock to be hopelessly off, as after a machine has slept.
    pub fn is_lost(&self, snapshot: Tick, now: Seconds) -> bool {
        !(-self.rate.interval()..MAX_LEAD).contains(&(self.time(now) - self.rate.time_of(snapshot)))
    }

    pub fn on_sent(&mut self, tick: Tick, ready_at: Seconds) {
        if self.sent.back().is_none_or(|&(last, _)| last != tick) {
            self.sent.push_back((tick, ready_at));
        }
        if self.sent.len() as i64 > self.rate.ticks(MAX_LEAD) {
            self.sent.pop_front();
        }
    }

    pub fn on_report(&mut self, snapshot: Tick, report: InputTiming, now: Seconds) {
        let tick = snapshot + i64::from(report.ticks_ahead);
        let Some(&(_, ready_at)) = self.sent.iter().rfind(|(sent, _)| *sent == tick) else { return };
        self.input_margin = f64::from(report.margin) * MARGIN_UNIT;
        let arrived_at = self.rate.time_of(tick) - self.input_margin;

        // This depends on the link alone, not on how we were steering at the time, so steering cannot oscillate.
        self.needed.add(now, arrived_at - ready_at);
        self.needed.forget_old_link();
        let covered = (self.needed.worth_covering() + CHEAP).min(self.needed.worst());
        self.timeline.steer(now, covered + SAFETY);
    }
}

#[cfg(test)]
mod tests {
    use crate::Link;
    use crate::toy::*;

    #[test]
    fn a_guest_lives_just_far_enough_ahead_for_its_inputs_to_be_in_time() {
        for up_share in [0.2, 0.8] {
            let mut sim = two_guests(Toy, Link { up_share, ..SLOW });
            let lead = sim.guests[0].picture().unwrap().own_time + 1.0 / 60.0 - sim.now;
            assert!((0.0..0.005).contains(&(lead - up_share * SLOW.lag)), "{lead}");
        }
    }
}

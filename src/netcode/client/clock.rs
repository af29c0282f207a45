//! When to play each tick.
//!
//! An input is only of use if it reaches the server before its tick does, so the client lives in the server's future.
//! Every extra millisecond of lead is a millisecond more before others see us. The server reports how early inputs
//! come, and this clock runs just far enough ahead for nearly all of them to be in time.

use std::collections::VecDeque;

use super::timeline::Timeline;
use crate::Seconds;
use crate::netcode::messages::{InputTiming, MARGIN_UNIT, MAX_LEAD};
use crate::netcode::{Tick, TickRate, recent::Recent};

/// Covers a thread that wakes late, which no measure of the link can show.
const SAFETY: Seconds = 0.0035;
/// Until the first report comes, better early than late.
const FIRST_GUESS_SAFETY: Seconds = 0.03;
const SMOOTHING: f64 = 0.05;

/// What the clock has learnt about the link.
#[derive(Debug, Clone, Copy, Default)]
pub struct Timing {
    pub round_trip: Seconds,
    /// The mean distance of a round trip from the usual one.
    pub jitter: Seconds,
    /// How early the last reported input reached the server.
    pub input_margin: Seconds,
}

pub struct Clock {
    rate: TickRate,
    timeline: Timeline,
    sent_at: VecDeque<(Tick, Seconds)>,
    /// For each input, the offset from the local clock that would have brought it just in time.
    needed: Recent,
    pub timing: Timing,
}

impl Clock {
    /// A first guess, from a snapshot that has just arrived.
    pub fn new(rate: TickRate, snapshot: Tick, round_trip: Seconds, now: Seconds) -> Self {
        let offset = rate.time_of(snapshot) + round_trip.min(MAX_LEAD / 2.0) + FIRST_GUESS_SAFETY - now;
        let timing = Timing { round_trip, ..Timing::default() };
        Self { rate, timeline: Timeline::new(now, offset), sent_at: VecDeque::new(), needed: Recent::default(), timing }
    }

    /// The moment of the server's timeline that the player is living in.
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

    pub fn on_sent(&mut self, tick: Tick, now: Seconds) {
        self.sent_at.push_back((tick, now));
        if self.sent_at.len() as i64 > self.rate.ticks(MAX_LEAD) {
            self.sent_at.pop_front();
        }
    }

    pub fn on_report(&mut self, snapshot: Tick, report: InputTiming, now: Seconds) {
        let tick = snapshot + i64::from(report.ticks_ahead);
        let Some(&(_, sent_at)) = self.sent_at.iter().rfind(|(sent, _)| *sent == tick) else { return };
        let margin = f64::from(report.margin) * MARGIN_UNIT;
        let arrived_at = self.rate.time_of(tick) - margin;

        // This depends on the link alone, not on how we were steering at the time, so steering cannot oscillate.
        self.needed.add(now, arrived_at - sent_at);
        self.needed.forget_old_link();
        self.timeline.steer(now, self.needed.recurring() + SAFETY);

        let waited_on_server = self.rate.time_of(snapshot) - arrived_at;
        let surprise = (now - sent_at - waited_on_server).clamp(0.0, MAX_LEAD) - self.timing.round_trip;
        self.timing.round_trip += SMOOTHING * surprise;
        self.timing.jitter += SMOOTHING * (surprise.abs() - self.timing.jitter);
        self.timing.input_margin = margin;
    }
}

//! Pacing: send no more than the link carries.
//!
//! **The fault.** A home router holds what its line cannot carry in a deep queue. Send a little too much, and the queue
//! fills: everything arrives half a second late, and the rest is dropped.
//!
//! **The cure.** The sign of a full link is [rising delay](super::queue_delay), which comes long before loss. On that
//! sign, send somewhat less than was being delivered, so that the queue drains, and then creep up again. Peers that
//! share an uplink all see its queue, so they all back off together. Loss and jitter alone lower nothing.
//!
//! **The price.** Fewer snapshots, so others are drawn a little further in the past.

use super::queue_delay::{Feedback, QueueDelay};
use super::window::Window;
use crate::Seconds;

/// A queue shorter than this, and than the link's jitter explains, is left alone.
const TOLERATED_QUEUE: Seconds = 0.02;
const JITTER_MARGIN: f64 = 4.0;
/// On a very narrow link, datagrams of different lengths pass for great jitter.
const MOST_TOLERATED: Seconds = 0.11;
/// In bytes. The tolerated queue covers the time that one takes to pass.
const SHORT_DATAGRAM: f64 = 300.0;
/// Bulk data backs off at this share of that queue, and so leaves the link to those who are playing.
const BULK_TOLERANCE: f64 = 0.5;
/// In bytes a second, as all rates here are.
const LEAST_RATE: f64 = 600.0;
const FIXED_STEP: f64 = 100.0;
const FIRST_BULK_RATE: f64 = 8000.0;
const GREATEST_RATE: f64 = 10e6;
/// What may leave at once on a link that has not been found narrow, and on one that has.
const FIRST_BURST: f64 = 2400.0;
const NARROW_BURST: f64 = 100.0;
/// Time that was not used may be made up for this long, since the sender only looks now and then.
const SLACK: Seconds = 0.02;
/// A queue that outlasts this gets the deepest cut. One that then stands for as long again is not ours.
const PATIENCE: Seconds = 0.5;
const CROWD_PATIENCE: Seconds = 2.0;
/// With nothing held back for this long, the link is wide again.
const FORGET_AFTER: Seconds = 2.0;

/// A spell of too long a queue.
struct Congestion {
    since: Seconds,
    /// What the link delivers for us.
    capacity: f64,
    /// The rate before, if it was limited.
    rate_before: Option<f64>,
}

pub struct Pacer {
    pub delay: QueueDelay,
    rate: f64,
    /// Whether `rate` binds play too, and not only bulk data.
    is_narrow: bool,
    congestion: Option<Congestion>,
    calm_since: Seconds,
    last_feedback: Seconds,
    last_held_back: Seconds,
    /// The mean rate of the peers that are narrow and playing, or 0.
    fair_rate: f64,
    /// The sum of their rates.
    pub uplink_rate: f64,
    pub is_in_a_crowd: bool,
    has_bulk: bool,
    /// When play will have paid for what it has sent, and when everything will have. So bulk never delays play.
    play_paid_at: Seconds,
    all_paid_at: Seconds,
    pub window: Window,
}

impl Pacer {
    pub fn new(round_trip: Seconds, now: Seconds) -> Self {
        Self {
            delay: QueueDelay::new(round_trip),
            rate: FIRST_BULK_RATE,
            is_narrow: false,
            congestion: None,
            calm_since: now,
            last_feedback: now,
            last_held_back: f64::MIN,
            fair_rate: 0.0,
            uplink_rate: 0.0,
            is_in_a_crowd: false,
            has_bulk: false,
            play_paid_at: f64::MIN,
            all_paid_at: f64::MIN,
            window: Window::new(now),
        }
    }

    /// Bytes a second, if the link has been found narrow.
    pub fn limit(&self) -> Option<f64> {
        self.is_narrow.then_some(self.rate)
    }

    /// Takes the link for narrow, with no sign of that from its delay.
    pub fn begin_narrow(&mut self, rate: f64, now: Seconds) {
        self.rate = rate;
        self.is_narrow = true;
        self.calm_since = now;
        self.last_held_back = now;
    }

    /// Its limit, unless it is only taking what play leaves.
    pub fn share(&self) -> Option<f64> {
        self.limit().filter(|_| !self.has_bulk)
    }

    /// On a full uplink, bulk data gets no more than a player would.
    pub fn set_shares(&mut self, fair_rate: f64, bulk_limit: f64) {
        self.fair_rate = if self.has_bulk { 0.0 } else { fair_rate };
        if self.has_bulk {
            self.rate = self.rate.min(bulk_limit).max(LEAST_RATE);
        }
    }

    /// Forgets what has been sent beyond the rate.
    pub fn clear_debt(&mut self) {
        self.play_paid_at = f64::MIN;
        self.all_paid_at = f64::MIN;
    }

    pub fn allows_play(&mut self, now: Seconds) -> bool {
        self.allows(self.play_paid_at <= now, now)
    }

    pub fn allows_bulk(&mut self, now: Seconds) -> bool {
        self.allows(self.all_paid_at <= now, now)
    }

    fn allows(&mut self, is_paid: bool, now: Seconds) -> bool {
        if !is_paid {
            self.last_held_back = now;
        }
        is_paid
    }

    /// No longer than the link takes a moment to carry, or it would look like a queue by itself.
    pub fn bulk_size(&self) -> usize {
        if self.is_narrow { (0.04 * self.rate).max(250.0) as usize } else { usize::MAX }
    }

    pub fn charge(&mut self, bytes: u64, is_bulk: bool, now: Seconds) {
        self.window.last_sent = now;
        let slack = SLACK.max(if self.is_narrow { NARROW_BURST } else { FIRST_BURST } / self.rate);
        let paid = |paid_at: Seconds| paid_at.max(now - slack) + bytes as f64 / self.rate;
        if is_bulk || self.is_narrow {
            self.all_paid_at = paid(self.all_paid_at);
        }
        if !is_bulk && self.is_narrow {
            self.play_paid_at = paid(self.play_paid_at);
        }
    }

    pub fn on_feedback(&mut self, feedback: Feedback, has_bulk: bool, now: Seconds) {
        let Some(sent_at) = self.delay.on_feedback(feedback, now) else { return };
        self.has_bulk = has_bulk;
        self.window.on_feedback(&self.delay, feedback.loss(), self.is_narrow, now);
        let tolerated = (TOLERATED_QUEUE + JITTER_MARGIN * self.delay.jitter).min(MOST_TOLERATED);
        let tolerated = if has_bulk { BULK_TOLERANCE * tolerated } else { tolerated };
        if self.delay.queue() > tolerated {
            self.back_off(tolerated, sent_at, now);
        } else if let Some(delivered) = self.window.overloaded_at {
            self.begin_narrow(0.5 * delivered, now);
        } else {
            self.speed_up(now);
        }
        self.rate = self.rate.clamp(LEAST_RATE, GREATEST_RATE);
        self.last_feedback = now;
    }

    /// A long datagram takes time to pass a narrow place, even with no queue before it.
    fn passing_time(&self) -> Seconds {
        let size = self.delay.trend(PATIENCE).map_or(0.0, |trend| trend.mean_size);
        let is_known = self.is_narrow && !self.has_bulk;
        if is_known { (size - SHORT_DATAGRAM).max(0.0) / self.uplink_rate.max(self.rate) } else { 0.0 }
    }

    fn back_off(&mut self, tolerated: Seconds, sent_at: Seconds, now: Seconds) {
        // A short queue leaves time for a longer look, which a few datagrams more or less do not upset.
        let is_mild = self.delay.queue() < 2.0 * tolerated;
        let Some(trend) = self.delay.trend(if is_mild { PATIENCE } else { PATIENCE / 2.0 }) else { return };
        let is_own_length = self.delay.queue() < tolerated + self.passing_time();
        let rate_before = self.limit();
        let congestion =
            self.congestion.get_or_insert(Congestion { since: now, capacity: trend.delivered, rate_before });
        // Only a busy link shows its capacity: its queue is changing, or overflowing.
        let is_overflowing = trend.passed < 0.75;
        if trend.delay_change.abs() > tolerated || is_overflowing {
            congestion.capacity = trend.delivered;
        }
        let cut_for = sent_at - congestion.since;
        let share = match cut_for > PATIENCE {
            // Let those with more than their share make the room.
            _ if is_mild && congestion.capacity < 0.8 * self.fair_rate => 0.97,
            _ if is_own_length => 0.85,
            true => 0.5,
            false => (0.95 - 1.5 * self.delay.queue()).max(0.5),
        };
        self.rate = share * congestion.capacity;
        self.is_narrow = true;
        self.last_held_back = now;

        let stands = self.delay.trend(PATIENCE).is_some_and(|trend| trend.delay_change.abs() < tolerated);
        // A queue that a crowd waits in is slow to drain, since each hears of it at another time.
        let patience = if self.is_in_a_crowd && self.delay.known_queue > tolerated { CROWD_PATIENCE } else { PATIENCE };
        if cut_for > 2.0 * patience && stands && !is_overflowing && !is_own_length {
            self.is_narrow = congestion.rate_before.is_some();
            self.rate = congestion.rate_before.unwrap_or(FIRST_BULK_RATE);
            self.congestion = None;
            self.delay.rebase();
        }
    }

    fn speed_up(&mut self, now: Seconds) {
        if let Some(congestion) = self.congestion.take() {
            self.rate = self.rate.max(0.9 * congestion.capacity);
            self.calm_since = now;
        }
        let elapsed = (now - self.last_feedback).min(0.25);
        if now - self.last_held_back > FORGET_AFTER {
            self.is_narrow = false;
            self.rate = FIRST_BULK_RATE;
        } else if now - self.last_held_back < 0.25 {
            // A rate that is far above what is used would be no limit when it is next needed.
            let most = self.delay.trend(PATIENCE).map_or(f64::MAX, |trend| self.headroom() * trend.delivered);
            self.rate = (self.rate * (1.0 + elapsed * self.growth(now))).min(most.max(self.rate));
        }
    }

    fn headroom(&self) -> f64 {
        if self.is_narrow { 1.6 } else { 8.0 }
    }

    /// The share by which the rate grows in a second: gently near the last limit, and ever faster once that is behind.
    fn growth(&self, now: Seconds) -> f64 {
        let doubling = 0.7 / (self.delay.round_trip + 0.15);
        if !self.is_narrow {
            return doubling;
        }
        // Those with less than their share grow faster, which evens out the shares. Where the others' rates are not
        // known, a fixed step does the same, more slowly.
        let eagerness = if self.fair_rate > 0.0 { (self.fair_rate / self.rate).powi(2).clamp(0.15, 4.0) } else { 1.0 };
        let calm = now - self.calm_since;
        let gentle = eagerness * (0.06 + 0.1 * calm) + 0.06 * calm * calm + FIXED_STEP / self.rate;
        // The longer the way, the further it overshoots before it hears of that.
        let caution = (0.25 / (self.delay.round_trip + 0.15)).min(1.0);
        (caution * gentle).min(doubling)
    }
}

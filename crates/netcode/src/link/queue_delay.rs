//! How long our datagrams wait in a queue on their way to the peer.
//!
//! The peer reports when they arrive, by its own clock. The least delay ever seen is that of an empty queue, and
//! anything above it is waiting.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::Seconds;
use crate::wire::Truncated;

const MILLISECOND: Seconds = 0.001;
/// So that the count wraps far less often than it is reported.
const BYTES_UNIT: u64 = 8;
const LOSS_UNIT: f32 = 0.004;
/// Longer than any queue that is worth playing through.
const LEDGER_TIME: Seconds = 4.0;
const SAMPLES_TIME: Seconds = 1.0;
/// A queue holds up every datagram, and jitter only some. So the least of the last few delays counts, and
/// the more jitter there is, the more of them.
const FILTER_LENGTHS: std::ops::RangeInclusive<usize> = 3..=10;
const JITTER_FOR_EACH: Seconds = 0.001;
/// Where reports are few, older ones would hide a queue for too long.
const FILTER_TIME: Seconds = 0.7;

/// The receiver's report on the newest datagram that it has.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Feedback {
    nonce: Truncated,
    /// In milliseconds.
    arrived_at: Truncated,
    held_ms: u8,
    /// All that has arrived so far, in [`BYTES_UNIT`]s.
    received: Truncated,
    loss: u8,
}

impl Feedback {
    pub fn new(nonce: u64, arrived_at: Seconds, received: u64, loss: f32, now: Seconds) -> Self {
        Self {
            nonce: Truncated::of(nonce as i64),
            arrived_at: Truncated::of((arrived_at / MILLISECOND) as i64),
            held_ms: ((now - arrived_at) / MILLISECOND).round() as u8,
            received: Truncated::of((received / BYTES_UNIT) as i64),
            loss: (loss / LOSS_UNIT).round() as u8,
        }
    }

    pub fn loss(self) -> f32 {
        f32::from(self.loss) * LOSS_UNIT
    }
}

#[derive(Clone, Copy)]
struct Sent {
    nonce: u64,
    at: Seconds,
    /// All that had been sent by then.
    bytes: u64,
}

#[derive(Clone, Copy)]
struct Sample {
    sent: Sent,
    /// Includes the difference between the two clocks.
    one_way: Seconds,
    round_trip: Seconds,
    received: i64,
}

/// What the link has done over a short while.
pub struct Trend {
    /// Bytes a second.
    pub delivered: f64,
    /// In bytes.
    pub mean_size: f64,
    /// How many were sent.
    pub datagrams: u64,
    /// The share of what was sent that arrived.
    pub passed: f64,
    pub delay_change: Seconds,
}

pub struct QueueDelay {
    ledger: VecDeque<Sent>,
    samples: VecDeque<Sample>,
    base_one_way: Seconds,
    base_round_trip: Seconds,
    /// The mean size of a swing in the delay that is undone at once. A queue does not do that.
    pub jitter: Seconds,
    /// How many of them that is the mean of.
    swings: f64,
    pub round_trip: Seconds,
    /// How much of the first delay to take for a queue, since other peers are waiting in one.
    pub known_queue: Seconds,
}

impl QueueDelay {
    pub fn new(round_trip: Seconds) -> Self {
        Self {
            ledger: VecDeque::new(),
            samples: VecDeque::new(),
            base_one_way: f64::MAX,
            base_round_trip: f64::MAX,
            jitter: 0.008,
            swings: 6.0,
            known_queue: 0.0,
            round_trip,
        }
    }

    pub fn on_sent(&mut self, nonce: u64, bytes: u64, now: Seconds) {
        while self.ledger.pop_front_if(|sent| now - sent.at > LEDGER_TIME).is_some() {}
        self.ledger.push_back(Sent { nonce, at: now, bytes });
    }

    /// Returns when the datagram that it reports on was sent, unless it is old news.
    pub fn on_feedback(&mut self, feedback: Feedback, now: Seconds) -> Option<Seconds> {
        let nonce = feedback.nonce.expand(self.ledger.back()?.nonce as i64) as u64;
        let sent = *self.ledger.iter().rfind(|sent| sent.nonce <= nonce).filter(|sent| sent.nonce == nonce)?;
        let last = self.samples.back().copied();
        if last.is_some_and(|last| last.sent.nonce >= nonce) {
            return None;
        }
        let expected_at = sent.at + last.map_or(0.0, |last| last.one_way);
        let arrived_at = feedback.arrived_at.expand((expected_at / MILLISECOND) as i64) as f64 * MILLISECOND;
        let sample = Sample {
            sent,
            one_way: arrived_at - sent.at,
            round_trip: (now - sent.at - f64::from(feedback.held_ms) * MILLISECOND).max(0.0),
            received: feedback.received.expand(last.map_or(0, |last| last.received)),
        };
        self.add(sample);
        Some(sent.at)
    }

    fn add(&mut self, sample: Sample) {
        let mut latest_first = self.samples.iter().rev();
        if let (Some(last), Some(before)) = (latest_first.next(), latest_first.next()) {
            let first = last.one_way - before.one_way;
            let second = sample.one_way - last.one_way;
            let swing = if first * second < 0.0 { first.abs().min(second.abs()) } else { 0.0 };
            self.jitter += (swing.min(4.0 * self.jitter + 0.005) - self.jitter) / self.swings;
            self.swings = (self.swings + 1.0).min(64.0);
        }
        let weight = if self.samples.is_empty() { 1.0 } else { 0.2 };
        self.round_trip += weight * (sample.round_trip - self.round_trip);

        if self.samples.is_empty() {
            let queue = self.known_queue.min(sample.round_trip);
            self.base_one_way = sample.one_way - queue;
            self.base_round_trip = sample.round_trip - queue;
        }
        self.base_round_trip = self.base_round_trip.min(sample.round_trip);
        // The two clocks drift apart, but neither way can have grown by more than the round trip has.
        let lowest_base = sample.one_way - (sample.round_trip - self.base_round_trip);
        self.base_one_way = self.base_one_way.max(lowest_base).min(sample.one_way);

        self.samples.push_back(sample);
        while self.samples.len() > *FILTER_LENGTHS.end() && sample.sent.at - self.samples[1].sent.at > SAMPLES_TIME {
            self.samples.pop_front();
        }
    }

    fn newest(&self, count: usize) -> impl Iterator<Item = &Sample> {
        self.samples.range(self.samples.len().saturating_sub(count)..)
    }

    fn filtered(&self) -> impl Iterator<Item = &Sample> {
        let length = (self.jitter / JITTER_FOR_EACH).round() as usize;
        let newest = self.samples.back().map_or(0.0, |sample| sample.sent.at);
        let fresh = self.samples.iter().rev().take_while(|sample| newest - sample.sent.at < FILTER_TIME).count();
        self.newest(length.min(fresh).clamp(*FILTER_LENGTHS.start(), *FILTER_LENGTHS.end()))
    }

    pub fn queue(&self) -> Seconds {
        self.filtered().map(|sample| sample.one_way - self.base_one_way).reduce(f64::min).unwrap_or(0.0)
    }

    /// The bytes that have left since the newest datagram that was reported on.
    pub fn in_flight(&self) -> u64 {
        let reported = self.samples.back().map_or(0, |sample| sample.sent.bytes);
        self.ledger.back().map_or(0, |sent| sent.bytes - reported)
    }

    /// The round trip with no queue, or 0 if it is not known yet.
    pub fn base_round_trip(&self) -> Seconds {
        self.samples.back().map_or(0.0, |_| self.base_round_trip)
    }

    /// Over the last `span` of arrivals, or a little more.
    pub fn trend(&self, span: Seconds) -> Option<Trend> {
        let arrival = |sample: &Sample| sample.sent.at + sample.one_way;
        let new = self.samples.back()?;
        let old = self.samples.iter().rfind(|old| arrival(new) - arrival(old) >= span).or(self.samples.front())?;
        let took = arrival(new) - arrival(old);
        let received = ((new.received - old.received) * BYTES_UNIT as i64) as f64;
        (took > 0.0).then(|| Trend {
            delivered: received / took,
            mean_size: (new.sent.bytes - old.sent.bytes) as f64 / (new.sent.nonce - old.sent.nonce) as f64,
            datagrams: new.sent.nonce - old.sent.nonce,
            passed: received / (new.sent.bytes - old.sent.bytes) as f64,
            delay_change: new.one_way - old.one_way,
        })
    }

    /// Takes the present delay for that of an empty queue: the route has grown longer.
    pub fn rebase(&mut self) {
        self.base_one_way += self.queue();
        self.base_round_trip = self.filtered().map(|sample| sample.round_trip).fold(f64::MAX, f64::min);
    }
}

//! Messages that must arrive, in order, such as a map or a line of chat.
//!
//! laminar's reliable streams have no resend timer, so a lone message can be lost for good, and they buffer without
//! limit. This one resends by the clock and holds one window.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::Seconds;
use crate::wire::{self, Malformed};

pub const MAX_SEGMENT: usize = 1070;
/// A segment's frame, number and length.
const MAX_HEADER: usize = 13;
const WINDOW: u64 = 64;
/// A peer that lets this much pile up is not keeping up.
pub const MAX_BACKLOG: usize = 4 << 20;
/// A peer that acknowledges nothing for this long is not reading.
const MAX_STANDSTILL: Seconds = 20.0;
const MAX_RESEND_WAIT: Seconds = 1.5;
/// A message's length comes before it, in one to five bytes.
const MAX_PREFIX: usize = 5;

#[derive(Serialize, Deserialize)]
pub struct Segment<'a> {
    number: u64,
    bytes: &'a [u8],
}

#[derive(Serialize, Deserialize)]
pub struct Ack {
    /// Every segment before this one has arrived.
    next: u64,
    /// Bit `n` is set if segment `next + n` has too.
    later: u64,
}

struct InFlight {
    bytes: Vec<u8>,
    resend_at: Seconds,
    tries: i32,
}

#[derive(Default)]
pub struct Outgoing {
    unsent: VecDeque<u8>,
    in_flight: BTreeMap<u64, InFlight>,
    next: u64,
    /// When something was last acknowledged, or the wait for that began.
    progress_at: Seconds,
}

impl Outgoing {
    pub fn push(&mut self, message: &[u8]) {
        self.unsent.extend(wire::encode(&(message.len() as u32)));
        self.unsent.extend(message);
    }

    /// Bytes that have yet to leave for the first time.
    pub fn unsent(&self) -> usize {
        self.unsent.len()
    }

    pub fn is_idle(&self) -> bool {
        self.unsent.is_empty() && self.in_flight.is_empty()
    }

    /// Whether the window has room for more, and there is more.
    pub fn has_new(&self) -> bool {
        let oldest = self.in_flight.keys().next().unwrap_or(&self.next);
        !self.unsent.is_empty() && self.next < oldest + WINDOW
    }

    /// Whether a segment's ack was due by `time`.
    pub fn has_resend(&self, time: Seconds) -> bool {
        self.in_flight.values().any(|segment| segment.resend_at <= time)
    }

    /// A segment that is due again and fits in `room`, or else a new one of at most `size`.
    pub fn next_segment(&mut self, size: usize, room: usize, timeout: Seconds, now: Seconds) -> Option<Segment<'_>> {
        let is_due = |segment: &InFlight| segment.resend_at <= now && segment.bytes.len() <= room;
        let due = self.in_flight.iter().find(|(_, segment)| is_due(segment)).map(|(&number, _)| number);
        let number = due.or_else(|| self.cut(size, now))?;
        let segment = self.in_flight.get_mut(&number)?;
        // Backing off keeps a peer that sends no acks from filling our link.
        segment.resend_at = now + (timeout * 1.5_f64.powi(segment.tries)).min(MAX_RESEND_WAIT);
        segment.tries += 1;
        Some(Segment { number, bytes: &segment.bytes })
    }

    /// All that has not been acknowledged, as far as it fits in `room`.
    pub fn last_segments(&mut self, mut room: usize, now: Seconds) -> impl Iterator<Item = Segment<'_>> {
        self.cut(MAX_SEGMENT - MAX_HEADER, now);
        self.in_flight.iter().map_while(move |(&number, segment)| {
            room = room.checked_sub(segment.bytes.len() + MAX_HEADER)?;
            Some(Segment { number, bytes: &segment.bytes })
        })
    }

    fn cut(&mut self, size: usize, now: Seconds) -> Option<u64> {
        if !self.has_new() {
            return None;
        }
        if self.in_flight.is_empty() {
            self.progress_at = now;
        }
        let bytes = self.unsent.drain(..size.min(self.unsent.len())).collect();
        self.in_flight.insert(self.next, InFlight { bytes, resend_at: now, tries: 0 });
        self.next += 1;
        Some(self.next - 1)
    }

    pub fn acknowledge(&mut self, ack: Ack, now: Seconds) {
        let before = self.in_flight.len();
        let is_missing = |ahead: u64| ahead >= WINDOW || ack.later >> ahead & 1 == 0;
        self.in_flight.retain(|number, _| number.checked_sub(ack.next).is_some_and(is_missing));
        if self.in_flight.len() < before {
            self.progress_at = now;
        }
    }

    pub fn is_stuck(&self, now: Seconds) -> bool {
        !self.in_flight.is_empty() && now - self.progress_at > MAX_STANDSTILL
    }
}

pub struct Incoming {
    max_message: usize,
    early: BTreeMap<u64, Vec<u8>>,
    next: u64,
    joined: VecDeque<u8>,
    pub owes_ack: bool,
}

impl Incoming {
    pub fn new(max_message: usize) -> Self {
        Self { max_message, early: BTreeMap::new(), next: 0, joined: VecDeque::new(), owes_ack: false }
    }

    pub fn receive(&mut self, segment: Segment) {
        self.owes_ack = true;
        if (self.next..self.next + WINDOW).contains(&segment.number) {
            self.early.insert(segment.number, segment.bytes.to_vec());
        }
        while let Some(bytes) = self.early.remove(&self.next) {
            self.joined.extend(bytes);
            self.next += 1;
        }
    }

    pub fn next_message(&mut self) -> Result<Option<Vec<u8>>, Malformed> {
        match self.prefix() {
            Some((_, length)) if length > self.max_message => Err(Malformed),
            Some((size, length)) if self.joined.len() >= size + length => {
                Ok(Some(self.joined.drain(..size + length).skip(size).collect()))
            }
            None if self.joined.len() >= MAX_PREFIX => Err(Malformed),
            _ => Ok(None),
        }
    }

    /// How many bytes of the next message have arrived, and its length.
    pub fn progress(&self) -> Option<(usize, usize)> {
        self.prefix().map(|(size, length)| (self.joined.len() - size, length))
    }

    /// The size of the next message's prefix, and the length that it gives.
    fn prefix(&self) -> Option<(usize, usize)> {
        self.joined.front()?;
        let start = Vec::from_iter(self.joined.iter().take(MAX_PREFIX).copied());
        let mut rest = &start[..];
        let length: u32 = wire::decode_first(&mut rest).ok()?;
        Some((start.len() - rest.len(), length as usize))
    }

    pub fn take_ack(&mut self) -> Option<Ack> {
        let later = || self.early.keys().map(|number| 1 << (number - self.next)).sum();
        std::mem::take(&mut self.owes_ack).then(|| Ack { next: self.next, later: later() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peer_that_sends_no_acks_is_sent_little_and_then_given_up() {
        let mut outgoing = Outgoing::default();
        let mut sent = 0;
        outgoing.push(&[0; 100_000]);
        let given_up = (0..3000).map(|step| f64::from(step) / 100.0).find(|&now| {
            while outgoing.next_segment(MAX_SEGMENT, MAX_SEGMENT, 0.1, now).is_some() {
                sent += 1;
            }
            outgoing.is_stuck(now)
        });
        assert!((20.0..20.1).contains(&given_up.unwrap()) && sent <= 21 * WINDOW);
    }
}

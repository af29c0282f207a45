//! Messages that must arrive, in order: the map, names and chat.
//!
//! laminar's reliable streams have no resend timer, so a lone message can be lost for good, and they buffer without
//! limit. This one resends by the clock and holds one window.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::Seconds;
use crate::wire::Malformed;

const PIECE_SIZE: usize = 1100;
const WINDOW: u64 = 32;
/// A peer that lets this much pile up is not reading.
const MAX_BACKLOG: usize = 4 << 20;
const MAX_TRIES: u32 = 20;
const MAX_PATIENCE: Seconds = 1.0;
const LENGTH_PREFIX: usize = size_of::<u32>();

#[derive(Serialize, Deserialize)]
pub struct Piece<'a> {
    number: u64,
    bytes: &'a [u8],
}

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    /// Every piece before this one has arrived.
    next: u64,
    /// Bit `n` is set if piece `next + n` has too.
    later: u32,
}

struct InFlight {
    bytes: Vec<u8>,
    resend_at: Seconds,
    tries: u32,
}

#[derive(Default)]
pub struct Outgoing {
    unsent: VecDeque<u8>,
    in_flight: BTreeMap<u64, InFlight>,
    next: u64,
}

impl Outgoing {
    pub fn push(&mut self, message: &[u8]) {
        self.unsent.extend((message.len() as u32).to_le_bytes());
        self.unsent.extend(message);
    }

    /// The pieces to send now: new ones that fit in the window, and those that were due a receipt by now.
    pub fn due(&mut self, now: Seconds, patience: Seconds) -> impl Iterator<Item = Piece<'_>> {
        let window_end = self.in_flight.keys().next().unwrap_or(&self.next) + WINDOW;
        while !self.unsent.is_empty() && self.next < window_end {
            let bytes = self.unsent.drain(..PIECE_SIZE.min(self.unsent.len())).collect();
            self.in_flight.insert(self.next, InFlight { bytes, resend_at: now, tries: 0 });
            self.next += 1;
        }
        self.in_flight.iter_mut().filter(move |(_, piece)| piece.resend_at <= now).map(move |(&number, piece)| {
            piece.tries += 1;
            // Backing off keeps a peer that sends no receipts from filling our link.
            piece.resend_at = now + (patience * 1.5_f64.powi(piece.tries as i32 - 1)).min(MAX_PATIENCE);
            Piece { number, bytes: &piece.bytes }
        })
    }

    pub fn acknowledge(&mut self, receipt: Receipt) {
        let is_missing = |ahead: u64| ahead >= WINDOW || receipt.later >> ahead & 1 == 0;
        self.in_flight.retain(|number, _| number.checked_sub(receipt.next).is_some_and(is_missing));
    }

    pub fn backlog(&self) -> usize {
        self.unsent.len() + self.in_flight.values().map(|piece| piece.bytes.len()).sum::<usize>()
    }

    pub fn is_unheeded(&self) -> bool {
        self.unsent.len() > MAX_BACKLOG || self.in_flight.values().any(|piece| piece.tries > MAX_TRIES)
    }
}

pub struct Incoming {
    max_message: usize,
    early: BTreeMap<u64, Vec<u8>>,
    next: u64,
    joined: VecDeque<u8>,
    owes_receipt: bool,
}

impl Incoming {
    pub fn new(max_message: usize) -> Self {
        Self { max_message, early: BTreeMap::new(), next: 0, joined: VecDeque::new(), owes_receipt: false }
    }

    pub fn receive(&mut self, piece: Piece) {
        self.owes_receipt = true;
        if (self.next..self.next + WINDOW).contains(&piece.number) {
            self.early.insert(piece.number, piece.bytes.to_vec());
        }
        while let Some(bytes) = self.early.remove(&self.next) {
            self.joined.extend(bytes);
            self.next += 1;
        }
    }

    pub fn next_message(&mut self) -> Result<Option<Vec<u8>>, Malformed> {
        match self.progress() {
            Some((_, length)) if length > self.max_message => Err(Malformed),
            Some((arrived, length)) if arrived >= length => {
                Ok(Some(self.joined.drain(..LENGTH_PREFIX + length).skip(LENGTH_PREFIX).collect()))
            }
            _ => Ok(None),
        }
    }

    /// How many bytes of the next message have arrived, and its length.
    pub fn progress(&self) -> Option<(usize, usize)> {
        let arrived = self.joined.len().checked_sub(LENGTH_PREFIX)?;
        Some((arrived, u32::from_le_bytes(std::array::from_fn(|index| self.joined[index])) as usize))
    }

    pub fn take_receipt(&mut self) -> Option<Receipt> {
        let later = || self.early.keys().map(|number| 1 << (number - self.next)).sum();
        std::mem::take(&mut self.owes_receipt).then(|| Receipt { next: self.next, later: later() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peer_that_sends_no_receipts_is_sent_little_and_then_given_up() {
        let (mut outgoing, mut sent) = (Outgoing::default(), 0);
        outgoing.push(&[0; 100_000]);
        let given_up = (0..3000).map(|step| f64::from(step) / 100.0).find(|&now| {
            sent += outgoing.due(now, 0.06).count();
            outgoing.is_unheeded()
        });
        assert!((10.0..20.0).contains(&given_up.unwrap()) && sent <= 21 * WINDOW as usize);
    }
}

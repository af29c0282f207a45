//! Splits the rare unreliable message that outgrows a datagram, such as a first snapshot of 128 players.
//!
//! laminar only fragments reliable packets, and joins the fragments in the order of their arrival.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

pub const PART_SIZE: usize = 1150;
const MAX_PARTS: usize = 32;
/// Jitter interleaves the parts of a few messages.
const MAX_UNFINISHED: usize = 8;

#[derive(Serialize, Deserialize)]
pub struct Part<'a> {
    message: u16,
    index: u8,
    count: u8,
    bytes: &'a [u8],
}

#[derive(Default)]
pub struct Parts {
    sent: u16,
    unfinished: VecDeque<(u16, Vec<Option<Vec<u8>>>)>,
}

impl Parts {
    pub fn split<'a>(&mut self, whole: &'a [u8]) -> impl Iterator<Item = Part<'a>> + use<'a> {
        self.sent = self.sent.wrapping_add(1);
        let (message, count) = (self.sent, whole.len().div_ceil(PART_SIZE) as u8);
        whole.chunks(PART_SIZE).zip(0..=u8::MAX).map(move |(bytes, index)| Part { message, index, count, bytes })
    }

    /// The whole message, if this part was the last one missing.
    pub fn join(&mut self, part: Part) -> Option<Vec<u8>> {
        if usize::from(part.count) > MAX_PARTS {
            return None;
        }
        if !self.unfinished.iter().any(|(message, _)| *message == part.message) {
            self.unfinished.truncate(MAX_UNFINISHED - 1);
            self.unfinished.push_front((part.message, vec![None; part.count.into()]));
        }
        let place = self.unfinished.iter().position(|(message, _)| *message == part.message)?;
        let parts = &mut self.unfinished[place].1;
        *parts.get_mut(usize::from(part.index))? = Some(part.bytes.to_vec());
        if parts.contains(&None) {
            return None;
        }
        Some(self.unfinished.remove(place)?.1.into_iter().flatten().flatten().collect())
    }
}

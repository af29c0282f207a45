//! Splits the rare unreliable message that outgrows a datagram.
//!
//! laminar only fragments reliable packets, and joins the fragments in the order of their arrival.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

/// It leaves room in a datagram for what rides along.
pub const FRAGMENT_SIZE: usize = 900;
pub const MAX_FRAGMENTS: usize = 32;
/// Jitter interleaves the fragments of a few messages.
const MAX_UNFINISHED: usize = 8;

#[derive(Serialize, Deserialize)]
pub struct Fragment<'a> {
    message: u16,
    index: u8,
    count: u8,
    bytes: &'a [u8],
}

#[derive(Default)]
pub struct Fragments {
    sent: u16,
    unfinished: VecDeque<(u16, Vec<Option<Vec<u8>>>)>,
}

impl Fragments {
    pub fn split<'a>(&mut self, whole: &'a [u8]) -> impl Iterator<Item = Fragment<'a>> + use<'a> {
        self.sent = self.sent.wrapping_add(1);
        let message = self.sent;
        let count = whole.len().div_ceil(FRAGMENT_SIZE) as u8;
        whole.chunks(FRAGMENT_SIZE).zip(0..=u8::MAX).map(move |(bytes, index)| Fragment {
            message,
            index,
            count,
            bytes,
        })
    }

    /// The whole message, if this fragment was the last one missing.
    pub fn join(&mut self, fragment: Fragment) -> Option<Vec<u8>> {
        if usize::from(fragment.count) > MAX_FRAGMENTS {
            return None;
        }
        if !self.unfinished.iter().any(|(message, _)| *message == fragment.message) {
            self.unfinished.truncate(MAX_UNFINISHED - 1);
            self.unfinished.push_front((fragment.message, vec![None; fragment.count.into()]));
        }
        let place = self.unfinished.iter().position(|(message, _)| *message == fragment.message)?;
        let fragments = &mut self.unfinished[place].1;
        *fragments.get_mut(usize::from(fragment.index))? = Some(fragment.bytes.to_vec());
        if fragments.contains(&None) {
            return None;
        }
        Some(self.unfinished.remove(place)?.1.into_iter().flatten().flatten().collect())
    }
}

//! Seals each datagram with the keys of the Noise handshake, and opens each at most once.

use snow::StatelessTransportState;

use crate::wire::Truncated;

const HEADER: usize = 3;
const TAG: usize = 16;
/// What sealing adds: the connection's slot, the low bits of the nonce, and the authentication tag.
const OVERHEAD: usize = HEADER + TAG;

pub struct Cipher {
    keys: StatelessTransportState,
    slot: u8,
    sent: u64,
    /// One more than the highest nonce that has been opened.
    expected: u64,
    /// Bit `n` is set if nonce `expected - 1 - n` has been opened.
    seen: u128,
}

impl Cipher {
    pub fn new(keys: StatelessTransportState, slot: u8) -> Self {
        Self { keys, slot, sent: 0, expected: 0, seen: 0 }
    }

    /// The number of the next datagram to be sealed.
    pub fn next_nonce(&self) -> u64 {
        self.sent
    }

    pub fn seal(&mut self, plain: &[u8]) -> Vec<u8> {
        let mut datagram = vec![0; plain.len() + OVERHEAD];
        datagram[0] = self.slot;
        datagram[1..HEADER].copy_from_slice(&Truncated::of(self.sent as i64).0);
        self.keys.write_message(self.sent, plain, &mut datagram[HEADER..]).expect("the buffer has room for the tag");
        self.sent += 1;
        datagram
    }

    /// Its nonce and its content. `None` for a datagram that is forged, altered, replayed, or too old to tell.
    pub fn open(&mut self, datagram: &[u8]) -> Option<(u64, Vec<u8>)> {
        let (&[slot, low, high], sealed) = datagram.split_first_chunk()?;
        let nonce = u64::try_from(Truncated([low, high]).expand(self.expected as i64)).ok()?;
        let age = self.expected.checked_sub(nonce + 1);
        if slot != self.slot || age.is_some_and(|age| age >= u128::BITS.into() || self.seen >> age & 1 == 1) {
            return None;
        }
        let mut plain = vec![0; sealed.len().checked_sub(TAG)?];
        self.keys.read_message(nonce, sealed, &mut plain).ok()?;

        // Only a genuine datagram may move the window.
        if age.is_none() {
            self.seen = self.seen.unbounded_shl((nonce + 1 - self.expected) as u32);
            self.expected = nonce + 1;
        }
        self.seen |= 1 << age.unwrap_or(0);
        Some((nonce, plain))
    }

    /// The share of the last hundred or so datagrams that never came. The newest few may only be overtaken.
    pub fn loss(&self) -> f32 {
        const IN_FLIGHT: u32 = 8;
        let counted = (self.expected.min(u128::BITS.into()) as u32).saturating_sub(IN_FLIGHT);
        (counted - (self.seen >> IN_FLIGHT).count_ones()) as f32 / counted.max(1) as f32
    }
}

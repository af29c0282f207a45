//! Deltas: send bytes as their difference from older bytes that the receiver has.
//!
//! Most of a world stays as it was, so most of its bytes do, although a list that grows or shrinks moves those behind
//! it. A delta is a row of pairs: a run to copy from the baseline, and new bytes to follow it. It knows nothing of what
//! the bytes mean, so it needs no code from the game and no determinism.

use std::cell::LazyCell;

use crate::wire::{self, Malformed};

/// A shorter copy would cost as much as the bytes themselves.
const MIN_COPY: usize = 3;
/// This many bytes are looked up to find where something has moved to.
const WINDOW: usize = size_of::<u64>();

pub fn encode(baseline: &[u8], bytes: &[u8]) -> Vec<u8> {
    let index = LazyCell::new(|| Index::new(baseline));
    let run = |at: usize, source: usize| {
        let old = baseline.get(source..).unwrap_or_default();
        bytes[at..].iter().zip(old).take_while(|(new, old)| new == old).count()
    };
    // The best place to copy from, and how much, given where the last copy would have led.
    let find_copy = |at: usize, expected: usize| {
        let length = run(at, expected);
        let moved = (length < 2 * WINDOW).then(|| index.find(&bytes[at..])).flatten();
        let moved = moved.map(|source| (source, run(at, source))).filter(|&(_, longer)| longer >= length + WINDOW);
        moved.unwrap_or((expected, length))
    };

    let mut delta = Vec::new();
    let mut at = 0;
    let mut expected = 0;
    while at < bytes.len() {
        let (source, length) = find_copy(at, expected);
        let has_moved = source != expected;
        wire::append(&mut delta, &(2 * length + usize::from(has_moved)));
        if has_moved {
            wire::append(&mut delta, &(source as i64 - expected as i64));
        }
        at += length;
        expected = source + length;

        let is_new = |&ahead: &usize| find_copy(at + ahead, expected + ahead).1 < MIN_COPY;
        let count = (0..bytes.len() - at).take_while(is_new).count();
        wire::append(&mut delta, &&bytes[at..at + count]);
        at += count;
        expected += count;
    }
    delta
}

pub fn decode(baseline: &[u8], mut delta: &[u8], limit: usize) -> Result<Vec<u8>, Malformed> {
    let mut bytes = Vec::with_capacity(baseline.len());
    let mut source = 0_usize;
    while !delta.is_empty() {
        let head: u32 = wire::decode_first(&mut delta)?;
        if head % 2 == 1 {
            let shift: i32 = wire::decode_first(&mut delta)?;
            source = source.checked_add_signed(shift as isize).ok_or(Malformed)?;
        }
        let copied = baseline.get(source..).unwrap_or_default().get(..head as usize / 2).ok_or(Malformed)?;
        let new: &[u8] = wire::decode_first(&mut delta)?;
        if bytes.len() + copied.len() + new.len() > limit {
            return Err(Malformed);
        }
        bytes.extend(copied);
        bytes.extend(new);
        source += copied.len() + new.len();
    }
    Ok(bytes)
}

/// For each hash of a window of bytes, the first place in the baseline that has it.
struct Index {
    places: Vec<u32>,
}

impl Index {
    fn new(baseline: &[u8]) -> Self {
        let mut index = Self { places: vec![0; 2 * baseline.len().next_power_of_two()] };
        for place in (0..baseline.len()).rev() {
            if let Some(slot) = index.slot(&baseline[place..]) {
                index.places[slot] = place as u32;
            }
        }
        index
    }

    fn slot(&self, bytes: &[u8]) -> Option<usize> {
        let hash = u64::from_le_bytes(*bytes.first_chunk()?).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Some((hash >> (u64::BITS - self.places.len().ilog2())) as usize)
    }

    fn find(&self, bytes: &[u8]) -> Option<usize> {
        Some(self.places[self.slot(bytes)?] as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn size(baseline: &[u8], bytes: &[u8]) -> usize {
        let delta = encode(baseline, bytes);
        assert_eq!(decode(baseline, &delta, bytes.len()).unwrap(), bytes);
        delta.len()
    }

    #[test]
    fn a_change_costs_a_few_bytes_even_if_it_moves_all_that_follows() {
        let crates = Vec::from_iter((0..200_u8).map(|index| (f32::from(index % 20), f32::from(index / 20), 3_u8)));
        let mut damaged = crates.clone();
        let mut fewer = crates.clone();
        damaged[100].2 = 2;
        fewer.remove(50);
        let [crates, damaged, fewer] = [crates, damaged, fewer].map(|list| wire::encode(&list));
        assert!(crates.len() > 1800);
        assert!(size(&crates, &crates) <= 4 && size(&crates, &damaged) <= 10 && size(&crates, &fewer) <= 24);
    }

    #[test]
    fn any_bytes_come_back_and_no_delta_outgrows_the_limit() {
        let mut dice = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut noise = |most| Vec::from_iter((0..dice.usize(..most)).map(|_| dice.u8(..4)));
            let baseline = noise(200);
            let inserted = noise(20);
            let junk = noise(12);
            let start = dice.usize(..=baseline.len());
            let end = dice.usize(..=baseline.len());
            size(&baseline, &[&baseline[..start], &inserted, &baseline[end..]].concat());
            assert!(decode(&baseline, &junk, 3).map_or(0, |bytes| bytes.len()) <= 3);
        }
    }
}

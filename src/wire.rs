//! Values to bytes and back. This is the only module that calls bincode.

use bincode::Options;
use serde::{Deserialize, Serialize};

/// Bytes that are not a valid message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("malformed message")]
pub struct Malformed;

/// Encodes with variable-length integers.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    bincode::DefaultOptions::new().serialize(value).expect("every message type has a known length")
}

/// Refuses trailing bytes. A sequence cannot outgrow `bytes`, but its caller still has to bound it.
pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Malformed> {
    bincode::DefaultOptions::new().deserialize(bytes).map_err(|_| Malformed)
}

/// The low 16 bits of a counter. The receiver knows the rest, so the wrap never shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Short(pub [u8; 2]);

impl Short {
    pub fn of(value: i64) -> Self {
        Self((value as u16).to_le_bytes())
    }

    /// The value with these low bits that lies closest to `near`.
    pub fn expand(self, near: i64) -> i64 {
        near + i64::from(i16::from_le_bytes(self.0).wrapping_sub(near as i16))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_counter_expands_across_its_wrap() {
        for near in [0, 65_535, 65_536, 1 << 32, (1 << 40) - 1] {
            for distance in [-32_000, -1, 0, 1, 32_000] {
                assert_eq!(Short::of(near + distance).expand(near), near + distance);
            }
        }
    }
}

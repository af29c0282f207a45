//! Values to bytes and back. This is the only module that calls bincode.

use bincode::Options;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::Error;

/// Bytes that are not a valid message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("malformed message")]
pub struct Malformed;

/// Encodes with variable-length integers.
///
/// # Panics
/// If the type does not say how long its sequences are, as with `#[serde(flatten)]`.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(64);
    append(&mut bytes, value);
    bytes
}

pub(crate) fn append(bytes: &mut Vec<u8>, value: &impl Serialize) {
    options().serialize_into(bytes, value).expect("a value that is sent can be encoded by bincode");
}

/// Refuses trailing bytes. A sequence cannot outgrow `bytes`, but its caller still has to bound it.
pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Malformed> {
    options().deserialize(bytes).map_err(|_| Malformed)
}

/// Takes one value off the front of `bytes`.
pub(crate) fn decode_first<'a, T: Serialize + Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, Malformed> {
    let value = options().allow_trailing_bytes().deserialize(bytes).map_err(|_| Malformed)?;
    let size = options().serialized_size(&value).map_err(|_| Malformed)?;
    *bytes = bytes.get(size as usize..).ok_or(Malformed)?;
    Ok(value)
}

/// Encodes a value of the game's own, or says why `what` cannot be.
pub(crate) fn try_encode(what: &'static str, value: &impl Serialize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::with_capacity(64);
    options().serialize_into(&mut bytes, value).map_err(|error| unsendable(what, error))?;
    Ok(bytes)
}

/// The same, and it must be readable again.
pub(crate) fn encode_checked<T: Serialize + DeserializeOwned>(what: &'static str, value: &T) -> Result<Vec<u8>, Error> {
    let bytes = try_encode(what, value)?;
    options().deserialize::<T>(&bytes).map_err(|error| unsendable(what, error))?;
    Ok(bytes)
}

fn unsendable(what: &'static str, error: bincode::Error) -> Error {
    Error::Unsendable { what, cause: error.to_string() }
}

fn options() -> impl Options {
    bincode::DefaultOptions::new()
}

pub(crate) fn compress(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(bytes, 6)
}

pub(crate) fn decompress(bytes: &[u8], limit: usize) -> Result<Vec<u8>, Malformed> {
    miniz_oxide::inflate::decompress_to_vec_with_limit(bytes, limit).map_err(|_| Malformed)
}

/// The low 16 bits of a counter. The receiver knows the rest, so the wrap never shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Truncated(pub [u8; 2]);

impl Truncated {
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
                assert_eq!(Truncated::of(near + distance).expand(near), near + distance);
            }
        }
    }
}

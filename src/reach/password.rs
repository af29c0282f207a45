//! A password for a host who has thought of none.

use hindsight_netcode::link::handshake;

/// Easy to read out, and ample against guessing at one try a second.
pub fn suggest() -> String {
    let letter = |(place, byte): (usize, u8)| {
        let letters: &[u8] = if place % 2 == 0 { b"bdfghjkmnprstvwz" } else { b"aeou" };
        char::from(letters[usize::from(byte) % letters.len()])
    };
    handshake::random::<10>().into_iter().enumerate().map(letter).collect()
}

//! The datagrams that come before a connection, and the cryptography that both ends share.
//!
//! Three round trips: a cookie proves the address, SPAKE2 turns the password into a key that cannot be guessed at
//! offline, and Noise `NNpsk0` proves that both have that key and agrees the session's own.

use serde::{Deserialize, Serialize};
use snow::HandshakeState;
use spake2::{Ed25519Group, Identity, Password, Spake2};

use super::Reason;
use crate::wire;

/// The first byte of every datagram here. Any other is a connection's slot.
pub const MARK: u8 = 0xFF;
/// A stranger's datagram is answered only if it is this long, and never with more.
pub const REQUEST_SIZE: usize = 256;
/// The most that a guest may say about itself as it connects.
pub const MAX_GREETING: usize = 256;

/// Which game this is. Peers must agree on both fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Protocol {
    pub game: [u8; 8],
    /// This library's, and then the game's own.
    pub version: u16,
}

/// Chosen at random by the guest and repeated in each answer, so that nobody off the path can forge one.
pub type Attempt = [u8; 8];
pub type Cookie = [u8; 16];

#[derive(Debug, Serialize, Deserialize)]
pub enum Step<'a> {
    Hello { padding: &'a [u8] },
    Challenge { cookie: Cookie, has_password: bool },
    Offer { cookie: Cookie, spake: &'a [u8] },
    Counteroffer { spake: &'a [u8] },
    Confirm { noise: &'a [u8] },
    Accept { noise: &'a [u8] },
    Refuse(Reason),
    Search { padding: &'a [u8] },
    Found { advert: &'a [u8] },
}

/// A parsed datagram. Its layout up to `body` is the same in every version, so a mismatch can always be reported.
pub struct Envelope<'a> {
    pub version: u16,
    pub attempt: Attempt,
    body: &'a [u8],
}

impl<'a> Envelope<'a> {
    pub fn step(&self) -> Option<Step<'a>> {
        wire::decode(self.body).ok()
    }
}

/// Raise it with any change to what this library sends. A test holds the bytes of each version.
pub const WIRE_VERSION: u8 = 1;

impl Protocol {
    pub fn new(name: &str, version: u8) -> Self {
        let mut game = [0; 8];
        for (place, byte) in name.bytes().enumerate() {
            game[place % 8] ^= byte.rotate_left(place as u32 / 8);
        }
        Self { game, version: u16::from_be_bytes([WIRE_VERSION, version]) }
    }

    /// A datagram with no step: all that a peer of another version can be trusted to read.
    pub fn header(self, attempt: Attempt) -> Vec<u8> {
        [&[MARK][..], &self.game, &self.version.to_le_bytes(), &attempt].concat()
    }

    pub fn write(self, attempt: Attempt, step: &Step) -> Vec<u8> {
        [self.header(attempt), wire::encode(step)].concat()
    }

    pub fn read(self, datagram: &[u8]) -> Option<Envelope<'_>> {
        let (version, rest) = datagram.strip_prefix(&[MARK])?.strip_prefix(&self.game)?.split_first_chunk()?;
        let (&attempt, body) = rest.split_first_chunk()?;
        Some(Envelope { version: u16::from_le_bytes(*version), attempt, body })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Role {
    Guest,
    Host,
}

/// One side of SPAKE2, waiting for the other's message.
pub(super) struct PasswordExchange(Spake2<Ed25519Group>, Role);

impl PasswordExchange {
    /// Also returns the message for the other side. With no password, both use the empty one.
    pub fn start(password: &str, role: Role) -> (Self, Vec<u8>) {
        let password = Password::new(password);
        let client = Identity::new(b"client");
        let server = Identity::new(b"server");
        let (state, message) = match role {
            Role::Guest => Spake2::start_a(&password, &client, &server),
            Role::Host => Spake2::start_b(&password, &client, &server),
        };
        (Self(state, role), message)
    }

    /// The Noise handshake that will only succeed if both sides had the same password.
    pub fn finish(self, theirs: &[u8], prologue: &[u8]) -> Option<HandshakeState> {
        let key: [u8; 32] = self.0.finish(theirs).ok()?.try_into().ok()?;
        let pattern = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s".parse().ok()?;
        let builder = snow::Builder::new(pattern).psk(0, &key).ok()?.prologue(prologue).ok()?;
        match self.1 {
            Role::Guest => builder.build_initiator().ok(),
            Role::Host => builder.build_responder().ok(),
        }
    }
}

pub(super) fn write_noise(noise: &mut HandshakeState, payload: &[u8]) -> Option<Vec<u8>> {
    let mut message = [0; 2 * MAX_GREETING];
    noise.write_message(payload, &mut message).ok().map(|length| message[..length].to_vec())
}

pub(super) fn read_noise(noise: &mut HandshakeState, message: &[u8]) -> Option<Vec<u8>> {
    let mut payload = [0; MAX_GREETING];
    noise.read_message(message, &mut payload).ok().map(|length| payload[..length].to_vec())
}

/// Bytes that nobody can guess.
pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

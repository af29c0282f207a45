//! Connections over UDP that are safe on an open port. They carry bytes, and know no game.
//!
//! The netcode trades `(peer, channel, bytes)` with a [`Transport`]. From there down, bytes pass the pacer, laminar,
//! the cipher and the link emulator, and come out as datagrams. Only the [`Socket`] and its [`Tunnel`] do I/O, so all
//! the rest also runs in virtual time.

mod cipher;
mod connection;
mod dial;
mod emulator;
mod fragments;
mod framing;
mod gate;
#[cfg(test)]
mod golden;
pub mod handshake;
mod limits;
mod pacing;
mod queue_delay;
mod reason;
mod socket;
mod stream;
mod transport;
mod tunnel;
mod uplink;
mod window;

use std::net::SocketAddr;

pub use self::connection::LinkStats;
pub use self::emulator::{Emulator, Link, QueueStats};
pub use self::handshake::Protocol;
pub use self::limits::{Household, RateLimit};
pub use self::reason::Reason;
pub use self::socket::Socket;
pub use self::transport::Transport;
pub use self::tunnel::Tunnel;
use crate::Seconds;

/// Small enough for any path on the internet, and for a tunnel on that path.
pub const MAX_DATAGRAM: usize = 1150;
/// The most that goes unreliably.
pub const MAX_UNRELIABLE: usize = fragments::FRAGMENT_SIZE * fragments::MAX_FRAGMENTS;
/// The most that goes reliably, from a host and from a guest.
pub const MAX_FROM_HOST: usize = 2 << 20;
pub const MAX_FROM_GUEST: usize = 16 << 10;

/// A datagram, and where it is going or has come from.
pub type Datagram = (SocketAddr, Vec<u8>);

/// One end of a connection, wherever its datagrams come from. They are handed out in turn, so none is soon used again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PeerId(pub u8);

impl PeerId {
    /// A guest's only peer.
    pub const HOST: Self = Self(handshake::MARK);
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    /// May be lost or overtaken, but never comes twice.
    Unreliable,
    /// Comes once, and in order.
    Reliable,
}

#[derive(Debug, PartialEq)]
pub enum LinkEvent {
    Connected { greeting: Vec<u8>, household: Household },
    Received { channel: Channel, bytes: Vec<u8>, at: Seconds },
    Ended(Reason),
}

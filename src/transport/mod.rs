//! Connections over UDP that are safe on an open port. It carries bytes, and knows no game.
//!
//! A datagram passes, from the wire up: the [`Socket`], the link emulator, the cipher, laminar, and then either the
//! unreliable path for state or the reliable stream. Only the socket does I/O, so all the rest also runs in virtual time.

mod cipher;
mod connection;
mod dialer;
mod gate;
pub mod handshake;
mod limits;
mod link;
mod listener;
mod parts;
mod reason;
mod socket;
mod stream;

use std::net::SocketAddr;

pub use self::connection::{Delivery, Traffic};
pub use self::dialer::Dialer;
pub use self::handshake::Protocol;
pub use self::limits::{Household, RateLimit};
pub use self::link::Link;
pub use self::listener::{ConnectionId, Listener, ListenerEvent};
pub use self::reason::Reason;
pub use self::socket::Socket;
use crate::Seconds;

/// Small enough for any path on the internet, so that nothing is ever fragmented on the way.
pub const MAX_DATAGRAM: usize = 1200;

/// A datagram, and where it is going.
pub type Transmit = (SocketAddr, Vec<u8>);

/// Anything that lives on datagrams and the time. A real socket or a simulation drives it.
pub trait Endpoint {
    fn receive(&mut self, from: SocketAddr, datagram: &[u8], now: Seconds);

    /// Does whatever is due. Call it after receiving, and at [`Endpoint::next_wake`].
    fn update(&mut self, now: Seconds);

    /// Says goodbye to every peer. Send what is left to transmit afterwards.
    fn close(&mut self, now: Seconds);

    fn poll_transmit(&mut self) -> Option<Transmit>;

    fn next_wake(&self, now: Seconds) -> Seconds;

    /// How long datagrams may wait to be read together, short of the next wake. Waking costs more than reading does.
    fn read_interval(&self) -> Seconds {
        0.0
    }
}

//! Joining from anywhere with no port forwarded, on iroh.
//!
//! A relay introduces two machines by their keys. They then talk directly if their routers allow it, and through the
//! relay if not. Either way the game's own datagrams travel unchanged, each in a QUIC datagram.

#[cfg(not(feature = "invite"))]
mod absent;
#[cfg(feature = "invite")]
mod call;
#[cfg(feature = "invite")]
mod endpoint;
#[cfg(feature = "invite")]
mod inviter;
#[cfg(feature = "invite")]
mod relay;
#[cfg(feature = "invite")]
mod worker;

use hindsight_netcode::link::handshake;

#[cfg(not(feature = "invite"))]
pub use self::absent::*;
#[cfg(feature = "invite")]
pub use self::{
    call::Call,
    endpoint::public_key,
    inviter::Inviter,
    relay::{parse_url, read_certificates},
};
use crate::session::Rendezvous;

pub const IS_BUILT_IN: bool = cfg!(feature = "invite");

/// What a program invites and is invited with, for as long as it runs.
#[derive(Clone)]
pub struct InviteOptions {
    /// `None` for the public ones.
    pub relay: Option<String>,
    /// In DER, to trust beside the usual authorities.
    pub certificates: Vec<Vec<u8>>,
    pub host_secret_key: [u8; 32],
}

impl Default for InviteOptions {
    fn default() -> Self {
        Self { relay: None, certificates: Vec::new(), host_secret_key: handshake::random() }
    }
}

impl InviteOptions {
    /// The same, but at the relay of a match that is being carried on.
    pub fn at(&self, rendezvous: &Rendezvous) -> Self {
        let mut options = Self { relay: Some(rendezvous.invite.relay.clone()), ..self.clone() };
        options.trust(&rendezvous.certificates);
        options
    }

    /// It is safe to take a host's word for these: a relay can neither read nor forge what it carries.
    pub fn trust(&mut self, certificates: &[Vec<u8>]) {
        self.certificates.retain(|known| !certificates.contains(known));
        self.certificates.extend_from_slice(certificates);
    }

    /// Whose relay an invite would use, for a player to read.
    pub fn whose_relay(&self) -> String {
        self.relay.as_deref().map_or("the public relays of n0, the makers of iroh".into(), name_relay)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum InviteStatus {
    Asking,
    Ready(Rendezvous),
    /// It goes on trying.
    Failed(String),
}

pub fn name_relay(url: &str) -> String {
    let host = url.split_once("://").map_or(url, |(_, host)| host);
    format!("the relay at {}", host.trim_end_matches(['/', '.']))
}

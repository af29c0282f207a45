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
use crate::session::{Invite, Rendezvous};

pub const IS_BUILT_IN: bool = cfg!(feature = "invite");

pub type SecretKey = [u8; 32];

/// The host is there, and has another invite now.
#[derive(Debug, thiserror::Error)]
#[error("the invite was withdrawn; ask the host for the new one")]
pub struct Withdrawn(pub Invite);

/// A relay, and why. The fault may be this machine's own link.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unreachable(pub String);

/// What a program invites and is invited with, for as long as it runs.
#[derive(Clone)]
pub struct InviteOptions {
    /// `None` for the public ones.
    pub relay: Option<String>,
    /// In DER, to trust beside the usual authorities.
    pub certificates: Vec<Vec<u8>>,
    /// What it answers to if it takes a match over. The other players know the public half.
    pub heir_key: SecretKey,
}

impl Default for InviteOptions {
    fn default() -> Self {
        Self { relay: None, certificates: Vec::new(), heir_key: handshake::random() }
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
    Failed(String),
}

pub fn name_relay(url: &str) -> String {
    let host = url.split_once("://").map_or(url, |(_, host)| host);
    format!("the relay at {}", host.trim_end_matches(['/', '.']))
}

//! What a player joins: an address or an invite.

use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;

use anyhow::Result;
use hindsight_netcode::{Reason, Seconds};

use super::address::Address;
use super::invite::{Call, InviteOptions};
use crate::session::Invite;

/// So that a failure is told within ten seconds.
const TIME_TO_CALL: Seconds = 9.0;

#[derive(Debug, Clone, PartialEq)]
pub enum Destination {
    Address(Address),
    Invite(Invite),
}

/// A destination that is ready for the handshake.
pub enum Way {
    /// Those that one name stands for.
    Addresses(Vec<SocketAddr>),
    Call(Call),
}

impl Destination {
    /// It can take seconds.
    pub fn find(&self, options: &InviteOptions, is_given_up: impl Fn() -> bool) -> Result<Way> {
        match self {
            Self::Address(address) => address.resolve().map(Way::Addresses),
            Self::Invite(invite) => {
                Call::place(vec![invite.clone()], options, TIME_TO_CALL, is_given_up).map(Way::Call)
            }
        }
    }

    /// For a text field, and never for a log.
    pub fn as_typed(&self) -> String {
        match self {
            Self::Address(address) => address.to_string(),
            Self::Invite(invite) => invite.code(),
        }
    }

    /// Why a connection there has ended, for a player to read.
    pub fn explain(&self, reason: Reason) -> String {
        match (self, reason) {
            (Self::Invite(_), Reason::NoAnswer) => "the host has gone, or has just withdrawn the invite".into(),
            _ => reason.to_string(),
        }
    }
}

impl FromStr for Destination {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if Invite::is_meant_by(text) {
            return text.parse::<Invite>().map(Self::Invite).map_err(|error| error.to_string());
        }
        text.parse().map(Self::Address)
    }
}

impl From<SocketAddr> for Destination {
    fn from(address: SocketAddr) -> Self {
        Self::Address(address.into())
    }
}

/// It keeps an invite's secret.
impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Address(address) => address.fmt(f),
            Self::Invite(_) => f.write_str("the match"),
        }
    }
}

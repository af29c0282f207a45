//! Why a connection ended, or never began.

use serde::{Deserialize, Serialize};

/// Each reads as what the player is told.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Reason {
    #[error("you left")]
    Quit,
    #[error("the host ended the match")]
    HostEnded,
    #[error("the connection was lost: the other side has stopped, or the network between is down")]
    TimedOut,
    #[error(
        "no answer; check the address and port, that the host is running, and that its firewall and router let UDP in"
    )]
    NoAnswer,
    #[error("the host runs another version of the game (protocol {}, yours is {}); update the older one", dotted(*.theirs), dotted(*.ours))]
    OtherVersion { ours: u16, theirs: u16 },
    #[error("wrong password; ask the host for it")]
    WrongPassword,
    #[error("this match needs a password; ask the host for it")]
    PasswordNeeded,
    #[error("this match has no password, so it may not be the one you want; leave the password out to join it")]
    NoPassword,
    #[error("the server is full; try again when somebody has left")]
    Full,
    #[error("the host kicked you")]
    Kicked,
    #[error("the host has banned your address")]
    Banned,
    #[error("you joined this match again from another window")]
    Replaced,
    #[error("the other side broke the protocol; check that both run the same release")]
    Misbehaved,
    #[error("one side cannot read what the other sends; check that both run the same build")]
    OtherBuild,
    #[error("the host's world has become one that cannot be sent; the host has been told why")]
    UnsendableWorld,
    #[error("the link could not carry what the host had to send")]
    FellBehind,
}

impl Reason {
    /// Whether the match went away, as opposed to this player being turned away from it.
    pub fn is_host_gone(self) -> bool {
        matches!(self, Self::HostEnded | Self::TimedOut)
    }
}

/// The library's version, and then the game's.
fn dotted(version: u16) -> String {
    let [library, game] = version.to_be_bytes();
    format!("{library}.{game}")
}

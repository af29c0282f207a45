//! The netcode joined to the transport: all that any [`Game`] needs to be played over a network.

mod guest;
mod host;

use serde::{Deserialize, Serialize};

pub use self::guest::{Guest, GuestEvent};
pub use self::host::{Host, HostEvent};
use crate::netcode::{Game, PlayerId, Tick};

/// What the host says on the reliable stream.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub enum ToGuest<'a, G: Game> {
    /// A game begins, or gives way to another.
    Start { game: G, you: PlayerId, first_tick: Tick },
    /// Anything else that the game has to say.
    Note(&'a [u8]),
}

/// What a guest says on the reliable stream.
#[derive(Serialize, Deserialize)]
pub enum ToHost<'a> {
    /// Answers one `Start`.
    Ready,
    Note(&'a [u8]),
}

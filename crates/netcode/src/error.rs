//! What can go wrong. Every limit is one of these.

use crate::Reason;
use crate::messages::MAX_PENDING_PRESSES;

#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{what} is {size} bytes, and the limit is {limit}")]
    TooLarge { what: &'static str, size: usize, limit: usize },
    #[error("{what} cannot be sent, since bincode cannot write it and read it back: {cause}")]
    Unsendable { what: &'static str, cause: String },
    #[error("`Game::is_legal` refuses that input")]
    IllegalInput,
    #[error("the host has yet to carry out the last {MAX_PENDING_PRESSES} presses")]
    TooManyPresses,
    #[error("too many messages are waiting, or they are being sent faster than they may")]
    Backlog,
    #[error("{0} events were dropped, because 16 MiB of them lay unread")]
    EventsDropped(usize),
    #[error("that player is not connected")]
    NotConnected,
    #[error("a host's tick rate cannot change")]
    OtherTickRate,
    #[error("the snapshot rate must be at least 1")]
    NoSnapshots,
    #[error(transparent)]
    Disconnected(#[from] Reason),
    #[error("{doing}: {cause}")]
    Io { doing: &'static str, cause: std::io::Error },
}

impl Error {
    pub(crate) fn check_size(what: &'static str, size: usize, limit: usize) -> Result<(), Self> {
        if size > limit { Err(Self::TooLarge { what, size, limit }) } else { Ok(()) }
    }
}

/// In words, since this is what a `main` that returns an error prints.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

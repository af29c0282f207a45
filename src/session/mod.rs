//! A match of the arena shooter, from both ends: who is playing, the rounds, chat, and the frame that a client shows.
//!
//! Like everything below it, it does no I/O and reads no clock.

pub mod guest;
pub mod host;
mod notes;

pub use self::guest::{Effect, Frame, GuestReport, MatchGuest};
pub use self::host::{HostConfig, HostReport, MatchHost};
pub use self::notes::*;

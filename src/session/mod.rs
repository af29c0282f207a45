//! A match of the arena shooter, from both ends: who is playing, the rounds, chat, and the frame that a player sees.
//!
//! A [`Match`] runs on the netcode's `Host`, and a [`LocalPlayer`] on its `Guest`. Neither touches a socket or a clock.

mod game;
pub mod guest;
pub mod host;
mod invite;
mod messages;

pub use self::game::protocol;
pub use self::guest::{Effect, Frame, GuestReport, LocalPlayer, Route};
pub use self::host::{HostReport, Match, MatchConfig};
pub use self::invite::*;
pub use self::messages::*;

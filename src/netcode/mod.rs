//! The techniques, for any game that implements [`Game`].
//!
//! Nothing here does I/O or reads a clock: the time and messages come in, and messages and pictures come out.
//!
//! | Technique | Module |
//! |---|---|
//! | Prediction | [`client::prediction`] |
//! | Reconciliation | [`client::reconciliation`] |
//! | Interpolation and extrapolation | [`client::interpolation`] |
//! | Lag compensation | [`server::lag_compensation`] |

pub mod client;
mod game;
pub mod messages;
mod recent;
pub mod server;
mod snapshots;
mod time;

pub use game::{Command, Game, PlayerId};
pub use snapshots::{Snapshot, Snapshots};
pub use time::{Tick, TickRate};

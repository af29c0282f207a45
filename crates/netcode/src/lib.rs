#![doc = include_str!("../README.md")]

mod body;
pub mod clock;
mod command;
mod delay_stats;
mod delta;
mod determinism;
mod error;
mod game;
pub mod guest;
pub mod host;
mod inbox;
pub mod interpolation;
pub mod link;
pub mod messages;
mod online;
mod sim;
mod snapshots;
#[cfg(test)]
mod tests;
mod time;
#[cfg(test)]
mod toy;
pub mod wire;

pub use body::{Body, BodyId};
pub use command::Action;
pub use determinism::Divergence;
pub use error::Error;
pub use game::{Data, Game, PlayerId};
pub use guest::{Correction, Guest, GuestEvent, Picture, Switches, Technique};
pub use host::{History, Host, HostConfig, HostEvent};
pub use interpolation::View;
pub use link::{Link, Reason};
pub use online::{Background, Endpoint, Online};
pub use sim::{Captured, HOST_ADDRESS, Machine, Sim};
pub use snapshots::{Snapshot, Snapshots};
pub use time::{Seconds, Tick, TickRate};

fn lock<T>(shared: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    shared.lock().expect("the network thread has not panicked")
}

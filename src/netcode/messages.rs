//! The two messages of play. Both go unreliably: the next one makes up for any that is lost.

use serde::{Deserialize, Serialize};

use super::Game;
use crate::{Seconds, wire::Short};

/// How far past its newest snapshot a client predicts, and how far ahead the server takes inputs.
pub const MAX_LEAD: Seconds = 2.0;
/// An older acknowledged snapshot is no use as a baseline, and a whole world is sent instead.
pub const MAX_BASELINE_AGE: Seconds = 1.5;
pub const MAX_RUNS: usize = 8;
pub const MAX_REPEATED_TICKS: usize = 32;
pub const MAX_PENDING_PRESSES: usize = 24;
pub const MARGIN_UNIT: Seconds = 0.000_25;

/// From client to server, every tick.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct InputMessage<G: Game> {
    pub tick: Short,
    /// The newest snapshot that has arrived.
    pub acknowledged: Short,
    /// The inputs of `tick` and the ticks before it, newest first, each with how many ticks it was held.
    pub runs: Vec<(G::Input, u8)>,
    /// The low byte of the number of `presses[0]`.
    pub first_press: u8,
    /// Every press that the server has not yet carried out, oldest first.
    pub presses: Vec<PressMessage<G>>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct PressMessage<G: Game> {
    pub press: G::Press,
    /// Ticks before the message's own.
    pub age: u16,
    pub view: Option<ViewMessage>,
}

/// A [`View`](super::client::View), in ticks before the acknowledged snapshot.
#[derive(Serialize, Deserialize)]
pub struct ViewMessage {
    pub from_age: u16,
    pub to_age: u16,
    pub progress: u32,
}

/// From server to client, at the snapshot rate.
#[derive(Serialize, Deserialize)]
pub struct SnapshotMessage<'a> {
    pub tick: Short,
    /// How many ticks older the baseline is, or 0 if there is none.
    pub baseline_age: u16,
    /// The low byte of the number of this client's presses that have been carried out.
    pub presses_done: u8,
    pub timing: Option<InputTiming>,
    pub world: &'a [u8],
}

/// The input that cut it finest since the last snapshot. The client sets its clock by this.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct InputTiming {
    /// Its tick, counted from the snapshot's.
    pub ticks_ahead: i16,
    /// How long before its tick it arrived, in [`MARGIN_UNIT`]s. Negative if it was late.
    pub margin: i16,
}

//! What host and guest say to each other, and the limits on it.

use serde::{Deserialize, Serialize};

use crate::wire::Truncated;
use crate::{Game, PlayerId, Seconds, Tick};

/// How far past its newest snapshot a guest predicts, and how far ahead the host takes inputs.
pub const MAX_LEAD: Seconds = 2.0;
/// How long both sides keep snapshots.
pub const SNAPSHOT_LIFE: Seconds = 2.5;
/// An older baseline is used as it is, since stepping it on would take too long.
pub const MAX_STEPPED_AGE: Seconds = 1.5;
/// In bytes, as bincode writes them: for a world, and for a game with its map.
pub const MAX_WORLD: usize = 1 << 20;
/// What one guest may have the host pass on to all, since that costs everybody's link.
pub const MAX_BROADCAST: usize = 1024;
pub const BROADCASTS_A_SECOND: f64 = 5.0;
pub const MAX_RUNS: usize = 8;
pub const MAX_REPEATED_TICKS: usize = 32;
pub const MAX_PENDING_PRESSES: usize = 24;
pub const MARGIN_UNIT: Seconds = 0.000_25;

/// From guest to host, unreliably. Each repeats all that the host has yet to play, so none needs a resend.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct InputMessage<G: Game> {
    pub tick: Truncated,
    /// The newest snapshot that has arrived.
    pub ack: Truncated,
    /// The inputs of `tick` and the ticks before it, newest first, each with how many ticks it was held.
    pub runs: Vec<(G::Input, u8)>,
    /// The low byte of the number of `presses[0]`.
    pub first_press: u8,
    /// Every press that the host has not yet carried out, oldest first.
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

/// A [`View`](crate::View), in ticks before the acknowledged snapshot.
#[derive(Serialize, Deserialize)]
pub struct ViewMessage {
    pub from_age: u16,
    pub to_age: u16,
    pub progress: u32,
}

/// From host to guest, unreliably: a row of these, so that what is absent costs nothing. A lost snapshot is never resent,
/// since each has all that is new since the acknowledged one.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub enum SnapshotSection<G: Game> {
    /// The low byte of the number of this guest's presses that have been carried out.
    PressesDone(u8),
    Timing(InputTiming),
    Event {
        age: u32,
        event: G::Event,
    },
    /// Always the last. The rest of the message is the world.
    World {
        tick: Truncated,
        encoding: Encoding,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Encoding {
    Whole,
    /// A delta of bytes, against the snapshot that is `age` ticks older.
    Delta {
        age: u32,
    },
    /// By the game's own codec, against that snapshot stepped on. The checksum is of the world's bytes.
    Stepped {
        age: u32,
        checksum: [u8; 4],
    },
}

/// The input that cut it finest since the last snapshot. The guest sets its clock by this.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct InputTiming {
    /// Its tick, counted from the snapshot's.
    pub ticks_ahead: i16,
    /// How long before its tick it arrived, in [`MARGIN_UNIT`]s. Negative if it was late.
    pub margin: i16,
}

/// From host to guest, reliably.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub enum ToGuest<'a, G: Game> {
    /// A game begins, or gives way to another. It is compressed, and may be a delta against the last.
    Start { you: PlayerId, is_delta: bool, game: &'a [u8] },
    /// A compressed snapshot that needs no baseline.
    Whole { tick: Tick, snapshot: &'a [u8] },
    /// From another guest, or with `None`, from the host.
    Message(Option<PlayerId>, G::Message),
}

/// From guest to host, reliably.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub enum ToHost<G: Game> {
    /// Answers one `Start`.
    Ready,
    /// A stepped snapshot failed its checksum.
    Mismatch,
    Message(G::Message),
    /// To be passed on to every guest.
    Broadcast(G::Message),
}

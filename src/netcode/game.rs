//! All that the netcode knows of a game.

use std::fmt;

use glam::Vec2;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Snapshot, Tick, TickRate, client::View};
use crate::Seconds;
use crate::wire::Malformed;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayerId(pub u16);

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A game's fixed rules. The host sends this value to whoever joins.
///
/// One tick is `steer`, then `press`, then `step`. The server and prediction both run them, so they must give the same
/// result on every machine. What only the server may decide, such as damage, happens in
/// [`Server::tick`](super::server::Server::tick).
pub trait Game: Clone + Serialize + DeserializeOwned {
    /// Everything that changes during play.
    type World: Clone + Default;
    /// Controls that are held, such as a direction. There is one for each tick.
    type Input: Copy + PartialEq + Serialize + DeserializeOwned;
    /// An action that must happen exactly once, such as a shot.
    type Press: Copy + Serialize + DeserializeOwned;

    /// A correction larger than this is drawn at once: gliding that far would look worse than the jump.
    const SNAP_DISTANCE: f32;

    fn tick_rate(&self) -> TickRate;

    /// Records in the world what a player holds. `None` lets go: they have fallen silent.
    fn steer(&self, world: &mut Self::World, player: PlayerId, input: Option<Self::Input>);

    /// Starts an action that was pressed at `tick`, which is in the past if it came late. False if it is not allowed.
    fn press(&self, world: &mut Self::World, player: PlayerId, press: Self::Press, tick: Tick) -> bool;

    /// Advances the world to `tick`. Everybody keeps doing what they were last steered to do.
    fn step(&self, world: &mut Self::World, tick: Tick);

    /// Where a player is, if they are in play.
    fn position(world: &Self::World, player: PlayerId) -> Option<Vec2>;

    /// The world part of the way between two others: `share` runs from 0 to 1.
    fn blend(&self, from: &Self::World, to: &Self::World, share: f32) -> Self::World;

    /// Encodes a world for a receiver who has guessed `expected`. A small game can ignore the guess.
    fn encode(&self, world: &Self::World, expected: &Snapshot<Self>) -> Vec<u8>;

    /// Undoes [`Game::encode`]. The bytes come from the network: trust none of them.
    fn decode(&self, bytes: &[u8], expected: &Snapshot<Self>) -> Result<Self::World, Malformed>;

    /// Drops from a world whatever cannot affect `player` within `horizon`, to make predicting it cheaper.
    fn narrow(_world: &mut Self::World, _player: PlayerId, _horizon: Seconds) {}

    /// Whether two inputs differ at most in looks. A run of such inputs is sent as its newest alone.
    fn moves_alike(a: Self::Input, b: Self::Input) -> bool {
        a == b
    }
}

/// What one player does in one tick.
pub struct Command<G: Game> {
    pub input: G::Input,
    /// Each with the view that was on screen at the press, if it was aimed at anybody.
    pub presses: Vec<(G::Press, Option<View>)>,
}

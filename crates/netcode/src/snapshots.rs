//! Past worlds. A guest blends them, the host rewinds to them, and both use them as baselines for deltas.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use crate::command::extrapolate;
use crate::{Error, Game, Seconds, Tick, wire};

/// The world at the end of a tick, as one guest is sent it.
pub struct Snapshot<G: Game> {
    pub tick: Tick,
    pub world: G::World,
    bytes: OnceLock<Vec<u8>>,
}

impl<G: Game> Snapshot<G> {
    pub(crate) fn new(tick: Tick, world: G::World) -> Self {
        Self { tick, world, bytes: OnceLock::new() }
    }

    /// Keeps the host's own bytes, since a `HashMap` would be written in another order here.
    pub(crate) fn from_bytes(tick: Tick, bytes: Vec<u8>) -> Result<Self, wire::Malformed> {
        Ok(Self { tick, world: wire::decode(&bytes)?, bytes: bytes.into() })
    }

    /// For a world that may hold what cannot be written.
    pub(crate) fn try_bytes(&self) -> Result<&[u8], Error> {
        if self.bytes.get().is_none() {
            drop(self.bytes.set(wire::try_encode("the world", &self.world)?));
        }
        Ok(self.bytes())
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        self.bytes.get_or_init(|| wire::encode(&self.world))
    }

    pub(crate) fn checksum(&self) -> [u8; 4] {
        crc32fast::hash(self.bytes()).to_le_bytes()
    }
}

/// A baseline that has been stepped on. Several snapshots in a row share a baseline, so it is kept and stepped further.
pub(crate) struct SteppedBaseline<G: Game> {
    pub baseline: Arc<Snapshot<G>>,
    pub tick: Tick,
    world: G::World,
}

impl<G: Game> SteppedBaseline<G> {
    pub fn new(baseline: &Arc<Snapshot<G>>) -> Self {
        Self { baseline: baseline.clone(), tick: baseline.tick, world: baseline.world.clone() }
    }

    /// `tick` is no earlier than the last one asked for.
    pub fn at(&mut self, game: &G, tick: Tick) -> &G::World {
        extrapolate(game, &mut self.world, self.tick, tick);
        self.tick = tick;
        &self.world
    }
}

/// The snapshots of the last few seconds, oldest first.
pub struct Snapshots<G: Game> {
    /// With their ticks beside them, so that a search follows no pointers.
    kept: VecDeque<(Tick, Arc<Snapshot<G>>)>,
    span: i64,
}

impl<G: Game> Snapshots<G> {
    pub(crate) fn new(game: &G, span: Seconds) -> Self {
        Self { kept: VecDeque::new(), span: game.tick_rate().ticks(span) }
    }

    /// Takes them in any order, as the network delivers them.
    pub(crate) fn insert(&mut self, snapshot: Arc<Snapshot<G>>) {
        if self.get(snapshot.tick).is_none() {
            self.kept.insert(self.count_until(snapshot.tick), (snapshot.tick, snapshot));
        }
        let oldest = self.kept[self.kept.len() - 1].0 - self.span;
        while self.kept.pop_front_if(|(tick, _)| *tick < oldest).is_some() {}
    }

    /// How many are at or before `tick`. The search is from the newest, since nearly every answer is there.
    fn count_until(&self, tick: Tick) -> usize {
        self.kept.iter().rposition(|(kept, _)| *kept <= tick).map_or(0, |place| place + 1)
    }

    pub fn get(&self, tick: Tick) -> Option<&Arc<Snapshot<G>>> {
        let (kept, snapshot) = self.kept.get(self.count_until(tick).checked_sub(1)?)?;
        (*kept == tick).then_some(snapshot)
    }

    pub fn newest(&self) -> Option<&Arc<Snapshot<G>>> {
        self.iter().next_back()
    }

    /// The last one at or before `tick`, or failing that the oldest.
    pub fn at_or_before(&self, tick: Tick) -> Option<&Arc<Snapshot<G>>> {
        self.kept.get(self.count_until(tick).saturating_sub(1)).map(|(_, snapshot)| snapshot)
    }

    pub fn after(&self, tick: Tick) -> Option<&Arc<Snapshot<G>>> {
        self.kept.get(self.count_until(tick)).map(|(_, snapshot)| snapshot)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Arc<Snapshot<G>>> + ExactSizeIterator {
        self.kept.iter().map(|(_, snapshot)| snapshot)
    }

    pub(crate) fn clear(&mut self) {
        self.kept.clear();
    }
}

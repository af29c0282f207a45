//! Past worlds. The client blends them, the server rewinds to them, and both use them as baselines for deltas.

use std::collections::VecDeque;

use super::{Game, Tick};
use crate::Seconds;

/// The world as it stood at the end of a tick.
#[derive(Clone)]
pub struct Snapshot<G: Game> {
    pub tick: Tick,
    pub world: G::World,
}

impl<G: Game> Snapshot<G> {
    pub fn empty(tick: Tick) -> Self {
        Self { tick, world: G::World::default() }
    }

    /// Steps on to `tick` with no news: the best guess at a future that nobody has told us yet.
    pub fn coast_to(&mut self, game: &G, tick: Tick) {
        while self.tick < tick {
            self.tick = self.tick + 1;
            game.step(&mut self.world, self.tick);
        }
    }
}

/// The snapshots of the last few seconds, oldest first.
pub struct Snapshots<G: Game> {
    kept: VecDeque<Snapshot<G>>,
    span: i64,
}

impl<G: Game> Snapshots<G> {
    pub fn new(game: &G, span: Seconds) -> Self {
        Self { kept: VecDeque::new(), span: game.tick_rate().ticks(span) }
    }

    /// Takes them in any order, as the network delivers them.
    pub fn insert(&mut self, snapshot: Snapshot<G>) {
        if let Err(place) = self.kept.binary_search_by_key(&snapshot.tick, |kept| kept.tick) {
            self.kept.insert(place, snapshot);
        }
        while self.kept[self.kept.len() - 1].tick - self.kept[0].tick > self.span {
            self.kept.pop_front();
        }
    }

    pub fn get(&self, tick: Tick) -> Option<&Snapshot<G>> {
        self.kept.binary_search_by_key(&tick, |kept| kept.tick).ok().map(|place| &self.kept[place])
    }

    pub fn newest(&self) -> Option<&Snapshot<G>> {
        self.kept.back()
    }

    /// The last one at or before `tick`, or failing that the oldest.
    pub fn at_or_before(&self, tick: Tick) -> Option<&Snapshot<G>> {
        self.kept.get(self.kept.partition_point(|kept| kept.tick <= tick).saturating_sub(1))
    }

    pub fn after(&self, tick: Tick) -> Option<&Snapshot<G>> {
        self.kept.get(self.kept.partition_point(|kept| kept.tick <= tick))
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Snapshot<G>> + ExactSizeIterator {
        self.kept.iter()
    }

    pub fn clear(&mut self) {
        self.kept.clear();
    }
}

//! From a snapshot's message to its world, by way of its baseline.

use std::sync::Arc;

use crate::messages::{Encoding, MAX_STEPPED_AGE, MAX_WORLD};
use crate::snapshots::SteppedBaseline;
use crate::{Game, Snapshot, Snapshots, Tick, delta};

/// Past this many steps in one update, snapshots count as lost, so that no pile of them can stall the guest.
const MAX_STEPS: i64 = 4096;

pub enum Failure {
    /// It counts as lost: its baseline has not come, or there is no time for it.
    Skipped,
    /// Our guess was not the host's.
    Mismatch,
    /// The host's world is not one that this build could have.
    Unreadable,
}

pub struct Decoder<G: Game> {
    /// The last baseline. It is kept however old it gets, since the host uses it until an ack gets through.
    baseline: Option<Arc<Snapshot<G>>>,
    guess: Option<SteppedBaseline<G>>,
    steps: i64,
}

impl<G: Game> Default for Decoder<G> {
    fn default() -> Self {
        Self { baseline: None, guess: None, steps: 0 }
    }
}

impl<G: Game> Decoder<G> {
    pub fn decode(
        &mut self,
        game: &G,
        snapshots: &Snapshots<G>,
        tick: Tick,
        encoding: Encoding,
        bytes: &[u8],
    ) -> Result<Snapshot<G>, Failure> {
        let bytes = match encoding {
            Encoding::Whole => bytes.to_vec(),
            Encoding::Delta { age } => {
                let baseline = self.baseline(snapshots, tick - i64::from(age))?;
                delta::decode(baseline.bytes(), bytes, MAX_WORLD).map_err(|_| Failure::Unreadable)?
            }
            Encoding::Stepped { age, checksum } => {
                let guess = self.guess(game, snapshots, tick, age.into())?;
                let snapshot = game.decode(bytes, guess).ok().map(|world| Snapshot::new(tick, world));
                let is_right =
                    |snapshot: &Snapshot<G>| snapshot.checksum() == checksum && game.is_sane(&snapshot.world);
                return snapshot.filter(is_right).ok_or(Failure::Mismatch);
            }
        };
        Snapshot::from_bytes(tick, bytes).ok().filter(|it| game.is_sane(&it.world)).ok_or(Failure::Unreadable)
    }

    fn baseline(&mut self, snapshots: &Snapshots<G>, tick: Tick) -> Result<Arc<Snapshot<G>>, Failure> {
        let kept = self.baseline.as_ref().filter(|baseline| baseline.tick == tick);
        let baseline = kept.or(snapshots.get(tick)).ok_or(Failure::Skipped)?.clone();
        if self.baseline.as_ref().is_none_or(|old| old.tick < tick) {
            self.baseline = Some(baseline.clone());
        }
        Ok(baseline)
    }

    fn guess(&mut self, game: &G, snapshots: &Snapshots<G>, tick: Tick, age: i64) -> Result<&G::World, Failure> {
        if age > game.tick_rate().ticks(MAX_STEPPED_AGE) {
            return Err(Failure::Unreadable);
        }
        let baseline = self.baseline(snapshots, tick - age)?;
        self.guess.take_if(|guess| guess.baseline.tick != baseline.tick || guess.tick > tick);
        let guess = self.guess.get_or_insert_with(|| SteppedBaseline::new(&baseline));
        self.steps += tick - guess.tick;
        if self.steps > MAX_STEPS { Err(Failure::Skipped) } else { Ok(guess.at(game, tick)) }
    }

    pub fn renew_budget(&mut self) {
        self.steps = 0;
    }
}

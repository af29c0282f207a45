//! The guess that a snapshot was encoded against: its baseline, stepped on to its tick.

use crate::netcode::messages::MAX_BASELINE_AGE;
use crate::netcode::{Game, Snapshot, Snapshots, Tick};
use crate::wire::Malformed;

/// Past this many steps in one update, snapshots count as lost, so that no pile of them can stall the client.
const MAX_STEPS: i64 = 4096;

/// Snapshots that have piled up share a baseline, so the last guess is kept and stepped further. Otherwise a client
/// that has fallen behind would have more to do for each, and fall further.
pub struct Guesser<G: Game> {
    baseline: Option<Tick>,
    guess: Snapshot<G>,
    steps: i64,
}

impl<G: Game> Default for Guesser<G> {
    fn default() -> Self {
        Self { baseline: None, guess: Snapshot::empty(Tick::LONG_AGO), steps: 0 }
    }
}

impl<G: Game> Guesser<G> {
    /// `None` if there is no time for it now. An `age` of 0 means that there is no baseline.
    pub fn guess(
        &mut self,
        game: &G,
        snapshots: &Snapshots<G>,
        tick: Tick,
        age: u16,
    ) -> Result<Option<&Snapshot<G>>, Malformed> {
        let baseline = (age > 0).then_some(tick - i64::from(age));
        match baseline {
            None => self.guess = Snapshot::empty(tick),
            Some(_) if i64::from(age) > game.tick_rate().ticks(MAX_BASELINE_AGE) => return Err(Malformed),
            Some(_) if baseline == self.baseline && self.guess.tick <= tick => {}
            Some(baseline) => self.guess = snapshots.get(baseline).ok_or(Malformed)?.clone(),
        }
        self.baseline = baseline;
        self.steps += tick - self.guess.tick;
        if self.steps > MAX_STEPS {
            return Ok(None);
        }
        self.guess.coast_to(game, tick);
        Ok(Some(&self.guess))
    }

    pub fn renew_budget(&mut self) {
        self.steps = 0;
    }
}

//! Sends the world as its difference from what the receiver can work out alone.
//!
//! The baseline is the last snapshot that the client acknowledged. Both sides step it on to the present, so a player
//! who has simply kept going is no news at all. A lost snapshot is never resent: the next covers it.

use std::collections::BTreeMap;

use crate::netcode::messages::MAX_BASELINE_AGE;
use crate::netcode::{Game, Snapshot, Snapshots, Tick, TickRate};

/// Whether `tick` ends with a snapshot. They are spread as evenly as ticks allow, so the rates need not divide.
pub fn is_snapshot_tick(tick: Tick, rate: TickRate, snapshot_rate: u16) -> bool {
    (tick.0 * i64::from(snapshot_rate)).rem_euclid(rate.hz().into()) < i64::from(snapshot_rate)
}

struct Delta<G: Game> {
    /// The baseline, stepped on to the tick that `bytes` describe.
    expected: Snapshot<G>,
    bytes: Vec<u8>,
}

/// Clients with the same baseline get the same bytes, which are worked out once.
pub struct Deltas<G: Game>(BTreeMap<Option<Tick>, Delta<G>>);

impl<G: Game> Default for Deltas<G> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<G: Game> Deltas<G> {
    /// `present` encoded for a client that has `acknowledged`, and the age of the baseline used: 0 for none.
    pub fn encode(
        &mut self,
        game: &G,
        history: &Snapshots<G>,
        present: &Snapshot<G>,
        acknowledged: Tick,
    ) -> (u16, &[u8]) {
        let oldest = present.tick - game.tick_rate().ticks(MAX_BASELINE_AGE);
        let baseline = history.get(acknowledged).filter(|baseline| baseline.tick >= oldest);
        let key = baseline.map(|baseline| baseline.tick);
        if !self.0.contains_key(&key) {
            self.0.retain(|kept, _| kept.is_none_or(|tick| tick >= oldest));
        }
        let delta = self.0.entry(key).or_insert_with(|| Delta {
            expected: baseline.cloned().unwrap_or(Snapshot::empty(Tick::LONG_AGO)),
            bytes: Vec::new(),
        });
        if delta.expected.tick < present.tick {
            match baseline {
                Some(_) => delta.expected.coast_to(game, present.tick),
                None => delta.expected.tick = present.tick,
            }
            delta.bytes = game.encode(&present.world, &delta.expected);
        }
        (key.map_or(0, |tick| (present.tick - tick) as u16), &delta.bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_snapshot_rate_is_met_exactly() {
        for (tick_rate, snapshot_rate) in [(120, 60), (120, 50), (50, 25), (240, 11), (20, 20)] {
            let rate = TickRate::try_from(tick_rate).unwrap();
            let second = (1000..1000 + i64::from(tick_rate)).map(Tick);
            assert_eq!(
                second.filter(|&tick| is_snapshot_tick(tick, rate, snapshot_rate)).count(),
                usize::from(snapshot_rate)
            );
        }
    }
}

//! Replication: send each guest the world that it may see, as its difference from a baseline.
//!
//! The baseline is the last snapshot that the guest acknowledged, so a lost one is never resent: the next covers it.
//! The first has no baseline, and goes whole and reliably.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use crate::messages::{Encoding, MAX_STEPPED_AGE, SNAPSHOT_LIFE};
use crate::snapshots::SteppedBaseline;
use crate::{Game, Snapshot, Snapshots, Tick, TickRate, delta};

/// Whether `tick` ends with a snapshot. They are spread as evenly as ticks allow, so the rates need not divide.
pub fn is_snapshot_tick(tick: Tick, rate: TickRate, snapshot_rate: u16) -> bool {
    (tick.0 * i64::from(snapshot_rate)).rem_euclid(rate.hz().into()) < i64::from(snapshot_rate)
}

/// What one guest has been sent, and what of that it has.
pub struct Replication<G: Game> {
    pub sent: Snapshots<G>,
    /// `None` calls for a whole snapshot.
    pub baseline: Option<Arc<Snapshot<G>>>,
    pub ack: Tick,
    /// Until the guest's guess has once been wrong.
    pub steps_baselines: bool,
    /// Those that no acknowledged snapshot has carried.
    pub events: VecDeque<(Tick, G::Event)>,
}

impl<G: Game> Replication<G> {
    pub fn new(game: &G) -> Self {
        Self {
            sent: Snapshots::new(game, SNAPSHOT_LIFE),
            baseline: None,
            ack: Tick::LONG_AGO,
            steps_baselines: G::STEPS_BASELINES,
            events: VecDeque::new(),
        }
    }

    pub fn on_ack(&mut self, ack: Tick) {
        self.ack = self.ack.max(ack);
        while self.events.pop_front_if(|(tick, _)| *tick <= ack).is_some() {}
        if self.baseline.as_ref().is_some_and(|baseline| ack > baseline.tick) {
            self.baseline = self.sent.get(ack).cloned();
        }
    }
}

struct Encoded<G: Game> {
    /// Held, so that its address stays its own.
    _baseline: Arc<Snapshot<G>>,
    guess: Option<SteppedBaseline<G>>,
    snapshot: Arc<Snapshot<G>>,
    bytes: Vec<u8>,
}

/// Guests who see the same world from the same baseline get the same bytes, which are worked out once.
pub struct Deltas<G: Game>(BTreeMap<(usize, bool), Encoded<G>>);

impl<G: Game> Default for Deltas<G> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<G: Game> Deltas<G> {
    pub fn encode(
        &mut self,
        game: &G,
        baseline: &Arc<Snapshot<G>>,
        snapshot: &Arc<Snapshot<G>>,
        may_step: bool,
    ) -> (Encoding, &[u8]) {
        let age = snapshot.tick - baseline.tick;
        let steps = may_step && age <= game.tick_rate().ticks(MAX_STEPPED_AGE);
        let encoded = self.0.entry((Arc::as_ptr(baseline).addr(), steps)).or_insert_with(|| Encoded {
            _baseline: baseline.clone(),
            guess: steps.then(|| SteppedBaseline::new(baseline)),
            snapshot: baseline.clone(),
            bytes: Vec::new(),
        });
        if !Arc::ptr_eq(&encoded.snapshot, snapshot) {
            encoded.snapshot = snapshot.clone();
            encoded.bytes = match &mut encoded.guess {
                Some(guess) => game.encode(&snapshot.world, guess.at(game, snapshot.tick)),
                None => delta::encode(baseline.bytes(), snapshot.bytes()),
            };
        }
        let age = age as u32;
        let encoding =
            if steps { Encoding::Stepped { age, checksum: snapshot.checksum() } } else { Encoding::Delta { age } };
        (encoding, &encoded.bytes)
    }

    /// Forgets the baselines that nobody has needed since `tick`.
    pub fn forget_unused(&mut self, tick: Tick) {
        self.0.retain(|_, encoded| encoded.snapshot.tick >= tick);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::toy::*;
    use crate::{GuestEvent, HostEvent, Link};

    #[test]
    fn every_snapshot_rate_is_met_exactly() {
        for (tick_rate, snapshot_rate) in [(120, 60), (120, 50), (50, 25), (240, 11), (20, 20)] {
            let second = (1000..1000 + i64::from(tick_rate)).map(Tick);
            let count = second.filter(|&tick| is_snapshot_tick(tick, TickRate::new(tick_rate), snapshot_rate)).count();
            assert_eq!(count, usize::from(snapshot_rate));
        }
    }

    /// Plays on, and asserts that every snapshot which the first guest takes is the host's own.
    fn assert_true_snapshots<const STEPS: bool>(sim: &mut ToySim<STEPS>) {
        let end = sim.now + 5.0;
        while sim.next_frame(end).is_some() {
            let newest = sim.guests[0].snapshots().unwrap().newest().unwrap();
            assert_eq!(newest.world, sim.host.history().get(newest.tick).expect("it is recent").world);
        }
    }

    #[test]
    fn plain_deltas_need_no_determinism() {
        let mut sim = two_guests(Toy, Link::new(150.0, 20.0, 10.0));
        sim.host.world_mut().runner(SECOND).is_drunk = true;
        assert_true_snapshots(&mut sim);
    }

    #[test]
    fn a_stepped_baseline_that_goes_wrong_is_reported_once_and_healed() {
        let mut sim = two_guests(Toys::<true>, Link::new(150.0, 20.0, 2.0));
        sim.guests[1].set_input(1).unwrap();
        assert_true_snapshots(&mut sim);
        assert!(!sim.guests[0].events().iter().any(|event| matches!(event, GuestEvent::Mismatch(_))));

        sim.host.world_mut().runner(SECOND).is_drunk = true;
        assert_true_snapshots(&mut sim);
        assert_eq!(sim.guests[0].events().iter().filter(|event| matches!(event, GuestEvent::Mismatch(_))).count(), 1);
        assert_eq!(sim.host.events().iter().filter(|event| matches!(event, HostEvent::Mismatch(FIRST))).count(), 1);
    }

    #[test]
    fn a_guest_is_sent_only_what_it_may_see_and_told_only_what_it_witnesses() {
        let mut sim = two_guests(Toy, SLOW);
        sim.host.world_mut().runner(SECOND).is_hidden = true;
        sim.run(1.0);
        sim.guests[1].set_input(1).unwrap();
        sim.run(3.0);
        let sent = [0, 1].map(|guest| sim.guests[guest].snapshots().unwrap().newest().unwrap().world.runners.len());
        let mut told = |guest: usize| sim.guests[guest].confirmed().count() > 0;
        assert_eq!((sent, [told(0), told(1)]), ([1, 2], [false, true]));
    }
}

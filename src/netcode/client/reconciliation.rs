//! Reconciliation: put a wrong prediction right.
//!
//! **The fault.** A snapshot is the truth, but the truth of a round trip ago. Copy it, and the player is tugged back
//! to where they were, many times a second.
//!
//! **The cure.** Start from the snapshot and replay the inputs that it does not include yet. That lands in the present
//! again, and in the same place unless something unforeseen happened. When it did, the simulation is corrected at
//! once, and only the *drawing* may hide the jump: see [`Smoothing`].

use glam::Vec2;

use super::prediction::Prediction;
use crate::Seconds;
use crate::netcode::{Game, Snapshot, Tick};

/// The drawn player has come half of the way to the simulated one after this long.
const HALF_LIFE: Seconds = 0.06;
/// By now too little is left to see, and it is dropped.
const SMOOTHING_TIME: Seconds = 0.5;

/// A prediction that was wrong: where it had the player, and where they really are.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Correction {
    pub from: Vec2,
    pub to: Vec2,
}

impl Correction {
    pub fn size(self) -> f32 {
        self.from.distance(self.to)
    }
}

/// Rebuilds the prediction on the server's newest word. `replay_inputs` is only ever false to show the fault.
pub fn reconcile<G: Game>(
    game: &G,
    prediction: &mut Prediction<G>,
    snapshot: &Snapshot<G>,
    replay_inputs: bool,
) -> Option<Correction> {
    // A client that has fallen behind the server did not predict this tick, so it was not wrong about it.
    let predicted = prediction.position().filter(|_| prediction.present.tick >= snapshot.tick);
    prediction.error = Vec2::ZERO;
    let Prediction { me, present, previous_position, inputs, presses, .. } = prediction;

    inputs.retain(|&(tick, _)| tick > snapshot.tick);
    *present = snapshot.clone();
    *previous_position = None;
    G::narrow(&mut present.world, *me, game.tick_rate().seconds(inputs.len() as i64));

    let mut presses = presses.iter().peekable();
    for &(tick, input) in inputs.iter() {
        game.steer(&mut present.world, *me, Some(input));
        // A press from before the snapshot is late, not lost: the server will still carry it out.
        while let Some(pending) = presses.next_if(|pending| pending.tick <= tick) {
            game.press(&mut present.world, *me, pending.press, pending.tick);
        }
        *previous_position = G::position(&present.world, *me);
        if replay_inputs {
            game.step(&mut present.world, tick);
        }
        present.tick = tick;
    }

    let correction = Correction { from: predicted?, to: prediction.position()? };
    (correction.from != correction.to).then_some(correction)
}

/// Forgets the presses that a snapshot includes. `done` is the low byte of the server's count.
pub fn acknowledge_presses<G: Game>(prediction: &mut Prediction<G>, done: u8) {
    let newly_done = usize::from(done.wrapping_sub(prediction.presses_done as u8)).min(prediction.presses.len());
    prediction.presses.drain(..newly_done);
    prediction.presses_done += newly_done as u64;
}

/// Forgets the inputs after `tick`, when the clock has had to jump back to it.
pub fn abandon_future<G: Game>(prediction: &mut Prediction<G>, tick: Tick) {
    prediction.inputs.clear();
    prediction.present = Snapshot::empty(tick);
    for pending in &mut prediction.presses {
        pending.tick = pending.tick.min(tick);
    }
}

/// The gap between where the player is drawn and where they are. It closes by the clock, not by the frame.
#[derive(Default)]
pub struct Smoothing {
    offset: Vec2,
    since: Seconds,
}

impl Smoothing {
    pub fn offset(&self, now: Seconds) -> Vec2 {
        let age = (now - self.since).max(0.0);
        if age < SMOOTHING_TIME { self.offset * (-age / HALF_LIFE).exp2() as f32 } else { Vec2::ZERO }
    }

    /// Keeps the player drawn where they were, although the simulation has jumped by `jump`.
    pub fn hide(&mut self, jump: Vec2, snap_distance: f32, now: Seconds) {
        let offset = self.offset(now) - jump;
        *self = Self { offset: if offset.length() > snap_distance { Vec2::ZERO } else { offset }, since: now };
    }
}

//! Prediction: act on the player's input at once, without waiting for the server.
//!
//! **The fault.** The server's answer to a key press takes a round trip, and the game feels like wading.
//!
//! **The cure.** Run the server's own step on a copy of the world, and remember each input until the server has
//! played it too. If nobody interferes, both reach the same result to the bit. If somebody does,
//! [reconciliation](super::reconciliation) needs those inputs.

use std::collections::VecDeque;

use glam::Vec2;

use super::View;
use crate::netcode::messages::MAX_PENDING_PRESSES;
use crate::netcode::{Command, Game, PlayerId, Snapshot, Tick};

/// A press that the server has yet to carry out.
pub struct PendingPress<G: Game> {
    pub press: G::Press,
    pub tick: Tick,
    pub view: Option<View>,
}

pub struct Prediction<G: Game> {
    pub me: PlayerId,
    /// Our guess at the world, about a round trip ahead of the newest snapshot.
    pub present: Snapshot<G>,
    /// Where the player was one tick earlier.
    pub previous_position: Option<Vec2>,
    /// What a bump has added to the player's place.
    pub error: Vec2,
    /// One for each tick after the newest snapshot, oldest first.
    pub inputs: VecDeque<(Tick, G::Input)>,
    pub presses: VecDeque<PendingPress<G>>,
    /// How many presses the server has carried out, which is also the number of `presses[0]`.
    pub presses_done: u64,
}

impl<G: Game> Prediction<G> {
    pub fn new(me: PlayerId) -> Self {
        let (inputs, presses) = (VecDeque::new(), VecDeque::new());
        Self {
            me,
            present: Snapshot::empty(Tick::LONG_AGO),
            previous_position: None,
            error: Vec2::ZERO,
            inputs,
            presses,
            presses_done: 0,
        }
    }

    /// Plays the next tick. Returns the presses that the rules allowed, each with its number.
    ///
    /// A replay returns nothing, so a sound or a flash that starts from this result happens once.
    pub fn play(&mut self, game: &G, command: Command<G>) -> Vec<(u64, G::Press)> {
        let tick = self.present.tick + 1;
        self.inputs.push_back((tick, command.input));
        game.steer(&mut self.present.world, self.me, Some(command.input));

        let mut allowed = Vec::new();
        for (press, view) in command.presses {
            if self.presses.len() < MAX_PENDING_PRESSES && game.press(&mut self.present.world, self.me, press, tick) {
                allowed.push((self.presses_done + self.presses.len() as u64, press));
                self.presses.push_back(PendingPress { press, tick, view });
            }
        }

        self.previous_position = self.position();
        self.present.coast_to(game, tick);
        allowed
    }

    pub fn position(&self) -> Option<Vec2> {
        G::position(&self.present.world, self.me).map(|position| position + self.error)
    }

    /// Where to draw the player, `share` of the way through a tick. Frames and ticks need not keep step.
    pub fn drawn_position(&self, share: f32) -> Option<Vec2> {
        let position = self.position()?;
        let previous = self.previous_position.map_or(position, |previous| previous + self.error);
        Some(previous + (position - previous) * share)
    }
}

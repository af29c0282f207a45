//! A whole match in virtual time, in which every player draws their frames.

use std::ops::{Deref, DerefMut};

use hindsight_netcode::{Link, PlayerId, Seconds};

use crate::session::{Frame, Greeting, LocalPlayer, Match, MatchConfig};

type Network = hindsight_netcode::Sim<Match, LocalPlayer>;

pub struct Sim {
    network: Network,
    password: String,
}

impl Sim {
    pub fn new(config: MatchConfig) -> Self {
        let password = config.password.clone();
        let seed = config.seed;
        Self { network: Network::new(Match::new(config), seed), password }
    }

    /// Starts a player at an address of their own, and returns their place in `guests`.
    pub fn join(&mut self, name: &str, link: Link) -> usize {
        self.add(LocalPlayer::new(&Greeting::new(name), &self.password), link)
    }

    pub fn add(&mut self, player: LocalPlayer, link: Link) -> usize {
        self.network.join(player, link)
    }

    /// # Panics
    /// Before that player has drawn one.
    pub fn frame(&self, player: usize) -> &Frame {
        self.guests[player].last_frame.as_ref().expect("the player has joined")
    }

    pub fn id(&self, player: usize) -> PlayerId {
        self.frame(player).me
    }

    pub fn run(&mut self, seconds: Seconds) {
        self.run_with(seconds, |_, _| {});
    }

    /// Calls `on_frame` with a player's place whenever they have a new frame.
    pub fn run_with(&mut self, seconds: Seconds, mut on_frame: impl FnMut(&mut Self, usize)) {
        let end = self.now + seconds;
        while let Some(player) = self.next_frame(end) {
            if self.guests[player].draw().is_some() {
                on_frame(self, player);
            }
        }
    }
}

impl Deref for Sim {
    type Target = Network;
    fn deref(&self) -> &Network {
        &self.network
    }
}

impl DerefMut for Sim {
    fn deref_mut(&mut self) -> &mut Network {
        &mut self.network
    }
}

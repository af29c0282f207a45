//! A match being played from this machine.

use std::net::SocketAddr;

use anyhow::Result;
use hindsight_netcode::{Background, Endpoint, Link, Switches};

use super::Trace;
use crate::arena::{Bot, Skill};
use crate::session::{Frame, Greeting, LocalPlayer};

/// A player on a thread of their own, so that their ticks wait for no window. Dropping it leaves the match.
pub type PlayerThread = Background<LocalPlayer>;

/// Everything about a player that stays the same from one connection to the next.
#[derive(Clone)]
pub struct PlayerOptions {
    pub greeting: Greeting,
    pub password: String,
    pub switches: Switches,
    pub link: Link,
    pub autopilot: Option<Skill>,
}

impl PlayerOptions {
    /// `hosts` are the addresses that one name stands for.
    pub fn join(&self, hosts: &[SocketAddr], trace: &Trace) -> Result<PlayerThread> {
        let mut player = LocalPlayer::new(&self.greeting, &self.password);
        player.guest.switches = self.switches;
        player.set_link(self.link);
        player.autopilot = self.autopilot.map(|skill| Bot::new(skill, fastrand::u64(..)));
        let trace = trace.clone();
        Ok(player.connect(hosts)?.spawn_with(move |player| {
            player.reports.drain(..).for_each(|(time, report)| trace.guest_report(time, report));
        }))
    }
}

impl Default for PlayerOptions {
    fn default() -> Self {
        let (switches, link) = Default::default();
        Self { greeting: Greeting::new(""), password: String::new(), switches, link, autopilot: None }
    }
}

impl Trace {
    /// The player's next frame, which the trace gets as well.
    pub fn draw(&self, thread: &PlayerThread) -> Option<Frame> {
        thread.with(|player| player.draw().inspect(|frame| self.frame(frame)))
    }
}

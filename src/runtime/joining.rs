//! A match being played from this machine.

use std::net::SocketAddr;

use anyhow::{Context, Result};

use super::{Running, Trace};
use crate::game::{Bot, Skill};
use crate::netcode::client::Switches;
use crate::session::{Frame, Greeting, MatchGuest};
use crate::transport::{Link, Socket};

/// Everything about a player that stays the same from one connection to the next.
#[derive(Clone)]
pub struct PlayerOptions {
    pub greeting: Greeting,
    pub password: String,
    pub switches: Switches,
    pub link: Link,
    pub autopilot: Option<Skill>,
}

/// Dropping it leaves the match, and tells the host.
pub struct Joining {
    pub client: Running<MatchGuest>,
    trace: Trace,
}

impl Joining {
    pub fn start(hosts: Vec<SocketAddr>, options: &PlayerOptions, trace: &Trace) -> Result<Self> {
        let socket = Socket::towards(&hosts).context("cannot open a UDP socket")?;
        let mut guest = MatchGuest::new(hosts, &options.greeting, &options.password);
        guest.guest.switches = options.switches;
        guest.guest.dialer.set_link(options.link);
        guest.autopilot = options.autopilot.map(|skill| Bot::new(skill, fastrand::u64(..)));
        let reports_to = trace.clone();
        let client = Running::spawn(guest, socket, move |guest, _| {
            guest.reports.drain(..).for_each(|(time, report)| reports_to.guest_report(time, report));
        });
        Ok(Self { client, trace: trace.clone() })
    }

    /// The next frame, which the trace gets as well.
    pub fn frame(&self) -> Option<Frame> {
        self.client.with(|guest, now| guest.frame(now).inspect(|frame| self.trace.frame(frame)))
    }
}

impl Default for PlayerOptions {
    fn default() -> Self {
        let (switches, link) = Default::default();
        Self { greeting: Greeting::new(""), password: String::new(), switches, link, autopilot: None }
    }
}

//! A match being played from this machine.

use std::net::Ipv4Addr;

use anyhow::Result;
use hindsight_netcode::link::Socket;
use hindsight_netcode::{Background, Endpoint, Link, Online, Switches};

use super::Trace;
use crate::arena::{Bot, Skill};
use crate::reach::Way;
use crate::reach::invite::{self, Call, InviteOptions};
use crate::session::{Frame, Greeting, GuestReport, Handover, LocalPlayer};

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
    pub invites: InviteOptions,
}

impl PlayerOptions {
    /// Takes what it needs to follow a match to its next host.
    pub fn inherit(&mut self, handover: &Handover) {
        self.password = handover.password.clone();
        if let Some(rendezvous) = &handover.rendezvous {
            self.invites.trust(&rendezvous.certificates);
        }
    }

    pub fn join(&self, way: Way, trace: &Trace) -> Result<PlayerThread> {
        let is_invited = matches!(way, Way::Call(_));
        let greeting = Greeting { host_key: invite::public_key(&self.invites), is_invited, ..self.greeting.clone() };
        let mut player = LocalPlayer::new(&greeting, &self.password);
        player.guest.switches = self.switches;
        player.set_link(self.link);
        player.autopilot = self.autopilot.map(|skill| Bot::new(skill, fastrand::u64(..)));
        let (online, call) = match way {
            Way::Addresses(hosts) => (player.connect(&hosts[..])?, None),
            Way::Call(call) => (connect_through(&call, player)?, Some(call)),
        };
        let trace = trace.clone();
        Ok(online.spawn_with(move |player| {
            if let Some(call) = &call {
                keep_in_step(call, player);
            }
            for (time, report) in player.reports.drain(..) {
                log_report(&report);
                trace.guest_report(time, report);
            }
        }))
    }
}

fn connect_through(call: &Call, mut player: LocalPlayer) -> Result<Online<LocalPlayer>> {
    let (tunnel, host) = call.tunnel();
    let socket = Socket::bind(Some(Ipv4Addr::LOCALHOST.into()), 0)?;
    socket.set_tunnel(tunnel);
    player.transport_mut().dial(vec![host]);
    Ok(Online::new(player, socket))
}

fn keep_in_step(call: &Call, player: &mut LocalPlayer) {
    if let Some(route) = call.route() {
        player.set_route(route);
    }
    if let Some(invite) = player.invite() {
        call.set_secret(invite.secret);
    }
}

fn log_report(report: &GuestReport) {
    if let GuestReport::Routed(route) = report {
        log::info!("The route is {} for now", route.name());
    }
}

impl Default for PlayerOptions {
    fn default() -> Self {
        Self {
            greeting: Greeting::new(""),
            password: String::new(),
            switches: Switches::default(),
            link: Link::PERFECT,
            autopilot: None,
            invites: InviteOptions::default(),
        }
    }
}

impl Trace {
    /// The player's next frame, which the trace gets as well.
    pub fn draw(&self, thread: &PlayerThread) -> Option<Frame> {
        thread.with(|player| {
            let frame = player.draw()?;
            self.frame(&frame);
            Some(frame)
        })
    }
}

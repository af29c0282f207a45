//! A whole match in virtual time: the shipped host and clients, with a list in place of the network.
//!
//! Each client's own link emulator does the delaying. The same seed gives the same match.

use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};

use crate::Seconds;
use crate::game::Controls;
use crate::netcode::PlayerId;
use crate::netcode::client::Technique;
use crate::session::{Frame, Greeting, HostConfig, MatchGuest, MatchHost};
use crate::transport::{Endpoint, Link, Transmit};

pub const HOST_ADDRESS: SocketAddr =
    SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::new(192, 0, 2, 1), super::DEFAULT_PORT));
/// Makes sure that a moment which is due has come, after rounding.
const INSTANT: Seconds = 1e-7;

#[derive(Debug, Clone)]
pub struct Datagram {
    pub from: SocketAddr,
    pub to: SocketAddr,
    pub bytes: Vec<u8>,
}

pub struct SimPlayer {
    pub guest: MatchGuest,
    pub address: SocketAddr,
    pub fps: f64,
    /// How fast its clock runs. Set it before its first moment.
    pub clock_rate: f64,
    /// Its whole process stands still until then. Datagrams wait for it.
    pub frozen_until: Seconds,
    /// The latest.
    pub frame: Option<Frame>,
    next_frame: Seconds,
    inbox: Vec<Vec<u8>>,
}

impl SimPlayer {
    /// # Panics
    /// Before it has drawn one.
    pub fn frame(&self) -> &Frame {
        self.frame.as_ref().expect("the player has joined")
    }

    pub fn id(&self) -> PlayerId {
        self.frame().me
    }

    pub fn set_link(&mut self, link: Link) {
        self.guest.guest.dialer.set_link(link);
    }

    fn wake(&self, now: Seconds) -> Seconds {
        let due = self.guest.next_wake(now * self.clock_rate) / self.clock_rate;
        if self.inbox.is_empty() { due.min(self.next_frame) } else { now }.max(self.frozen_until)
    }
}

pub struct Sim {
    pub now: Seconds,
    pub host: MatchHost,
    /// What the host's clock read at the start.
    pub host_epoch: Seconds,
    pub host_frozen_until: Seconds,
    pub players: Vec<SimPlayer>,
    /// If set, it gets a copy of every datagram.
    pub wiretap: Option<Vec<Datagram>>,
    password: String,
    host_inbox: Vec<Transmit>,
    joined: u32,
    dice: fastrand::Rng,
}

impl Sim {
    pub fn new(config: HostConfig) -> Self {
        Self::starting_at(config, 0.0)
    }

    /// With a host that has been up for `host_epoch` seconds already.
    pub fn starting_at(config: HostConfig, host_epoch: Seconds) -> Self {
        Self {
            now: 0.0,
            dice: fastrand::Rng::with_seed(config.seed),
            password: config.password.clone(),
            host: MatchHost::new(config, host_epoch),
            host_epoch,
            host_frozen_until: 0.0,
            players: Vec::new(),
            wiretap: None,
            host_inbox: Vec::new(),
            joined: 0,
        }
    }

    pub fn host_time(&self) -> Seconds {
        self.now + self.host_epoch
    }

    /// Starts a client at an address of its own, and returns its place in `players`.
    pub fn join(&mut self, name: &str, link: Link) -> usize {
        self.add(MatchGuest::new(vec![HOST_ADDRESS], &Greeting::new(name), &self.password), link)
    }

    pub fn add(&mut self, mut guest: MatchGuest, link: Link) -> usize {
        guest.guest.dialer.set_link(link);
        guest.guest.dialer.seed_link(self.dice.u64(..));
        self.joined += 1;
        self.players.push(SimPlayer {
            guest,
            address: (Ipv4Addr::from_bits(Ipv4Addr::new(198, 18, 0, 0).to_bits() + self.joined), 50_000).into(),
            fps: 120.0,
            clock_rate: 1.0,
            frozen_until: 0.0,
            frame: None,
            next_frame: self.now + self.dice.f64() / 120.0,
            inbox: Vec::new(),
        });
        self.players.len() - 1
    }

    pub fn control(&mut self, player: usize, controls: Controls) {
        let player = &mut self.players[player];
        player.guest.set_controls(controls, self.now * player.clock_rate);
    }

    pub fn switch(&mut self, player: usize, technique: Technique, on: bool) {
        self.players[player].guest.switch(technique, on, self.now);
    }

    /// Delivers a datagram at once, whoever it claims to be from.
    pub fn send(&mut self, datagram: Datagram) {
        self.wiretap.iter_mut().for_each(|wiretap| wiretap.push(datagram.clone()));
        if datagram.to == HOST_ADDRESS {
            self.host_inbox.push((datagram.from, datagram.bytes));
        } else if let Some(player) = self.players.iter_mut().find(|player| player.address == datagram.to) {
            player.inbox.push(datagram.bytes);
        }
    }

    pub fn run(&mut self, seconds: Seconds) {
        self.run_with(seconds, |_, _| {});
    }

    /// Calls `on_frame` with a player's place whenever they have a new frame.
    pub fn run_with(&mut self, seconds: Seconds, mut on_frame: impl FnMut(&mut Self, usize)) {
        let end = self.now + seconds;
        let mut wakes = Vec::new();
        while self.now < end {
            let host_due = if self.host_inbox.is_empty() {
                self.host.next_wake(self.host_time()) - self.host_epoch
            } else {
                self.now
            };
            let host_wake = host_due.max(self.host_frozen_until);
            wakes.clear();
            wakes.extend(self.players.iter().map(|player| player.wake(self.now)));
            self.now = wakes.iter().copied().fold(host_wake.min(end), f64::min).max(self.now) + INSTANT;

            if host_wake <= self.now {
                self.run_host();
            }
            for (place, &wake) in wakes.iter().enumerate() {
                if wake <= self.now && self.run_player(place) {
                    on_frame(self, place);
                }
            }
        }
    }

    fn run_host(&mut self) {
        let now = self.host_time();
        self.host_inbox.drain(..).for_each(|(from, bytes)| self.host.receive(from, &bytes, now));
        self.host.update(now);
        while let Some((to, bytes)) = self.host.poll_transmit() {
            self.send(Datagram { from: HOST_ADDRESS, to, bytes });
        }
    }

    /// True if it has drawn a frame.
    fn run_player(&mut self, place: usize) -> bool {
        let player = &mut self.players[place];
        let (now, from) = (self.now * player.clock_rate, player.address);
        player.inbox.drain(..).for_each(|bytes| player.guest.receive(HOST_ADDRESS, &bytes, now));
        player.guest.update(now);
        let mut has_drawn = false;
        if player.next_frame <= self.now {
            player.next_frame = self.now + 1.0 / player.fps;
            if let Some(frame) = player.guest.frame(now) {
                (player.frame, has_drawn) = (Some(frame), true);
            }
        }
        while let Some((to, bytes)) = self.players[place].guest.poll_transmit() {
            self.send(Datagram { from, to, bytes });
        }
        has_drawn
    }
}

//! The driver for virtual time: the shipped host and guests, with a list in place of the network.
//!
//! Each machine's own link emulator does the delaying. The same seed gives the same game.

use std::fmt::Debug;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::ops::{Deref, DerefMut};

use crate::link::Datagram;
use crate::{Divergence, Endpoint, Game, Host, Link, Seconds};

pub const HOST_ADDRESS: SocketAddr = SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::new(192, 0, 2, 1), 27600));
const FIRST_GUEST: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 1);
const FPS: f64 = 120.0;
/// Makes sure that a moment which is due has come, after rounding.
const INSTANT: Seconds = 1e-7;

/// A datagram on the wire.
#[derive(Debug, Clone)]
pub struct Captured {
    pub from: SocketAddr,
    pub to: SocketAddr,
    pub bytes: Vec<u8>,
}

/// A host or a guest, on a machine of its own.
pub struct Machine<E> {
    pub endpoint: E,
    pub address: SocketAddr,
    pub fps: f64,
    /// What its clock read at the start, and how fast that runs.
    pub clock_offset: Seconds,
    pub clock_rate: f64,
    /// Its whole process stands still until then. Datagrams wait for it.
    pub frozen_until: Seconds,
    next_frame: Seconds,
    inbox: Vec<Datagram>,
}

impl<E: Endpoint> Machine<E> {
    fn new(endpoint: E, address: SocketAddr, next_frame: Seconds) -> Self {
        let clock_offset = 0.0;
        let clock_rate = 1.0;
        let frozen_until = 0.0;
        Self { endpoint, address, fps: FPS, clock_offset, clock_rate, frozen_until, next_frame, inbox: Vec::new() }
    }

    fn wake(&self, now: Seconds) -> Seconds {
        let due = || ((self.next_wake() - self.clock_offset) / self.clock_rate).min(self.next_frame);
        if self.inbox.is_empty() { due() } else { now }.max(self.frozen_until)
    }

    fn set_time(&mut self, now: Seconds) {
        self.endpoint.transport_mut().set_time(self.clock_offset + now * self.clock_rate);
    }

    /// Returns what it sends.
    fn turn(&mut self, now: Seconds) -> Vec<Captured> {
        self.set_time(now);
        let local_now = self.now();
        let from = self.address;
        for (from, bytes) in self.inbox.drain(..) {
            self.endpoint.transport_mut().handle_datagram(from, &bytes, local_now);
        }
        self.endpoint.advance();
        let sent = std::iter::from_fn(|| self.endpoint.transport_mut().poll_datagram());
        sent.map(|(to, bytes)| Captured { from, to, bytes }).collect()
    }
}

impl<E> Deref for Machine<E> {
    type Target = E;
    fn deref(&self) -> &E {
        &self.endpoint
    }
}

impl<E> DerefMut for Machine<E> {
    fn deref_mut(&mut self) -> &mut E {
        &mut self.endpoint
    }
}

pub struct Sim<H, G> {
    pub now: Seconds,
    pub host: Machine<H>,
    pub guests: Vec<Machine<G>>,
    /// If set, it gets a copy of every datagram.
    pub capture: Option<Vec<Captured>>,
    joined: u32,
    dice: fastrand::Rng,
}

impl<H: Endpoint, G: Endpoint> Sim<H, G> {
    pub fn new(mut host: H, seed: u64) -> Self {
        host.transport_mut().emulator.seed(seed);
        let host = Machine { clock_offset: host.now(), ..Machine::new(host, HOST_ADDRESS, f64::MAX) };
        Self { now: 0.0, host, guests: Vec::new(), capture: None, joined: 0, dice: fastrand::Rng::with_seed(seed) }
    }

    /// Starts a guest at an address of its own, and returns its place in `guests`.
    pub fn join(&mut self, mut guest: G, link: Link) -> usize {
        guest.set_link(link);
        guest.transport_mut().emulator.seed(self.dice.u64(..));
        guest.transport_mut().dial(vec![HOST_ADDRESS]);
        guest.transport_mut().set_time(self.now);
        let address = (Ipv4Addr::from_bits(FIRST_GUEST.to_bits() + self.joined), 50_000).into();
        self.joined += 1;
        self.guests.push(Machine::new(guest, address, self.now + self.dice.f64() / FPS));
        self.guests.len() - 1
    }

    /// Delivers a datagram at once, whoever it claims to be from.
    pub fn send(&mut self, datagram: Captured) {
        if let Some(capture) = &mut self.capture {
            capture.push(datagram.clone());
        }
        if datagram.to == self.host.address {
            self.host.inbox.push((datagram.from, datagram.bytes));
        } else if let Some(guest) = self.guests.iter_mut().find(|guest| guest.address == datagram.to) {
            guest.inbox.push((datagram.from, datagram.bytes));
        }
    }

    pub fn run(&mut self, seconds: Seconds) {
        let end = self.now + seconds;
        while self.next_frame(end).is_some() {}
    }

    /// Runs until some guest is due to draw a frame, and returns its place. `None` once it is `end`.
    pub fn next_frame(&mut self, end: Seconds) -> Option<usize> {
        let mut drawer = None;
        while self.now < end && drawer.is_none() {
            let wakes = self.guests.iter().map(|guest| guest.wake(self.now));
            let first = wakes.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
            let host_wake = self.host.wake(self.now);
            let first = first.filter(|&(_, wake)| wake < host_wake);
            let wake = first.map_or(host_wake, |(_, wake)| wake);
            self.now = wake.min(end).max(self.now) + INSTANT;
            let sent = match first {
                _ if wake > self.now => Vec::new(),
                None => self.host.turn(self.now),
                Some((place, _)) => {
                    let guest = &mut self.guests[place];
                    if guest.next_frame <= self.now {
                        guest.next_frame = self.now + 1.0 / guest.fps;
                        drawer = Some(place);
                    }
                    guest.turn(self.now)
                }
            };
            for datagram in sent {
                self.send(datagram);
            }
        }
        if drawer.is_none() {
            self.host.set_time(self.now);
            for guest in &mut self.guests {
                guest.set_time(self.now);
            }
        }
        drawer
    }
}

impl<G: Game<World: Debug>, E: Endpoint> Sim<Host<G>, E> {
    /// Runs on, with every tick played twice. See [`Host::check_determinism`].
    pub fn check_determinism(&mut self, seconds: Seconds) -> Result<(), Divergence> {
        self.host.check_determinism();
        self.run(seconds);
        self.host.divergence().cloned().map_or(Ok(()), Err)
    }
}

//! The client's end: makes the handshake, then keeps the connection, all through the emulated link.

use std::collections::VecDeque;
use std::net::SocketAddr;

use snow::HandshakeState;

use super::cipher::Cipher;
use super::connection::Connection;
use super::handshake::{self, Attempt, PasswordExchange, Protocol, REQUEST_SIZE, Role, Step};
use super::link::Emulator;
use super::{Delivery, Endpoint, Link, Reason, Traffic, Transmit};
use crate::Seconds;

/// The largest map fits.
const MAX_MESSAGE: usize = 1 << 20;
/// Long enough for its progress to be worth showing.
const LONG_MESSAGE: usize = 8 << 10;
const RETRY_INTERVAL: Seconds = 0.1;
/// For each step of the handshake.
const PATIENCE: Seconds = 4.0;

enum State {
    Greeting,
    Offering(Box<PasswordExchange>),
    Confirming(Box<HandshakeState>),
    Connected(Box<Connection>),
    Ended(Reason),
}

pub struct Dialer {
    protocol: Protocol,
    attempt: Attempt,
    password: String,
    greeting: Vec<u8>,
    /// A name can stand for several addresses. All are tried, and the first to answer stays.
    hosts: Vec<SocketAddr>,
    state: State,
    /// The current step of the handshake, repeated until it is answered.
    request: Vec<u8>,
    asked_at: Option<Seconds>,
    retry_at: Seconds,
    /// The quickest step so far. A slower one includes a retry.
    round_trip: Seconds,
    emulator: Emulator,
    deliveries: VecDeque<Delivery>,
    transmits: VecDeque<Transmit>,
}

impl Dialer {
    /// `greeting` reaches the host, encrypted, with the handshake. An empty password is none.
    pub fn new(protocol: Protocol, hosts: Vec<SocketAddr>, password: &str, greeting: Vec<u8>) -> Self {
        let attempt = handshake::random();
        Self {
            protocol,
            attempt,
            password: password.to_owned(),
            greeting,
            hosts,
            state: State::Greeting,
            request: protocol.write(attempt, &Step::Hello { padding: &[0; REQUEST_SIZE] }),
            asked_at: None,
            retry_at: 0.0,
            round_trip: PATIENCE,
            emulator: Emulator::default(),
            deliveries: VecDeque::new(),
            transmits: VecDeque::new(),
        }
    }

    pub fn link(&self) -> Link {
        self.emulator.link
    }

    pub fn set_link(&mut self, link: Link) {
        self.emulator.link = link;
    }

    /// Makes the emulated link's luck repeatable.
    pub fn seed_link(&mut self, seed: u64) {
        self.emulator.dice.seed(seed);
    }

    pub fn poll_delivery(&mut self) -> Option<Delivery> {
        self.deliveries.pop_front()
    }

    pub fn send_state(&mut self, bytes: &[u8], now: Seconds) {
        if let State::Connected(connection) = &mut self.state {
            connection.send_state(bytes, now);
            self.flush(now);
        }
    }

    pub fn send_message(&mut self, bytes: &[u8]) {
        if let State::Connected(connection) = &mut self.state {
            connection.send_message(bytes);
        }
    }

    /// Seals any bytes in place of a laminar packet, so that tests and fuzzers can get past the encryption.
    pub fn send_raw(&mut self, packet: &[u8]) {
        if let State::Connected(connection) = &mut self.state {
            connection.send_raw(packet);
        }
    }

    /// Says goodbye. That skips the emulated link, so that the program can end at once.
    pub fn hang_up(&mut self, reason: Reason, now: Seconds) {
        if let State::Connected(connection) = &mut self.state {
            connection.close(reason, now);
            self.transmits.extend(connection.datagrams().map(|datagram| (self.hosts[0], datagram)));
        }
        self.state = State::Ended(self.ended().unwrap_or(reason));
    }

    pub fn ended(&self) -> Option<Reason> {
        if let State::Ended(reason) = self.state { Some(reason) } else { None }
    }

    fn connection(&self) -> Option<&Connection> {
        if let State::Connected(connection) = &self.state { Some(connection) } else { None }
    }

    pub fn round_trip(&self) -> Seconds {
        self.round_trip
    }

    pub fn traffic(&self) -> Traffic {
        self.connection().map(Connection::traffic).unwrap_or_default()
    }

    /// When the host was last heard from. `None` unless connected.
    pub fn last_heard(&self) -> Option<Seconds> {
        self.connection().map(|connection| connection.last_heard)
    }

    /// The share of a long message that has arrived.
    pub fn download_progress(&self) -> Option<f32> {
        let (arrived, length) = self.connection()?.download_progress().filter(|&(_, length)| length > LONG_MESSAGE)?;
        Some(arrived as f32 / length as f32)
    }

    fn handle(&mut self, from: SocketAddr, datagram: &[u8], now: Seconds) {
        if let State::Connected(connection) = &mut self.state {
            connection.receive(datagram, now, |delivery| self.deliveries.push_back(delivery));
            return;
        }
        let Some(envelope) = self.protocol.read(datagram).filter(|envelope| envelope.attempt == self.attempt) else {
            return;
        };
        if self.ended().is_some() {
            return;
        }
        if envelope.version != self.protocol.version {
            self.state = State::Ended(Reason::OtherVersion { ours: self.protocol.version, theirs: envelope.version });
        } else if let Some(step) = envelope.step() {
            let state = std::mem::replace(&mut self.state, State::Greeting);
            self.state = self.advance(state, step, from, now).unwrap_or(State::Ended(Reason::Misbehaved));
        }
    }

    fn advance(&mut self, state: State, step: Step, from: SocketAddr, now: Seconds) -> Option<State> {
        Some(match (state, step) {
            (_, Step::Refuse(reason)) => State::Ended(reason),
            // Falling back to no password would let any impostor pass for the host.
            (State::Greeting, Step::Challenge { has_password, .. }) if has_password == self.password.is_empty() => {
                State::Ended(if has_password { Reason::PasswordNeeded } else { Reason::NoPassword })
            }
            (State::Greeting, Step::Challenge { cookie, .. }) => {
                self.hosts = vec![from];
                let (exchange, spake) = PasswordExchange::start(&self.password, Role::Client);
                self.ask(&Step::Offer { cookie, spake: &spake }, now);
                State::Offering(Box::new(exchange))
            }
            (State::Offering(exchange), Step::Counteroffer { spake }) => {
                let mut noise = exchange.finish(spake, &self.protocol.header(self.attempt))?;
                let message = handshake::write_noise(&mut noise, &self.greeting)?;
                self.ask(&Step::Confirm { noise: &message }, now);
                State::Confirming(Box::new(noise))
            }
            (State::Confirming(mut noise), Step::Accept { noise: message }) => {
                let Some(payload) = handshake::read_noise(&mut noise, message) else {
                    return Some(State::Confirming(noise));
                };
                let cipher = Cipher::new(noise.into_stateless_transport_mode().ok()?, *payload.first()?);
                State::Connected(Box::new(Connection::new(cipher, MAX_MESSAGE, self.round_trip, now)))
            }
            (state, _) => state,
        })
    }

    fn ask(&mut self, step: &Step, now: Seconds) {
        self.round_trip = self.round_trip.min(now - self.asked_at.take().unwrap_or(now));
        (self.request, self.retry_at) = (self.protocol.write(self.attempt, step), now);
    }

    fn flush(&mut self, now: Seconds) {
        if let State::Connected(connection) = &mut self.state {
            connection.datagrams().for_each(|datagram| self.emulator.send_up((self.hosts[0], datagram), now));
        }
        self.transmits.extend(std::iter::from_fn(|| self.emulator.up.arrived(now)));
    }
}

impl Endpoint for Dialer {
    fn receive(&mut self, from: SocketAddr, datagram: &[u8], now: Seconds) {
        self.emulator.send_down((from, datagram.to_vec()), now);
    }

    fn update(&mut self, now: Seconds) {
        while let Some((from, datagram)) = self.emulator.down.arrived(now) {
            self.handle(from, &datagram, now);
        }
        match &mut self.state {
            State::Connected(connection) => {
                connection.update(now);
                if let Some(reason) = connection.ended {
                    self.state = State::Ended(reason);
                }
            }
            State::Ended(_) => {}
            _ if now - *self.asked_at.get_or_insert(now) > PATIENCE => self.state = State::Ended(Reason::NoAnswer),
            _ if now >= self.retry_at => {
                self.retry_at = now + RETRY_INTERVAL;
                self.hosts.iter().for_each(|&host| self.emulator.send_up((host, self.request.clone()), now));
            }
            _ => {}
        }
        self.flush(now);
    }

    fn close(&mut self, now: Seconds) {
        self.hang_up(Reason::Quit, now);
    }

    fn poll_transmit(&mut self) -> Option<Transmit> {
        self.transmits.pop_front()
    }

    fn next_wake(&self, now: Seconds) -> Seconds {
        let own = match self.state {
            State::Connected(_) => now + 0.05,
            State::Ended(_) => now + 1.0,
            _ => self.retry_at,
        };
        own.min(self.emulator.next_arrival())
    }
}

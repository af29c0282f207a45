//! A client with its connection.

use std::collections::VecDeque;
use std::net::SocketAddr;

use super::{ToGuest, ToHost};
use crate::netcode::client::{Client, Correction, Picture, Switches};
use crate::netcode::{Command, Game, Tick};
use crate::transport::{Delivery, Dialer, Endpoint, Reason, Transmit};
use crate::wire::Malformed;
use crate::{Seconds, wire};

/// Of a larger pile only the newest are decoded, which bounds the time that one update can take.
const MAX_SNAPSHOTS_AT_ONCE: usize = 64;

#[derive(Debug)]
pub enum GuestEvent {
    /// A game has begun, or given way to another.
    Started,
    Note(Vec<u8>),
    Corrected(Correction),
}

pub struct Guest<G: Game> {
    pub dialer: Dialer,
    pub switches: Switches,
    client: Option<Client<G>>,
    events: VecDeque<GuestEvent>,
}

impl<G: Game> Guest<G> {
    pub fn new(dialer: Dialer) -> Self {
        Self { dialer, switches: Switches::default(), client: None, events: VecDeque::new() }
    }

    pub fn poll_event(&mut self) -> Option<GuestEvent> {
        self.events.pop_front()
    }

    /// `None` until the host has sent the game.
    pub fn client(&self) -> Option<&Client<G>> {
        self.client.as_ref()
    }

    pub fn picture(&self, now: Seconds) -> Option<Picture<G>> {
        self.client.as_ref()?.picture(now)
    }

    /// See [`Client::bump`].
    pub fn bump(&mut self, error: glam::Vec2, now: Seconds) -> bool {
        self.client.as_mut().is_some_and(|client| client.bump(error, now))
    }

    pub fn is_tick_due(&self, now: Seconds) -> bool {
        self.next_tick_at().is_some_and(|due| due <= now)
    }

    /// Plays the tick that is due and tells the server. Returns the presses that were allowed, with their numbers.
    pub fn play(&mut self, command: Command<G>, now: Seconds) -> Vec<(u64, G::Press)> {
        let Some(client) = &mut self.client else { return Vec::new() };
        let allowed = client.play(command, now);
        // When several ticks are due at once, the last one's message covers them all.
        if client.next_tick_at().is_none_or(|due| due > now)
            && let Some(message) = client.input_message()
        {
            self.dialer.send_state(&message, now);
        }
        allowed
    }

    pub fn send_note(&mut self, note: &[u8]) {
        self.dialer.send_message(&wire::encode(&ToHost::Note(note)));
    }

    fn next_tick_at(&self) -> Option<Seconds> {
        self.client.as_ref().filter(|_| self.dialer.ended().is_none())?.next_tick_at()
    }

    fn handle_message(&mut self, bytes: &[u8], has_started: &mut bool) -> Result<(), Malformed> {
        match wire::decode(bytes)? {
            // An honest host waits for the answer to one. A stream of them could keep this thread busy for minutes.
            ToGuest::Start { .. } if std::mem::replace(has_started, true) => return Err(Malformed),
            ToGuest::Note(note) => self.events.push_back(GuestEvent::Note(note.to_vec())),
            ToGuest::Start { first_tick, .. } if !(Tick(0)..Tick::LAST).contains(&first_tick) => return Err(Malformed),
            ToGuest::Start { game, you, first_tick } => {
                match &mut self.client {
                    Some(client) => client.restart(game, first_tick),
                    None => self.client = Some(Client::new(game, you, first_tick, self.dialer.round_trip())),
                }
                self.dialer.send_message(&wire::encode(&ToHost::Ready));
                self.events.push_back(GuestEvent::Started);
            }
        }
        Ok(())
    }
}

impl<G: Game> Endpoint for Guest<G> {
    fn receive(&mut self, from: SocketAddr, datagram: &[u8], now: Seconds) {
        self.dialer.receive(from, datagram, now);
    }

    fn update(&mut self, now: Seconds) {
        self.dialer.update(now);
        let (mut snapshots, mut has_started) = (Vec::new(), false);
        while let Some(delivery) = self.dialer.poll_delivery() {
            match delivery {
                Delivery::State(bytes) => snapshots.push(bytes),
                Delivery::Message(bytes) if self.dialer.ended().is_none() => {
                    if self.handle_message(&bytes, &mut has_started).is_err() {
                        self.dialer.hang_up(Reason::Misbehaved, now);
                    }
                    self.dialer.update(now);
                }
                Delivery::Message(_) => {}
            }
        }
        let Some(client) = &mut self.client else { return };
        client.switches = self.switches;
        for bytes in &snapshots[snapshots.len().saturating_sub(MAX_SNAPSHOTS_AT_ONCE)..] {
            if client.receive(bytes, now).is_err() {
                log::debug!("a snapshot could not be decoded");
            }
        }
        self.events.extend(client.reconcile(now).map(GuestEvent::Corrected));
    }

    fn close(&mut self, now: Seconds) {
        self.dialer.close(now);
    }

    fn poll_transmit(&mut self) -> Option<Transmit> {
        self.dialer.poll_transmit()
    }

    fn next_wake(&self, now: Seconds) -> Seconds {
        self.dialer.next_wake(now).min(self.next_tick_at().unwrap_or(f64::MAX))
    }
}

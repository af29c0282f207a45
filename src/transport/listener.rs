//! The server's end: lets clients in through the gate, and keeps a connection to each.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::net::SocketAddr;

use super::connection::Connection;
use super::gate::Gate;
use super::handshake::MARK;
use super::{Delivery, Endpoint, Household, Protocol, Reason, Transmit};
use crate::Seconds;

/// A client has nothing longer to say than a line of chat.
const MAX_MESSAGE: usize = 2048;
const MAX_CONNECTIONS_FOR_A_HOUSEHOLD: usize = 10;
/// Resends and heartbeats need no finer timing than this.
const UPKEEP_INTERVAL: Seconds = 0.03;
/// While its old address still sends, a player has not moved: somebody is passing on copies of their datagrams.
const QUIET_BEFORE_MOVE: Seconds = 0.1;

/// The first byte of a connection's datagrams. They are handed out in turn, so one is not soon used again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ConnectionId(pub u8);

#[derive(Debug, PartialEq)]
pub enum ListenerEvent {
    Connected { greeting: Vec<u8>, household: Household },
    Delivered(Delivery),
    Ended(Reason),
}

struct Peer {
    connection: Connection,
    address: SocketAddr,
    address_last_used: Seconds,
}

pub struct Listener {
    gate: Gate,
    capacity: usize,
    peers: BTreeMap<ConnectionId, Peer>,
    last_slot: u8,
    banned: HashSet<Household>,
    next_upkeep: Seconds,
    events: VecDeque<(ConnectionId, ListenerEvent)>,
    transmits: VecDeque<Transmit>,
}

impl Listener {
    /// An empty password is none.
    pub fn new(protocol: Protocol, password: &str, capacity: usize) -> Self {
        Self {
            gate: Gate::new(protocol, password),
            capacity,
            peers: BTreeMap::new(),
            last_slot: 0,
            banned: HashSet::new(),
            next_upkeep: 0.0,
            events: VecDeque::new(),
            transmits: VecDeque::new(),
        }
    }

    pub fn poll_event(&mut self) -> Option<(ConnectionId, ListenerEvent)> {
        self.events.pop_front()
    }

    pub fn send_state(&mut self, id: ConnectionId, bytes: &[u8], now: Seconds) {
        if let Some(peer) = self.peers.get_mut(&id) {
            peer.connection.send_state(bytes, now);
            peer.flush(&mut self.transmits);
        }
    }

    pub fn send_message(&mut self, id: ConnectionId, bytes: &[u8]) {
        if let Some(peer) = self.peers.get_mut(&id) {
            peer.connection.send_message(bytes);
            self.next_upkeep = 0.0;
        }
    }

    pub fn dismiss(&mut self, id: ConnectionId, reason: Reason, now: Seconds) {
        if let Some(mut peer) = self.peers.remove(&id) {
            if reason == Reason::Banned {
                self.banned.insert(Household::of(peer.address.ip()));
            }
            peer.connection.close(reason, now);
            peer.flush(&mut self.transmits);
            self.events.push_back((id, ListenerEvent::Ended(reason)));
        }
    }

    /// Lifts every ban, and says how many there were.
    pub fn unban_all(&mut self) -> usize {
        self.banned.drain().count()
    }

    /// For those who join from now on.
    pub fn set_password(&mut self, password: &str) {
        self.gate.password = password.to_owned();
    }

    /// Sets what a search on the LAN is told.
    pub fn advertise(&mut self, advert: Vec<u8>) {
        self.gate.advert = Some(advert);
    }

    pub fn last_heard(&self, id: ConnectionId) -> Option<Seconds> {
        self.peers.get(&id).map(|peer| peer.connection.last_heard)
    }

    /// How many connections and other addresses are remembered.
    pub fn remembered(&self) -> usize {
        self.peers.len() + self.gate.remembered()
    }

    /// Bytes of messages that have yet to be acknowledged.
    pub fn backlog(&self) -> usize {
        self.peers.values().map(|peer| peer.connection.backlog()).sum()
    }

    /// For tests of a client's checks: see [`Dialer::send_raw`](super::Dialer::send_raw).
    pub fn send_raw(&mut self, id: ConnectionId, packet: &[u8]) {
        if let Some(peer) = self.peers.get_mut(&id) {
            peer.connection.send_raw(packet);
            peer.flush(&mut self.transmits);
        }
    }

    fn receive_handshake(&mut self, from: SocketAddr, datagram: &[u8], now: Seconds) {
        let household = Household::of(from.ip());
        let find_slot = || {
            let housemates = self.peers.values().filter(|peer| Household::of(peer.address.ip()) == household).count();
            if self.banned.contains(&household) {
                return Err(Reason::Banned);
            }
            if housemates >= MAX_CONNECTIONS_FOR_A_HOUSEHOLD && !household.is_loopback() {
                return Err(Reason::TooManyFromAddress);
            }
            let mut slots = (self.last_slot + 1..MARK).chain(0..=self.last_slot);
            let free = slots.find(|&slot| !self.peers.contains_key(&ConnectionId(slot)));
            free.filter(|_| self.peers.len() < self.capacity).ok_or(Reason::Full)
        };
        self.transmits.extend(self.gate.answer(from, datagram, now, find_slot).map(|answer| (from, answer)));

        if let Some(arrival) = self.gate.arrival.take() {
            let (id, greeting) = (ConnectionId(arrival.slot), arrival.greeting);
            let connection = Connection::new(arrival.cipher, MAX_MESSAGE, arrival.round_trip, now);
            self.peers.insert(id, Peer { connection, address: from, address_last_used: now });
            self.last_slot = arrival.slot;
            self.events.push_back((id, ListenerEvent::Connected { greeting, household }));
        }
    }

    fn receive_sealed(&mut self, id: ConnectionId, from: SocketAddr, datagram: &[u8], now: Seconds) {
        let Some(peer) = self.peers.get_mut(&id) else { return };
        if from == peer.address {
            peer.address_last_used = now;
        }
        let deliver = |delivery| self.events.push_back((id, ListenerEvent::Delivered(delivery)));
        if !peer.connection.receive(datagram, now, deliver) {
            return;
        }
        if peer.connection.ended.is_some() {
            self.next_upkeep = 0.0;
        }

        // A router has changed the player's port. Snapshots follow only once the new address has proved itself.
        let proof = peer.connection.path_proof.take();
        if now - peer.address_last_used > QUIET_BEFORE_MOVE && !self.banned.contains(&Household::of(from.ip())) {
            if proof.is_some_and(|token| self.gate.is_path_proved(token, from, now)) {
                (peer.address, peer.address_last_used) = (from, now);
            } else {
                let challenge = peer.connection.path_challenge(self.gate.path_token(from, now), now);
                self.transmits.extend((challenge.len() <= datagram.len()).then_some((from, challenge)));
            }
        }
    }
}

/// A client may say anything in its goodbye, but it can only have quit.
fn believable(reason: Reason) -> Reason {
    if matches!(reason, Reason::TimedOut | Reason::Misbehaved) { reason } else { Reason::Quit }
}

impl Peer {
    fn flush(&mut self, transmits: &mut VecDeque<Transmit>) {
        transmits.extend(self.connection.datagrams().map(|datagram| (self.address, datagram)));
    }
}

impl Endpoint for Listener {
    fn receive(&mut self, from: SocketAddr, datagram: &[u8], now: Seconds) {
        match datagram.first() {
            Some(&MARK) => self.receive_handshake(from, datagram, now),
            Some(&slot) => self.receive_sealed(ConnectionId(slot), from, datagram, now),
            None => {}
        }
    }

    fn update(&mut self, now: Seconds) {
        if now < self.next_upkeep {
            return;
        }
        self.next_upkeep = now + UPKEEP_INTERVAL;
        self.gate.forget_expired(now);
        self.peers.retain(|&id, peer| {
            peer.connection.update(now);
            peer.flush(&mut self.transmits);
            self.events.extend(peer.connection.ended.map(|reason| (id, ListenerEvent::Ended(believable(reason)))));
            peer.connection.ended.is_none()
        });
    }

    fn close(&mut self, now: Seconds) {
        while let Some(&id) = self.peers.keys().next() {
            self.dismiss(id, Reason::HostEnded, now);
        }
    }

    fn poll_transmit(&mut self) -> Option<Transmit> {
        self.transmits.pop_front()
    }

    fn next_wake(&self, now: Seconds) -> Seconds {
        now + if self.peers.is_empty() { 1.0 } else { 2.0 * UPKEEP_INTERVAL }
    }
}

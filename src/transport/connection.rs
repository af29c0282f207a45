//! One accepted peer, the same at both ends: a laminar connection inside the cipher.
//!
//! laminar frames every packet, sends heartbeats, and decides when the peer has timed out.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use laminar::{Connection as _, ConnectionMessenger, Packet, SocketEvent, VirtualConnection};
use serde::{Deserialize, Serialize};

use super::cipher::Cipher;
use super::parts::{PART_SIZE, Part, Parts};
use super::stream::{Incoming, Outgoing, Piece, Receipt};
use super::{RateLimit, Reason};
use crate::{Seconds, wire};

const TIME_OUT: Duration = Duration::from_secs(8);
const HEARTBEAT: Duration = Duration::from_millis(250);
/// Nothing acknowledges a goodbye, so it is said several times.
const GOODBYES: usize = 5;
/// Well above the fastest tick rate with a map on its way.
const MAX_DATAGRAMS: RateLimit = RateLimit::new(2000.0, 2000.0);
const IP_AND_UDP_HEADERS: u64 = 28;
/// laminar wants an address. The real one may change, and is none of its business.
const STAND_IN: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::UNSPECIFIED), 0);

/// Proves that an address can receive: see [`Gate`](super::gate::Gate).
pub type PathToken = [u8; 8];

#[derive(Serialize, Deserialize)]
enum Frame<'a> {
    State(&'a [u8]),
    StatePart(Part<'a>),
    Piece(Piece<'a>),
    Receipt(Receipt),
    Goodbye(Reason),
    PathChallenge(PathToken),
    PathProof(PathToken),
}

/// What a peer sent.
#[derive(Debug, PartialEq)]
pub enum Delivery {
    /// May be lost or overtaken, but never comes twice.
    State(Vec<u8>),
    /// Comes once, and in order.
    Message(Vec<u8>),
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Traffic {
    /// Since the connection began, IP and UDP headers included.
    pub bytes_in: u64,
    pub bytes_out: u64,
    /// The share of recent incoming datagrams that were lost.
    pub loss: f32,
}

/// Collects what laminar wants sent and what it has received.
struct Mailbox {
    config: laminar::Config,
    packets: Vec<Vec<u8>>,
    received: Option<Packet>,
}

impl ConnectionMessenger<SocketEvent> for Mailbox {
    fn config(&self) -> &laminar::Config {
        &self.config
    }

    fn send_event(&mut self, _: &SocketAddr, event: SocketEvent) {
        if let SocketEvent::Packet(packet) = event {
            self.received = Some(packet);
        }
    }

    fn send_packet(&mut self, _: &SocketAddr, payload: &[u8]) {
        self.packets.push(payload.to_vec());
    }
}

struct Laminar {
    connection: VirtualConnection,
    mailbox: Mailbox,
}

impl Laminar {
    fn send(&mut self, frame: &Frame, now: Seconds) {
        let packet = Packet::unreliable(STAND_IN, wire::encode(frame));
        self.connection.process_event(&mut self.mailbox, packet, instant(now));
    }

    /// Whether a packet is a plain one or a heartbeat. Any other would make laminar buffer, or log, at a peer's will.
    fn is_expected(packet: &[u8]) -> bool {
        static VERSION: LazyLock<Vec<u8>> = LazyLock::new(|| {
            let mut laminar = Laminar::new(0.0);
            laminar.send(&Frame::State(&[]), 0.0);
            laminar.mailbox.packets[0][..2].to_vec()
        });
        matches!(packet, [_, _, 0 | 2, 0, 0, ..]) && packet.starts_with(&VERSION)
    }

    fn new(now: Seconds) -> Self {
        let config = laminar::Config {
            idle_connection_timeout: TIME_OUT,
            heartbeat_interval: Some(HEARTBEAT),
            fragment_reassembly_buffer_size: 1,
            ..laminar::Config::default()
        };
        let mut mailbox = Mailbox { config, packets: Vec::new(), received: None };
        Self { connection: VirtualConnection::create_connection(&mut mailbox, STAND_IN, instant(now)), mailbox }
    }
}

/// laminar takes the time as an `Instant`. Only differences matter, so any fixed origin will do.
fn instant(now: Seconds) -> Instant {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    *ORIGIN + Duration::from_secs_f64(now)
}

pub struct Connection {
    cipher: Cipher,
    laminar: Laminar,
    parts: Parts,
    outgoing: Outgoing,
    incoming: Incoming,
    limit: RateLimit,
    traffic: Traffic,
    /// As measured by the handshake.
    pub round_trip: Seconds,
    pub last_heard: Seconds,
    pub path_proof: Option<PathToken>,
    pub ended: Option<Reason>,
}

impl Connection {
    pub fn new(cipher: Cipher, max_message: usize, round_trip: Seconds, now: Seconds) -> Self {
        Self {
            cipher,
            laminar: Laminar::new(now),
            parts: Parts::default(),
            outgoing: Outgoing::default(),
            incoming: Incoming::new(max_message),
            limit: MAX_DATAGRAMS,
            traffic: Traffic::default(),
            round_trip,
            last_heard: now,
            path_proof: None,
            ended: None,
        }
    }

    /// Hands `deliver` whatever the datagram completes. False if it did not come from the peer.
    pub fn receive(&mut self, datagram: &[u8], now: Seconds, mut deliver: impl FnMut(Delivery)) -> bool {
        let Some(packet) = self.cipher.open(datagram) else { return false };
        self.traffic.bytes_in += datagram.len() as u64 + IP_AND_UDP_HEADERS;
        self.last_heard = now;
        if self.ended.is_some() || !self.limit.allow(now) || !Laminar::is_expected(&packet) {
            return true;
        }
        self.laminar.connection.process_packet(&mut self.laminar.mailbox, &packet, instant(now));
        let Some(packet) = self.laminar.mailbox.received.take() else { return true };
        match wire::decode(packet.payload()) {
            Ok(Frame::State(bytes)) => deliver(Delivery::State(bytes.to_vec())),
            Ok(Frame::StatePart(part)) => self.parts.join(part).map(Delivery::State).into_iter().for_each(deliver),
            Ok(Frame::Piece(piece)) => self.receive_piece(piece, deliver),
            Ok(Frame::Receipt(receipt)) => self.outgoing.acknowledge(receipt),
            Ok(Frame::Goodbye(reason)) => self.ended = Some(reason),
            Ok(Frame::PathChallenge(token)) => self.laminar.send(&Frame::PathProof(token), now),
            Ok(Frame::PathProof(token)) => self.path_proof = Some(token),
            Err(_) => {}
        }
        true
    }

    fn receive_piece(&mut self, piece: Piece, mut deliver: impl FnMut(Delivery)) {
        self.incoming.receive(piece);
        loop {
            match self.incoming.next_message() {
                Ok(Some(message)) => deliver(Delivery::Message(message)),
                Ok(None) => return,
                Err(_) => return self.ended = Some(Reason::Misbehaved),
            }
        }
    }

    pub fn send_state(&mut self, bytes: &[u8], now: Seconds) {
        if bytes.len() <= PART_SIZE {
            self.laminar.send(&Frame::State(bytes), now);
        } else {
            self.parts.split(bytes).for_each(|part| self.laminar.send(&Frame::StatePart(part), now));
        }
    }

    /// It leaves with the next [`Connection::update`].
    pub fn send_message(&mut self, bytes: &[u8]) {
        self.outgoing.push(bytes);
    }

    /// A datagram for an address that claims to be the peer's new one.
    pub fn path_challenge(&mut self, token: PathToken, now: Seconds) -> Vec<u8> {
        self.laminar.send(&Frame::PathChallenge(token), now);
        let packet = self.laminar.mailbox.packets.pop().expect("laminar sends an unreliable packet at once");
        self.cipher.seal(&packet)
    }

    pub fn close(&mut self, reason: Reason, now: Seconds) {
        (0..GOODBYES).for_each(|_| self.laminar.send(&Frame::Goodbye(reason), now));
        self.ended = Some(reason);
    }

    pub fn update(&mut self, now: Seconds) {
        if let Some(receipt) = self.incoming.take_receipt() {
            self.laminar.send(&Frame::Receipt(receipt), now);
        }
        for piece in self.outgoing.due(now, 1.25 * self.round_trip + 0.06) {
            self.laminar.send(&Frame::Piece(piece), now);
        }
        let Laminar { connection, mailbox } = &mut self.laminar;
        connection.update(mailbox, instant(now));
        if connection.should_drop(mailbox, instant(now)) || self.outgoing.is_unheeded() {
            self.ended.get_or_insert(Reason::TimedOut);
        }
    }

    /// The sealed datagrams that are ready to leave.
    pub fn datagrams(&mut self) -> impl Iterator<Item = Vec<u8>> {
        self.laminar.mailbox.packets.drain(..).map(|packet| {
            let datagram = self.cipher.seal(&packet);
            self.traffic.bytes_out += datagram.len() as u64 + IP_AND_UDP_HEADERS;
            datagram
        })
    }

    /// Seals any bytes as if laminar had made them, to reach the far side's checks from tests.
    pub fn send_raw(&mut self, packet: &[u8]) {
        self.laminar.mailbox.packets.push(packet.to_vec());
    }

    pub fn traffic(&self) -> Traffic {
        Traffic { loss: self.cipher.loss(), ..self.traffic }
    }

    pub fn backlog(&self) -> usize {
        self.outgoing.backlog()
    }

    pub fn download_progress(&self) -> Option<(usize, usize)> {
        self.incoming.progress()
    }
}

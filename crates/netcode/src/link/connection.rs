//! One peer, the same at both ends: frames into sealed datagrams, and back.

use serde::{Deserialize, Serialize};

use super::cipher::Cipher;
use super::fragments::{FRAGMENT_SIZE, Fragment, Fragments};
use super::framing::Laminar;
use super::handshake::Role;
use super::pacing::Pacer;
use super::queue_delay::Feedback;
use super::stream::{Ack, Incoming, MAX_SEGMENT, Outgoing, Segment};
use super::{Channel, MAX_FROM_GUEST, MAX_FROM_HOST, RateLimit, Reason};
use crate::{Seconds, wire};

/// Nothing acknowledges a goodbye, so it is said several times.
const GOODBYES: usize = 5;
/// A goodbye carries this much of what has not been acknowledged, so that it overtakes no last message.
const LAST_WORDS: usize = 1080;
/// Well above the fastest tick rate with a map on its way.
const MAX_DATAGRAMS: RateLimit = RateLimit::new(4000.0, 2000.0);
pub const IP_AND_UDP_HEADERS: usize = 28;
/// Headers are most of a small datagram. So a short message or an ack rides with the next unreliable one, as long as
/// those come this often.
const RIDE_WAIT: Seconds = 0.12;
const MAX_RIDER: usize = 160;
/// A resend that play has crowded out for this long goes all the same.
const MAX_RESEND_DELAY: Seconds = 0.25;

/// Proves that an address can receive: see [`Gate`](super::gate::Gate).
pub type PathToken = [u8; 8];

/// A packet is a row of these.
#[derive(Serialize, Deserialize)]
pub(super) enum Frame<'a> {
    /// The rest of the packet is one unreliable message.
    Unreliable,
    Fragment(#[serde(borrow)] Fragment<'a>),
    Segment(Segment<'a>),
    Ack(Ack),
    Feedback(Feedback),
    Goodbye(Reason),
    PathChallenge(PathToken),
    PathProof(PathToken),
    /// From a guest who hears nothing. It is answered like a challenge, and is as long, so that a new address can be
    /// sent one.
    Probe(PathToken),
}

/// What is known of the link to one peer.
#[derive(Debug, Clone, Copy, Default)]
pub struct LinkStats {
    pub round_trip: Seconds,
    /// The usual swing of the delay from one datagram to the next.
    pub jitter: Seconds,
    /// The share of the last hundred or so incoming datagrams that were lost.
    pub loss: f32,
    /// The same over a longer time, in the worse direction.
    pub usual_loss: f32,
    /// Since the connection began, IP and UDP headers included.
    pub bytes_in: u64,
    pub bytes_out: u64,
    /// The bytes a second that are let out, if the link has been found narrow.
    pub limit: Option<f64>,
    /// Bytes of reliable messages that have yet to leave.
    pub unsent: usize,
    /// Whether every reliable message has arrived.
    pub is_flushed: bool,
    /// How many bytes of the next reliable message have come, and its length.
    pub download: Option<(usize, usize)>,
    pub last_heard: Seconds,
}

pub struct Connection {
    cipher: Cipher,
    laminar: Laminar,
    fragments: Fragments,
    outgoing: Outgoing,
    incoming: Incoming,
    pub pacer: Pacer,
    limit: RateLimit,
    stats: LinkStats,
    /// The newest datagram that has arrived, and when.
    newest: Option<(u64, Seconds)>,
    /// A host's pacer has the most to do, so a guest reports more often.
    feedback_interval: Seconds,
    feedback_at: Seconds,
    owes_feedback: bool,
    peer_loss: f32,
    last_unreliable: Seconds,
    /// Sealed, and ready to leave.
    pub datagrams: Vec<Vec<u8>>,
    pub probed_at: Seconds,
    pub path_proof: Option<PathToken>,
    pub ended: Option<Reason>,
}

impl Connection {
    pub fn new(cipher: Cipher, role: Role, round_trip: Seconds, now: Seconds) -> Self {
        let (max_message, feedback_interval) = match role {
            Role::Guest => (MAX_FROM_HOST, 0.04),
            Role::Host => (MAX_FROM_GUEST, 0.11),
        };
        Self {
            cipher,
            laminar: Laminar::new(now),
            fragments: Fragments::default(),
            outgoing: Outgoing::default(),
            incoming: Incoming::new(max_message),
            pacer: Pacer::new(round_trip, now),
            limit: MAX_DATAGRAMS,
            stats: LinkStats { last_heard: now, ..LinkStats::default() },
            newest: None,
            feedback_interval,
            feedback_at: now,
            owes_feedback: false,
            peer_loss: 0.0,
            last_unreliable: f64::MIN,
            datagrams: Vec::new(),
            probed_at: now,
            path_proof: None,
            ended: None,
        }
    }

    /// Hands `deliver` whatever the datagram completes. False if it did not come from the peer.
    pub fn receive(&mut self, datagram: &[u8], now: Seconds, mut deliver: impl FnMut(Channel, Vec<u8>)) -> bool {
        let Some((nonce, packet)) = self.cipher.open(datagram) else { return false };
        self.stats.bytes_in += (datagram.len() + IP_AND_UDP_HEADERS) as u64;
        self.stats.last_heard = now;
        self.stats.usual_loss += (self.cipher.loss().max(self.peer_loss) - self.stats.usual_loss) / 64.0;
        if self.newest.is_none_or(|(newest, _)| nonce > newest) {
            self.newest = Some((nonce, now));
        }
        if self.ended.is_some() || !self.limit.allow(now) {
            return true;
        }
        let Some(packet) = self.laminar.unframe(&packet, now) else { return true };
        let mut rest = packet.payload();
        while let Ok(frame) = wire::decode_first(&mut rest) {
            self.owes_feedback |= matches!(frame, Frame::Unreliable | Frame::Fragment(_));
            match frame {
                Frame::Unreliable => deliver(Channel::Unreliable, std::mem::take(&mut rest).to_vec()),
                Frame::Fragment(fragment) => {
                    if let Some(message) = self.fragments.join(fragment) {
                        deliver(Channel::Unreliable, message);
                    }
                }
                Frame::Segment(segment) => self.receive_segment(segment, &mut deliver),
                Frame::Ack(ack) => self.outgoing.acknowledge(ack, now),
                Frame::Feedback(feedback) => {
                    self.peer_loss = feedback.loss();
                    self.pacer.on_feedback(feedback, self.has_bulk(), now);
                }
                Frame::Goodbye(reason) => self.ended = Some(reason),
                Frame::PathChallenge(token) | Frame::Probe(token) => {
                    self.send_packet(wire::encode(&Frame::PathProof(token)), false, now);
                    break;
                }
                Frame::PathProof(token) => self.path_proof = Some(token),
            }
        }
        true
    }

    fn receive_segment(&mut self, segment: Segment, mut deliver: impl FnMut(Channel, Vec<u8>)) {
        self.incoming.receive(segment);
        loop {
            match self.incoming.next_message() {
                Ok(Some(message)) => deliver(Channel::Reliable, message),
                Ok(None) => return,
                Err(_) => {
                    self.ended = Some(Reason::Misbehaved);
                    return;
                }
            }
        }
    }

    /// An unreliable message leaves at once, and a reliable one as the link has room.
    pub fn send(&mut self, channel: Channel, bytes: &[u8], now: Seconds) {
        if channel == Channel::Reliable {
            return self.outgoing.push(bytes);
        }
        self.last_unreliable = now;
        let mut packet = self.reports(now);
        self.add_segment(&mut packet, MAX_RIDER, MAX_RIDER, now);
        if bytes.len() <= FRAGMENT_SIZE {
            wire::append(&mut packet, &Frame::Unreliable);
            packet.extend(bytes);
            return self.send_packet(packet, false, now);
        }
        for fragment in self.fragments.split(bytes) {
            wire::append(&mut packet, &Frame::Fragment(fragment));
            self.send_packet(std::mem::take(&mut packet), false, now);
        }
    }

    /// The start of a packet: what the peer is due to hear about its own.
    fn reports(&mut self, now: Seconds) -> Vec<u8> {
        let mut packet = Vec::with_capacity(128);
        if let Some(ack) = self.incoming.take_ack() {
            wire::append(&mut packet, &Frame::Ack(ack));
        }
        if let Some((nonce, at)) = self.newest.filter(|&(_, at)| now >= self.feedback_at && now - at < 0.25) {
            self.feedback_at = now + self.feedback_interval;
            self.owes_feedback = false;
            let feedback = Feedback::new(nonce, at, self.stats.bytes_in, self.cipher.loss(), now);
            wire::append(&mut packet, &Frame::Feedback(feedback));
        }
        packet
    }

    fn add_segment(&mut self, packet: &mut Vec<u8>, size: usize, room: usize, now: Seconds) {
        let timeout = 1.25 * self.pacer.delay.round_trip + RIDE_WAIT;
        if let Some(segment) = self.outgoing.next_segment(size, room, timeout, now) {
            wire::append(packet, &Frame::Segment(segment));
        }
    }

    fn send_packet(&mut self, payload: Vec<u8>, is_bulk: bool, now: Seconds) {
        let packet = self.laminar.frame(payload, now);
        self.seal(&packet, is_bulk, now);
    }

    pub fn seal(&mut self, packet: &[u8], is_bulk: bool, now: Seconds) {
        let nonce = self.cipher.next_nonce();
        let datagram = self.cipher.seal(packet);
        let size = (datagram.len() + IP_AND_UDP_HEADERS) as u64;
        self.stats.bytes_out += size;
        self.pacer.delay.on_sent(nonce, self.stats.bytes_out, now);
        self.pacer.charge(size, is_bulk, now);
        self.datagrams.push(datagram);
    }

    /// A datagram for an address that claims to be the peer's new one.
    pub fn path_challenge(&mut self, token: PathToken, now: Seconds) -> Vec<u8> {
        self.cipher.seal(&self.laminar.frame(wire::encode(&Frame::PathChallenge(token)), now))
    }

    pub fn probe(&mut self, now: Seconds) {
        self.probed_at = now;
        if self.ended.is_none() {
            self.send_packet(wire::encode(&Frame::Probe(PathToken::default())), false, now);
        }
    }

    pub fn close(&mut self, reason: Reason, now: Seconds) {
        let mut packet = Vec::new();
        for segment in self.outgoing.last_segments(LAST_WORDS, now) {
            wire::append(&mut packet, &Frame::Segment(segment));
        }
        wire::append(&mut packet, &Frame::Goodbye(reason));
        for _ in 0..GOODBYES {
            self.send_packet(packet.clone(), false, now);
        }
        self.ended = Some(reason);
    }

    /// Whether more is waiting than could ride with an unreliable message.
    pub fn has_bulk(&self) -> bool {
        self.outgoing.unsent() > MAX_RIDER
    }

    /// Whether [`Connection::send_reliable`] may have anything to do.
    pub fn has_reliable_work(&self) -> bool {
        self.incoming.owes_ack || !self.outgoing.is_idle()
    }

    /// Sends the segments and the ack that cannot wait for a ride.
    pub fn send_reliable(&mut self, is_paced: bool, now: Seconds) {
        let has_ride = now - self.last_unreliable < RIDE_WAIT;
        loop {
            let has_new = self.outgoing.has_new() && (self.has_bulk() || !has_ride);
            let is_due = has_new || self.outgoing.has_resend(now);
            let is_overdue = self.outgoing.has_resend(now - MAX_RESEND_DELAY);
            if !(is_due && (!is_paced || self.pacer.allows_bulk(now) || has_ride && is_overdue)) {
                break;
            }
            let mut packet = self.reports(now);
            self.add_segment(&mut packet, self.pacer.bulk_size().min(MAX_SEGMENT), MAX_SEGMENT, now);
            self.send_packet(packet, true, now);
        }
        if self.incoming.owes_ack && !has_ride {
            let packet = self.reports(now);
            self.send_packet(packet, false, now);
        }
    }

    pub fn keep_alive(&mut self, now: Seconds) {
        // A peer that is flooding us has to hear of it, even if we have nothing else to say.
        if self.owes_feedback && now - self.last_unreliable > 2.0 * RIDE_WAIT && now > self.feedback_at + RIDE_WAIT {
            let packet = self.reports(now);
            self.owes_feedback = false;
            self.send_packet(packet, false, now);
        }
        if let Some(heartbeat) = self.laminar.heartbeat(now) {
            self.seal(&heartbeat, false, now);
        }
        if self.laminar.has_timed_out(now) || self.outgoing.is_stuck(now) {
            self.ended.get_or_insert(Reason::TimedOut);
        }
    }

    pub fn stats(&self) -> LinkStats {
        LinkStats {
            round_trip: self.pacer.delay.round_trip,
            jitter: self.pacer.delay.jitter,
            loss: self.cipher.loss(),
            limit: self.pacer.limit(),
            unsent: self.outgoing.unsent(),
            is_flushed: self.outgoing.is_idle(),
            download: self.incoming.progress(),
            ..self.stats
        }
    }
}

//! laminar frames every packet, sends the heartbeats, and decides when a peer has timed out. Nothing else may use it.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use laminar::{Connection as _, ConnectionMessenger, Packet, SocketEvent, VirtualConnection};

use crate::Seconds;

const TIME_OUT: Duration = Duration::from_secs(8);
const HEARTBEAT: Duration = Duration::from_millis(250);
/// laminar wants an address. The real one may change, and is none of its business.
const STAND_IN: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), 0);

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

pub struct Laminar {
    connection: VirtualConnection,
    mailbox: Mailbox,
}

impl Laminar {
    pub fn new(now: Seconds) -> Self {
        let config = laminar::Config {
            idle_connection_timeout: TIME_OUT,
            heartbeat_interval: Some(HEARTBEAT),
            fragment_reassembly_buffer_size: 1,
            ..laminar::Config::default()
        };
        let mut mailbox = Mailbox { config, packets: Vec::new(), received: None };
        Self { connection: VirtualConnection::create_connection(&mut mailbox, STAND_IN, instant(now)), mailbox }
    }

    pub fn frame(&mut self, payload: Vec<u8>, now: Seconds) -> Vec<u8> {
        self.connection.process_event(&mut self.mailbox, Packet::unreliable(STAND_IN, payload), instant(now));
        self.mailbox.packets.pop().expect("laminar sends an unreliable packet at once")
    }

    /// `None` for a heartbeat.
    pub fn unframe(&mut self, packet: &[u8], now: Seconds) -> Option<Packet> {
        static VERSION: LazyLock<Vec<u8>> = LazyLock::new(|| Laminar::new(0.0).frame(vec![0], 0.0)[..2].to_vec());
        // Any other kind would make laminar buffer, or log, at a peer's will.
        let is_plain_or_heartbeat = matches!(packet, [_, _, 0 | 2, 0, 0, ..]) && packet.starts_with(&VERSION);
        if is_plain_or_heartbeat {
            self.connection.process_packet(&mut self.mailbox, packet, instant(now));
        }
        self.mailbox.received.take()
    }

    pub fn heartbeat(&mut self, now: Seconds) -> Option<Vec<u8>> {
        self.connection.update(&mut self.mailbox, instant(now));
        self.mailbox.packets.pop()
    }

    pub fn has_timed_out(&mut self, now: Seconds) -> bool {
        self.connection.should_drop(&mut self.mailbox, instant(now))
    }
}

/// laminar takes the time as an `Instant`. Only differences matter, so any fixed origin will do.
fn instant(now: Seconds) -> Instant {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    *ORIGIN + Duration::from_secs_f64(now.max(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::link::PeerId;
    use crate::toy::{SECOND, Toy, two_guests};
    use crate::{Endpoint, Link};

    #[test]
    fn garbage_inside_the_encryption_ends_at_most_its_sender_s_own_connection() {
        let mut dice = fastrand::Rng::with_seed(1);
        for _ in 0..20 {
            let mut sim = two_guests(Toy, Link::PERFECT);
            for _ in 0..50 {
                let mut packet = Laminar::new(0.0).frame(vec![dice.u8(..10)], 0.0);
                packet.extend((0..dice.usize(..40)).map(|_| dice.u8(..)));
                let damaged = dice.usize(..20);
                if let Some(byte) = packet.get_mut(damaged) {
                    *byte = dice.u8(..4);
                }
                sim.guests[0].transport_mut().send_raw(PeerId::HOST, &packet);
                sim.run(0.01);
            }
            assert!(sim.host.is_playing(SECOND) && sim.guests[1].transport().ended().is_none());
        }
    }
}

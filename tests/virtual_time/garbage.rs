//! Feeds any bytes to a live server or client, at every layer of its receive path. The fuzz targets use this too.

use std::cell::RefCell;

use hindsight::arena::{Controls, Mode, Rules};
use hindsight::lab::sim::Sim;
use hindsight::maps;
use hindsight::reach::Destination;
use hindsight::session::{Advert, Invite, MatchConfig, protocol};
use hindsight_netcode::link::{Channel, PeerId};
use hindsight_netcode::messages::{Encoding, SnapshotSection};
use hindsight_netcode::{Captured, Endpoint, HOST_ADDRESS, Link, wire};

#[derive(Clone, Copy)]
pub enum Victim {
    Server,
    Client,
}

/// A short match with bots, rockets and one client.
struct Rig {
    sim: Sim,
    attempt: [u8; 8],
    variant: usize,
}

impl Rig {
    /// Each `variant` has another mode. One in four has fog, and one in three ends after a second, and has its vote.
    fn connected(variant: usize) -> Self {
        let mode = Mode::ALL[variant % Mode::ALL.len()];
        let fit = maps::next(None, mode, 3).into_iter();
        let mut config = MatchConfig::new(fit.min_by_key(|arena| arena.walls.len()).unwrap(), 1);
        config.rules.terms.mode = mode;
        config.rules.terms.fog = variant % 4 == 3;
        config.rules.terms.time_limit = u32::from(variant % 3 == 2);
        config.setup.rotates = true;
        config.setup.bots = 2;
        let mut sim = Sim::new(config);
        sim.capture = Some(Vec::new());
        sim.join("Rig", Link::PERFECT);
        sim.run(0.1);
        sim.guests[0].set_controls(Controls { fire: true, ..Controls::default() });
        let attempt = protocol().read(&sim.capture.take().unwrap()[0].bytes).unwrap().attempt;
        Self { sim, attempt, variant }
    }

    /// The first byte chooses the layer. Only a fuzzer's build can put bytes in place of laminar's own.
    /// Returns whether the two are still connected.
    fn feed(&mut self, victim: Victim, data: &[u8]) -> bool {
        let Some((layer, rest)) = data.split_first() else { return true };
        let sim = &mut self.sim;
        let bytes = &rest[..rest.len().min(1100)];
        let tick = sim.host.world().tick;
        let address = sim.guests[0].address;
        let baseline = sim.guests[0].guest.snapshots().and_then(|it| it.newest()).map_or(tick, |it| it.tick);
        // With a likely start in front, more of what follows gets read.
        let snapshot = |encoding| {
            let part = SnapshotSection::<Rules>::World { tick: (baseline + 1).truncated(), encoding };
            [&wire::encode(&part), bytes].concat()
        };
        let (channel, message) = match (victim, layer % 8) {
            (_, 3) => (Channel::Unreliable, bytes.to_vec()),
            (_, 4) => (Channel::Reliable, bytes.to_vec()),
            (Victim::Server, 5) => (Channel::Reliable, [&[2, 1], bytes].concat()),
            (Victim::Server, _) => {
                (Channel::Unreliable, [&(tick + 4).truncated().0, &tick.truncated().0, bytes].concat())
            }
            (Victim::Client, 5) => (Channel::Reliable, [&[2, 0, 0], bytes].concat()),
            (Victim::Client, 6) => (Channel::Unreliable, snapshot(Encoding::Delta { age: 1 })),
            (Victim::Client, _) => (Channel::Unreliable, snapshot(Encoding::Stepped { age: 1, checksum: [0; 4] })),
        };
        let (from, to, peer, sender) = match victim {
            Victim::Server => (address, HOST_ADDRESS, PeerId::HOST, sim.guests[0].transport_mut()),
            Victim::Client => (HOST_ADDRESS, address, PeerId(1), sim.host.transport_mut()),
        };
        match layer % 8 {
            0 => sim.send(Captured { from, to, bytes: bytes.to_vec() }),
            1 => sim.send(Captured { from, to, bytes: [&protocol().header(self.attempt), bytes].concat() }),
            #[cfg(fuzzing)]
            2 => sender.send_raw(peer, bytes),
            _ => sender.send(peer, channel, &message).unwrap(),
        }
        // A reliable message waits for a ride.
        sim.run(if matches!(layer % 8, 2 | 4 | 5) { 0.15 } else { 0.02 });
        sim.host.reports.clear();
        sim.guests[0].reports.clear();
        sim.guests[0].ended().is_none() && sim.host.roster().len() == 3
    }
}

/// What a client reads before it has a connection: a pasted invite or address, and an answer to a search.
fn read_unconnected(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    for typed in [text.to_string(), format!("hindsight-invite-{text}")] {
        drop(typed.parse::<Destination>());
    }
    drop(wire::decode::<Advert>(data));

    // No fuzzer finds a checksum, so this one is made with the right one.
    let invite = Invite { host: [1; 32], secret: [2; 12], relay: text.into_owned() };
    match invite.code().parse::<Invite>() {
        Ok(read) => assert!(read.is_sane() && (read == invite || !invite.is_sane())),
        Err(_) => assert!(!invite.is_sane()),
    }
}

/// Feeds a match that lasts across calls, since a handshake takes far longer than a datagram.
pub fn fuzz(victim: Victim, data: &[u8]) {
    if matches!(victim, Victim::Client) {
        read_unconnected(data);
    }
    thread_local!(static RIG: RefCell<Rig> = RefCell::new(Rig::connected(0)));
    RIG.with_borrow_mut(|rig| {
        let is_connected = rig.feed(victim, data);
        assert!(is_connected || data[0] % 8 > 1, "only the peer itself, inside the encryption, may end a connection");
        // A client that has been misled may never recover, so each match is short.
        if !is_connected || rig.sim.now > 4.0 {
            *rig = Rig::connected(rig.variant + 1);
        }
    });
}

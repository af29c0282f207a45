//! Feeds any bytes to a live server or client, at every layer of its receive path. The fuzz targets use this too.

use std::cell::RefCell;

use hindsight::game::Controls;
use hindsight::netcode::PlayerId;
use hindsight::runtime::sim::{Datagram, HOST_ADDRESS, Sim};
use hindsight::session::{HostConfig, PROTOCOL};
use hindsight::transport::{ConnectionId, Link};

#[derive(Clone, Copy)]
pub enum Victim {
    Server,
    Client,
}

/// A short match with bots, rockets and one client.
struct Rig {
    sim: Sim,
    attempt: [u8; 8],
}

impl Rig {
    fn connected() -> Self {
        let mut config = HostConfig::new(hindsight::maps::built_in("duel"), 1);
        config.setup.bots = 2;
        let mut sim = Sim::new(config);
        sim.wiretap = Some(Vec::new());
        sim.join("Rig", Link::PERFECT);
        sim.run(0.1);
        sim.control(0, Controls { fire: true, ..Controls::default() });
        let attempt = PROTOCOL.read(&sim.wiretap.take().unwrap()[0].bytes).unwrap().attempt;
        Self { sim, attempt }
    }

    /// The first byte chooses the layer. Returns whether the two are still connected.
    fn feed(&mut self, victim: Victim, data: &[u8]) -> bool {
        let Some((layer, rest)) = data.split_first() else { return true };
        let (sim, bytes) = (&mut self.sim, &rest[..rest.len().min(1100)]);
        let (now, tick, address) = (sim.now, sim.host.world().tick, sim.players[0].address);
        let (listener, guest, id) = (&mut sim.host.host.listener, &mut sim.players[0].guest.guest, ConnectionId(1));
        // With a likely tick in front, more of what follows gets read.
        let input = [&(tick + 4).short().0, &tick.short().0, bytes].concat();
        let snapshot = |baseline_age: u8| {
            let world = &bytes[..bytes.len().min(250)];
            [&(tick + 1).short().0[..], &[baseline_age, 0, 0, world.len() as u8], world].concat()
        };
        match (victim, layer % 8) {
            (_, raw @ (0 | 1)) => {
                let bytes = if raw == 0 { bytes.to_vec() } else { [&PROTOCOL.header(self.attempt), bytes].concat() };
                let (from, to) =
                    if let Victim::Server = victim { (address, HOST_ADDRESS) } else { (HOST_ADDRESS, address) };
                sim.send(Datagram { from, to, bytes });
            }
            (Victim::Server, 2) => guest.dialer.send_raw(bytes),
            (Victim::Server, 3) => guest.dialer.send_state(bytes, now),
            (Victim::Server, 4) => guest.dialer.send_message(bytes),
            (Victim::Server, 5) => guest.send_note(bytes),
            (Victim::Server, _) => guest.dialer.send_state(&input, now),
            (Victim::Client, 2) => listener.send_raw(id, bytes),
            (Victim::Client, 3) => listener.send_state(id, bytes, now),
            (Victim::Client, 4) => listener.send_message(id, bytes),
            (Victim::Client, 5) => sim.host.host.send_note(PlayerId(1), bytes),
            (Victim::Client, 6) => listener.send_state(id, &snapshot(0), now),
            (Victim::Client, _) => listener.send_state(id, &snapshot(1 + (tick.0 % 2) as u8), now),
        }
        sim.run(0.02);
        sim.host.reports.clear();
        sim.players[0].guest.reports.clear();
        sim.players[0].guest.ended().is_none() && sim.host.roster().len() == 3
    }
}

/// Feeds a match that lasts across calls, since a handshake takes far longer than a datagram.
pub fn fuzz(victim: Victim, data: &[u8]) {
    thread_local!(static RIG: RefCell<Rig> = RefCell::new(Rig::connected()));
    RIG.with_borrow_mut(|rig| {
        let is_connected = rig.feed(victim, data);
        assert!(is_connected || data[0] % 8 > 1, "only the peer itself, inside the encryption, may end a connection");
        // A client that has been misled may never recover, so each match is short.
        if !is_connected || rig.sim.now > 4.0 {
            *rig = Rig::connected();
        }
    });
}

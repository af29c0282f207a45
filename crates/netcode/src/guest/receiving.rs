//! What a guest does with all that the host has sent.

use super::baseline::Failure;
use super::replica::Replica;
use super::sending::Sender;
use super::{Guest, GuestEvent};
use crate::link::{Channel, LinkEvent, MAX_FROM_HOST, PeerId};
use crate::messages::{MAX_WORLD, ToGuest, ToHost};
use crate::{Endpoint, Game, PlayerId, Reason, Tick, delta, wire};

/// Of a larger pile only the newest are decoded, which bounds the time that one update can take.
const MAX_SNAPSHOTS_AT_ONCE: usize = 64;

/// What has arrived since the last update.
#[derive(Default)]
struct Arrivals {
    has_start: bool,
    whole: Option<(Tick, Vec<u8>)>,
    deltas: Vec<Vec<u8>>,
}

impl<G: Game> Guest<G> {
    pub(super) fn handle_link_events(&mut self) -> Result<(), Reason> {
        let mut arrivals = Arrivals::default();
        while let Some((_, event)) = self.transport.poll_event() {
            match event {
                LinkEvent::Received { channel: Channel::Unreliable, bytes, .. } => arrivals.deltas.push(bytes),
                LinkEvent::Received { channel: Channel::Reliable, bytes, .. } => {
                    self.handle_reliable(&bytes, &mut arrivals)?
                }
                LinkEvent::Ended(reason) => self.inboxes.events.push(GuestEvent::Failed(reason.into())),
                LinkEvent::Connected { .. } if self.replica.is_some() => {
                    arrivals = Arrivals::default();
                    self.forget_connection();
                }
                LinkEvent::Connected { .. } => {}
            }
        }
        if let Some((tick, compressed)) = arrivals.whole {
            let message = wire::decompress(&compressed, MAX_FROM_HOST).map_err(|_| Reason::Misbehaved)?;
            self.handle_snapshot(&message, tick)?;
        }
        for message in &arrivals.deltas[arrivals.deltas.len().saturating_sub(MAX_SNAPSHOTS_AT_ONCE)..] {
            if let Some(newest) = self.snapshots().and_then(|snapshots| snapshots.newest()) {
                self.handle_snapshot(message, newest.tick)?;
            }
        }
        self.send_waiting().map_err(|_| Reason::FellBehind)
    }

    fn forget_connection(&mut self) {
        self.replica = None;
        self.sender = Sender::default();
        self.presses.clear();
        self.on_screen = None;
        self.has_mismatched = false;
        self.inboxes.events.push(GuestEvent::Reconnected);
    }

    fn handle_reliable(&mut self, bytes: &[u8], arrivals: &mut Arrivals) -> Result<(), Reason> {
        match wire::decode::<ToGuest<G>>(bytes).map_err(|_| Reason::OtherBuild)? {
            // An honest host waits for the answer to one. A stream of them could keep this thread busy for minutes.
            ToGuest::Start { .. } if arrivals.has_start => return Err(Reason::Misbehaved),
            ToGuest::Start { you, is_delta, game } => {
                *arrivals = Arrivals { has_start: true, ..Arrivals::default() };
                self.start(you, is_delta, game)?;
            }
            ToGuest::Whole { tick, .. } if !(Tick(0)..Tick::LAST).contains(&tick) => return Err(Reason::Misbehaved),
            ToGuest::Whole { tick, snapshot } => arrivals.whole = Some((tick, snapshot.to_vec())),
            ToGuest::Message(from, message) => self.inboxes.messages.push_message((from, message), bytes.len()),
        }
        Ok(())
    }

    fn start(&mut self, me: PlayerId, is_delta: bool, compressed: &[u8]) -> Result<(), Reason> {
        let mut bytes = wire::decompress(compressed, MAX_WORLD).map_err(|_| Reason::Misbehaved)?;
        if is_delta {
            bytes = delta::decode(&self.game_bytes, &bytes, MAX_WORLD).map_err(|_| Reason::Misbehaved)?;
        }
        let game: G = wire::decode(&bytes).map_err(|_| Reason::OtherBuild)?;
        self.game_bytes = bytes;
        match &mut self.replica {
            Some(replica) if replica.game.tick_rate() != game.tick_rate() => return Err(Reason::Misbehaved),
            Some(replica) => replica.restart(game),
            None => self.replica = Some(Replica::new(game, me)),
        }
        self.inboxes.events.push(GuestEvent::Started);
        let ready = wire::encode(&ToHost::<G>::Ready);
        self.transport.send(PeerId::HOST, Channel::Reliable, &ready).map_err(|_| Reason::FellBehind)
    }

    fn handle_snapshot(&mut self, message: &[u8], near: Tick) -> Result<(), Reason> {
        let link = self.link_stats();
        let now = self.now();
        let replica = self.replica.as_mut().ok_or(Reason::Misbehaved)?;
        match replica.receive(message, near, &link, &mut self.inboxes, now) {
            Err(Failure::Unreadable) => Err(Reason::OtherBuild),
            Err(Failure::Mismatch) if !self.has_mismatched => {
                self.has_mismatched = true;
                self.inboxes.events.push(GuestEvent::Mismatch(near));
                let report = wire::encode(&ToHost::<G>::Mismatch);
                self.transport.send(PeerId::HOST, Channel::Reliable, &report).map_err(|_| Reason::FellBehind)
            }
            _ => Ok(()),
        }
    }
}

//! What the host keeps for one guest.

use std::sync::Arc;

use super::encoded_game::EncodedGame;
use super::inputs::InputQueue;
use super::lag_compensation::Rewinder;
use super::replication::{Deltas, Replication};
use crate::link::{Channel, MAX_DATAGRAM, MAX_UNRELIABLE, PeerId, RateLimit, Transport};
use crate::messages::{BROADCASTS_A_SECOND, Encoding, InputMessage, MAX_WORLD, SnapshotSection, ToGuest};
use crate::wire::{self, Malformed};
use crate::{Error, Game, PlayerId, Seconds, Snapshot, Tick};

/// A guest who has all of the game and does not say so within this time is given up.
const MAX_LOADING_TIME: Seconds = 20.0;
const MAX_UNACKNOWLEDGED_EVENTS: usize = 16_384;
/// So that no guest can keep the host busy with them.
const WHOLE_SNAPSHOT_INTERVAL: Seconds = 0.1;
const LONGEST_DELTA_TIME: Seconds = 0.25;

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// It has yet to answer a `Start`. If the game has changed again meanwhile, the next `Start` waits for that
    /// answer, so that they never pile up.
    Loading {
        is_outdated: bool,
    },
    Playing,
}

pub struct Remote<G: Game> {
    player: PlayerId,
    pub peer: PeerId,
    pub stage: Stage,
    /// The last game that it was sent.
    game: Arc<Vec<u8>>,
    /// When some of that was last on its way.
    loading_at: Seconds,
    whole_at: Seconds,
    /// A long whole snapshot that has not been acknowledged. Deltas against it would only be in its way.
    awaited: Tick,
    /// Whether it has sent an input in this game, which it does once it has a snapshot.
    pub can_see: bool,
    pub broadcasts: RateLimit,
    pub inputs: InputQueue<G>,
    pub rewinder: Rewinder,
    pub replication: Replication<G>,
}

impl<G: Game> Remote<G> {
    pub fn new(game: &G, peer: PeerId, played: Tick) -> Self {
        let player = PlayerId(peer.0.into());
        Self {
            player,
            peer,
            stage: Stage::Playing,
            game: Arc::default(),
            loading_at: 0.0,
            whole_at: f64::MIN,
            awaited: Tick::LONG_AGO,
            can_see: false,
            // A larger burst than the guest allows itself, since a stalled link bunches them.
            broadcasts: RateLimit::new(BROADCASTS_A_SECOND, 150.0),
            inputs: InputQueue::new(player, game.tick_rate(), played),
            rewinder: Rewinder::default(),
            replication: Replication::new(game),
        }
    }

    pub fn start(&mut self, encoded_game: &EncodedGame, transport: &mut Transport) -> Result<(), Error> {
        if let Stage::Loading { is_outdated } = &mut self.stage {
            *is_outdated = true;
            return Ok(());
        }
        self.stage = Stage::Loading { is_outdated: false };
        self.can_see = false;
        self.loading_at = transport.now();
        self.replication.sent.clear();
        self.replication.baseline = None;
        let (game, is_delta) = encoded_game.for_guest(&self.game);
        self.game = encoded_game.bytes.clone();
        let start: ToGuest<G> = ToGuest::Start { you: self.player, is_delta, game };
        transport.send(self.peer, Channel::Reliable, &wire::encode(&start))
    }

    /// Whether it has stopped taking what it is sent. One that is slowly fetching the game has not.
    pub fn has_fallen_behind(&mut self, transport: &Transport) -> bool {
        if self.stage == Stage::Playing {
            return self.replication.events.len() > MAX_UNACKNOWLEDGED_EVENTS;
        }
        if transport.stats(self.peer).is_some_and(|stats| stats.unsent > 0) {
            self.loading_at = transport.now();
        }
        transport.now() - self.loading_at > MAX_LOADING_TIME
    }

    pub fn receive_inputs(
        &mut self,
        game: &G,
        message: InputMessage<G>,
        played: Tick,
        at: Seconds,
    ) -> Result<(), Malformed> {
        let tick = played.nearest(message.tick);
        let ack = played.nearest(message.ack);
        if ack > played {
            return Err(Malformed);
        }
        self.can_see = self.stage == Stage::Playing;
        self.replication.on_ack(ack);
        self.inputs.receive(message, played, at)?;
        self.rewinder.on_input(tick, self.replication.ack, game.tick_rate(), at);
        Ok(())
    }

    /// Whether it should have a snapshot now. On a narrow link, it gets only some.
    pub fn wants_snapshot(&self, transport: &mut Transport) -> bool {
        let is_waiting = self.replication.baseline.is_some() && self.replication.ack < self.awaited;
        self.stage == Stage::Playing && !is_waiting && transport.has_room(self.peer)
    }

    pub fn send_snapshot(
        &mut self,
        game: &G,
        snapshot: Arc<Snapshot<G>>,
        deltas: &mut Deltas<G>,
        transport: &mut Transport,
    ) -> Result<(), Error> {
        Error::check_size("the world", snapshot.try_bytes()?.len(), MAX_WORLD)?;
        if let Some(baseline) = self.replication.baseline.clone() {
            let (encoding, delta) = deltas.encode(game, &baseline, &snapshot, self.replication.steps_baselines);
            let message = self.message(snapshot.tick, encoding, delta);
            if message.len() <= self.longest_delta(transport) {
                self.replication.sent.insert(snapshot);
                return transport.send(self.peer, Channel::Unreliable, &message);
            }
        }
        if transport.now() < self.whole_at + WHOLE_SNAPSHOT_INTERVAL {
            return Ok(());
        }
        let message = wire::compress(&self.message(snapshot.tick, Encoding::Whole, snapshot.bytes()));
        let whole: ToGuest<G> = ToGuest::Whole { tick: snapshot.tick, snapshot: &message };
        self.whole_at = transport.now();
        self.awaited = if message.len() > MAX_DATAGRAM { snapshot.tick } else { Tick::LONG_AGO };
        // It is sure to arrive, so it can be the baseline at once.
        self.replication.baseline = Some(snapshot.clone());
        self.replication.sent.insert(snapshot);
        transport.send(self.peer, Channel::Reliable, &wire::encode(&whole))
    }

    /// On a narrow link, a longer one would overflow the queue, and so would all after it.
    fn longest_delta(&self, transport: &Transport) -> usize {
        let limit = transport.stats(self.peer).and_then(|stats| stats.limit).unwrap_or(f64::MAX);
        ((LONGEST_DELTA_TIME * limit) as usize).clamp(2 * MAX_DATAGRAM, MAX_UNRELIABLE)
    }

    fn message(&mut self, tick: Tick, encoding: Encoding, world: &[u8]) -> Vec<u8> {
        let mut message = Vec::with_capacity(32 + world.len());
        let mut add = |part: SnapshotSection<G>| wire::append(&mut message, &part);
        if self.inputs.pressed_at > self.replication.ack {
            add(SnapshotSection::PressesDone(self.inputs.presses_done as u8));
        }
        if let Some(timing) = self.inputs.take_report(tick) {
            add(SnapshotSection::Timing(timing));
        }
        for (at, event) in &self.replication.events {
            add(SnapshotSection::Event { age: (tick - *at) as u32, event: event.clone() });
        }
        add(SnapshotSection::World { tick: tick.truncated(), encoding });
        message.extend(world);
        message
    }
}

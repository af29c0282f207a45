//! A server with its connections.

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;

use super::{ToGuest, ToHost};
use crate::netcode::server::{Action, History, Server};
use crate::netcode::{Command, Game, PlayerId};
use crate::transport::{ConnectionId, Delivery, Endpoint, Household, Listener, ListenerEvent, Reason, Transmit};
use crate::{Seconds, wire};

/// How long a guest may take to fetch the game.
const MAX_LOADING_TIME: Seconds = 60.0;
/// Inputs are timed as they are read, so up to this much is added to their lead.
const TIMING_PRECISION: Seconds = 0.001;

#[derive(Debug)]
pub enum HostEvent {
    /// Answer with [`Host::admit`] or [`Host::dismiss`].
    Knocked {
        greeting: Vec<u8>,
        household: Household,
    },
    /// An admitted guest has the game: put them in the world.
    Joined,
    Note(Vec<u8>),
    Left(Reason),
}

/// A guest who has yet to answer a `Start`.
struct Loading {
    since: Seconds,
    /// The game has changed again meanwhile. The next `Start` waits for the answer, so that they never pile up.
    is_outdated: bool,
}

pub struct Host<G: Game> {
    pub server: Server<G>,
    pub listener: Listener,
    guests: BTreeMap<PlayerId, Option<Loading>>,
    events: VecDeque<(PlayerId, HostEvent)>,
}

impl<G: Game> Host<G> {
    /// Guests get ids below this one. The rest are free for players who live on the server.
    pub const FIRST_LOCAL_ID: u16 = 256;

    pub fn new(server: Server<G>, listener: Listener) -> Self {
        Self { server, listener, guests: BTreeMap::new(), events: VecDeque::new() }
    }

    pub fn poll_event(&mut self) -> Option<(PlayerId, HostEvent)> {
        self.events.pop_front()
    }

    /// Sends a guest the game.
    pub fn admit(&mut self, player: PlayerId, now: Seconds) {
        match self.guests.entry(player).or_default() {
            Some(loading) => return loading.is_outdated = true,
            idle => *idle = Some(Loading { since: now, is_outdated: false }),
        }
        let (game, first_tick) = (self.server.game().clone(), self.server.present().tick + 1);
        self.send(player, &ToGuest::Start { game, you: player, first_tick });
    }

    pub fn dismiss(&mut self, player: PlayerId, reason: Reason, now: Seconds) {
        if let Some(id) = connection_of(player) {
            self.listener.dismiss(id, reason, now);
            self.handle_listener_events(now);
        }
    }

    /// Moves everybody on to another game, such as the next map.
    pub fn restart(&mut self, game: G, world: G::World, now: Seconds) {
        self.server.restart(game, world);
        for player in Vec::from_iter(self.guests.keys().copied()) {
            self.admit(player, now);
        }
    }

    pub fn send_note(&mut self, player: PlayerId, note: &[u8]) {
        self.send(player, &ToGuest::Note(note));
    }

    pub fn broadcast_note(&mut self, note: &[u8]) {
        for player in Vec::from_iter(self.guests.keys().copied()) {
            self.send_note(player, note);
        }
    }

    pub fn last_heard(&self, player: PlayerId) -> Option<Seconds> {
        self.listener.last_heard(connection_of(player)?)
    }

    pub fn is_tick_due(&self, now: Seconds) -> bool {
        self.server.next_tick_at() <= now
    }

    /// Runs [`Server::tick`], and sends any snapshots.
    pub fn tick(
        &mut self,
        now: Seconds,
        local: Vec<(PlayerId, Command<G>)>,
        judge: impl FnOnce(&mut G::World, &[Action<G>], &History<G>),
    ) {
        self.server.tick(now, local, judge);
        self.server.replicate(|player, snapshot| {
            connection_of(player).into_iter().for_each(|id| self.listener.send_state(id, snapshot, now));
        });
        let is_stuck = |loading: &Loading| now - loading.since > MAX_LOADING_TIME;
        if let Some((&player, _)) = self.guests.iter().find(|(_, loading)| loading.as_ref().is_some_and(is_stuck)) {
            self.dismiss(player, Reason::TimedOut, now);
        }
    }

    fn send(&mut self, player: PlayerId, message: &ToGuest<G>) {
        if let Some(id) = connection_of(player) {
            self.listener.send_message(id, &wire::encode(message));
        }
    }

    fn handle_listener_events(&mut self, now: Seconds) {
        while let Some((id, event)) = self.listener.poll_event() {
            let player = PlayerId(id.0.into());
            let event = match event {
                ListenerEvent::Connected { greeting, household } => Some(HostEvent::Knocked { greeting, household }),
                ListenerEvent::Delivered(Delivery::State(bytes)) => {
                    if self.server.receive(player, &bytes, now).is_err() {
                        log::debug!("player {player} sent inputs that make no sense");
                    }
                    None
                }
                ListenerEvent::Delivered(Delivery::Message(bytes)) => self.handle_message(player, &bytes, now),
                ListenerEvent::Ended(reason) => {
                    self.guests.remove(&player);
                    self.server.remove(player);
                    Some(HostEvent::Left(reason))
                }
            };
            self.events.extend(event.map(|event| (player, event)));
        }
    }

    fn handle_message(&mut self, player: PlayerId, bytes: &[u8], now: Seconds) -> Option<HostEvent> {
        let loading = self.guests.get_mut(&player)?;
        match wire::decode(bytes).ok()? {
            ToHost::Note(note) => Some(HostEvent::Note(note.to_vec())),
            ToHost::Ready if loading.take()?.is_outdated => {
                self.admit(player, now);
                None
            }
            ToHost::Ready => self.server.ready(player).then_some(HostEvent::Joined),
        }
    }
}

fn connection_of(player: PlayerId) -> Option<ConnectionId> {
    player.0.try_into().ok().map(ConnectionId)
}

impl<G: Game> Endpoint for Host<G> {
    fn receive(&mut self, from: SocketAddr, datagram: &[u8], now: Seconds) {
        self.listener.receive(from, datagram, now);
    }

    fn update(&mut self, now: Seconds) {
        self.listener.update(now);
        self.handle_listener_events(now);
    }

    fn close(&mut self, now: Seconds) {
        self.listener.close(now);
    }

    fn poll_transmit(&mut self) -> Option<Transmit> {
        self.listener.poll_transmit()
    }

    fn next_wake(&self, _: Seconds) -> Seconds {
        self.server.next_tick_at()
    }

    fn read_interval(&self) -> Seconds {
        if self.server.times_arrivals() { TIMING_PRECISION } else { Seconds::INFINITY }
    }
}

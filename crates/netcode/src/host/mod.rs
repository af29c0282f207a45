//! The host: inputs in, the one true world, and snapshots out.

mod encoded_game;
mod guests;
mod inputs;
pub mod lag_compensation;
mod remote;
mod replication;

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::net::ToSocketAddrs;
use std::sync::Arc;

use self::encoded_game::EncodedGame;
pub use self::lag_compensation::History;
use self::remote::{Remote, Stage};
use self::replication::Deltas;
use crate::command::{Commands, advance};
use crate::inbox::Inbox;
use crate::link::{Household, Protocol, Transport};
use crate::{
    Action, Background, Divergence, Endpoint, Error, Game, PlayerId, Reason, Seconds, Snapshot, Snapshots, Tick, View,
};
use crate::{determinism, wire};

/// A host that was held up for longer than this skips the ticks that it missed, rather than rush through them.
const MAX_CATCH_UP: Seconds = 0.25;
const MAX_BATCH: Seconds = 0.05;
/// However slow a guest's link seems, it is shown no further ahead than this.
const MAX_LOOKAHEAD: Seconds = 0.6;
/// A baseline that has not been needed for this long will not be again.
const DELTA_LIFE: Seconds = 0.2;

#[derive(Debug, Clone)]
pub struct HostConfig {
    /// The most snapshots a second. A guest on a narrow link gets fewer.
    pub snapshot_rate: u16,
    /// How far back a press may be judged, up to 2 seconds.
    pub max_rewind: Seconds,
    /// Up to 255.
    pub max_guests: u8,
    /// Empty for none.
    pub password: String,
    /// Whether each guest waits for [`Host::admit`] or [`Host::dismiss`], after a [`HostEvent::Greeted`].
    pub asks_before_admitting: bool,
    /// Whether a guest's [broadcast](crate::Guest::broadcast) is passed on. If not, it comes as a
    /// [`HostEvent::Message`], and the program decides.
    pub relays_broadcasts: bool,
}

impl Default for HostConfig {
    fn default() -> Self {
        Self {
            snapshot_rate: 30,
            max_rewind: 0.5,
            max_guests: 16,
            password: String::new(),
            asks_before_admitting: false,
            relays_broadcasts: true,
        }
    }
}

#[derive(Debug)]
pub enum HostEvent<G: Game> {
    /// A guest has connected. See [`HostConfig::asks_before_admitting`].
    Greeted {
        player: PlayerId,
        greeting: Vec<u8>,
        household: Household,
    },
    /// A guest has the game, and [`Game::join`] has run. It comes again after each [`Host::restart`].
    Joined(PlayerId),
    Left(PlayerId, Reason),
    Message(PlayerId, G::Message),
    /// From [`Game::step`] or [`Game::judge`].
    Event(G::Event),
    /// This guest stepped a baseline differently. It gets a whole snapshot, and plain deltas from then on.
    Mismatch(PlayerId),
    Failed(Error),
}

/// Runs a game for guests. Start it with [`Endpoint::listen`], or in a [`Sim`](crate::Sim).
pub struct Host<G: Game> {
    transport: Transport,
    config: HostConfig,
    game: G,
    encoded_game: EncodedGame,
    world: G::World,
    tick: Tick,
    /// The whole world, at every recent tick.
    history: Snapshots<G>,
    remotes: BTreeMap<PlayerId, Remote<G>>,
    /// For the next tick, from players who live on the host.
    local: Commands<G>,
    deltas: Deltas<G>,
    events: Inbox<HostEvent<G>>,
    determinism_check: Option<determinism::Check<G>>,
    divergence: Option<Divergence>,
}

impl<G: Game> Host<G> {
    /// Fails if the game or the world cannot be sent.
    pub fn new(game: G, world: G::World) -> Result<Self, Error> {
        Self::with_config(game, world, HostConfig::default())
    }

    /// Listens at an address such as `"0.0.0.0:27600"`, on a thread of its own, until the result is dropped. It is
    /// short for `Host::new(..)?.listen(..)?.spawn()`.
    pub fn start(game: G, world: G::World, address: impl ToSocketAddrs) -> Result<Background<Self>, Error> {
        Ok(Self::new(game, world)?.listen(address)?.spawn())
    }

    pub fn with_config(game: G, world: G::World, config: HostConfig) -> Result<Self, Error> {
        if config.snapshot_rate == 0 {
            return Err(Error::NoSnapshots);
        }
        let protocol = Protocol::new(G::NAME, G::VERSION);
        Ok(Self {
            transport: Transport::for_host(protocol, &config.password, config.max_guests.into()),
            encoded_game: EncodedGame::new(&game, &world, None)?,
            history: Snapshots::new(&game, config.max_rewind.min(2.0) + 0.5),
            config,
            game,
            world,
            tick: Tick(0),
            remotes: BTreeMap::new(),
            local: Commands::default(),
            deltas: Deltas::default(),
            events: Inbox::default(),
            determinism_check: None,
            divergence: None,
        })
    }

    /// Moves everybody on to another game, such as the next map. Each guest joins `world` once they have the game.
    pub fn restart(&mut self, game: G, world: G::World) -> Result<(), Error> {
        if game.tick_rate() != self.game.tick_rate() {
            return Err(Error::OtherTickRate);
        }
        self.encoded_game = EncodedGame::new(&game, &world, Some(&self.encoded_game))?;
        self.game = game;
        self.world = world;
        self.deltas = Deltas::default();
        self.history.clear();
        for player in self.players() {
            self.admit(player);
        }
        Ok(())
    }

    /// What has happened since the last call.
    pub fn events(&mut self) -> Vec<HostEvent<G>> {
        let (events, loss) = self.events.take();
        loss.map(HostEvent::Failed).into_iter().chain(events).collect()
    }

    pub fn game(&self) -> &G {
        &self.game
    }

    pub fn world(&self) -> &G::World {
        &self.world
    }

    /// For changes between ticks.
    pub fn world_mut(&mut self) -> &mut G::World {
        &mut self.world
    }

    /// The last one that has been played.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    pub fn history(&self) -> &Snapshots<G> {
        &self.history
    }

    pub fn set_snapshot_rate(&mut self, hz: u16) {
        self.config.snapshot_rate = hz.max(1);
    }

    /// Steers a player who lives on the host, such as a bot, in the next tick. See [`PlayerId::FIRST_LOCAL`].
    pub fn set_input(&mut self, player: PlayerId, input: G::Input) {
        self.local.inputs.push((player, input));
    }

    /// A press by such a player. It is judged in the present.
    pub fn press(&mut self, player: PlayerId, press: G::Press) {
        let tick = self.tick + 1;
        let view = Some(View { from: self.tick, to: self.tick, progress: 0 });
        self.local.actions.push(Action { player, number: tick.0 as u64, press, tick, view, is_beyond_bound: false });
    }

    /// From now on, plays each tick twice, and keeps the first [difference](Host::divergence).
    pub fn check_determinism(&mut self)
    where
        G::World: Debug,
    {
        self.determinism_check = Some(determinism::check::<G>);
    }

    pub fn divergence(&self) -> Option<&Divergence> {
        self.divergence.as_ref()
    }
}

/// The parts of [`Endpoint::advance`], for a program that has work to do between ticks, or a judge with a memory:
/// `receive`, then `play_tick` while `is_tick_due`, then `flush`.
impl<G: Game> Host<G> {
    pub fn receive(&mut self) {
        let rate = self.game.tick_rate();
        let due = self.game.tick_rate().tick_at(self.now());
        if rate.seconds(due - self.tick) > MAX_CATCH_UP {
            self.tick = due - 1;
        }
        self.transport.update();
        self.handle_link_events();
    }

    pub fn is_tick_due(&self) -> bool {
        self.next_tick_at() <= self.now()
    }

    /// `judge` stands in for [`Game::judge`].
    pub fn play_tick(&mut self, judge: impl FnOnce(&mut G::World, &[Action<G>], &History<G>, &mut Vec<G::Event>)) {
        self.tick = self.tick + 1;
        let mut commands = self.take_commands();
        if let Some(check) = self.determinism_check.filter(|_| self.divergence.is_none()) {
            self.divergence = check(&self.game, &self.world, self.tick, &commands);
        }
        let mut events = advance(&self.game, &mut self.world, self.tick, &mut commands);
        let history = History { game: &self.game, worlds: &self.history, remotes: &self.remotes };
        judge(&mut self.world, &commands.actions, &history, &mut events);

        for event in events {
            self.announce(event);
        }
        let snapshot = Arc::new(Snapshot::new(self.tick, self.world.clone()));
        self.history.insert(snapshot.clone());
        if replication::is_snapshot_tick(self.tick, self.game.tick_rate(), self.config.snapshot_rate) {
            self.replicate(&snapshot);
        }
    }

    pub fn flush(&mut self) {
        self.transport.update();
    }

    fn next_tick_at(&self) -> Seconds {
        self.game.tick_rate().time_of(self.tick + 1)
    }

    /// With many guests, waking up is much of the cost, so the ticks between two snapshots are played together.
    fn next_batch_at(&self) -> Seconds {
        let rate = self.game.tick_rate();
        let first = self.tick + 1;
        let room = if self.transport.is_busy() { rate.ticks(MAX_BATCH) } else { 0 };
        let mut batch = (0..room).map(|later| first + later);
        let last = batch.find(|&tick| replication::is_snapshot_tick(tick, rate, self.config.snapshot_rate));
        rate.time_of(last.unwrap_or(first))
    }

    fn take_commands(&mut self) -> Commands<G> {
        let mut commands = std::mem::take(&mut self.local);
        let rate = self.game.tick_rate();
        for (&player, remote) in &mut self.remotes {
            commands.inputs.push((player, remote.inputs.input_for(self.tick)));
            while let Some(action) = remote.inputs.next_press(self.tick) {
                commands.actions.push(remote.rewinder.check(
                    action,
                    &self.history,
                    rate,
                    self.tick,
                    self.config.max_rewind,
                ));
            }
        }
        commands
    }

    fn announce(&mut self, event: G::Event) {
        if let Err(error) = wire::encode_checked("an event", &event) {
            return self.events.push(HostEvent::Failed(error));
        }
        for (&player, remote) in &mut self.remotes {
            if remote.stage == Stage::Playing && self.game.is_witness(&self.world, player, &event) {
                remote.replication.events.push_back((self.tick, event.clone()));
            }
        }
        self.events.push(HostEvent::Event(event));
    }

    fn replicate(&mut self, everything: &Arc<Snapshot<G>>) {
        self.deltas.forget_unused(self.tick - self.game.tick_rate().ticks(DELTA_LIFE));
        // On a narrow uplink some must wait, so those who have waited longest go first.
        let mut remotes = Vec::from_iter(&mut self.remotes);
        remotes.sort_by_key(|(_, remote)| remote.replication.sent.newest().map(|sent| sent.tick));
        for (&player, remote) in remotes {
            if remote.has_fallen_behind(&self.transport) {
                self.transport.disconnect(remote.peer, Reason::FellBehind);
            } else if remote.wants_snapshot(&mut self.transport) {
                let visible = self.game.visible(&self.world, player, remote.rewinder.lead().clamp(0.0, MAX_LOOKAHEAD));
                let snapshot =
                    visible.map_or_else(|| everything.clone(), |world| Arc::new(Snapshot::new(self.tick, world)));
                match remote.send_snapshot(&self.game, snapshot, &mut self.deltas, &mut self.transport) {
                    Ok(()) => {}
                    Err(error @ (Error::TooLarge { .. } | Error::Unsendable { .. })) => {
                        self.transport.disconnect(remote.peer, Reason::UnsendableWorld);
                        self.events.push(HostEvent::Failed(error));
                    }
                    Err(_) => self.transport.disconnect(remote.peer, Reason::FellBehind),
                }
            }
        }
    }
}

impl<G: Game> Endpoint for Host<G> {
    fn transport(&self) -> &Transport {
        &self.transport
    }

    fn transport_mut(&mut self) -> &mut Transport {
        &mut self.transport
    }

    fn advance(&mut self) {
        self.receive();
        while self.is_tick_due() {
            self.play_tick(|world, actions, history, events| history.game.judge(world, actions, history, events));
        }
        self.flush();
    }

    fn next_wake(&self) -> Seconds {
        self.next_batch_at().min(self.transport.next_wake())
    }
}

//! The server's side: input messages in, the one true world, and snapshot messages out.

mod inputs;
pub mod lag_compensation;
mod replication;

use std::collections::BTreeMap;

use self::inputs::InputQueue;
use self::lag_compensation::Rewinder;
pub use self::lag_compensation::{Action, History};
use self::replication::Deltas;
use super::messages::{InputMessage, MAX_BASELINE_AGE, SnapshotMessage};
use super::{Command, Game, PlayerId, Snapshot, Snapshots, Tick};
use crate::Seconds;
use crate::wire::{self, Malformed};

/// A server that was held up for longer than this skips the ticks that it missed, rather than rush through them.
const MAX_CATCH_UP: Seconds = 0.25;
/// With this many clients, arrivals are timed on one tick in [`TIMED_EVERY`].
const BUSY_FROM: usize = 8;
const TIMED_EVERY: i64 = 5;

#[derive(Debug, Clone, Copy)]
pub struct Config {
    /// Snapshots a second. No more are sent than there are ticks.
    pub snapshot_rate: u16,
    pub max_rewind: Seconds,
}

impl Default for Config {
    fn default() -> Self {
        Self { snapshot_rate: 60, max_rewind: 0.5 }
    }
}

struct Remote<G: Game> {
    inputs: InputQueue<G>,
    rewinder: Rewinder,
    acknowledged: Tick,
    round_trip: Seconds,
    /// Whether it has the current game, without which a snapshot means nothing to it.
    ready: bool,
}

pub struct Server<G: Game> {
    game: G,
    pub config: Config,
    present: Snapshot<G>,
    history: Snapshots<G>,
    remotes: BTreeMap<PlayerId, Remote<G>>,
    deltas: Deltas<G>,
}

impl<G: Game> Server<G> {
    pub fn new(game: G, world: G::World, config: Config, now: Seconds) -> Self {
        Self {
            present: Snapshot { tick: game.tick_rate().tick_at(now), world },
            history: Snapshots::new(&game, MAX_BASELINE_AGE.max(config.max_rewind + 0.5)),
            game,
            config,
            remotes: BTreeMap::new(),
            deltas: Deltas::default(),
        }
    }

    /// Moves on to another game at the same tick rate. Each client gets snapshots again once it is [ready](Self::ready).
    pub fn restart(&mut self, game: G, world: G::World) {
        (self.game, self.present.world, self.deltas) = (game, world, Deltas::default());
        self.history.clear();
        self.remotes.values_mut().for_each(|remote| remote.ready = false);
    }

    /// Starts sending snapshots to a client that has the game. True if it is new here.
    pub fn ready(&mut self, player: PlayerId) -> bool {
        let is_new = !self.remotes.contains_key(&player);
        let remote = self.remotes.entry(player).or_insert_with(|| Remote {
            inputs: InputQueue::new(self.game.tick_rate(), self.present.tick),
            rewinder: Rewinder::default(),
            acknowledged: Tick::LONG_AGO,
            round_trip: 0.0,
            ready: true,
        });
        remote.ready = true;
        is_new
    }

    pub fn remove(&mut self, player: PlayerId) {
        self.remotes.remove(&player);
    }

    pub fn receive(&mut self, player: PlayerId, bytes: &[u8], now: Seconds) -> Result<(), Malformed> {
        let is_timed = self.times_arrivals();
        let remote = self.remotes.get_mut(&player).ok_or(Malformed)?;
        let message: InputMessage<G> = wire::decode(bytes)?;
        let (played, rate) = (self.present.tick, self.game.tick_rate());
        let (tick, acknowledged) = (played.nearest(message.tick), played.nearest(message.acknowledged));
        remote.inputs.receive(message, played, now, is_timed)?;

        if acknowledged > remote.acknowledged && is_timed {
            // The acknowledgement waited for the client's next tick: half of one, on average.
            let sample = (now - rate.time_of(acknowledged) - rate.interval() / 2.0).max(0.0);
            remote.round_trip += 0.1 * (sample - remote.round_trip);
        }
        remote.acknowledged = remote.acknowledged.max(acknowledged);
        remote.rewinder.on_input(tick, remote.acknowledged, rate, now);
        Ok(())
    }

    /// Whether inputs must be handed over as they arrive, until the next tick. Otherwise they may wait for it.
    ///
    /// Waking for each costs a busy server more than all else, and a sample of arrivals steers a clock as well.
    pub fn times_arrivals(&self) -> bool {
        self.remotes.len() < BUSY_FROM || self.present.tick.0 % TIMED_EVERY == 0
    }

    pub fn next_tick_at(&self) -> Seconds {
        self.game.tick_rate().time_of(self.present.tick + 1)
    }

    /// Runs the tick that is due. `local` has the commands of players who live on the server, such as bots.
    ///
    /// `judge` then decides all that clients may not predict, such as who was hit.
    pub fn tick(
        &mut self,
        now: Seconds,
        local: Vec<(PlayerId, Command<G>)>,
        judge: impl FnOnce(&mut G::World, &[Action<G>], &History<G>),
    ) {
        let (game, rate, world) = (&self.game, self.game.tick_rate(), &mut self.present.world);
        let overdue = rate.seconds(rate.tick_at(now) - self.present.tick) > MAX_CATCH_UP;
        let tick = if overdue { rate.tick_at(now) } else { self.present.tick + 1 };
        let history = History { game, snapshots: &self.history };

        let mut actions = Vec::new();
        for (&player, remote) in &mut self.remotes {
            game.steer(world, player, remote.inputs.input_for(tick));
            while let Some(queued) = remote.inputs.next_press(tick) {
                if game.press(world, player, queued.press, queued.tick) {
                    actions.push(remote.rewinder.check(player, queued, &history, tick, self.config.max_rewind));
                }
            }
        }
        for (player, command) in local {
            game.steer(world, player, Some(command.input));
            for (press, _) in command.presses {
                if game.press(world, player, press, tick) {
                    let (number, view) = (tick.0 as u64, history.present());
                    actions.push(Action { player, number, press, tick, view, beyond_bound: false });
                }
            }
        }
        game.step(world, tick);
        judge(world, &actions, &history);

        self.present.tick = tick;
        self.history.insert(self.present.clone());
    }

    /// Hands `send` a snapshot message for each client, if the tick that has just run calls for one.
    pub fn replicate(&mut self, mut send: impl FnMut(PlayerId, &[u8])) {
        let Some(present) = self.history.newest() else { return };
        if !replication::is_snapshot_tick(present.tick, self.game.tick_rate(), self.config.snapshot_rate) {
            return;
        }
        for (&player, remote) in self.remotes.iter_mut().filter(|(_, remote)| remote.ready) {
            let (baseline_age, world) = self.deltas.encode(&self.game, &self.history, present, remote.acknowledged);
            let (presses_done, timing) = (remote.inputs.presses_done() as u8, remote.inputs.take_report(present.tick));
            let message = SnapshotMessage { tick: present.tick.short(), baseline_age, presses_done, timing, world };
            send(player, &wire::encode(&message));
        }
    }

    pub fn game(&self) -> &G {
        &self.game
    }

    pub fn present(&self) -> &Snapshot<G> {
        &self.present
    }

    /// For changes between ticks, such as a player joining.
    pub fn world_mut(&mut self) -> &mut G::World {
        &mut self.present.world
    }

    pub fn history(&self) -> &Snapshots<G> {
        &self.history
    }

    pub fn round_trip(&self, player: PlayerId) -> Option<Seconds> {
        self.remotes.get(&player).map(|remote| remote.round_trip)
    }

    /// How many inputs and presses are waiting, over all players.
    pub fn queued(&self) -> usize {
        self.remotes.values().map(|remote| remote.inputs.queued()).sum()
    }
}

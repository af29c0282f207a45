//! The client's side: snapshots and commands in, input messages and pictures out.

mod baseline;
mod bump;
pub mod clock;
pub mod interpolation;
pub mod prediction;
pub mod reconciliation;
mod sending;
mod switches;
mod timeline;

use glam::Vec2;

use self::baseline::Guesser;
use self::bump::Bump;
use self::clock::{Clock, Timing};
use self::interpolation::Playback;
pub use self::interpolation::View;
use self::prediction::Prediction;
pub use self::reconciliation::Correction;
use self::reconciliation::Smoothing;
pub use self::switches::{Switches, Technique};
use super::messages::{MAX_BASELINE_AGE, MAX_LEAD, SnapshotMessage};
use super::{Command, Game, PlayerId, Snapshot, Snapshots, Tick};
use crate::Seconds;
use crate::wire::{self, Malformed};

const HISTORY: Seconds = MAX_BASELINE_AGE + 1.0;

/// What to draw in one frame.
pub struct Picture<G: Game> {
    /// Everybody, a moment ago.
    pub world: G::World,
    /// Hand it back with any press that is aimed at this picture.
    pub view: View,
    pub me: PlayerId,
    /// Where to draw the local player instead of where `world` has them. `None` with prediction off.
    pub own_position: Option<Vec2>,
    /// The moment of the server's timeline that `own_position` belongs to.
    pub own_time: Seconds,
}

/// The two timelines that a client lives on. They start with the first snapshot.
struct Timelines {
    /// Ahead of the server, for the local player.
    clock: Clock,
    /// Behind the server, for everybody else.
    playback: Playback,
}

pub struct Client<G: Game> {
    game: G,
    pub switches: Switches,
    /// Older snapshots belong to the game before this one.
    first_tick: Tick,
    handshake_round_trip: Seconds,
    snapshots: Snapshots<G>,
    has_news: bool,
    guesser: Guesser<G>,
    timelines: Option<Timelines>,
    prediction: Prediction<G>,
    smoothing: Smoothing,
    bump: Option<Bump>,
}

impl<G: Game> Client<G> {
    pub fn new(game: G, me: PlayerId, first_tick: Tick, handshake_round_trip: Seconds) -> Self {
        Self {
            snapshots: Snapshots::new(&game, HISTORY),
            game,
            switches: Switches::default(),
            first_tick,
            handshake_round_trip,
            has_news: false,
            guesser: Guesser::default(),
            timelines: None,
            prediction: Prediction::new(me),
            smoothing: Smoothing::default(),
            bump: None,
        }
    }

    /// Moves on to another game, such as the next map, and keeps what is known of the link.
    pub fn restart(&mut self, game: G, first_tick: Tick) {
        if game.tick_rate() != self.game.tick_rate() {
            self.timelines = None;
        }
        self.snapshots = Snapshots::new(&game, HISTORY);
        (self.prediction.present.world, self.guesser) = Default::default();
        (self.game, self.first_tick, self.has_news) = (game, first_tick, false);
    }

    pub fn receive(&mut self, bytes: &[u8], now: Seconds) -> Result<(), Malformed> {
        let message: SnapshotMessage = wire::decode(bytes)?;
        let (rate, newest) = (self.game.tick_rate(), self.snapshots.newest().map(|snapshot| snapshot.tick));
        let tick = newest.unwrap_or(self.first_tick).nearest(message.tick);
        if tick < self.first_tick || self.snapshots.get(tick).is_some() {
            return Ok(());
        }
        let Some(expected) = self.guesser.guess(&self.game, &self.snapshots, tick, message.baseline_age)? else {
            return Ok(());
        };
        self.snapshots.insert(Snapshot { tick, world: self.game.decode(message.world, expected)? });

        let timelines = self.timelines.get_or_insert_with(|| Timelines {
            clock: Clock::new(rate, tick, self.handshake_round_trip, now),
            playback: Playback::new(rate.time_of(tick), now),
        });
        if let Some(report) = message.timing {
            timelines.clock.on_report(tick, report, now);
        }
        if Some(tick) > newest {
            timelines.playback.on_snapshot(&self.snapshots, rate, now);
            reconciliation::acknowledge_presses(&mut self.prediction, message.presses_done);
            self.has_news = true;
        }
        Ok(())
    }

    /// Brings the prediction in line with the newest snapshot: once, however many have arrived together.
    pub fn reconcile(&mut self, now: Seconds) -> Option<Correction> {
        self.guesser.renew_budget();
        if !std::mem::take(&mut self.has_news) {
            return None;
        }
        let share = self.share_of_tick(now);
        let (newest, clock) = (self.snapshots.newest()?, &mut self.timelines.as_mut()?.clock);
        let rate = self.game.tick_rate();
        if clock.is_lost(newest.tick, now) {
            *clock = Clock::new(rate, newest.tick, clock.timing.round_trip, now);
        }
        if self.prediction.present.tick > rate.tick_at(clock.time(now)) + 1 {
            reconciliation::abandon_future(&mut self.prediction, newest.tick);
        }

        if let Some(bump) = self.bump.take_if(|bump| bump.is_ripe(now)) {
            self.prediction.error = bump.error;
        }
        let before = self.prediction.drawn_position(share);
        let replay = self.switches.is_on(Technique::InputReplay);
        let correction = reconciliation::reconcile(&self.game, &mut self.prediction, newest, replay);
        match (before, self.prediction.drawn_position(share)) {
            (Some(before), Some(after)) if correction.is_some() && replay => {
                self.smoothing.hide(after - before, G::SNAP_DISTANCE, now);
            }
            (None, _) => {
                self.smoothing = Smoothing::default();
                self.bump = None;
            }
            _ => {}
        }
        correction.filter(|_| self.switches.is_on(Technique::Prediction))
    }

    /// Makes the prediction of the player's place wrong by `error`. False if the last bump is still under way.
    pub fn bump(&mut self, error: Vec2, now: Seconds) -> bool {
        let is_free = self.bump.is_none() && self.smoothing.offset(now).length() < 0.1 * error.length();
        if is_free {
            self.bump = Some(Bump { error, since: now });
        }
        is_free
    }

    /// The local time at which the next tick falls due. `None` before the first snapshot and after a long silence.
    pub fn next_tick_at(&self) -> Option<Seconds> {
        let next = self.prediction.present.tick + 1;
        let lead = next - self.snapshots.newest()?.tick;
        let may_play = (1..self.game.tick_rate().ticks(MAX_LEAD)).contains(&lead);
        self.timelines.as_ref().filter(|_| may_play).map(|timelines| timelines.clock.due_at(next))
    }

    /// Plays the tick that is due. See [`Prediction::play`].
    pub fn play(&mut self, mut command: Command<G>, now: Seconds) -> Vec<(u64, G::Press)> {
        if !self.switches.is_on(Technique::LagCompensation) {
            command.presses.iter_mut().for_each(|(_, view)| *view = None);
        }
        if let Some(timelines) = &mut self.timelines {
            timelines.clock.on_sent(self.prediction.present.tick + 1, now);
        }
        self.prediction.play(&self.game, command)
    }

    /// What to send after playing.
    pub fn input_message(&self) -> Option<Vec<u8>> {
        Some(wire::encode(&sending::input_message(&self.prediction, self.snapshots.newest()?.tick)))
    }

    pub fn picture(&self, now: Seconds) -> Option<Picture<G>> {
        let (timelines, rate, on) = (self.timelines.as_ref()?, self.game.tick_rate(), |t| self.switches.is_on(t));
        let newest = rate.time_of(self.snapshots.newest()?.tick);
        let time = if on(Technique::Interpolation) { timelines.playback.time(now) } else { newest };
        let view = View::of(time, &self.snapshots, rate, on(Technique::Extrapolation))?;

        let share = self.share_of_tick(now);
        let offset = if on(Technique::Smoothing) { self.smoothing.offset(now) } else { Vec2::ZERO };
        let offset = offset + self.bump.map_or(Vec2::ZERO, |bump| bump.error_at(now));
        let predicted = self.prediction.drawn_position(share).filter(|_| on(Technique::Prediction));
        Some(Picture {
            world: interpolation::picture(&self.game, &self.snapshots, view)?,
            view,
            me: self.prediction.me,
            own_position: predicted.map(|position| position + offset),
            own_time: rate.time_of(self.prediction.present.tick - 1) + f64::from(share) * rate.interval(),
        })
    }

    fn share_of_tick(&self, now: Seconds) -> f32 {
        let (rate, Some(timelines)) = (self.game.tick_rate(), &self.timelines) else { return 1.0 };
        let elapsed = timelines.clock.time(now) - rate.time_of(self.prediction.present.tick);
        (elapsed / rate.interval()).clamp(0.0, 1.0) as f32
    }

    pub fn game(&self) -> &G {
        &self.game
    }

    pub fn prediction(&self) -> &Prediction<G> {
        &self.prediction
    }

    pub fn snapshots(&self) -> &Snapshots<G> {
        &self.snapshots
    }

    pub fn timing(&self) -> Timing {
        self.timelines.as_ref().map(|timelines| timelines.clock.timing).unwrap_or_default()
    }

    pub fn interpolation_delay(&self) -> Seconds {
        self.timelines.as_ref().map_or(0.0, |timelines| timelines.playback.delay)
    }
}

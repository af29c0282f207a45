//! Interpolation and extrapolation: draw everybody else smoothly.
//!
//! **The fault.** Snapshots come less often than frames, unevenly, and sometimes not at all. Draw the newest, and other
//! players stutter.
//!
//! **The cure.** Draw them a moment in the past, where there is a snapshot on either side to blend: [`Playback`]
//! chooses that moment. When the next snapshot is missing all the same, carry on from the last, for a short while.
//!
//! What is drawn is a pure function of a [`View`], so the server can rebuild it for
//! [lag compensation](crate::netcode::server::lag_compensation).

use super::timeline::Timeline;
use crate::Seconds;
use crate::netcode::{Game, Snapshots, Tick, TickRate, recent::Recent};

/// After this long with no news, standing still is a better guess than running on.
pub const MAX_EXTRAPOLATION: Seconds = 0.25;
/// A guess this short is too nearly right to see, so it is not worth any delay to avoid.
const HARMLESS_EXTRAPOLATION: Seconds = 0.03;
const PARTS_OF_A_TICK: u32 = 1024;

/// Names one drawn picture: two snapshots, and how far past the first it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct View {
    pub from: Tick,
    /// The same as `from` when there was nothing newer, and the picture is extrapolated.
    pub to: Tick,
    /// In 1,024ths of a tick. A whole number, so that both sides compute the very same picture.
    pub progress: u32,
}

impl View {
    /// The view of a moment on the server's timeline.
    pub fn of<G: Game>(time: Seconds, snapshots: &Snapshots<G>, rate: TickRate, extrapolate: bool) -> Option<Self> {
        let from = snapshots.at_or_before(rate.tick_at(time))?.tick;
        let to = snapshots.after(from).map_or(from, |next| next.tick);
        let limit = if to > from || extrapolate { Self::longest_progress(from, to, rate) } else { 0 };
        let progress = (time - rate.time_of(from)) / rate.interval() * f64::from(PARTS_OF_A_TICK);
        Some(Self { from, to, progress: (progress as u32).min(limit) })
    }

    pub fn time(self, rate: TickRate) -> Seconds {
        rate.time_of(self.from) + f64::from(self.progress) / f64::from(PARTS_OF_A_TICK) * rate.interval()
    }

    /// Whether [`View::of`] could have made it.
    pub fn is_well_formed(self, rate: TickRate) -> bool {
        self.from <= self.to && self.progress <= Self::longest_progress(self.from, self.to, rate)
    }

    fn longest_progress(from: Tick, to: Tick, rate: TickRate) -> u32 {
        let ticks = if to > from { to - from } else { rate.ticks(MAX_EXTRAPOLATION) };
        ticks as u32 * PARTS_OF_A_TICK
    }
}

/// The world as a view shows it, or `None` if its snapshots are gone.
pub fn picture<G: Game>(game: &G, snapshots: &Snapshots<G>, view: View) -> Option<G::World> {
    let (from, to) = (snapshots.get(view.from)?, snapshots.get(view.to)?);
    let ticks = view.progress as f32 / PARTS_OF_A_TICK as f32;
    if to.tick > from.tick {
        return Some(game.blend(&from.world, &to.world, ticks / (to.tick - from.tick) as f32));
    }
    // The game's own step makes the guess, so nobody is drawn running through a wall.
    let mut before = from.clone();
    before.coast_to(game, from.tick + ticks as i64);
    let mut after = before.clone();
    after.coast_to(game, before.tick + 1);
    Some(game.blend(&before.world, &after.world, ticks.fract()))
}

/// Chooses the moment to draw: as recent as it can be without running out of snapshots.
pub struct Playback {
    timeline: Timeline,
    /// For each arrival, how far the local clock had got past the snapshot that we were making do with.
    waits: Recent,
    /// How far the timeline usually trails a snapshot as it arrives.
    pub delay: Seconds,
}

impl Playback {
    pub fn new(snapshot_time: Seconds, now: Seconds) -> Self {
        let timeline = Timeline::new(now, snapshot_time - HARMLESS_EXTRAPOLATION - now);
        Self { timeline, waits: Recent::default(), delay: 0.0 }
    }

    pub fn time(&self, now: Seconds) -> Seconds {
        self.timeline.at(now)
    }

    /// Call it when `snapshots` has gained a new newest.
    pub fn on_snapshot<G: Game>(&mut self, snapshots: &Snapshots<G>, rate: TickRate, now: Seconds) {
        let times: Vec<_> = snapshots.iter().rev().take(5).map(|snapshot| rate.time_of(snapshot.tick)).collect();
        let [newest, previous, ..] = times[..] else { return };
        // One number that covers the snapshot interval, jitter and loss alike.
        self.waits.add(now, now - previous);
        self.waits.forget_old_link();

        // Cover the usual wait in full. Of the rare long ones, leave to extrapolation what it can hide.
        let interval = times.windows(2).map(|pair| pair[0] - pair[1]).fold(MAX_EXTRAPOLATION, f64::min);
        let wait = self.waits.usual().max(self.waits.recurring() - HARMLESS_EXTRAPOLATION.max(interval));
        self.timeline.steer(now, -wait);
        self.delay += 0.1 * (newest - self.time(now) - self.delay);
    }
}

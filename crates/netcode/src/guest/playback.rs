//! Chooses the moment to [interpolate](crate::interpolation): as recent as it can be without running out of snapshots.

use super::timeline::Timeline;
use crate::delay_stats::DelayStats;
use crate::interpolation::MAX_EXTRAPOLATION;
use crate::{Game, Seconds, Snapshots, TickRate};

/// A guess this short is too nearly right to see, so it is not worth any delay to avoid.
const HARMLESS_EXTRAPOLATION: Seconds = 0.03;
/// A wait that so many lost snapshots would explain is taken for loss, and not for a stall.
const LOSSES_COVERED: f64 = 3.0;
/// The first snapshot may have been resent, and so be far older than those that follow. For this long after it...
const FIRST_GUESS_TIME: Seconds = 1.0;
/// ...a picture that is this far behind jumps. Gliding would take seconds, in which the host would not believe its shots.
const STALE_GAP: Seconds = 0.1;

pub struct Playback {
    timeline: Timeline,
    began: Seconds,
    /// For each arrival, how far the local clock had got past the snapshot that we were making do with.
    waits: DelayStats,
    /// How far the timeline usually trails a snapshot as it arrives.
    pub delay: Seconds,
    /// The usual time from one snapshot to the next.
    pub interval: Seconds,
}

impl Playback {
    pub fn new(snapshot_time: Seconds, now: Seconds) -> Self {
        let timeline = Timeline::new(now, snapshot_time - HARMLESS_EXTRAPOLATION - now);
        Self { timeline, began: now, waits: DelayStats::default(), delay: 0.0, interval: HARMLESS_EXTRAPOLATION }
    }

    pub fn time(&self, now: Seconds) -> Seconds {
        self.timeline.at(now)
    }

    /// Call it when `snapshots` has gained a new newest.
    pub fn on_snapshot<G: Game>(&mut self, snapshots: &Snapshots<G>, rate: TickRate, loss: f32, now: Seconds) {
        let times = Vec::from_iter(snapshots.iter().rev().take(5).map(|snapshot| rate.time_of(snapshot.tick)));
        let [newest, previous, ..] = times[..] else { return };
        // One number that covers the snapshot interval, jitter and loss alike.
        self.waits.add(now, now - previous);
        self.waits.forget_old_link();

        // Cover the usual wait in full. Of the rare long ones, leave to extrapolation what it can hide.
        let shortest_gap = times.windows(2).map(|pair| pair[0] - pair[1]).fold(MAX_EXTRAPOLATION, f64::min);
        let usual = self.waits.usual();
        let mut wait = usual.max(self.waits.worth_covering() - HARMLESS_EXTRAPOLATION.max(shortest_gap));
        if loss > 0.0 {
            // A link that has lost snapshots will lose more.
            let after_losses = self.waits.recurring().min(usual + LOSSES_COVERED * self.interval);
            wait = wait.max(after_losses - HARMLESS_EXTRAPOLATION);
        }
        if now < self.began + FIRST_GUESS_TIME && now - wait > self.time(now) + STALE_GAP {
            self.timeline = Timeline::new(now, -wait);
        }
        self.timeline.steer(now, -wait);
        self.delay += 0.1 * (newest - self.time(now) - self.delay);
        // The oldest of these, since jitter may yet fill a gap among the newest.
        if let [.., later, earlier] = times[..] {
            self.interval += 0.1 * ((later - earlier).min(MAX_EXTRAPOLATION) - self.interval);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::toy::{Line, Toy};
    use crate::{Snapshot, Tick};

    #[test]
    fn a_stale_first_snapshot_does_not_hold_the_picture_back() {
        let rate = Toy.tick_rate();
        let mut snapshots = Snapshots::new(&Toy, 2.0);
        snapshots.insert(Arc::new(Snapshot::new(Tick(0), Line::default())));
        let mut playback = Playback::new(0.0, 0.4);
        for tick in (rate.ticks(0.42)..rate.ticks(0.9)).map(Tick) {
            snapshots.insert(Arc::new(Snapshot::new(tick, Line::default())));
            playback.on_snapshot(&snapshots, rate, 0.0, rate.time_of(tick));
        }
        assert!((0.8..0.9).contains(&playback.time(0.9)), "{}", playback.time(0.9));
    }
}

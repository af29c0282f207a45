//! How the game feels on a link, in figures: a runner zigzags while a watcher shoots at and beside it.
//!
//! Everything is worked out from what was drawn and what the server did, not from what the netcode believes.

use std::f32::consts::FRAC_PI_4;

use glam::Vec2;
use hindsight_netcode::{Endpoint, Link, Seconds};

use super::recording::{Recording, Track};
use crate::arena::{Aim, Controls};
use crate::lab::sim::Sim;
use crate::maps;
use crate::session::MatchConfig;

pub const RUNNER: usize = 0;
pub const WATCHER: usize = 1;
/// In radii.
const ON_PATH: f32 = 0.05;
/// A frame's movement, as a share of the usual, that is no hitch.
const EVEN_PACE: std::ops::RangeInclusive<f32> = 0.4..=1.6;

#[derive(Debug, Clone, Copy)]
pub struct Figures {
    /// From the runner seeing itself at a place to the watcher seeing it there, less the round trip.
    pub added_delay_ms: f64,
    /// The runner's frames that draw it off the path that the server gave it.
    pub own_off_path_pct: f64,
    /// Frames in which the runner stalls, leaps or goes backwards: on its own screen, and on the watcher's.
    pub own_hitch_pct: f64,
    pub remote_hitch_pct: f64,
    pub remote_backwards_frames: usize,
    /// How far from the server's path the watcher draws the runner, in radii.
    pub remote_error_p99: f32,
    pub shots: usize,
    /// Shots that the server ruled otherwise than the watcher's frame showed.
    pub disputed_shots: usize,
}

/// The runner and the watcher, in a practice match.
pub struct Duel {
    pub sim: Sim,
    /// Whether the watcher runs about as it shoots.
    pub watcher_moves: bool,
    dice: fastrand::Rng,
    headings: [f32; 2],
    next_turn: Seconds,
    next_shot: Seconds,
}

impl Duel {
    pub fn config(seed: u64) -> MatchConfig {
        let mut config = MatchConfig::new(maps::built_in("open"), seed);
        config.rules.terms.practice = true;
        config
    }

    /// Joins both players to `sim`. Nothing has run yet, so their clocks and frame rates can still be set.
    pub fn new(mut sim: Sim, link: Link, seed: u64) -> Self {
        sim.host.reports_ticks = true;
        sim.join("Runner", link);
        sim.join("Watcher", link);
        let dice = fastrand::Rng::with_seed(seed);
        Self { sim, watcher_moves: false, dice, headings: [0.0; 2], next_turn: 0.0, next_shot: 0.0 }
    }

    /// Plays for a while, and returns what happened.
    pub fn play(&mut self, seconds: Seconds) -> Recording {
        self.play_with(seconds, |_| {})
    }

    fn play_with(&mut self, seconds: Seconds, mut meddle: impl FnMut(&mut Sim)) -> Recording {
        let mut recording = Recording::default();
        let end = self.sim.now + seconds;
        while self.sim.now < end {
            self.act();
            meddle(&mut self.sim);
            self.sim.run_with(0.004, |sim, player| recording.take(sim, player));
        }
        recording
    }

    /// Plays for `seconds`, and a little longer on either side so that every path and verdict is complete.
    pub fn measure(&mut self, seconds: Seconds) -> Figures {
        self.measure_with(seconds, |_| {})
    }

    /// The same, with `meddle` called every four milliseconds.
    pub fn measure_with(&mut self, seconds: Seconds, meddle: impl FnMut(&mut Sim)) -> Figures {
        let start = self.sim.now;
        let margin = 1.2;
        let mut recording = self.play_with(seconds + 2.0 * margin, meddle);
        for frames in &mut recording.frames {
            frames.retain(|(time, _)| (start + margin..start + margin + seconds).contains(time));
        }
        let runner = self.sim.id(RUNNER);
        let [up, down] = [RUNNER, WATCHER].map(|player| self.sim.guests[player].transport().emulator.link.lag);
        let path = recording.truth(runner);
        let [own, remote] = [RUNNER, WATCHER].map(|viewer| follow(&path, &recording.drawn(viewer, runner)));
        let lead = |samples: &[Sample]| percentile(samples.iter().map(|sample| sample.path_time - sample.time), 0.5);
        let outcomes = recording.outcomes(WATCHER, runner);
        Figures {
            added_delay_ms: 1000.0 * (lead(&own) - lead(&remote) - (up + down) / 2.0),
            own_off_path_pct: percent(own.iter().map(|sample| sample.off > ON_PATH)),
            own_hitch_pct: hitch_percent(&own),
            remote_hitch_pct: hitch_percent(&remote),
            remote_backwards_frames: remote.windows(2).filter(|pair| goes_backwards(pair)).count(),
            remote_error_p99: percentile(remote.iter().map(|sample| sample.off.into()), 0.99) as f32,
            shots: outcomes.len(),
            disputed_shots: outcomes.iter().filter(|(saw, ruled)| Some(*saw) != *ruled).count(),
        }
    }

    fn act(&mut self) -> Option<()> {
        let runner = self.sim.guests[RUNNER].last_frame.as_ref()?;
        let watcher = self.sim.guests[WATCHER].last_frame.as_ref()?;
        let size = runner.rules.arena.size;
        let own = [runner.position(runner.me)?, watcher.position(watcher.me)?];
        let line = watcher.position(runner.me)? - own[WATCHER];

        if self.sim.now >= self.next_turn {
            self.next_turn = self.sim.now + 0.2 + 0.2 * self.dice.f64();
            for (player, home) in [(RUNNER, Vec2::new(0.65, 0.5)), (WATCHER, Vec2::new(0.17, 0.5))] {
                // Turn by 45 or 90 degrees, towards home if that is far.
                let to_home = home * size - own[player];
                let mut turns = [-2.0, -1.0, 1.0, 2.0].map(|eighths| self.headings[player] + eighths * FRAC_PI_4);
                self.dice.shuffle(&mut turns);
                if to_home.length() > 0.12 * size.y {
                    turns.sort_by(|a, b| {
                        Vec2::from_angle(*b).dot(to_home).total_cmp(&Vec2::from_angle(*a).dot(to_home))
                    });
                }
                self.headings[player] = turns[0];
                let runs = player == RUNNER || self.watcher_moves || to_home.length() > 0.2 * size.y;
                let movement = if runs { Vec2::from_angle(turns[0]) } else { Vec2::ZERO };
                let held = self.sim.guests[player].controls();
                self.sim.guests[player].set_controls(Controls { movement, ..held });
            }
        }
        if self.sim.now >= self.next_shot {
            self.next_shot = self.sim.now + 0.2 + 0.02 * self.dice.f64();
            let aim = Aim::Radians(line.to_angle() + (4.0 * self.dice.f32() - 2.0) / line.length());
            for fire in [true, false] {
                let held = self.sim.guests[WATCHER].controls();
                self.sim.guests[WATCHER].set_controls(Controls { aim, fire, ..held });
            }
        }
        Some(())
    }
}

/// A drawn position, placed on the server's path.
pub struct Sample {
    time: Seconds,
    position: Vec2,
    /// When the server had the player at the nearest point of the path.
    path_time: Seconds,
    off: f32,
}

/// Places each drawn position near the one before, since a path crosses itself.
pub fn follow(path: &Track, drawn: &Track) -> Vec<Sample> {
    let nearest = |position: Vec2, from: Seconds, to: Seconds| {
        let first = path.partition_point(|(time, _)| *time < from);
        let last = path.partition_point(|(time, _)| *time < to);
        let candidates = path[first.saturating_sub(1)..(last + 1).min(path.len())].windows(2).map(|pair| {
            let (began, start) = pair[0];
            let (ended, end) = pair[1];
            let share = ((position - start).dot(end - start) / start.distance_squared(end).max(1e-9)).clamp(0.0, 1.0);
            (start.lerp(end, share).distance(position), began + f64::from(share) * (ended - began))
        });
        candidates.min_by(|a, b| a.0.total_cmp(&b.0))
    };
    let mut samples: Vec<Sample> = Vec::new();
    for &(time, position) in drawn {
        let near_last = samples.last().and_then(|last| nearest(position, last.path_time - 0.3, last.path_time + 0.3));
        let found = near_last.filter(|(off, _)| *off < 2.0).or_else(|| nearest(position, time - 0.7, time + 0.5));
        samples.extend(found.map(|(off, path_time)| Sample { time, position, path_time, off }));
    }
    samples
}

fn goes_backwards(pair: &[Sample]) -> bool {
    (pair[0].path_time - pair[1].path_time) as f32 * crate::arena::tuning::RUN_SPEED > ON_PATH
}

pub fn hitch_percent(samples: &[Sample]) -> f64 {
    let pace = |pair: &[Sample]| pair[0].position.distance(pair[1].position) / (pair[1].time - pair[0].time) as f32;
    let usual = 0.95 * crate::arena::tuning::RUN_SPEED;
    percent(samples.windows(2).map(|pair| !EVEN_PACE.contains(&(pace(pair) / usual)) || goes_backwards(pair)))
}

/// NaN if there are no flags.
pub fn percent(flags: impl Iterator<Item = bool>) -> f64 {
    let (set, all) = flags.fold((0, 0_u32), |(set, all), flag| (set + u32::from(flag), all + 1));
    100.0 * f64::from(set) / f64::from(all)
}

/// NaN if there are no values.
pub fn percentile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values.get(((values.len() as f64 - 1.0) * share).round() as usize).copied().unwrap_or(f64::NAN)
}

//! What two players drew and what the server did, kept to be measured.

use glam::Vec2;
use hindsight_netcode::{PlayerId, Seconds};

use crate::arena::{Positions, Verdict, position_in};
use crate::lab::sim::Sim;
use crate::session::{Frame, GuestReport, HostReport};

/// A shot of the beam, as its shooter drew it.
#[derive(Debug, Clone, Copy)]
pub struct DrawnShot {
    pub number: u64,
    pub frame: u64,
    pub origin: Vec2,
    pub direction: Vec2,
}

/// A player's place at each of a series of moments.
pub type Track = Vec<(Seconds, Vec2)>;

/// Times are the simulation's.
#[derive(Default)]
pub struct Recording {
    pub frames: [Vec<(Seconds, Frame)>; 2],
    pub shots: [Vec<DrawnShot>; 2],
    /// After each of the first player's frames, whether they hold a movement key.
    pub is_pushing: Vec<(Seconds, bool)>,
    /// When the first player's link was dropping everything.
    pub outages: Vec<Seconds>,
    pub ticks: Vec<(Seconds, Positions)>,
    pub verdicts: Vec<(Seconds, Verdict)>,
}

impl Recording {
    /// Call it with each new frame. The host has to be reporting its ticks.
    pub fn take(&mut self, sim: &mut Sim, player: usize) {
        if let Some(frames) = self.frames.get_mut(player) {
            frames.push((sim.now, sim.frame(player).clone()));
            for (_, report) in sim.guests[player].reports.drain(..) {
                if let GuestReport::Shot { number, frame, origin, angle } = report {
                    self.shots[player].push(DrawnShot { number, frame, origin, direction: angle.direction() });
                }
            }
        }
        for report in std::mem::take(&mut sim.host.reports) {
            match report {
                HostReport::Tick { time, players } => self.ticks.push((time - sim.host.clock_offset, players)),
                HostReport::Verdict { time, verdict } => self.verdicts.push((time - sim.host.clock_offset, verdict)),
                _ => {}
            }
        }
    }

    /// Adds what followed, and forgets what is older than `oldest`.
    pub fn append(&mut self, mut later: Self, oldest: Seconds) {
        fn join<T>(kept: &mut Vec<(Seconds, T)>, later: &mut Vec<(Seconds, T)>, oldest: Seconds) {
            kept.append(later);
            kept.retain(|(time, _)| *time >= oldest);
        }
        for player in 0..self.frames.len() {
            join(&mut self.frames[player], &mut later.frames[player], oldest);
            let first_frame = self.frames[player].first().map_or(0, |(_, frame)| frame.number);
            self.shots[player].append(&mut later.shots[player]);
            self.shots[player].retain(|shot| shot.frame >= first_frame);
        }
        join(&mut self.is_pushing, &mut later.is_pushing, oldest);
        join(&mut self.ticks, &mut later.ticks, oldest);
        join(&mut self.verdicts, &mut later.verdicts, oldest);
        self.outages.append(&mut later.outages);
        self.outages.retain(|&time| time >= oldest);
    }

    /// Where one player drew another, or themself.
    pub fn drawn(&self, viewer: usize, id: PlayerId) -> Track {
        self.frames[viewer].iter().filter_map(|(time, frame)| Some((*time, frame.position(id)?))).collect()
    }

    /// For each time that the first player, `id`, began to push: where they were drawn, and how long they stayed there.
    pub fn responses(&self, id: PlayerId) -> Vec<(Vec2, Seconds)> {
        let track = self.drawn(0, id);
        let presses = self.is_pushing.windows(2).filter(|pair| !pair[0].1 && pair[1].1).map(|pair| pair[1].0);
        let responses = presses.filter_map(|pressed| {
            let after = &track[track.partition_point(|(time, _)| *time < pressed)..];
            let (_, rest) = *after.first()?;
            let (moved, _) = after.iter().find(|(_, position)| position.distance(rest) > 1e-3)?;
            Some((rest, moved - pressed))
        });
        responses.collect()
    }

    /// For each of a player's frames, how long ago the host's world was as it shows the others.
    pub fn picture_ages(&self, viewer: usize) -> Vec<(Seconds, Seconds)> {
        self.frames[viewer].iter().map(|(time, frame)| (*time, time - frame.view.time(frame.rules.tick_rate))).collect()
    }

    /// Where the server had a player.
    pub fn truth(&self, id: PlayerId) -> Track {
        self.ticks.iter().filter_map(|(time, players)| Some((*time, position_in(players, id)?))).collect()
    }

    /// For each of a player's shots that has a clear answer: whether their frame showed a hit on `target`, and whether
    /// the server ruled one. A shot with no verdict has `None`.
    pub fn outcomes(&self, shooter: usize, target: PlayerId) -> Vec<(bool, Option<bool>)> {
        /// A shot this close to the edge of its target is left out.
        const GRAZE: f32 = 0.01;
        let frames = &self.frames[shooter];
        let outcomes = self.shots[shooter].iter().filter_map(|shot| {
            let (_, frame) = &frames[frames.binary_search_by_key(&shot.frame, |(_, frame)| frame.number).ok()?];
            let offset = frame.position(target)? - shot.origin;
            let along = shot.direction.dot(offset);
            let aside = shot.direction.perp_dot(offset).abs();
            let entry = along - (1.0 - aside * aside).max(0.0).sqrt();
            let saw_hit = along > 0.0 && aside < 1.0 && frame.rules.arena.ray(shot.origin, shot.direction, 1e3) > entry;
            let verdict =
                self.verdicts.iter().find(|(_, verdict)| verdict.player == frame.me && verdict.shot == shot.number);
            ((aside - 1.0).abs() > GRAZE).then_some((saw_hit, verdict.map(|(_, verdict)| verdict.hit == Some(target))))
        });
        outcomes.collect()
    }
}

//! The moments before a death, three ways: the answer to "but I was behind the wall".

use std::collections::VecDeque;

use hindsight_netcode::interpolation::interpolate;
use hindsight_netcode::{Seconds, Snapshots, Tick, View};

use crate::arena::{HitRecord, Player, Positions, Rules, World, position_in};
use crate::session::CLIP_LENGTH;

const CLIP_STEPS: u32 = 60;

/// Three clips of even steps, each ending with the fatal shot.
#[derive(Debug)]
pub struct KillCam {
    pub hit_record: HitRecord,
    pub as_you_saw_it: Vec<Positions>,
    pub as_the_shooter_saw_it: Vec<Positions>,
    pub as_the_server_had_it: Vec<Positions>,
}

#[derive(Default)]
pub struct Recorder {
    /// What was drawn in the last moments of being alive.
    drawn: VecDeque<(Seconds, Positions)>,
    pub hit_record: Option<HitRecord>,
}

impl Recorder {
    /// `instead` stands in for the player of the same id.
    pub fn record(&mut self, world: &World, instead: Option<&Player>, now: Seconds) {
        while self.drawn.pop_front_if(|(at, _)| now - *at > 2.0 * CLIP_LENGTH).is_some() {}
        let place = |player: &Player| (player.id, instead.filter(|it| it.id == player.id).unwrap_or(player).position);
        self.drawn.push_back((now, world.living().map(place).collect()));
    }

    /// Cuts the clips, once the server has sent its record of the hit and the snapshots have caught up with it.
    pub fn cut(&mut self, rules: &Rules, snapshots: &Snapshots<Rules>, died_at: Tick) -> Option<KillCam> {
        let hit_record = self.hit_record.take_if(|hit_record| hit_record.tick == died_at)?;
        let rate = rules.tick_rate;
        // The victim is still alive in the snapshot before the shot, and is carried on from there.
        let at = |time: Seconds| {
            let view = View::of(time.min(rate.time_of(hit_record.tick) - 1e-4), snapshots, rate, false)?;
            interpolate(rules, snapshots, view).as_ref().map(World::positions)
        };
        let shot_time = rate.time_of(hit_record.tick);
        let (last_drawn, _) = self.drawn.back()?;
        let steps = || (0..=CLIP_STEPS).rev().map(|step| CLIP_LENGTH * f64::from(step) / f64::from(CLIP_STEPS));

        let as_you_saw_it = steps().map(|before| self.drawn_at(last_drawn - before)).collect();
        let as_the_server_had_it: Vec<_> = steps().map(|before| at(shot_time - before)).collect::<Option<_>>()?;
        // A shooter sees themself in the present and everybody else in the past. The last step is the server's own
        // rebuild of their screen.
        let mut as_the_shooter_saw_it: Vec<_> =
            steps().map(|before| at(shot_time - hit_record.rewound - before)).collect::<Option<_>>()?;
        *as_the_shooter_saw_it.last_mut()? = hit_record.seen.clone();
        for (step, (seen, truth)) in (0..).zip(as_the_shooter_saw_it.iter_mut().zip(&as_the_server_had_it)) {
            let is_muzzle = step == CLIP_STEPS && !hit_record.weapon.is_rocket();
            // A shot from off the screen starts at its edge, where nobody stood.
            let is_muzzle = is_muzzle && position_in(truth, hit_record.shooter).is_some();
            let shooter = if is_muzzle { Some(hit_record.origin()) } else { position_in(truth, hit_record.shooter) };
            seen.retain(|(id, _)| *id != hit_record.shooter);
            seen.extend(shooter.map(|position| (hit_record.shooter, position)));
        }
        Some(KillCam { hit_record, as_you_saw_it, as_the_shooter_saw_it, as_the_server_had_it })
    }

    fn drawn_at(&self, time: Seconds) -> Positions {
        let after = self.drawn.partition_point(|(at, _)| *at < time).min(self.drawn.len() - 1);
        let (start, from) = &self.drawn[after.saturating_sub(1)];
        let (end, to) = &self.drawn[after];
        let share = ((time - start) / (end - start).max(1e-6)).clamp(0.0, 1.0) as f32;
        to.iter().map(|&(id, position)| (id, position_in(from, id).unwrap_or(position).lerp(position, share))).collect()
    }
}

//! Keeps the latest kill, to be shown to everybody if it was the round's last.

use hindsight_netcode::{PlayerId, Seconds};

use super::Match;
use crate::arena::tuning::RADIUS;
use crate::arena::{HitRecord, Kill, Player, Positions};
use crate::session::{CLIP_LENGTH, REPLAY_STEPS, Replay};

const BYSTANDER_REACH: f32 = 30.0 * RADIUS;
const MAX_BYSTANDERS: usize = 8;

impl Match {
    pub(super) fn cut_replay(&self, kill: Kill, shot: Option<&HitRecord>) -> Option<Replay> {
        let world = self.world();
        let rate = self.rules().tick_rate;
        let scene = world.player(kill.victim)?.position;
        let near = world.living().filter(|other| other.position.distance(scene) < BYSTANDER_REACH);
        let bystanders = near.map(|other| other.id).filter(|&id| id != kill.killer).take(MAX_BYSTANDERS);
        let others = Vec::from_iter(bystanders.chain([kill.victim]));
        // A shooter sees themself in the present, and everybody else in the past.
        let rewound = shot.map_or(0.0, |shot| shot.rewound);
        let place = |id: PlayerId, before: Seconds| {
            let then = self.host.history().at_or_before(world.tick - rate.ticks(before).max(1))?;
            then.world.player(id).filter(|player| player.is_alive()).map(|it: &Player| (id, it.position))
        };
        let moment = |step: u32| -> Positions {
            let before = CLIP_LENGTH * f64::from(step) / f64::from(REPLAY_STEPS);
            let killer = place(kill.killer, before).filter(|_| kill.killer != kill.victim);
            others.iter().filter_map(|&id| place(id, before + rewound)).chain(killer).collect()
        };
        let shot = shot.map(|shot| HitRecord { seen: Vec::new(), ..shot.clone() });
        Some(Replay { kill, shot, clip: (0..=REPLAY_STEPS).rev().map(moment).collect() })
    }
}

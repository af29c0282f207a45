//! The local player's rockets.
//!
//! They are flown here from the press, on the player's own timeline, and the server's copies are never drawn. So a
//! rocket cannot leap or double, and the server, which flies it against the same pictures, finds the same hit.

use hindsight_netcode::Seconds;

use super::{DrawnRocket, Effect};
use crate::arena::{Player, Rocket, Rules, World};

#[derive(Default)]
pub struct OwnRockets {
    /// Each with the time up to which it has flown.
    flying: Vec<(Rocket, Seconds)>,
}

impl OwnRockets {
    pub fn launch(&mut self, rocket: Rocket, rules: &Rules) {
        // With no frames being drawn, as in a minimised window, nothing else would ever end a flight.
        self.flying.retain(|(earlier, _)| rules.tick_rate.seconds(rocket.fired_at - earlier.fired_at) < 5.0);
        self.flying.push((rocket, rocket.launch_time(rules.tick_rate)));
    }

    /// Flies them on to `time` among the players as drawn, and returns the blasts.
    pub fn fly(&mut self, rules: &Rules, drawn: &World, owner: &Player, time: Seconds) -> Vec<Effect> {
        let mut blasts = Vec::new();
        self.flying.retain_mut(|(rocket, flown_until)| {
            let span = (*flown_until, time.max(*flown_until));
            *flown_until = span.1;
            let impact = rocket.impact(&rules.arena, drawn, owner, span, rules.tick_rate);
            blasts.extend(impact.as_ref().map(|impact| Effect::Blast { weapon: rocket.weapon, at: impact.end() }));
            impact.is_none()
        });
        blasts
    }

    pub fn drawn(&self, rules: &Rules) -> impl Iterator<Item = DrawnRocket> {
        self.flying.iter().map(|(rocket, time)| drawn(rocket, rules, *time))
    }
}

pub fn drawn(rocket: &Rocket, rules: &Rules, time: Seconds) -> DrawnRocket {
    DrawnRocket {
        owner: rocket.owner,
        weapon: rocket.weapon,
        position: rocket.position(&rules.arena, time, rules.tick_rate),
        angle: rocket.angle,
    }
}

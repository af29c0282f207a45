//! Aiming as people do: from a glance that is a little old, with a hand that wanders and takes time to turn.

use glam::Vec2;
use hindsight_netcode::{PlayerId, Seconds};

use super::Talent;
use crate::arena::tuning::{Attack, RADIUS};
use crate::arena::{Angle, Player, Weapon};

#[derive(Clone, Copy)]
struct Glance {
    who: PlayerId,
    position: Vec2,
    velocity: Vec2,
    at: Seconds,
}

#[derive(Default)]
pub struct Aimer {
    pub angle: Angle,
    glance: Option<Glance>,
    noticed_at: Seconds,
    tremor: f32,
}

impl Aimer {
    /// Turns towards a place, with nobody to shoot at.
    pub fn look(&mut self, direction: Vec2, talent: &Talent, dt: f32) {
        self.glance = None;
        if direction != Vec2::ZERO {
            self.turn(Angle::of(direction), talent, dt);
        }
    }

    /// Follows a target, and says whether to fire.
    pub fn track(
        &mut self,
        (me, weapon): (&Player, Weapon),
        target: &Player,
        talent: &Talent,
        dice: &mut fastrand::Rng,
        (now, dt): (Seconds, f32),
    ) -> bool {
        let is_new = self.glance.is_none_or(|glance| glance.who != target.id);
        if is_new {
            self.noticed_at = now;
        }
        let glance = self.glance.filter(|glance| !is_new && now - glance.at < talent.reaction).unwrap_or_else(|| {
            self.tremor = talent.tremor * (dice.f32() + dice.f32() - 1.0);
            Glance { who: target.id, position: target.position, velocity: target.velocity, at: now }
        });
        self.glance = Some(glance);

        // A target that has turned since the glance is not where the bot believes.
        let distance = me.position.distance(glance.position);
        let flight = if let Attack::Rocket { speed, .. } = weapon.stats().attack { distance / speed } else { 0.0 };
        let believed =
            glance.position + glance.velocity * ((now - glance.at) as f32 + 0.7 * flight + 1.0 / talent.agility);
        let wanted = Angle::from_radians((believed - me.position).to_angle() + self.tremor);
        self.turn(wanted, talent, dt);

        let is_lined_up =
            self.angle.direction().angle_to(glance.position - me.position).abs() < 0.35 + 4.0 * RADIUS / distance;
        now - self.noticed_at > 1.5 * talent.reaction && is_lined_up && distance < weapon.stats().range
    }

    fn turn(&mut self, wanted: Angle, talent: &Talent, dt: f32) {
        self.angle = self.angle.towards(wanted, (talent.agility * dt).min(1.0));
    }
}

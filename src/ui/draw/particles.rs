//! Whatever fades: beams, sparks and rings.

use egui::Color32;
use glam::Vec2;
use hindsight_netcode::Seconds;

use super::Pen;
use super::mesh::MeshBuilder;
use crate::ui::theme::faded;

/// Past this the oldest go early, which bounds the cost of a frame in any crowd.
const MAX_PARTICLES: usize = 500;

pub enum Kind {
    Beam { to: Vec2, width: f32 },
    Spark { travel: Vec2 },
    Ring { from: f32, to: f32 },
    Glow { radius: f32 },
}

struct Particle {
    kind: Kind,
    at: Vec2,
    colour: Color32,
    born: Seconds,
    life: Seconds,
}

#[derive(Default)]
pub struct Particles {
    all: std::collections::VecDeque<Particle>,
    dice: fastrand::Rng,
    pub now: Seconds,
}

impl Particles {
    pub fn add(&mut self, kind: Kind, at: Vec2, colour: Color32, life: Seconds) {
        if self.all.len() == MAX_PARTICLES {
            self.all.pop_front();
        }
        self.all.push_back(Particle { kind, at, colour, born: self.now, life });
    }

    pub fn sparks(&mut self, at: Vec2, colour: Color32, count: usize, reach: f32) {
        for _ in 0..count {
            let travel =
                Vec2::from_angle(self.dice.f32() * std::f32::consts::TAU) * reach * (0.3 + 0.7 * self.dice.f32());
            let life = (0.16 + 0.05 * f64::from(reach)) * (0.7 + 0.6 * self.dice.f64());
            self.add(Kind::Spark { travel }, at, colour, life);
        }
    }

    pub fn advance(&mut self, now: Seconds) {
        self.now = now;
        self.all.retain(|particle| (0.0..particle.life).contains(&(now - particle.born)));
    }

    pub fn draw(&self, pen: &Pen) {
        let is_shown =
            |particle: &&Particle| matches!(particle.kind, Kind::Beam { .. }) || pen.camera.sees(particle.at);
        MeshBuilder::draw(pen, |mesh| {
            for particle in self.all.iter().filter(is_shown) {
                particle.draw(pen, mesh, ((self.now - particle.born) / particle.life) as f32);
            }
        });
    }
}

impl Particle {
    /// `age` runs from 0 to 1.
    fn draw(&self, pen: &Pen, mesh: &mut MeshBuilder, age: f32) {
        let at = self.at;
        let left = 1.0 - age;
        let colour = faded(self.colour, left);
        match self.kind {
            Kind::Beam { to, width } => {
                let core = faded(self.colour.lerp_to_gamma(Color32::WHITE, 0.7 * left), 1.5 * left);
                mesh.streak(at, to, 1.8 * width, faded(colour, 0.5));
                mesh.streak(at, to, width * (0.4 + 0.4 * left), core);
            }
            Kind::Spark { travel } => {
                let head = at + travel * (eased(age) + 0.02);
                let aside = travel.normalize_or_zero().perp() * 0.13;
                mesh.polygon(&[head + aside, at + travel * eased(age - 0.18), head - aside], colour);
            }
            Kind::Ring { from, to } => pen.ring(at, from + (to - from) * eased(age), 0.08 + 0.25 * left, colour),
            Kind::Glow { radius } => mesh.glow(at, 1.2 * radius * (0.5 + 0.5 * eased(age)), colour),
        }
    }
}

/// Quick at first, and slow at the end.
fn eased(age: f32) -> f32 {
    1.0 - (1.0 - age.max(0.0)).powi(3)
}

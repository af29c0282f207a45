//! Whatever fades: beams, sparks and rings.

use egui::Color32;
use glam::Vec2;
use hindsight_netcode::Seconds;

use super::Pen;
use super::sheet::Sheet;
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
        for particle in &self.all {
            let (at, age) = (particle.at, ((self.now - particle.born) / particle.life) as f32);
            let (left, eased) = (1.0 - age, |age: f32| 1.0 - (1.0 - age.max(0.0)).powi(3));
            let colour = faded(particle.colour, left);
            match particle.kind {
                Kind::Beam { to, width } => {
                    pen.line(at, to, 2.6 * width, faded(colour, 0.18));
                    pen.line(at, to, width * (0.4 + 0.6 * left), colour);
                    pen.line(at, to, 0.35 * width * left, faded(Color32::WHITE, left));
                }
                _ if !pen.camera.sees(at) => {}
                Kind::Spark { travel } => {
                    pen.line(at + travel * eased(age - 0.14), at + travel * (eased(age) + 0.02), 0.17, colour)
                }
                Kind::Ring { from, to } => pen.ring(at, from + (to - from) * eased(age), 0.08 + 0.25 * left, colour),
                Kind::Glow { radius } => {
                    Sheet::draw(pen, |sheet| sheet.glow(at, 1.3 * radius * (0.5 + 0.5 * eased(age)), colour));
                }
            }
        }
    }
}

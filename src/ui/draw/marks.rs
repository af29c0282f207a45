//! What a fight leaves on the floor, for a while.

use std::collections::VecDeque;

use egui::Color32;
use glam::Vec2;
use hindsight_netcode::Seconds;

use super::sheet::Sheet;
use crate::ui::camera::Camera;
use crate::ui::theme::faded;

const MAX_MARKS: usize = 80;
const LIFE: Seconds = 14.0;

struct Mark {
    at: Vec2,
    radius: f32,
    colour: Color32,
    made: Seconds,
}

#[derive(Default)]
pub struct Marks {
    all: VecDeque<Mark>,
    dice: fastrand::Rng,
}

impl Marks {
    pub fn scorch(&mut self, at: Vec2, radius: f32, now: Seconds) {
        self.add(Mark { at, radius, colour: Color32::from_black_alpha(200), made: now });
    }

    /// Drops of paint, out to `reach`.
    pub fn splash(&mut self, at: Vec2, colour: Color32, drops: usize, reach: f32, now: Seconds) {
        for _ in 0..drops {
            let angle = self.dice.f32() * std::f32::consts::TAU;
            let out = self.dice.f32();
            let at = at + Vec2::from_angle(angle) * out * reach;
            self.add(Mark { at, radius: 0.25 * reach * (1.3 - out), colour: faded(colour, 0.45), made: now });
        }
    }

    fn add(&mut self, mark: Mark) {
        self.all.truncate(MAX_MARKS - 1);
        self.all.push_front(mark);
    }

    pub fn clear(&mut self) {
        self.all.clear();
    }

    pub fn draw(&self, sheet: &mut Sheet, camera: Camera, now: Seconds) {
        // In a crowd they go early, and so fade by their place in the line as well.
        for (place, mark) in self.all.iter().enumerate().filter(|(_, mark)| camera.sees(mark.at)) {
            let left = ((1.0 - (now - mark.made) / LIFE) as f32).min(1.0 - place as f32 / MAX_MARKS as f32);
            if left > 0.0 {
                sheet.glow(mark.at, mark.radius, faded(mark.colour, 2.0 * left));
            }
        }
    }
}

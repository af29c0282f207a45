//! What a fight leaves on the floor, for a while.

use std::collections::VecDeque;

use egui::Color32;
use glam::Vec2;
use hindsight_netcode::Seconds;

use super::mesh::MeshBuilder;
use crate::arena::Arena;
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
    pub fn scorch(&mut self, arena: &Arena, at: Vec2, radius: f32, now: Seconds) {
        self.add(arena, Mark { at, radius, colour: Color32::from_black_alpha(200), made: now });
    }

    /// Drops of paint, out to `reach`.
    pub fn splash(&mut self, arena: &Arena, at: Vec2, colour: Color32, drops: usize, reach: f32, now: Seconds) {
        for _ in 0..drops {
            let angle = self.dice.f32() * std::f32::consts::TAU;
            let out = self.dice.f32();
            let at = at + Vec2::from_angle(angle) * out * reach;
            self.add(arena, Mark { at, radius: 0.25 * reach * (1.3 - out), colour: faded(colour, 0.45), made: now });
        }
    }

    /// It is moved and shrunk to keep off the walls, over which it would be drawn.
    fn add(&mut self, arena: &Arena, mut mark: Mark) {
        if arena.is_in_wall(mark.at) || arena.is_over_pit(mark.at) {
            return;
        }
        let ways = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];
        let reaches = ways.map(|way| way * arena.ray(mark.at, way, mark.radius));
        mark.at += reaches.into_iter().sum::<Vec2>() / 2.0;
        let room = ways.map(|way| arena.ray(mark.at, way, mark.radius)).into_iter().fold(f32::MAX, f32::min);
        // Its rim is too faint to matter.
        mark.radius = mark.radius.min(1.25 * room);
        self.all.truncate(MAX_MARKS - 1);
        self.all.push_front(mark);
    }

    pub fn clear(&mut self) {
        self.all.clear();
    }

    pub fn draw(&self, mesh: &mut MeshBuilder, camera: Camera, now: Seconds) {
        // In a crowd they go early, and so fade by their place in the line as well.
        for (place, mark) in self.all.iter().enumerate().filter(|(_, mark)| camera.sees(mark.at)) {
            let left = ((1.0 - (now - mark.made) / LIFE) as f32).min(1.0 - place as f32 / MAX_MARKS as f32);
            if left > 0.0 {
                mesh.glow(mark.at, mark.radius, faded(mark.colour, 2.0 * left));
            }
        }
    }
}

//! The rules of a tiny game: roll over the coin, or click on another ball, to score. They know nothing of a network.

use glam::Vec2;
use serde::{Deserialize, Serialize};

pub const FIELD: Vec2 = Vec2::new(640.0, 400.0);
pub const RADIUS: f32 = 20.0;
pub const TICKS_A_SECOND: u16 = 60;
const SPEED: f32 = 300.0;
const GRIP: f32 = 30.0;
const COINS: [[f32; 2]; 4] = [[560.0, 200.0], [80.0, 60.0], [320.0, 340.0], [500.0, 70.0]];

/// Which way a player pushes: -1, 0 or 1 on each axis.
pub type Push = [i8; 2];

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Ball {
    pub id: u16,
    pub position: Vec2,
    pub velocity: Vec2,
    pub push: Push,
    pub score: u8,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct World {
    pub balls: Vec<Ball>,
    coins_taken: u8,
}

impl World {
    pub fn add_ball(&mut self, id: u16) {
        let position = Vec2::new(80.0, 100.0 * f32::from(1 + (id + 2) % 3));
        self.balls.push(Ball { id, position, ..Ball::default() });
    }

    pub fn ball(&mut self, id: u16) -> Option<&mut Ball> {
        self.balls.iter_mut().find(|ball| ball.id == id)
    }

    pub fn coin(&self) -> Vec2 {
        COINS[usize::from(self.coins_taken) % COINS.len()].into()
    }

    pub fn steer(&mut self, id: u16, push: Push) {
        self.ball(id).into_iter().for_each(|ball| ball.push = push);
    }

    pub fn step(&mut self) {
        for ball in &mut self.balls {
            let wanted = Vec2::from(ball.push.map(f32::from)).normalize_or_zero() * SPEED;
            ball.velocity = ball.velocity.move_towards(wanted, GRIP);
            let moved = ball.position + ball.velocity / f32::from(TICKS_A_SECOND);
            ball.position = moved.clamp(Vec2::splat(RADIUS), FIELD - RADIUS);
        }
        if let Some(ball) = self.balls.iter().find(|ball| ball.position.distance(self.coin()) < 1.5 * RADIUS) {
            self.coins_taken = self.coins_taken.wrapping_add(1);
            self.score(ball.id);
        }
    }

    /// Whether a click by `id` lands on somebody else.
    pub fn is_tag(&self, id: u16, click: Vec2) -> bool {
        self.balls.iter().any(|ball| ball.id != id && ball.position.distance(click) < RADIUS)
    }

    pub fn score(&mut self, id: u16) {
        self.ball(id).into_iter().for_each(|ball| ball.score = ball.score.wrapping_add(1));
    }
}

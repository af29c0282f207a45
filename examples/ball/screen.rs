//! The ball game's window: keys and clicks in, discs out.

#[path = "../common/canvas.rs"]
mod canvas;

use anyhow::Result;
use glam::Vec2;
use sdl2::event::Event;
use sdl2::keyboard::Scancode::{Down, Left, Right, Up};

use self::canvas::{Canvas, OTHERS, OWN, YELLOW};
use super::rules::{FIELD, Push, RADIUS, World};

pub struct Screen(Canvas);

impl Screen {
    pub fn open() -> Result<Self> {
        Canvas::open(FIELD).map(Self)
    }

    /// The arrows that are held, and the clicks since the last call. `None` once the window is closed.
    pub fn read(&mut self) -> Option<(Push, Vec<Vec2>)> {
        let clicks = self.0.events()?.into_iter().filter_map(|event| match event {
            Event::MouseButtonDown { x, y, .. } => Some(Vec2::new(x as f32, y as f32)),
            _ => None,
        });
        Some(([self.0.axis(Left, Right), self.0.axis(Up, Down)], clicks.collect()))
    }

    pub fn draw(&mut self, world: &World, me: u16) -> Result<()> {
        self.0.disc(world.coin(), RADIUS / 2.0, YELLOW)?;
        for ball in &world.balls {
            self.0.disc(ball.position, RADIUS, if ball.id == me { OWN } else { OTHERS })?;
        }
        let scores = Vec::from_iter(world.balls.iter().map(|ball| ball.score.to_string()));
        self.0.show(&format!("Arrows roll, a click tags. Balls: {}", scores.join(" to ")))
    }
}

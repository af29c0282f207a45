//! The ball game's window: keys and clicks in, discs out.

use anyhow::{Error, Result};
use glam::Vec2;
use sdl2::event::Event;
use sdl2::keyboard::Scancode::{Down, Left, Right, Up};

use super::rules::{FIELD, Push, RADIUS, World};

pub struct Screen {
    canvas: sdl2::render::WindowCanvas,
    events: sdl2::EventPump,
}

impl Screen {
    pub fn open() -> Result<Self> {
        let sdl = sdl2::init().map_err(Error::msg)?;
        let window = sdl.video().map_err(Error::msg)?.window("Balls", FIELD.x as u32, FIELD.y as u32).build()?;
        let canvas = window.into_canvas().present_vsync().build()?;
        Ok(Self { canvas, events: sdl.event_pump().map_err(Error::msg)? })
    }

    /// The arrows that are held, and the clicks since the last call. `None` once the window is closed.
    pub fn read(&mut self) -> Option<(Push, Vec<Vec2>)> {
        let mut clicks = Vec::new();
        for event in self.events.poll_iter() {
            match event {
                Event::Quit { .. } => return None,
                Event::MouseButtonDown { x, y, .. } => clicks.push(Vec2::new(x as f32, y as f32)),
                _ => {}
            }
        }
        let held = |key| i8::from(self.events.keyboard_state().is_scancode_pressed(key));
        Some(([held(Right) - held(Left), held(Down) - held(Up)], clicks))
    }

    pub fn draw(&mut self, world: &World, me: u16) -> Result<()> {
        let scores = Vec::from_iter(world.balls.iter().map(|ball| ball.score.to_string()));
        self.canvas.window_mut().set_title(&format!("Arrows roll, a click tags. Balls: {}", scores.join(" to ")))?;
        self.canvas.set_draw_color((16, 20, 31));
        self.canvas.clear();
        self.disc(world.coin(), RADIUS / 2.0, (255, 200, 87))?;
        for ball in &world.balls {
            self.disc(ball.position, RADIUS, if ball.id == me { (63, 224, 208) } else { (255, 138, 61) })?;
        }
        self.canvas.present();
        // Where vsync is missing, this keeps the loop from taking a whole core.
        std::thread::sleep(std::time::Duration::from_millis(3));
        Ok(())
    }

    fn disc(&mut self, centre: Vec2, radius: f32, colour: (u8, u8, u8)) -> Result<()> {
        self.canvas.set_draw_color(colour);
        (-radius as i32..radius as i32).map(|row| row as f32).try_for_each(|row| {
            let half = (radius * radius - (row + 0.5).powi(2)).sqrt();
            let line = sdl2::rect::FRect::new(centre.x - half, centre.y + row, 2.0 * half, 1.0);
            self.canvas.fill_frect(line).map_err(Error::msg)
        })
    }
}

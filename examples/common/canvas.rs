//! The little that the examples need of a window.

use anyhow::{Error, Result};
use glam::Vec2;
use sdl2::event::Event;
use sdl2::keyboard::Scancode;
use sdl2::rect::FRect;

type Colour = (u8, u8, u8);
pub const OWN: Colour = (63, 224, 208);
pub const OTHERS: Colour = (255, 138, 61);
pub const YELLOW: Colour = (255, 200, 87);
const FLOOR: Colour = (16, 20, 31);

pub struct Canvas {
    canvas: sdl2::render::WindowCanvas,
    events: sdl2::EventPump,
}

impl Canvas {
    pub fn open(size: Vec2) -> Result<Self> {
        let sdl = sdl2::init().map_err(Error::msg)?;
        let window = sdl.video().map_err(Error::msg)?.window("Joining", size.x as u32, size.y as u32).build()?;
        let canvas = window.into_canvas().present_vsync().build()?;
        Ok(Self { canvas, events: sdl.event_pump().map_err(Error::msg)? })
    }

    /// Those since the last call. `None` once the window is closed.
    pub fn events(&mut self) -> Option<Vec<Event>> {
        // Where vsync is missing, this keeps the loop from taking a whole core.
        std::thread::sleep(std::time::Duration::from_millis(3));
        self.events.poll_iter().map(|event| (!matches!(event, Event::Quit { .. })).then_some(event)).collect()
    }

    /// -1, 0 or 1, by which of two keys is held.
    pub fn axis(&self, less: Scancode, more: Scancode) -> i8 {
        let held = |key| i8::from(self.events.keyboard_state().is_scancode_pressed(key));
        held(more) - held(less)
    }

    pub fn rectangle(&mut self, centre: Vec2, half: Vec2, colour: Colour) -> Result<()> {
        self.canvas.set_draw_color(colour);
        let corner = centre - half;
        self.canvas.fill_frect(FRect::new(corner.x, corner.y, 2.0 * half.x, 2.0 * half.y)).map_err(Error::msg)
    }

    pub fn disc(&mut self, centre: Vec2, radius: f32, colour: Colour) -> Result<()> {
        (-radius as i32..radius as i32).map(|row| row as f32 + 0.5).try_for_each(|row| {
            self.rectangle(centre + Vec2::Y * row, Vec2::new((radius * radius - row * row).sqrt(), 0.5), colour)
        })
    }

    /// Shows what has been drawn, and starts afresh.
    pub fn show(&mut self, title: &str) -> Result<()> {
        self.canvas.window_mut().set_title(title)?;
        self.canvas.present();
        self.canvas.set_draw_color(FLOOR);
        self.canvas.clear();
        Ok(())
    }
}

//! The window: input, drawing, sound and menus. Nothing else uses SDL.

mod app;
pub mod camera;
pub mod chat_log;
mod display;
pub mod draw;
mod fonts;
mod gamepad;
mod input;
pub mod keys;
mod lab;
pub mod play;
mod reading_order;
mod renderer;
mod screen_fit;
mod screens;
pub mod settings;
mod shell;
mod sound;
pub mod synth;
mod task;
pub mod theme;
mod typing;

use anyhow::Result;
use hindsight_netcode::{Link, Seconds, TickRate, clock};
use sdl2::event::Event;

use self::app::App;
pub use self::display::Display;
pub use self::shell::Launch;
use crate::reach::Destination;
use crate::runtime::Hosting;

/// A screen that is at rest is still looked at this often, for signals and for news from other threads.
const IDLE_WAKE: Seconds = 0.2;

/// What the window shows first.
pub enum Opening {
    Menu,
    Host(Box<Hosting>),
    Join(Destination),
    Lab { link: Link, tick_rate: TickRate },
}

/// Runs until the window is closed, or the run is stopped.
pub fn run(mut display: Display, opening: Opening, launch: Launch) -> Result<()> {
    let mut app = App::new(&display, opening, launch);
    let mut next_frame = clock::now();
    let mut redraw_at = clock::now();
    while !app.is_done() {
        app.shell.launch.trace.check(app.shell.hosting.as_ref())?;
        // Events are handled as they come, so a key press waits for no frame.
        redraw_at = if display.wants_redraw() { 0.0 } else { redraw_at };
        let due = if display.is_minimised() { f64::MAX } else { next_frame.max(redraw_at) };
        if let Some(event) = display.next_event(due.min(clock::now() + IDLE_WAKE)) {
            if matches!(event, Event::Quit { .. }) && display.is_minimised() {
                display.restore();
            }
            app.handle(&event, &mut display);
            redraw_at = 0.0;
        } else if clock::now() >= due {
            display.apply(&app.shell.settings, app.shell.launch.fps);
            next_frame = (next_frame + display.frame_interval()).max(clock::now());
            let rest = display.draw(|ui| app.show(ui))?;
            display.hold_pointer(app.is_aiming());
            redraw_at = clock::now() + rest;
        }
    }
    drop(display);
    app.finish()
}

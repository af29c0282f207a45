//! Gamepads, which may be plugged in at any time.

use glam::Vec2;
use sdl2::GameControllerSubsystem;
use sdl2::controller::{Axis, Button, GameController};
use sdl2::event::Event;
use sdl2::keyboard::{Keycode, Mod, Scancode};

const DEAD_ZONE: f32 = 0.22;

#[derive(Debug, Default, PartialEq)]
pub struct PadState {
    pub movement: Vec2,
    /// Zero while the stick is at rest.
    pub aim: Vec2,
    pub fire: bool,
    pub dash: bool,
    pub swap: bool,
    pub scores: bool,
}

pub struct Gamepads {
    subsystem: Option<GameControllerSubsystem>,
    open: Vec<GameController>,
    /// Followed by events rather than polled, so that a press shorter than a frame still shows.
    axes: [f32; 6],
    buttons: Vec<Button>,
}

impl Gamepads {
    pub fn new(sdl: &sdl2::Sdl) -> Self {
        let subsystem = sdl.game_controller().inspect_err(|error| log::warn!("No gamepads: {error}")).ok();
        Self { subsystem, open: Vec::new(), axes: [0.0; 6], buttons: Vec::new() }
    }

    pub fn handle(&mut self, event: &Event) {
        match *event {
            Event::ControllerDeviceAdded { which, .. } => {
                self.open.extend(self.subsystem.as_ref().and_then(|pads| pads.open(which).ok()))
            }
            Event::ControllerDeviceRemoved { which, .. } => {
                self.open.retain(|pad| pad.instance_id() != which);
                self.release();
            }
            Event::ControllerAxisMotion { axis, value, .. } => {
                self.axes[axis as usize] = f32::from(value) / f32::from(i16::MAX)
            }
            Event::ControllerButtonDown { button, .. } => self.buttons.push(button),
            Event::ControllerButtonUp { button, .. } => self.buttons.retain(|&held| held != button),
            _ => {}
        }
    }

    pub fn release(&mut self) {
        self.axes.fill(0.0);
        self.buttons.clear();
    }

    pub fn state(&self) -> PadState {
        let stick = |x: Axis, y: Axis| {
            let (direction, tilt) = Vec2::new(self.axes[x as usize], self.axes[y as usize]).normalize_and_length();
            direction * ((tilt - DEAD_ZONE) / (0.9 - DEAD_ZONE)).clamp(0.0, 1.0)
        };
        let pulled = |trigger: Axis| self.axes[trigger as usize] > 0.3;
        let held = |button| self.buttons.contains(&button);
        PadState {
            movement: stick(Axis::LeftX, Axis::LeftY),
            aim: stick(Axis::RightX, Axis::RightY),
            fire: pulled(Axis::TriggerRight) || held(Button::RightShoulder),
            dash: pulled(Axis::TriggerLeft) || held(Button::A),
            swap: held(Button::LeftShoulder) || held(Button::Y),
            scores: held(Button::Back),
        }
    }
}

/// In menus, a gamepad's buttons stand for keys. In play, only Start does.
pub fn as_key(event: &Event, is_playing: bool) -> Option<Event> {
    let (&Event::ControllerButtonDown { button, .. } | &Event::ControllerButtonUp { button, .. }) = event else {
        return None;
    };
    let (scancode, keycode, keymod) = match button {
        Button::Start => (Scancode::Escape, Keycode::Escape, Mod::NOMOD),
        _ if is_playing => return None,
        Button::B => (Scancode::Escape, Keycode::Escape, Mod::NOMOD),
        Button::A => (Scancode::Return, Keycode::Return, Mod::NOMOD),
        Button::DPadDown => (Scancode::Tab, Keycode::Tab, Mod::NOMOD),
        Button::DPadUp => (Scancode::Tab, Keycode::Tab, Mod::LSHIFTMOD),
        Button::DPadLeft => (Scancode::Left, Keycode::Left, Mod::NOMOD),
        Button::DPadRight => (Scancode::Right, Keycode::Right, Mod::NOMOD),
        _ => return None,
    };
    let timestamp = 0;
    let window_id = 0;
    let scancode = Some(scancode);
    let keycode = Some(keycode);
    let repeat = false;
    Some(match event {
        Event::ControllerButtonDown { .. } => {
            Event::KeyDown { timestamp, window_id, keycode, scancode, keymod, repeat }
        }
        _ => Event::KeyUp { timestamp, window_id, keycode, scancode, keymod, repeat },
    })
}

#[cfg(test)]
mod tests {
    use sdl2::sys;

    use super::*;

    #[test]
    fn a_gamepad_plugged_in_later_plays_and_lets_go_when_pulled_out() {
        sdl2::hint::set("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1");
        let sdl = sdl2::init().unwrap();
        let mut pads = Gamepads::new(&sdl);
        let mut events = sdl.event_pump().unwrap();
        let mut settle = || {
            for event in events.poll_iter() {
                pads.handle(&event);
            }
            pads.state()
        };
        assert_eq!(settle(), PadState::default());

        // SAFETY: SDL is running, and the joystick is open for as long as it is used.
        unsafe {
            let index =
                sys::SDL_JoystickAttachVirtual(sys::SDL_JoystickType::SDL_JOYSTICK_TYPE_GAMECONTROLLER, 6, 15, 0);
            let joystick = sys::SDL_JoystickOpen(index);
            settle();
            sys::SDL_JoystickSetVirtualAxis(joystick, Axis::LeftX as i32, i16::MAX);
            sys::SDL_JoystickSetVirtualButton(joystick, Button::RightShoulder as i32, 1);
            let state = settle();
            assert_eq!((state.movement, state.fire), (Vec2::X, true));
            sys::SDL_JoystickDetachVirtual(index);
        }
        assert_eq!(settle(), PadState::default());
    }
}

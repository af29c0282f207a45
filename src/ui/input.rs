//! From the keyboard, the mouse and gamepads to a player's controls.

use glam::Vec2;
use sdl2::event::{Event, WindowEvent};

use super::camera::Camera;
use super::gamepad::Gamepads;
use super::keys::{Action, Key, Keys};
use crate::arena::{Aim, Controls};

pub struct Input {
    keys: Vec<(Key, Action)>,
    pads: Gamepads,
    /// Set while a stick has aimed more lately than the mouse.
    stick_aim: Option<f32>,
    pub pointer: Option<egui::Pos2>,
    /// A click in here is for a widget, and no shot.
    pub widgets: egui::Rect,
}

impl Input {
    pub fn new(sdl: &sdl2::Sdl) -> Self {
        Self {
            keys: Vec::new(),
            pads: Gamepads::new(sdl),
            stick_aim: None,
            pointer: None,
            widgets: egui::Rect::NOTHING,
        }
    }

    /// Returns the action whose key has just gone down. While `is_playing` is false, as in chat, nothing is held.
    pub fn handle(&mut self, event: &Event, bindings: &Keys, is_playing: bool) -> Option<Action> {
        self.pads.handle(event);
        if !is_playing || matches!(event, Event::Window { win_event: WindowEvent::FocusLost, .. }) {
            self.release();
            return None;
        }
        match Key::of(event) {
            Some((Key::Mouse(_), true)) if self.pointer.is_some_and(|pointer| self.widgets.contains(pointer)) => {}
            Some((key, true)) => {
                let action = bindings.action(key)?;
                self.keys.push((key, action));
                return Some(action);
            }
            Some((key, false)) => self.keys.retain(|&(held, _)| held != key),
            None => {}
        }
        match *event {
            Event::MouseMotion { .. } => self.stick_aim = None,
            Event::ControllerAxisMotion { .. } if self.pads.state().aim != Vec2::ZERO => {
                self.stick_aim = Some(self.pads.state().aim.to_angle());
            }
            _ => {}
        }
        None
    }

    pub fn release(&mut self) {
        self.keys.clear();
        self.pads.release();
    }

    fn holds(&self, action: Action) -> bool {
        self.keys.iter().any(|&(_, held)| held == action)
    }

    pub fn wants_scores(&self) -> bool {
        self.holds(Action::Scores) || self.pads.state().scores
    }

    pub fn aims_by_stick(&self) -> bool {
        self.stick_aim.is_some()
    }

    /// `camera` is that of the frame on screen. With the mouse outside the window, the aim stays as in `before`.
    pub fn controls(&self, camera: &Camera, before: Controls) -> Controls {
        let pad = self.pads.state();
        let axis = |less, more| f32::from(self.holds(more)) - f32::from(self.holds(less));
        let by_mouse = self.pointer.map(|pointer| Aim::At(camera.to_world(pointer)));
        Controls {
            movement: Vec2::new(axis(Action::Left, Action::Right), axis(Action::Up, Action::Down)) + pad.movement,
            aim: self.stick_aim.map(Aim::Radians).or(by_mouse).unwrap_or(before.aim),
            fire: self.holds(Action::Fire) || pad.fire,
            dash: self.holds(Action::Dash) || pad.dash,
            swap: self.holds(Action::Swap) || pad.swap,
        }
    }
}

//! The keyboard, as egui's text fields need it. egui-sdl2's own translation loses AltGr, the number pad's Enter and input
//! methods, and goes on believing in a Ctrl that has been let go.

use egui::{ImeEvent, Modifiers};
use egui_sdl2::state::{into_egui_key, into_egui_modifiers, into_egui_physical_key};
use sdl2::event::Event;
use sdl2::keyboard::{Keycode, Mod, Scancode};

#[derive(Default)]
pub struct Typing {
    events: Vec<egui::Event>,
    modifiers: Modifiers,
    pub is_composing: bool,
    /// Where the text cursor is, in pixels, for an input method's list of candidates.
    pub cursor: Option<egui::Rect>,
}

impl Typing {
    /// False for an event that is not the keyboard's.
    pub fn handle(&mut self, event: &Event, clipboard: impl FnOnce() -> String) -> bool {
        match *event {
            Event::KeyDown { keycode, scancode, keymod, repeat, .. } => {
                self.set_modifiers(keymod);
                if let Some(key) = key_of(keycode, scancode).filter(|_| !self.is_composing) {
                    // The Enter that has opened the chat must not send it by being held.
                    if repeat && key == egui::Key::Enter {
                        return true;
                    }
                    self.events.extend(self.shortcut(key, clipboard));
                    self.push_key(key, true, repeat);
                }
            }
            Event::KeyUp { keycode, scancode, keymod, .. } => {
                self.set_modifiers(keymod);
                if let Some(key) = key_of(keycode, scancode) {
                    self.push_key(key, false, false);
                }
            }
            Event::TextEditing { ref text, .. } => {
                self.is_composing = !text.is_empty();
                self.events.push(egui::Event::Ime(ImeEvent::Preedit { text: text.clone(), active_range_chars: None }));
            }
            Event::TextInput { ref text, .. } if self.is_composing => {
                self.is_composing = false;
                self.events.push(egui::Event::Ime(ImeEvent::Commit(text.clone())));
            }
            Event::TextInput { .. } if self.modifiers.command => {}
            Event::TextInput { ref text, .. } => self.events.push(egui::Event::Text(text.clone())),
            _ => return false,
        }
        true
    }

    fn set_modifiers(&mut self, keymod: Mod) {
        let mut modifiers = into_egui_modifiers(keymod);
        // Windows reports AltGr as Ctrl and Alt together.
        if modifiers.ctrl && (modifiers.alt || keymod.contains(Mod::MODEMOD)) {
            modifiers = Modifiers { shift: modifiers.shift, ..Modifiers::NONE };
        }
        if modifiers != self.modifiers {
            self.modifiers = modifiers;
            self.events.push(egui::Event::ModifiersChanged(modifiers));
        }
    }

    fn shortcut(&self, key: egui::Key, clipboard: impl FnOnce() -> String) -> Option<egui::Event> {
        let Modifiers { command, shift, .. } = self.modifiers;
        let pastes = (key == egui::Key::V && command) || (key == egui::Key::Insert && shift);
        match key {
            _ if pastes => Some(egui::Event::Paste(clipboard().trim_matches(['\r', '\n']).replace("\r\n", "\n"))),
            egui::Key::C | egui::Key::Insert if command => Some(egui::Event::Copy),
            egui::Key::X if command => Some(egui::Event::Cut),
            _ => None,
        }
    }

    fn push_key(&mut self, key: egui::Key, pressed: bool, repeat: bool) {
        self.events.push(egui::Event::Key { key, physical_key: None, pressed, repeat, modifiers: self.modifiers });
    }
}

/// With letters that are not Latin, shortcuts go by the key's place.
fn key_of(keycode: Option<Keycode>, scancode: Option<Scancode>) -> Option<egui::Key> {
    if scancode == Some(Scancode::KpEnter) {
        return Some(egui::Key::Enter);
    }
    keycode.and_then(into_egui_key).or(scancode.and_then(into_egui_physical_key))
}

impl egui::Plugin for Typing {
    fn debug_name(&self) -> &'static str {
        "typing"
    }

    fn input_hook(&mut self, _: &egui::Context, input: &mut egui::RawInput) {
        input.events.append(&mut self.events);
    }

    fn output_hook(&mut self, _: &egui::Context, output: &mut egui::FullOutput) {
        self.cursor = output.platform_output.ime.map(|ime| ime.cursor_rect * output.pixels_per_point);
        self.is_composing &= self.cursor.is_some();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn down(keycode: Keycode, scancode: Scancode, keymod: Mod) -> Event {
        let keycode = Some(keycode);
        let scancode = Some(scancode);
        Event::KeyDown { timestamp: 0, window_id: 1, keycode, scancode, keymod, repeat: false }
    }

    fn text(text: &str) -> Event {
        Event::TextInput { timestamp: 0, window_id: 1, text: text.into() }
    }

    fn composing(text: &str) -> Event {
        Event::TextEditing { timestamp: 0, window_id: 1, text: text.into(), start: 0, length: 0 }
    }

    /// What a real text field holds after each event, and whether the last one submitted it.
    fn field_after(events: &[Event]) -> (Vec<String>, bool) {
        let context = egui::Context::default();
        let mut content = String::new();
        let mut is_submitted = false;
        let typing = context.plugin_or_default::<Typing>();
        let mut states = Vec::new();
        for event in [None, None].into_iter().chain(events.iter().map(Some)) {
            if let Some(event) = event {
                assert!(typing.lock().handle(event, || "sesame\r\n".into()));
            }
            let mut output = context.run_ui(egui::RawInput::default(), |ui| {
                let field = ui.text_edit_singleline(&mut content);
                is_submitted = field.lost_focus();
                if event.is_none() {
                    field.request_focus();
                }
            });
            output.textures_delta.clear();
            states.extend(event.map(|_| content.clone()));
        }
        (states, is_submitted)
    }

    #[test]
    fn alt_gr_types_as_windows_reports_it_and_starts_no_shortcut() {
        let alt_gr = Mod::LCTRLMOD | Mod::RALTMOD;
        let events =
            [down(Keycode::Q, Scancode::Q, alt_gr), text("@"), down(Keycode::V, Scancode::V, alt_gr), text("@")];
        assert_eq!(field_after(&events).0[3], "@@");
    }

    #[test]
    fn a_paste_loses_its_line_end_a_letter_may_follow_and_the_number_pad_submits() {
        let russian_em = Keycode::from_i32('м' as i32).unwrap();
        let e_acute = Keycode::from_i32('é' as i32).unwrap();
        for v in [Keycode::V, russian_em] {
            let (states, is_submitted) = field_after(&[
                down(v, Scancode::V, Mod::LCTRLMOD),
                down(e_acute, Scancode::NonUsBackslash, Mod::NOMOD),
                text("é"),
                down(Keycode::KP_ENTER, Scancode::KpEnter, Mod::NOMOD),
            ]);
            assert_eq!((states[3].as_str(), is_submitted), ("sesameé", true));
        }
    }

    #[test]
    fn what_is_being_composed_is_seen_and_then_replaced_and_its_enter_submits_nothing() {
        let enter = down(Keycode::RETURN, Scancode::Return, Mod::NOMOD);
        let (states, is_submitted) =
            field_after(&[composing("ni"), composing("ni hao"), enter, text("你好"), text("!")]);
        assert_eq!(states, ["ni", "ni hao", "ni hao", "你好", "你好!"]);
        assert!(!is_submitted);
    }
}

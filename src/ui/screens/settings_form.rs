//! The settings. Each change is saved as it is made.

use egui::{Sense, Slider, Ui, vec2};
use glam::Vec2;

use super::{row, text_field};
use crate::session::{COLOURS, MAX_NAME};
use crate::text;
use crate::ui::camera::Camera;
use crate::ui::draw::{Pen, Skin};
use crate::ui::keys::{ACTIONS, Action, Key};
use crate::ui::settings::Settings;
use crate::ui::shell::Shell;
use crate::ui::synth::Sound;
use crate::ui::theme;

pub struct SettingsForm {
    draft: Settings,
    /// The action that the next key press is for.
    rebinding: Option<Action>,
    /// Whether the pointer is on its button. A click anywhere else is not meant as a binding.
    is_pointed_at: bool,
    /// The action that has just had to give up its key.
    displaced: Option<Action>,
}

impl SettingsForm {
    pub fn new(shell: &mut Shell) -> Self {
        shell.settings.reload();
        Self { draft: shell.settings.clone(), rebinding: None, is_pointed_at: false, displaced: None }
    }

    /// True if the key was waited for. Escape leaves the binding as it was.
    pub fn take_key(&mut self, key: Key, shell: &mut Shell) -> bool {
        let Some(action) = self.rebinding.take() else { return false };
        if matches!(key, Key::Mouse(_)) && !self.is_pointed_at {
            return false;
        }
        if key != Key::ESCAPE {
            shell.settings.update(|settings| self.displaced = settings.keys.bind(action, key));
        }
        true
    }

    /// True if the player is done with it.
    pub fn show(&mut self, ui: &mut Ui, shell: &mut Shell) -> bool {
        let mut is_done = false;
        // A slider is saved when it is let go, and not at every step.
        let is_dragging = ui.input(|input| input.pointer.any_down() || input.pointer.any_released());
        if !is_dragging {
            self.draft = shell.settings.clone();
        }
        shell.fonts.cover(ui.ctx(), &self.draft.name);
        theme::card(ui, "settings", 800.0, |ui| {
            ui.horizontal(|ui| {
                ui.heading("Settings");
                is_done = ui.button("Back").clicked();
                if ui.button("Default keys").clicked() {
                    self.draft.keys.reset();
                }
                if let Some(other) = self.displaced {
                    theme::problem(ui, &format!("{} is now {}", other.title(), self.draft.keys.label(other)));
                }
            });
            if let Some(words) = &shell.settings.problem {
                theme::problem(ui, words);
            }
            egui::Grid::new("form").min_col_width(100.0).show(ui, |ui| self.fields(ui));
            ui.separator();
            self.keys(ui);
        });
        if self.draft != *shell.settings && !ui.input(|input| input.pointer.any_down()) {
            if self.draft.volume != shell.settings.volume {
                shell.speaker.play(Sound::Pickup, Vec2::ZERO, self.draft.volume.0);
            }
            shell.settings.set(self.draft.clone());
        }
        is_done
    }

    fn fields(&mut self, ui: &mut Ui) {
        let draft = &mut self.draft;
        let before = draft.name.clone();
        let name = row(ui, "Name", |ui| ui.add(text_field(&mut draft.name, "Player")));
        if name.changed() && draft.name.chars().count() > MAX_NAME {
            draft.name = if before.chars().count() == MAX_NAME { before } else { text::clean(&draft.name, MAX_NAME) };
        }
        row(ui, "Colour", |ui| {
            ui.selectable_value(&mut draft.colour.0, 0, "any");
            for colour in 0..COLOURS {
                let (rect, response) = ui.allocate_exact_size(vec2(26.0, 26.0), Sense::click());
                let pen = Pen::new(ui.painter(), Camera::framing(rect, Vec2::ZERO, Vec2::splat(3.0)));
                Skin::numbered(colour).draw(&pen, Vec2::ZERO, 0.0);
                if response.clicked() {
                    draft.colour.0 = u16::from(colour) + 1;
                }
                if draft.colour.0 == u16::from(colour) + 1 || response.has_focus() {
                    pen.ring(Vec2::ZERO, 1.25, 0.15, theme::TEXT);
                }
            }
        });
        row(ui, "Volume", |ui| ui.add(Slider::new(&mut draft.volume.0, 0..=100)));
        row(ui, "Frame cap", |ui| {
            ui.selectable_value(&mut draft.frame_cap.0, 0, "the display's");
            [30, 60, 120, 144, 240]
                .into_iter()
                .for_each(|fps| drop(ui.selectable_value(&mut draft.frame_cap.0, fps, fps.to_string())));
        });
        row(ui, "Show", |ui| {
            ui.checkbox(&mut draft.fullscreen, "full screen");
            ui.checkbox(&mut draft.screen_shake, "screen shake");
            ui.checkbox(&mut draft.flashes, "flashes");
            ui.checkbox(&mut draft.kill_cam, "kill cam");
        });
    }

    fn keys(&mut self, ui: &mut Ui) {
        egui::Grid::new("keys").spacing([14.0, 5.0]).show(ui, |ui| {
            let rows = ACTIONS.len().div_ceil(3);
            for first in 0..rows {
                for &(action, _, title) in ACTIONS.iter().skip(first).step_by(rows) {
                    let is_waiting = self.rebinding == Some(action);
                    let label = if is_waiting { "key or click here".into() } else { self.draft.keys.label(action) };
                    ui.weak(title);
                    let button = ui.add_sized([114.0, 26.0], egui::Button::new(label).selected(is_waiting));
                    if button.clicked() {
                        self.rebinding = Some(action);
                    }
                    if self.rebinding == Some(action) {
                        self.is_pointed_at = button.contains_pointer();
                    }
                }
                ui.end_row();
            }
        });
    }
}

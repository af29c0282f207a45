//! The screens around the match.

mod backdrop;
mod carry_on;
mod ended;
mod host_form;
mod join_form;
pub mod map_picker;
mod menu;
pub mod rules_form;
mod settings_form;
pub mod share;

use std::sync::Arc;
use std::thread::JoinHandle;

pub use self::backdrop::Backdrop;
pub use self::ended::Ended;
pub use self::host_form::HostForm;
pub use self::join_form::JoinForm;
pub use self::menu::Menu;
pub use self::settings_form::SettingsForm;

/// The result of slow work, which has a thread of its own so that the window stays alive.
pub struct Task<T>(Option<(JoinHandle<T>, Arc<()>)>);

impl<T: Send + 'static> Task<T> {
    pub const IDLE: Self = Self(None);

    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::start_with(|_| work())
    }

    /// The work is given a way to ask whether the task has been dropped.
    pub fn start_with(work: impl FnOnce(&(dyn Fn() -> bool + Sync)) -> T + Send + 'static) -> Self {
        let alive = Arc::new(());
        let watched = Arc::downgrade(&alive);
        Self(Some((std::thread::spawn(move || work(&|| watched.strong_count() == 0)), alive)))
    }

    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    /// The result, once. Until then, the window keeps being drawn.
    pub fn poll(&mut self, ui: &egui::Ui) -> Option<T> {
        if self.is_running() {
            ui.ctx().request_repaint_after_secs(0.03);
        }
        let (thread, _) = self.0.take_if(|(thread, _)| thread.is_finished())?;
        thread.join().ok()
    }
}

/// A row of a two-column form.
fn row<T>(ui: &mut egui::Ui, label: &str, content: impl FnOnce(&mut egui::Ui) -> T) -> T {
    ui.weak(label);
    let result = ui.horizontal(content).inner;
    ui.end_row();
    result
}

fn text_field<'a>(text: &'a mut String, hint: &str) -> egui::TextEdit<'a> {
    egui::TextEdit::singleline(text)
        .hint_text(hint)
        .char_limit(1024)
        .desired_width(270.0)
        .min_size(egui::vec2(286.0, 0.0))
        .margin(egui::vec2(8.0, 4.0))
}

/// Whether Enter was pressed in a text field.
fn is_submitted(field: &egui::Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(egui::Key::Enter))
}

fn back_button(ui: &mut egui::Ui, shell: &mut super::app::Shell, label: &str) {
    if ui.button(label).clicked() {
        shell.next = Some(super::app::Screen::Menu);
    }
}

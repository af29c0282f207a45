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

pub use self::backdrop::Backdrop;
pub use self::ended::Ended;
pub use self::host_form::HostForm;
pub use self::join_form::JoinForm;
pub use self::menu::Menu;
pub use self::settings_form::SettingsForm;
use super::shell::{Next, Shell};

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

fn back_button(ui: &mut egui::Ui, shell: &mut Shell, label: &str) {
    if ui.button(label).clicked() {
        shell.next = Some(Next::Menu);
    }
}

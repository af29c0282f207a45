//! The chat and the notices of an evening. They outlast a connection.

use std::collections::VecDeque;

use egui::text::LayoutJob;
use egui::{Color32, Ui};
use hindsight_netcode::Seconds;

use super::theme;

const MAX_HISTORY: usize = 500;

/// The newest first.
pub type ChatLog = VecDeque<Line>;

pub struct Line {
    pub at: Seconds,
    pub pieces: Vec<(String, Color32)>,
}

impl Line {
    pub fn job(&self) -> LayoutJob {
        let pieces = Vec::from_iter(self.pieces.iter().map(|(text, colour)| (text.as_str(), *colour)));
        theme::job(14.0, &pieces)
    }
}

/// For a screen that has no arena to draw it over.
pub fn show_history(ui: &mut Ui, chat: &ChatLog) {
    if chat.is_empty() {
        return;
    }
    ui.separator();
    egui::ScrollArea::vertical()
        .id_salt("chat")
        .max_height(110.0)
        .auto_shrink([false, true])
        .stick_to_bottom(true)
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for line in chat.iter().take(MAX_HISTORY).rev() {
                ui.label(line.job());
            }
        });
}

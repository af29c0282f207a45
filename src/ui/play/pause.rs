//! The Escape menu, with the host's controls. The match goes on behind it.

use egui::Ui;
use hindsight_netcode::Reason;

use super::Choice;
use crate::arena::Mode;
use crate::maps;
use crate::runtime::{Hosting, PlayerThread};
use crate::session::Frame;
use crate::ui::app::Shell;
use crate::ui::keys::{ACTIONS, Action};
use crate::ui::screens::share;
use crate::ui::theme;

pub struct Pause {
    suggested_password: String,
}

impl Default for Pause {
    fn default() -> Self {
        Self { suggested_password: share::suggest_password() }
    }
}

impl Pause {
    pub(super) fn show(
        &self,
        ui: &Ui,
        shell: &mut Shell,
        frame: &Frame,
        thread: &PlayerThread,
        is_host: bool,
    ) -> Option<Choice> {
        theme::card(ui, "pause", if is_host { 790.0 } else { 400.0 }, |ui| {
            let mut choice = None;
            ui.horizontal(|ui| {
                if theme::main_button(ui, "Resume") {
                    choice = Some(Choice::Resume);
                }
                if ui.button(if frame.scores.of(frame.me).is_some() { "Watch" } else { "Play" }).clicked() {
                    thread.with(|player| player.watch(frame.scores.of(frame.me).is_some()));
                    choice = Some(Choice::Resume);
                }
                if ui.button("Leave").clicked() {
                    choice = Some(Choice::Leave);
                }
            });
            ui.separator();
            ui.columns(1 + usize::from(is_host), |columns| {
                keys(&mut columns[0], shell);
                if let Some(ui) = columns.get_mut(1) {
                    ui.vertical(|ui| {
                        share::panel(ui, shell, &self.suggested_password);
                        if shell.hosting.as_ref().is_some_and(|hosting| host_controls(ui, hosting, frame)) {
                            choice = Some(Choice::Resume);
                        }
                    });
                }
            });
            choice
        })
    }
}

fn keys(ui: &mut Ui, shell: &mut Shell) {
    let keys = &shell.settings.keys;
    let fixed = [(keys.movement_label(), "Move"), ("Mouse".into(), "Aim and fire")];
    let bound = ACTIONS
        .into_iter()
        .filter(|(action, ..)| (Action::Dash..=Action::Reconcile).contains(action) || *action == Action::NetcodePanel)
        .map(|(action, _, title)| (keys.label(action), title));
    let entries = Vec::from_iter(fixed.into_iter().chain(bound));
    let rows = entries.len().div_ceil(2);
    egui::Grid::new("keys").min_row_height(20.0).min_col_width(16.0).spacing([10.0, 4.0]).show(ui, |ui| {
        for first in 0..rows {
            for (key, title) in entries.iter().skip(first).step_by(rows) {
                ui.colored_label(theme::ACCENT, key);
                ui.label(format!("{title}   "));
            }
            ui.end_row();
        }
    });
    ui.horizontal(|ui| {
        let (mut kill_cam, mut screen_shake) = (shell.settings.kill_cam, shell.settings.screen_shake);
        if (ui.checkbox(&mut kill_cam, "kill cam") | ui.checkbox(&mut screen_shake, "screen shake")).changed() {
            shell.settings.update(|settings| (settings.kill_cam, settings.screen_shake) = (kill_cam, screen_shake));
        }
    });
}

/// True if a new round has begun.
fn host_controls(ui: &mut Ui, hosting: &Hosting, frame: &Frame) -> bool {
    let (server, mut has_restarted) = (&hosting.server, false);
    let mut clicked = |ui: &mut Ui, label: &str| {
        let clicked = ui.button(label).clicked();
        has_restarted |= clicked;
        clicked
    };
    ui.label("Start a new round");
    ui.horizontal_wrapped(|ui| {
        for arena in maps::all_built_in().iter().filter(|arena| clicked(ui, &arena.name)) {
            server.with(|host| host.start_round(arena.clone()));
        }
    });
    ui.horizontal(|ui| {
        if clicked(ui, "Restart") {
            server.with(|host| host.restart());
        }
        if frame.rules.terms.mode == Mode::Teams && clicked(ui, "Shuffle the teams") {
            server.with(|host| host.shuffle_teams());
        }
    });
    egui::Grid::new("people").show(ui, |ui| {
        for (&id, member) in frame.roster.iter().filter(|(id, member)| !member.is_bot && **id != frame.me) {
            ui.label(&member.name);
            for (label, reason) in [("Kick", Reason::Kicked), ("Ban", Reason::Banned)] {
                if ui.small_button(label).clicked() {
                    server.with(|host| host.expel(id, reason));
                }
            }
            ui.end_row();
        }
    });
    has_restarted
}

/// Tells a host who is leaving who is still playing.
pub(super) fn farewell(ui: &Ui, shell: &Shell, frame: &Frame, closes_window: bool) -> Option<Choice> {
    let others = shell.hosting.as_ref().map(|hosting| hosting.people(Some(frame.me))).unwrap_or_default();
    theme::card(ui, "farewell", 520.0, |ui| {
        ui.heading("You are the host");
        ui.label(format!("Still playing: {}", others.join(", ")));
        ui.weak("If you end the match, the next in line can host it from where it stands.");
        let buttons = |ui: &mut Ui| {
            let runs_on = theme::main_button(ui, "Leave the server running")
                .then_some(Choice::Depart { ends_match: false, closes_window });
            let ends =
                ui.button("End the match").clicked().then_some(Choice::Depart { ends_match: true, closes_window });
            runs_on.or(ends).or(ui.button("Stay").clicked().then_some(Choice::Resume))
        };
        ui.horizontal(buttons).inner
    })
}

//! Why a connection failed or ended, and the ways on from there.

use std::net::SocketAddr;

use anyhow::Result;
use egui::Ui;

use super::{Task, back_button, is_submitted, text_field};
use crate::reach::address::Address;
use crate::reach::lan;
use crate::runtime::Hosting;
use crate::session::Handover;
use crate::ui::app::{Screen, Shell};
use crate::ui::play::Playing;
use crate::ui::theme;
use hindsight_netcode::Reason;

pub struct Ended {
    address: String,
    words: String,
    reason: Option<Reason>,
    /// If the host has gone, the match as it stood.
    handover: Option<Handover>,
    old_address: String,
    search: Task<Result<Option<SocketAddr>>>,
    problem: Option<String>,
    is_new: bool,
}

impl Ended {
    pub fn failed(address: Option<&Address>, words: String) -> Box<Self> {
        let address = address.map(Address::to_string).unwrap_or_default();
        log::warn!("{address}: {words}");
        Box::new(Self {
            old_address: address.clone(),
            address,
            words,
            reason: None,
            handover: None,
            search: Task::IDLE,
            problem: None,
            is_new: true,
        })
    }

    pub fn because(address: &Address, reason: Reason, handover: Option<Handover>) -> Box<Self> {
        let handover = handover.filter(|_| reason.is_host_gone());
        Box::new(Self { reason: Some(reason), handover, ..*Self::failed(Some(address), reason.to_string()) })
    }

    /// An attempt to rejoin has failed too. The match can still be hosted, or sought elsewhere.
    pub fn still_lost(address: &Address, reason: Reason, handover: Handover) -> Box<Self> {
        Box::new(Self { handover: Some(handover), ..*Self::because(address, reason, None) })
    }

    /// Whether leaving this screen gives up a match, which a stray key must not do.
    pub fn holds_a_match(&self) -> bool {
        self.handover.is_some()
    }

    /// What to exit with, if the program ends on this screen.
    pub fn failure(&self) -> Option<String> {
        (self.reason != Some(Reason::HostEnded)).then(|| format!("{}: {}", self.old_address, self.words))
    }

    pub fn show(&mut self, ui: &mut Ui, shell: &mut Shell) {
        match self.search.poll(ui) {
            Some(Ok(Some(address))) => {
                self.address = address.to_string();
                self.join(shell);
            }
            // The address may still be right: it was this player's own link that failed, or its host was not up yet.
            Some(_) if self.reason != Some(Reason::HostEnded) => self.join(shell),
            Some(_) => {
                self.problem = Some("Nobody on the LAN hosts it yet. Try again, or type the new host's address.".into())
            }
            None => {}
        }
        theme::card(ui, "ended", 520.0, |ui| {
            ui.heading(if self.handover.is_some() { "The host has gone" } else { "Not connected" });
            theme::problem(ui, &self.words);
            self.scores(ui);
            let mut joins = is_submitted(&labelled(ui, "Address", text_field(&mut self.address, "")));
            if matches!(self.reason, Some(Reason::WrongPassword | Reason::PasswordNeeded | Reason::NoPassword)) {
                let field =
                    labelled(ui, "Password", text_field(&mut shell.launch.player.password, "none").password(true));
                if std::mem::take(&mut self.is_new) {
                    shell.launch.player.password.clear();
                    field.request_focus();
                }
                joins |= is_submitted(&field);
            }
            self.problem.iter().for_each(|words| theme::problem(ui, words));
            ui.horizontal(|ui| {
                if self.handover.is_some() {
                    self.carry_on_buttons(ui, shell);
                } else {
                    joins |= theme::main_button(ui, "Try again");
                }
                back_button(ui, shell, "Menu");
            });
            if joins {
                self.join(shell);
            }
        });
    }

    fn scores(&self, ui: &mut Ui) {
        let Some(handover) = &self.handover else { return };
        egui::Grid::new("scores").min_col_width(90.0).show(ui, |ui| {
            for (member, score) in handover.standings.iter().take(8) {
                ui.colored_label(
                    score.team.map_or(theme::PLAYERS[usize::from(member.colour)], theme::team_colour),
                    &member.name,
                );
                ui.label(format!("kills {}", score.kills));
                ui.weak(format!("deaths {}", score.deaths));
                ui.end_row();
            }
        });
        ui.separator();
        ui.weak("To play on, one of you hosts it, and the others rejoin. Scores and the clock carry over.");
    }

    fn carry_on_buttons(&mut self, ui: &mut Ui, shell: &mut Shell) {
        let Some(handover) = self.handover.clone() else { return };
        let match_id = handover.setup.match_id;
        if theme::main_button(ui, "Host this match") {
            match Hosting::resume(handover, &shell.launch.player.password, &shell.launch.trace) {
                Ok(hosting) => shell.play_on(hosting),
                Err(error) => self.problem = Some(format!("{error:#}")),
            }
        }
        if ui.add_enabled(!self.search.is_running(), egui::Button::new("Rejoin")).clicked() {
            if self.address == self.old_address {
                self.search = Task::start(move || lan::find_match(match_id))
            } else {
                self.join(shell)
            }
        }
    }

    fn join(&mut self, shell: &mut Shell) {
        match self.address.parse() {
            Ok(address) => {
                shell.next = Some(Screen::Playing(Playing::away(address).falling_back_on(self.handover.take())))
            }
            Err(words) => self.problem = Some(words),
        }
    }
}

fn labelled(ui: &mut Ui, label: &str, field: egui::TextEdit) -> egui::Response {
    egui::Grid::new(label).min_col_width(90.0).show(ui, |ui| super::row(ui, label, |ui| ui.add(field))).inner
}

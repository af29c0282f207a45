//! Why a connection failed or ended, and the ways on from there.

use std::net::SocketAddr;

use anyhow::Result;
use egui::Ui;
use hindsight_netcode::{Reason, Seconds, clock};

use super::{Task, back_button, is_submitted, text_field};
use crate::reach::address::Address;
use crate::reach::probe;
use crate::runtime::succession::{self, HEIR_S_TURN, Successor};
use crate::session::Handover;
use crate::ui::app::{Screen, Shell};
use crate::ui::play::Playing;
use crate::ui::theme;

/// Longer than a takeover takes.
const SEARCH_TIME: Seconds = 3.0;
const PROBING_TIME: Seconds = 600.0;

pub struct Ended {
    address: String,
    words: String,
    reason: Option<Reason>,
    /// If the host has gone, the match as it stood.
    handover: Option<Handover>,
    old_address: String,
    since: Seconds,
    /// Whether the old host answers again.
    probe: Task<bool>,
    search: Task<Option<SocketAddr>>,
    takeover: Task<Result<Successor>>,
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
            since: clock::now(),
            probe: Task::IDLE,
            search: Task::IDLE,
            takeover: Task::IDLE,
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
        // The first in line has had their turn by now.
        Box::new(Self { handover: Some(handover), since: f64::MIN, ..*Self::because(address, reason, None) })
    }

    /// Whether leaving this screen gives up a match, which a stray key must not do.
    pub fn holds_a_match(&self) -> bool {
        self.handover.is_some()
    }

    fn asks_for_password(&self) -> bool {
        matches!(self.reason, Some(Reason::WrongPassword | Reason::PasswordNeeded | Reason::NoPassword))
    }

    /// What to exit with, if the program ends on this screen.
    pub fn failure(&self) -> Option<String> {
        (self.reason != Some(Reason::HostEnded)).then(|| format!("{}: {}", self.old_address, self.words))
    }

    pub fn show(&mut self, ui: &mut Ui, shell: &mut Shell) {
        self.try_old_host(ui, shell);
        match self.takeover.poll(ui) {
            Some(Ok(Successor::This(hosting))) => shell.play_on(hosting),
            Some(Ok(Successor::Other(address))) => self.join_at(address, shell),
            Some(Err(error)) => self.problem = Some(format!("{error:#}")),
            None => {}
        }
        match self.search.poll(ui) {
            Some(Some(address)) => self.join_at(address, shell),
            // The address may still be right: it was this player's own link that failed, or its host was not up yet.
            Some(_) if self.reason != Some(Reason::HostEnded) => self.join(shell),
            Some(_) => {
                self.problem = Some("Nobody on the LAN hosts it yet. Try again, or type the new host's address.".into())
            }
            None => {}
        }
        theme::card(ui, "ended", 520.0, |ui| {
            ui.heading(if self.reason == Some(Reason::HostEnded) {
                "The host has gone"
            } else if self.handover.is_some() {
                "Lost touch with the host"
            } else {
                "Not connected"
            });
            theme::problem(ui, &self.words);
            self.scores(ui);
            let mut joins = is_submitted(&labelled(ui, "Address", text_field(&mut self.address, "")));
            if self.asks_for_password() {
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

    /// The fault may have been this player's own link, or a host who has dozed off.
    fn try_old_host(&mut self, ui: &Ui, shell: &mut Shell) {
        let is_idle = !self.search.is_running() && !self.takeover.is_running() && self.address == self.old_address;
        let is_due = is_idle && self.reason == Some(Reason::TimedOut) && clock::now() - self.since < PROBING_TIME;
        let Some(host) = self.handover.as_ref().filter(|_| is_due).map(|handover| handover.old_host) else { return };
        if !self.probe.is_running() {
            let pause = |_| std::thread::sleep(std::time::Duration::from_secs(1));
            self.probe = Task::start(move || probe::answers(host).map_err(pause).unwrap_or(false));
        }
        if self.probe.poll(ui) == Some(true) {
            self.join_at(host, shell);
        }
        ui.ctx().request_repaint_after_secs(0.1);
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
        ui.label(match &handover.heir {
            Some(heir) => {
                format!("{heir} is next in line to host. Rejoin finds them on the LAN, or takes their address.")
            }
            None => "You are next in line to host, and the others have been told so.".into(),
        });
        let warning = if handover.heir.is_some() {
            " Host it yourself only if they do not, or there will be two matches."
        } else {
            ""
        };
        ui.weak(format!("Scores and the clock carry over.{warning}"));
    }

    fn carry_on_buttons(&mut self, ui: &mut Ui, shell: &mut Shell) {
        let Some(handover) = self.handover.clone() else { return };
        if self.search.is_running() || self.takeover.is_running() {
            ui.spinner();
            ui.label("Looking for the match on the LAN");
            return;
        }
        let (hosts, rejoins) = match handover.heir {
            None => (theme::main_button(ui, "Host this match"), ui.button("Rejoin").clicked()),
            Some(_) => {
                let rejoins = theme::main_button(ui, "Rejoin");
                let wait = (self.since + HEIR_S_TURN - clock::now()).ceil();
                let label = if wait > 0.0 { format!("Host it myself ({wait})") } else { "Host it myself".into() };
                ui.ctx().request_repaint_after_secs(0.5);
                (ui.add_enabled(wait <= 0.0, egui::Button::new(label)).clicked(), rejoins)
            }
        };
        let launch = &shell.launch;
        let (trace, stop) = (launch.trace.clone(), launch.stop.clone());
        if hosts {
            self.takeover = Task::start(move || match succession::seek(&handover, 0.0, &stop) {
                Some(address) => Ok(Successor::Other(address)),
                None => succession::take_over(handover, &trace, &stop),
            });
        } else if rejoins && self.address == self.old_address {
            self.search = Task::start(move || succession::seek(&handover, SEARCH_TIME, &stop));
        } else if rejoins {
            self.join(shell);
        }
    }

    fn join_at(&mut self, address: SocketAddr, shell: &mut Shell) {
        self.address = address.to_string();
        self.join(shell);
    }

    fn join(&mut self, shell: &mut Shell) {
        let asks_for_password = self.asks_for_password();
        if let Some(handover) = self.handover.as_ref().filter(|_| !asks_for_password) {
            shell.launch.player.password = handover.password.clone();
        }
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

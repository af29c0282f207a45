//! The ways back into a match whose host has gone.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Result;
use egui::Ui;
use hindsight_netcode::{Seconds, clock};

use super::Task;
use crate::reach::probe;
use crate::runtime::succession::{self, HEIR_S_TURN, Successor};
use crate::session::Handover;
use crate::ui::reading_order::arranged;
use crate::ui::{Launch, theme};

/// After this, nothing more is sent until the player asks again.
const SEEKING_TIME: Seconds = 600.0;
const MAX_SCORES: usize = 6;

pub struct CarryOn {
    pub handover: Handover,
    lost_at: Seconds,
    /// The old host is tried until then, and with `searches_lan`, the LAN as well.
    seeks_until: Seconds,
    searches_lan: bool,
    search: Task<Option<SocketAddr>>,
    takeover: Task<Result<Successor>>,
}

impl CarryOn {
    /// If the host `may_be_there`, the fault was perhaps this player's own link, and it is tried without being asked.
    pub fn new(handover: Handover, may_be_there: bool) -> Self {
        let now = clock::now();
        let seeks_until = if may_be_there { now + SEEKING_TIME } else { now };
        Self { handover, lost_at: now, seeks_until, searches_lan: false, search: Task::IDLE, takeover: Task::IDLE }
    }

    /// After an attempt to rejoin has failed. The first in line has had their turn by then.
    pub fn again(handover: Handover, seeks: bool) -> Self {
        Self { lost_at: f64::MIN, searches_lan: true, ..Self::new(handover, seeks) }
    }

    pub fn search_lan(&mut self) {
        self.searches_lan = true;
        self.seeks_until = clock::now() + SEEKING_TIME;
    }

    /// Where the match goes on, once that is known.
    pub fn poll(&mut self, ui: &Ui, launch: &Launch) -> Option<Result<Successor>> {
        if self.takeover.is_running() {
            return self.takeover.poll(ui);
        }
        if let Some(Some(address)) = self.search.poll(ui) {
            return Some(Ok(Successor::Other(address)));
        }
        if !self.search.is_running() && clock::now() < self.seeks_until {
            let (handover, stop, searches_lan) = (self.handover.clone(), launch.stop.clone(), self.searches_lan);
            self.search = Task::start(move || match searches_lan {
                true => succession::seek(&handover, 0.0, &stop),
                false => try_once(handover.old_host),
            });
            ui.ctx().request_repaint();
        }
        None
    }

    pub fn show_scores(&self, ui: &mut Ui) {
        egui::Grid::new("scores").min_col_width(90.0).min_row_height(18.0).show(ui, |ui| {
            for (member, score) in self.handover.standings.iter().take(MAX_SCORES) {
                let colour = score.team.map_or(theme::PLAYERS[usize::from(member.colour)], theme::team_colour);
                ui.colored_label(colour, arranged(&member.name));
                ui.label(format!("kills {}", score.kills));
                ui.weak(format!("deaths {}", score.deaths));
                ui.end_row();
            }
        });
    }

    pub fn show_advice(&self, ui: &mut Ui) {
        let Some(heir) = self.handover.heir.as_deref().map(arranged) else {
            ui.label("You are next in line to host, and the others have been told so.");
            ui.weak("Scores and the clock carry over.");
            return;
        };
        ui.label(format!("{heir} is next in line to host. Rejoin finds them on the LAN, or takes their address."));
        ui.weak("Host it yourself only if they do not, or there will be two matches.");
    }

    /// True if Rejoin was clicked.
    pub fn show_buttons(&mut self, ui: &mut Ui, launch: &Launch) -> bool {
        if self.takeover.is_running() {
            ui.spinner();
            ui.label("Taking over");
            return false;
        }
        let (hosts, rejoins) = if self.handover.heir.is_none() {
            (theme::main_button(ui, "Host this match"), ui.button("Rejoin").clicked())
        } else {
            let rejoins = theme::main_button(ui, "Rejoin");
            (self.show_own_turn(ui), rejoins)
        };
        if hosts {
            let (handover, trace, stop) = (self.handover.clone(), launch.trace.clone(), launch.stop.clone());
            self.takeover = Task::start(move || match succession::seek(&handover, 0.0, &stop) {
                Some(address) => Ok(Successor::Other(address)),
                None => succession::take_over(handover, &trace, &stop),
            });
        }
        rejoins
    }

    fn show_own_turn(&self, ui: &mut Ui) -> bool {
        let wait = (self.lost_at + HEIR_S_TURN - clock::now()).ceil();
        if wait <= 0.0 {
            return ui.button("Host it myself").clicked();
        }
        ui.ctx().request_repaint_after_secs(0.5);
        ui.add_enabled(false, egui::Button::new(format!("Host it myself ({wait})")));
        false
    }

    pub fn is_searching_lan(&self) -> bool {
        self.searches_lan && self.search.is_running() && !self.takeover.is_running()
    }
}

fn try_once(host: SocketAddr) -> Option<SocketAddr> {
    let answers = probe::answers(host).unwrap_or(false);
    if !answers {
        std::thread::sleep(Duration::from_millis(500));
    }
    answers.then_some(host)
}

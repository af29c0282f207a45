//! Sets up a match, as the command line does.

use std::net::{Ipv6Addr, SocketAddr};

use anyhow::Result;
use egui::{DragValue, Slider, Ui};

use super::map_picker::MapPicker;
use super::{back_button, row, share, text_field};
use crate::arena::tuning::MAX_PLAYERS;
use crate::arena::{Mode, Skill, Terms};
use crate::maps;
use crate::reach::invite;
use crate::reach::own_addresses::{self, Reach};
use crate::runtime::{Hosting, Place};
use crate::session::{Match, MatchConfig, Setup};
use crate::ui::app::{Screen, Shell};
use crate::ui::play::Playing;
use crate::ui::theme;

pub struct HostForm {
    map: MapPicker,
    terms: Terms,
    minutes: u32,
    setup: Setup,
    password: String,
    place: Place,
    opens_port: bool,
    invites: bool,
    addresses: Vec<(Reach, SocketAddr)>,
    problem: Option<String>,
}

impl HostForm {
    pub fn new() -> Box<Self> {
        let (terms, place) = (Terms::default(), Place::default());
        Box::new(Self {
            map: MapPicker::new(None),
            terms,
            minutes: terms.time_limit / 60,
            setup: Setup { bots: 3, ..Setup::default() },
            password: String::new(),
            place,
            opens_port: false,
            invites: false,
            addresses: own_addresses::to_share((Ipv6Addr::UNSPECIFIED, place.port).into()),
            problem: None,
        })
    }

    pub fn show(&mut self, ui: &mut Ui, shell: &mut Shell) {
        shell.fonts.cover(ui.ctx(), &self.password);
        theme::card(ui, "host", 690.0, |ui| {
            ui.heading("Host a match");
            self.map.show(ui);
            egui::Grid::new("form").min_col_width(100.0).show(ui, |ui| self.fields(ui));
            ui.separator();
            if invite::IS_BUILT_IN {
                ui.horizontal(|ui| {
                    self.invites ^= ui.add(egui::Button::new("Invite friends").selected(self.invites)).clicked();
                    share::relay_notice(ui, &shell.launch.player.invites);
                });
            }
            self.addresses.iter_mut().for_each(|(_, address)| address.set_port(self.place.port));
            share::addresses(ui, &self.addresses);
            self.problem.iter().for_each(|words| theme::problem(ui, words));
            ui.horizontal(|ui| {
                if theme::main_button(ui, "Start") && self.map.is_settled() {
                    self.problem = self.start(shell).err().map(|error| format!("{error:#}"));
                }
                let internet = ui.add(egui::Button::new("Open to the internet").selected(self.opens_port));
                if internet.on_hover_text("On Start, asks the router by UPnP to forward the port").clicked() {
                    self.opens_port ^= true;
                    if self.opens_port && self.password.is_empty() {
                        self.password = share::suggest_password();
                    }
                }
                back_button(ui, shell, "Back");
            });
        });
    }

    fn fields(&mut self, ui: &mut Ui) {
        let or_none = |value: f64, _| if value == 0.0 { "none".into() } else { value.to_string() };
        row(ui, "Mode", |ui| {
            ui.selectable_value(&mut self.terms.mode, Mode::Ffa, "free for all");
            ui.selectable_value(&mut self.terms.mode, Mode::Teams, "teams");
            ui.checkbox(&mut self.terms.practice, "practice")
                .on_hover_text("Shots do nothing, and the round never ends");
        });
        row(ui, "Kills to win", |ui| {
            ui.add(Slider::new(&mut self.terms.score_limit, 0..=100).custom_formatter(or_none))
        });
        row(ui, "Minutes", |ui| ui.add(Slider::new(&mut self.minutes, 0..=30).custom_formatter(or_none)));
        row(ui, "Bots", |ui| {
            ui.add(DragValue::new(&mut self.setup.bots).range(0..=self.setup.max_players).speed(0.1));
            for (skill, name) in [(Skill::Easy, "easy"), (Skill::Normal, "normal"), (Skill::Hard, "hard")] {
                ui.selectable_value(&mut self.setup.skill, skill, name);
            }
        });
        row(ui, "Places", |ui| {
            ui.add(DragValue::new(&mut self.setup.max_players).range(1..=MAX_PLAYERS).speed(0.2));
            ui.weak("   Port");
            ui.add(DragValue::new(&mut self.place.port).range(1..=u16::MAX));
        });
        row(ui, "Password", |ui| ui.add(text_field(&mut self.password, "none")));
    }

    fn start(&self, shell: &mut Shell) -> Result<()> {
        let arena = self.map.chosen.clone().unwrap_or_else(|| maps::first(self.setup.bots.into()));
        let mut config = MatchConfig::new(arena, fastrand::u64(..));
        config.rules.terms = Terms { time_limit: 60 * self.minutes, ..self.terms };
        (config.setup, config.password) =
            (Setup { rotates: self.map.chosen.is_none(), ..self.setup }, self.password.clone());
        let mut hosting = Hosting::start(Match::new(config), self.place, &shell.launch.trace)?;
        if self.opens_port {
            hosting.open_port();
        }
        if self.invites {
            hosting.invite(&shell.launch.player.invites, |_| {})?;
        }
        let playing = Playing::at_home(&hosting);
        shell.next = Some(Screen::Playing(if self.invites { playing.showing_menu() } else { playing }));
        shell.hosting = Some(hosting);
        Ok(())
    }
}

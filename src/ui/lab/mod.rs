//! The lab's screen: A's view, the server's truth and B's view, with a tour above and the knobs below.

mod knobs;
mod panels;

use egui::{RichText, Ui};
use glam::Vec2;

use self::panels::Panels;
use super::app::{Screen, Shell};
use super::keys::Action;
use super::theme;
use crate::Seconds;
use crate::lab::{A, Lab, Scene, TOUR};
use crate::netcode::TickRate;
use crate::runtime::clock;
use crate::transport::Link;

/// After a hitch of the window, the lab loses time rather than leap.
const LONGEST_STEP: Seconds = 0.1;

pub struct LabScreen {
    /// A step of the tour, or one past its end for free play.
    step: usize,
    lab: Lab,
    link: Link,
    tick_rate: TickRate,
    /// Whom the keys and the mouse take over, at the first touch.
    driven: usize,
    is_paused: bool,
    speed: f64,
    last_shown: Seconds,
    panels: Panels,
}

impl LabScreen {
    pub fn new(link: Link, tick_rate: TickRate) -> Box<Self> {
        let (lab, last_shown) = (TOUR[0].set_up(link, tick_rate, false, 1), clock::now());
        Box::new(Self {
            step: 0,
            lab,
            link,
            tick_rate,
            driven: A,
            is_paused: false,
            speed: 1.0,
            last_shown,
            panels: Panels::default(),
        })
    }

    fn scene(&self) -> &'static Scene {
        TOUR.get(self.step).unwrap_or(&Scene::FREE_PLAY)
    }

    fn go_to(&mut self, step: usize) {
        (self.step, self.driven, self.is_paused) = (step, A, false);
        self.lab = self.scene().set_up(self.link, self.tick_rate, step == TOUR.len(), 1);
        self.panels.clear();
    }

    /// A tick rate is fixed for a match, so this starts another with all else as it was.
    fn change_tick_rate(&mut self, tick_rate: TickRate) {
        let lab = Lab::new(self.scene(), self.lab.links, tick_rate, 1);
        let old = std::mem::replace(&mut self.lab, lab);
        self.lab.sim.host.set_snapshot_rate(old.sim.host.setup().snapshot_rate);
        for (new, old) in self.lab.sim.players.iter_mut().zip(&old.sim.players) {
            new.guest.guest.switches = old.guest.guest.switches;
        }
        (self.tick_rate, self.is_paused) = (tick_rate, false);
        self.panels.clear();
    }

    fn drive(&mut self, player: usize) {
        (self.driven, self.lab.scripts) = (player, self.scene().scripts.map(Some));
    }

    pub fn handle(&mut self, shell: &Shell, action: Option<Action>) {
        if let Some(technique) = action.and_then(Action::technique) {
            // The step's own key works the step's own switch, whoever is being driven.
            let player = if technique == self.scene().technique && self.step < TOUR.len() {
                self.scene().switched.0
            } else {
                self.driven
            };
            self.lab.sim.players[player].guest.guest.switches.toggle(technique);
        }
        let camera = self.panels.camera(self.driven);
        let mut controls = shell.input.controls(&camera, self.lab.sim.players[self.driven].guest.controls());
        controls.fire &=
            shell.input.aims_by_stick() || shell.input.pointer.is_some_and(|pointer| camera.screen.contains(pointer));
        if controls.movement != Vec2::ZERO || controls.fire || self.lab.scripts[self.driven].is_none() {
            self.lab.scripts[self.driven] = None;
            self.lab.sim.control(self.driven, controls);
        }
    }

    fn advance(&mut self, seconds: Seconds) {
        let recording = self.lab.run(seconds);
        self.panels.absorb(&self.lab, recording);
    }

    pub fn show(&mut self, ui: &mut Ui, shell: &mut Shell) {
        let elapsed = (clock::now() - self.last_shown).min(LONGEST_STEP);
        self.last_shown = clock::now();
        // So that slow motion is as smooth as full speed.
        self.lab.sim.players.iter_mut().for_each(|player| player.fps = 120.0 / self.speed);
        if !self.is_paused {
            self.advance(elapsed * self.speed);
            ui.ctx().request_repaint();
        }
        egui::Frame::new().inner_margin(egui::vec2(14.0, 10.0)).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                self.tour(ui, shell);
                knobs::make_compact(ui);
                ui.columns(3, |columns| {
                    let [left, middle, right] = columns else { return };
                    for (ui, player) in [(left, A), (right, crate::lab::B)] {
                        self.panels.show_client(ui, &self.lab, player, &shell.settings.keys, player == self.driven);
                        knobs::client(ui, &mut self.lab, player);
                        self.panels.show_plots(ui, player);
                    }
                    self.panels.show_server(middle);
                    knobs::server(middle, self);
                });
            });
        });
    }

    fn tour(&mut self, ui: &mut Ui, shell: &mut Shell) {
        let (scene, is_tour) = (self.scene(), self.step < TOUR.len());
        let (player, cured_position) = scene.switched;
        let is_cured = self.lab.sim.players[player].guest.guest.switches.is_on(scene.technique) == cured_position;
        ui.horizontal(|ui| {
            if is_tour {
                ui.weak(format!("{} of {}", self.step + 1, TOUR.len()));
            }
            ui.label(RichText::new(scene.title).size(22.0));
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                if ui.button("Menu").clicked() {
                    shell.next = Some(Screen::Menu);
                }
                let next = if self.step + 1 == TOUR.len() { "Free play" } else { "Next" };
                if ui.add_enabled(is_tour, egui::Button::new(next)).clicked() {
                    self.go_to(self.step + 1);
                }
                if ui.add_enabled(self.step > 0, egui::Button::new("Back")).clicked() {
                    self.go_to(self.step - 1);
                }
                let action = Action::switching(scene.technique);
                let (key, title) = (shell.settings.keys.label(action), action.title().to_lowercase());
                let whose = ["A's", "B's"][player];
                let cure = format!("Cure it: {whose} {title} {}  ({key})", scene.technique.value(cured_position));
                if is_tour
                    && if is_cured {
                        ui.button(format!("Bring the fault back  ({key})")).clicked()
                    } else {
                        theme::main_button(ui, &cure)
                    }
                {
                    self.lab.sim.players[player].guest.guest.switches.toggle(scene.technique);
                }
            });
        });
        let (words, colour) = match (is_tour, is_cured) {
            _ if !self.lab.has_both_players() => {
                ("A player has lost the connection. Back or Next starts afresh.", theme::DANGER)
            }
            (false, _) => (scene.fault, theme::TEXT),
            (true, false) => (scene.fault, theme::WARNING),
            (true, true) => (scene.cure, theme::GOOD),
        };
        ui.colored_label(colour, words);
    }
}

//! The first screen.

use std::net::Ipv4Addr;

use egui::{Align2, Button, Color32, FontId, Rect, RichText, Ui, pos2, vec2};
use glam::Vec2;
use hindsight_netcode::TickRate;

use super::{is_submitted, text_field};
use crate::arena::tuning::TICK_RATE;
use crate::lab::Scene;
use crate::runtime::{BindAddress, Hosting};
use crate::session::{MAX_NAME, Match, MatchConfig};
use crate::text;
use crate::ui::camera::Camera;
use crate::ui::draw::{Pen, Skin};
use crate::ui::settings::Choices;
use crate::ui::shell::{Ending, Next, Shell};
use crate::ui::theme::{self, faded};

#[derive(Default)]
pub struct Menu {
    /// As far as it has been typed.
    name: String,
}

impl Menu {
    pub fn show(&mut self, ui: &mut Ui, shell: &mut Shell) {
        let screen = ui.max_rect();
        shade_middle(ui.painter(), screen);
        if shell.player().greeting.name.is_empty() {
            self.ask_name(ui, shell);
        }
        show_entries(ui, shell);
        // Whoever has typed a name and gone straight on means it too.
        if shell.next.is_some() {
            self.keep_name(shell);
        }
    }

    fn ask_name(&mut self, ui: &mut Ui, shell: &mut Shell) {
        shell.fonts.cover(ui.ctx(), &self.name);
        let screen = ui.max_rect();
        let rect = Rect::from_center_size(pos2(screen.center().x, top_of(screen) + 204.0), vec2(280.0, 30.0));
        let field = ui.put(rect, text_field(&mut self.name, " What is your name?"));
        if is_submitted(&field) {
            self.keep_name(shell);
        } else if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
    }

    fn keep_name(&mut self, shell: &mut Shell) {
        let name = text::clean(&std::mem::take(&mut self.name), MAX_NAME);
        if !name.is_empty() {
            shell.settings.update(|settings| settings.name = name);
        }
    }
}

/// Dark behind the words, and clear towards the sides, where the match shows.
fn shade_middle(painter: &egui::Painter, screen: Rect) {
    let dark = faded(theme::VOID, 0.88);
    let stops = [(-420.0, Color32::TRANSPARENT), (-170.0, dark), (170.0, dark), (420.0, Color32::TRANSPARENT)];
    let mut mesh = egui::Mesh::default();
    for (offset, colour) in stops {
        mesh.colored_vertex(screen.center_top() + vec2(offset, 0.0), colour);
        mesh.colored_vertex(screen.center_bottom() + vec2(offset, 0.0), colour);
    }
    for first in 0..mesh.vertices.len() as u32 - 2 {
        mesh.add_triangle(first, first + 1, first + 2);
    }
    painter.add(mesh);
}

fn top_of(screen: Rect) -> f32 {
    (screen.center().y - 295.0).max(0.0)
}

fn show_entries(ui: &mut Ui, shell: &mut Shell) {
    let screen = ui.max_rect();
    let top = top_of(screen);
    title(ui, Rect::from_center_size(pos2(screen.center().x, top + 40.0), vec2(440.0, 80.0)));

    let column =
        Rect::from_x_y_ranges(screen.center().x - 320.0..=screen.center().x + 320.0, top + 232.0..=screen.bottom());
    ui.scope_builder(egui::UiBuilder::new().max_rect(column), |ui| {
        ui.vertical_centered(|ui| {
            let mut entry = |label: &str, hint: &str, is_main: bool| {
                let (text, fill) = if is_main { (theme::VOID, theme::ACCENT) } else { (theme::TEXT, theme::WALL) };
                let button = Button::new(RichText::new(label).size(21.0).color(text));
                let response = ui.add_sized([280.0, 42.0], if is_main { button.fill(fill) } else { button });
                if response.hovered() || response.has_focus() {
                    let below = pos2(screen.center().x, top + 545.0);
                    ui.painter().text(below, Align2::CENTER_TOP, hint, FontId::proportional(15.0), theme::DIM);
                }
                response.clicked()
            };
            if let Some(hosting) = &shell.hosting {
                if entry("Back to your match", "Your server is still running", true) {
                    shell.next = Some(Next::OwnMatch { shows_menu: false });
                }
                if entry(&format!("End it ({} playing)", hosting.people(None).len()), "Stops the server", false) {
                    shell.hosting = None;
                }
            } else {
                if entry("Play", "Against bots, on this machine alone", true) {
                    play_alone(shell);
                }
                if entry("Host", "Start a match for friends", false) {
                    shell.next = Some(Next::HostForm);
                }
            }
            if entry("Join", "By invite or address, or on the LAN", false) {
                shell.next = Some(Next::JoinForm);
            }
            if entry("Lab", "See the netcode work, with a guided tour", false) {
                shell.next = Some(Next::Lab { link: Scene::FREE_PLAY.link, tick_rate: TickRate::new(TICK_RATE) });
            }
            if entry("Settings", "Name, colour, keys and sound", false) {
                shell.next = Some(Next::Settings);
            }
            shell.is_closing |= entry("Quit", "Close the window", false);
            [&shell.settings.problem, &shell.recent.problem]
                .into_iter()
                .flatten()
                .for_each(|words| theme::problem(ui, words));
        });
    });
    if shell.hosting.is_some() {
        ui.ctx().request_repaint_after_secs(1.0);
    }
}

/// The game in one picture: a shot that hits where its target used to be.
fn title(ui: &Ui, rect: Rect) {
    let pen = Pen::new(ui.painter(), Camera::framing(rect, Vec2::ZERO, Vec2::new(26.0, 4.0)));
    let shooter = Skin::numbered(0);
    let target = Skin::numbered(1);
    pen.line(Vec2::X * -8.0, Vec2::X * 2.0, 0.16, shooter.colour());
    shooter.draw(&pen, Vec2::X * -9.5, 0.0);
    pen.dashed_ring(Vec2::X * 3.0, 0.95, 0.12, target.colour());
    [(5.3, 0.15), (7.4, 0.35)]
        .into_iter()
        .for_each(|(x, opacity)| pen.disc(Vec2::X * x, 1.0, faded(target.colour(), opacity)));
    target.draw(&pen, Vec2::X * 9.5, 0.0);
    for (below, text, size, colour) in
        [(0.0, "HINDSIGHT", 60.0, theme::TEXT), (70.0, "What you saw is what you hit", 17.0, theme::DIM)]
    {
        ui.painter().text(
            rect.center_bottom() + vec2(0.0, below),
            Align2::CENTER_TOP,
            text,
            FontId::proportional(size),
            colour,
        );
    }
}

fn play_alone(shell: &mut Shell) {
    let choices = Choices::default();
    let mut config = MatchConfig::new(crate::maps::first(choices.mode, choices.bots.into()), fastrand::u64(..));
    config.rules.terms = choices.terms();
    config.setup = choices.setup();
    let bind = BindAddress { ip: Some(Ipv4Addr::LOCALHOST.into()), port: 0 };
    match Hosting::start(Match::new(config), bind, &shell.launch.trace) {
        Ok(hosting) => shell.play_on(hosting),
        Err(error) => shell.next = Some(Next::Ended(Box::new(Ending::failed(None, &error)))),
    }
}

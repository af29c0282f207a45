//! The lab's three views, and what is drawn over them.

use egui::{Sense, Ui, vec2};
use glam::Vec2;
use hindsight_netcode::{Seconds, Technique};

use super::evidence::Evidence;
use crate::arena::Verdict;
use crate::lab::{A, ARENA, Focus, Lab, Recording};
use crate::session::Frame;
use crate::session::guest::effects;
use crate::ui::camera::Camera;
use crate::ui::draw::{Corrections, Pen, Skin, Stage};
use crate::ui::keys::Keys;
use crate::ui::play::graph::{Graph, Series};
use crate::ui::theme::{self, faded};

const VERDICT_TIME: Seconds = 0.45;

#[derive(Clone, Copy)]
pub struct Overlays {
    pub ghosts: bool,
    pub inputs: bool,
    pub blended: bool,
    pub rewound: bool,
    pub corrections: bool,
}

impl Overlays {
    /// Only what the step's words point to.
    pub fn for_step(technique: Option<Technique>) -> Self {
        let inputs = technique == Some(Technique::InputReplay);
        let blended = technique == Some(Technique::Interpolation);
        let corrections = technique == Some(Technique::Smoothing);
        Self { ghosts: inputs, inputs, blended, rewound: false, corrections }
    }
}

impl Default for Overlays {
    fn default() -> Self {
        Self { ghosts: true, inputs: true, blended: true, rewound: true, corrections: true }
    }
}

#[derive(Default)]
struct Panel {
    stage: Stage,
    corrections: Corrections,
    graph: Graph,
    camera: Camera,
}

#[derive(Default)]
pub struct Panels {
    pub overlays: Overlays,
    /// What a step of the tour is about. `None` in free play.
    focus: Option<Focus>,
    pub evidence: Evidence,
    clients: [Panel; 2],
    server: Stage,
    /// The server's world, dressed as a frame so that it is drawn like the others.
    truth: Option<Frame>,
    verdict: Option<(Seconds, Verdict)>,
}

impl Panels {
    pub fn new(focus: Option<Focus>, overlays: Overlays) -> Self {
        Self { focus, overlays, ..Self::default() }
    }

    pub fn camera(&self, player: usize) -> Camera {
        self.clients[player].camera
    }

    pub fn absorb(&mut self, lab: &Lab, recording: Recording) {
        for (panel, frames) in self.clients.iter_mut().zip(&recording.frames) {
            for (_, frame) in frames {
                panel.stage.absorb(frame);
                panel.corrections.absorb(frame, self.overlays.corrections);
                panel.graph.absorb(frame);
            }
        }
        self.verdict = recording.verdicts.last().copied().or(self.verdict);
        self.evidence.absorb(recording, lab.sim.now);
        let Some(frame) = &lab.sim.guests[A].last_frame else { return };
        let world = lab.sim.host.world().clone();
        let nobody = hindsight_netcode::PlayerId(u16::MAX);
        let effects = self
            .truth
            .iter()
            .flat_map(|last| effects::between(&frame.rules, &last.world, &world, nobody, None))
            .collect();
        let truth = Frame { me: nobody, now: lab.sim.now, world, effects, ..frame.clone() };
        self.server.absorb(&truth);
        self.truth = Some(truth);
    }

    pub fn show_client(
        &mut self,
        ui: &mut Ui,
        lab: &Lab,
        player: usize,
        keys: &Keys,
        is_driven: bool,
        size: egui::Vec2,
    ) {
        let note = match lab.scripts[player] {
            _ if player == A && lab.is_in_outage() => "losing everything".into(),
            None => "you are driving".into(),
            Some(_) if is_driven => format!("{} or a click takes over", keys.movement_label()),
            Some(_) => "a script drives".into(),
        };
        let pen = open_view(ui, ["A's screen", "B's screen"][player], &note, size);
        self.clients[player].camera = pen.camera;
        let Some(frame) = &lab.sim.guests[player].last_frame else { return };
        self.clients[player].stage.draw(&pen, frame, self.overlays.ghosts);
        self.clients[player].corrections.draw(&pen, frame);
        if let Some(focus) = self.focus {
            self.evidence.draw_on_screen(&pen, focus, player);
        }
        if self.overlays.inputs {
            for place in lab.unacknowledged_path(player) {
                pen.disc(place, 0.09, theme::TEXT);
            }
        }
        if self.overlays.blended {
            for place in lab.blended_places(player) {
                pen.ring(place, 0.25, 0.1, theme::TEXT);
            }
        }
        if let Some(other) = frame.world.living().find(|other| other.id != frame.me) {
            self.clients[player].stage.draw_hit_marker(&pen, other.position, frame.now);
        }
    }

    pub fn show_server(&self, ui: &mut Ui, size: egui::Vec2) {
        let pen = open_view(ui, "The server", "the truth", size);
        let Some(truth) = &self.truth else { return };
        self.server.draw(&pen, truth, false);
        if let Some(focus) = self.focus {
            self.evidence.draw_on_server(&pen, focus);
        }
        if let Some((time, verdict)) =
            self.verdict.filter(|(time, _)| self.overlays.rewound && truth.now - time < VERDICT_TIME)
            && let Some((place, target)) =
                verdict.rewound_target.zip(truth.world.living().find(|other| other.id != verdict.player))
        {
            let opacity = 3.0 * (1.0 - (truth.now - time) / VERDICT_TIME) as f32;
            let (word, colour) = if verdict.hit.is_some() { ("hit", theme::GOOD) } else { ("miss", theme::DANGER) };
            pen.dashed_ring(place, 1.0, 0.14, faded(Skin::of(truth, target.id).colour(), opacity));
            pen.label(place + Vec2::Y * (1.2 + 16.0 / pen.camera.scale), word, faded(colour, opacity));
        }
    }

    /// Down the side of a player's view.
    pub fn show_plots(&self, ui: &Ui, player: usize) {
        let view = self.clients[player].camera.screen;
        let series = [Series::RoundTrip, Series::InterpolationDelay, Series::Corrections, Series::Down];
        let size = vec2(ui.max_rect().right() - view.right(), view.height() / series.len() as f32);
        for (row, series) in series.into_iter().enumerate() {
            let rect = egui::Rect::from_min_size(view.right_top() + vec2(0.0, size.y * row as f32), size);
            self.clients[player].graph.draw_series(ui.painter(), rect.shrink2(vec2(6.0, 8.0)), series);
        }
    }
}

/// The largest view of the arena that fits in `room`.
pub fn view_size(room: egui::Vec2) -> egui::Vec2 {
    let shape = vec2(ARENA.x + 1.0, ARENA.y + 1.0);
    shape * (room / shape).min_elem().max(4.0)
}

fn open_view(ui: &mut Ui, title: &str, note: &str, size: egui::Vec2) -> Pen {
    ui.horizontal(|ui| {
        ui.label(egui::RichText::new(title).size(16.0));
        ui.weak(note);
    });
    let (rect, _) = ui.allocate_exact_size(size, Sense::CLICK);
    Pen::new(ui.painter(), Camera::follow(rect, ARENA, ARENA / 2.0))
}

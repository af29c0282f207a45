//! The maps as pictures to choose from, with any file that has been typed or dropped on the window.

use std::sync::Arc;

use anyhow::Result;
use egui::{Align2, FontId, Rect, Response, Sense, Stroke, StrokeKind, Ui, vec2};

use super::{Task, is_submitted, text_field};
use crate::arena::Arena;
use crate::maps::{self, Report};
use crate::ui::camera::Camera;
use crate::ui::draw::{Pen, fixtures, ground};
use crate::ui::theme;

const PICTURE: egui::Vec2 = vec2(128.0, 72.0);
const CAPTION: f32 = 20.0;

pub struct MapPicker {
    /// `None` for one after another.
    pub chosen: Option<Arc<Arena>>,
    path: String,
    /// The path that `file` is from, or is being read from.
    read_path: String,
    reading: Task<Result<(Arc<Arena>, Report)>>,
    file: Option<Result<(Arc<Arena>, Report), String>>,
}

impl MapPicker {
    pub fn new(chosen: Option<Arc<Arena>>) -> Self {
        Self { chosen, path: String::new(), read_path: String::new(), reading: Task::IDLE, file: None }
    }

    /// Whether `chosen` is what the player means, and not what they had before naming a file.
    pub fn is_settled(&self) -> bool {
        self.path == self.read_path && !self.reading.is_running() && !matches!(self.file, Some(Err(_)))
    }

    pub fn show(&mut self, ui: &mut Ui) {
        if let Some(outcome) = self.reading.poll(ui) {
            self.chosen = outcome.as_ref().ok().map(|(arena, _)| arena.clone()).or(self.chosen.take());
            self.file = Some(outcome.map_err(|error| format!("{error:#}")));
        }
        let own = self.file.iter().flatten().map(|(arena, _)| arena);
        let choices =
            Vec::from_iter([None].into_iter().chain(maps::all_built_in().iter().chain(own).cloned().map(Some)));
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(8.0, 6.0);
            for choice in choices {
                let is_chosen = choice.as_ref().map(Arc::as_ptr) == self.chosen.as_ref().map(Arc::as_ptr);
                if card(ui, choice.as_deref(), is_chosen, PICTURE).clicked() {
                    self.chosen = choice;
                    if matches!(self.file, Some(Err(_))) {
                        *self = Self::new(self.chosen.take());
                    }
                }
            }
        });
        self.show_file(ui);
    }

    fn show_file(&mut self, ui: &mut Ui) {
        let dropped = ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().display().to_string()));
        let field = text_field(&mut self.path, "Your own map: drop its file here, or type its path");
        let field = ui.add(field.desired_width(f32::INFINITY));
        let is_asked_again = dropped.is_some() || is_submitted(&field);
        if let Some(dropped) = dropped {
            self.path = dropped;
        }
        if is_asked_again || (self.path != self.read_path && !field.has_focus()) {
            self.read_path = self.path.clone();
            self.file = None;
            let path = maps::as_pasted(&self.path);
            self.reading = if path.is_empty() { Task::IDLE } else { Task::start(move || maps::read(&path)) };
        }
        match &self.file {
            Some(Ok((_, report))) => {
                let lines = egui::ScrollArea::vertical().id_salt("report").max_height(52.0).auto_shrink([false, true]);
                lines.show(ui, |ui| ui.label(egui::RichText::new(report.to_string()).small().weak()));
            }
            Some(Err(words)) => theme::problem(ui, words),
            None => {}
        }
    }
}

/// With no arena, it stands for the rotation.
pub fn card(ui: &mut Ui, arena: Option<&Arena>, is_chosen: bool, size: egui::Vec2) -> Response {
    let (whole, response) = ui.allocate_exact_size(size + vec2(0.0, CAPTION), Sense::click());
    let (picture, painter) = (Rect::from_min_size(whole.min, size), ui.painter_at(whole.expand(2.0)));
    let (name, players, about) = match arena {
        Some(arena) => {
            thumbnail(&painter, picture, arena);
            let [fewest, most] = arena.suits;
            let about = format!("{}\nFor {fewest} to {most} players", arena.about);
            (arena.name.as_str(), format!("{fewest}-{most}"), about.trim().to_owned())
        }
        None => {
            for (arena, place) in maps::rotation().iter().zip([(0.0, 0.0), (0.5, 0.0), (0.0, 0.5), (0.5, 0.5)]) {
                thumbnail(
                    &painter,
                    Rect::from_min_size(picture.min + size * egui::Vec2::from(place), size / 2.0),
                    arena,
                );
            }
            ("every map", String::new(), "A new map each round, of those that suit the players".into())
        }
    };
    let is_lit = response.hovered() || response.has_focus();
    let colour = if is_chosen {
        theme::ACCENT
    } else if is_lit {
        theme::TEXT
    } else {
        theme::WALL
    };
    painter.rect_stroke(picture, 2.0, Stroke::new(2.0, colour), StrokeKind::Middle);
    let (font, words) = (FontId::proportional(14.0), if is_chosen { theme::ACCENT } else { theme::TEXT });
    let count = painter.text(whole.right_bottom(), Align2::RIGHT_BOTTOM, players, font.clone(), theme::DIM);
    let beside_count = painter.with_clip_rect(whole.with_max_x(count.left() - 4.0));
    beside_count.text(whole.left_bottom(), Align2::LEFT_BOTTOM, name, font, words);
    response.on_hover_text(about)
}

fn thumbnail(painter: &egui::Painter, rect: Rect, arena: &Arena) {
    let pen = Pen::new(painter, Camera::framing(rect, arena.size / 2.0, arena.size));
    ground::ground(&pen, arena);
    fixtures::devices(&pen, arena, 0.0);
}

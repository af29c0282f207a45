//! The scores: on a key during the round, and as its results.

use egui::{RichText, Ui};
use glam::Vec2;
use hindsight_netcode::PlayerId;

use crate::arena::tuning::RESULTS_TIME;
use crate::arena::{Mode, Score, Team};
use crate::session::Frame;
use crate::ui::camera::Camera;
use crate::ui::draw::Pen;
use crate::ui::draw::player::Livery;
use crate::ui::theme;

/// Of a larger match, the best are shown, and the player's own row.
const MAX_ROWS: usize = 16;

pub fn show(ui: &Ui, frame: &Frame) {
    let ranked = frame.scores.ranked();
    let mut rows = Vec::from_iter((1..).zip(&ranked).filter(|(rank, (id, _))| *rank <= MAX_ROWS || *id == frame.me));
    rows.sort_by_key(|(_, (_, score))| score.team.map(|team| team as u8));
    theme::card(ui, "scores", 470.0, |ui| {
        let round = frame.world.round;
        if round.is_over() {
            let (words, colour) = result(frame, &ranked);
            ui.heading(RichText::new(words).color(colour).size(32.0));
            ui.weak(format!(
                "Next round in {:.0}",
                (RESULTS_TIME - frame.rules.tick_rate.seconds(round.over_for.into())).ceil().max(0.0)
            ));
        } else {
            ui.heading(&frame.rules.arena.name);
        }
        egui::Grid::new("rows").min_col_width(52.0).min_row_height(20.0).spacing([12.0, 4.0]).show(ui, |ui| {
            ["", "Player", "Kills", "Deaths", "Ping"].into_iter().for_each(|title| drop(ui.weak(title)));
            ui.end_row();
            let mut last_team = None;
            for (rank, &(id, score)) in rows {
                if let Some(team) = score.team.filter(|_| std::mem::replace(&mut last_team, score.team) != score.team) {
                    for words in [String::new(), format!("{team:?} team"), round.team_scores[team as usize].to_string()]
                    {
                        ui.label(RichText::new(words).size(20.0).color(theme::team_colour(team)));
                    }
                    ui.end_row();
                }
                let (livery, you) = (Livery::of(frame, id), if id == frame.me { "  (you)" } else { "" });
                ui.weak(rank.to_string());
                ui.scope(|ui| {
                    ui.set_min_width(220.0);
                    let (emblem, _) = ui.allocate_exact_size(egui::vec2(18.0, 18.0), egui::Sense::hover());
                    livery.draw(
                        &Pen::new(ui.painter(), Camera::framing(emblem, Vec2::ZERO, Vec2::splat(2.2))),
                        Vec2::ZERO,
                        0.0,
                    );
                    ui.colored_label(livery.colour(), format!("{}{you}", frame.name(id)));
                });
                ui.label(score.kills.to_string());
                ui.label(score.deaths.to_string());
                let person = frame.roster.get(&id).filter(|member| !member.is_bot);
                ui.weak(person.map_or("bot".into(), |member| format!("{} ms", member.ping)));
                ui.end_row();
            }
        });
        let watchers = frame.roster.iter().filter(|(id, _)| frame.scores.of(**id).is_none());
        let watchers = Vec::from_iter(watchers.map(|(_, member)| member.name.as_str()));
        if !watchers.is_empty() {
            ui.weak(format!("Watching: {}", watchers.join(", ")));
        }
    });
}

fn result(frame: &Frame, ranked: &[(PlayerId, Score)]) -> (String, egui::Color32) {
    let (draw, [orange, blue]) = (("A draw".to_owned(), theme::TEXT), frame.world.round.team_scores);
    match (frame.rules.terms.mode, ranked) {
        (Mode::Teams, _) if orange == blue => draw,
        (Mode::Teams, _) => {
            let team = if orange > blue { Team::Orange } else { Team::Blue };
            (format!("{team:?} wins, {} to {}", orange.max(blue), orange.min(blue)), theme::team_colour(team))
        }
        (Mode::Ffa, [(_, first), (_, second), ..]) if first.kills == second.kills => draw,
        (Mode::Ffa, &[(first, _), ..]) if first == frame.me => ("You win".into(), theme::ACCENT),
        (Mode::Ffa, &[(first, _), ..]) => (format!("{} wins", frame.name(first)), Livery::of(frame, first).colour()),
        (Mode::Ffa, []) => draw,
    }
}

//! The scores: on a key during the round, and as its results.

use egui::{RichText, Ui};
use glam::Vec2;

use crate::game::tuning::RESULTS_TIME;
use crate::game::{Mode, Player, Team};
use crate::session::Frame;
use crate::ui::camera::Camera;
use crate::ui::draw::Pen;
use crate::ui::draw::player::Livery;
use crate::ui::theme;

/// Of a larger match, the best are shown, and the player's own row.
const MAX_ROWS: usize = 16;

pub fn show(ui: &Ui, frame: &Frame) {
    let mut players = Vec::from_iter(&frame.world.players);
    players.sort_by_key(|player| (std::cmp::Reverse(player.kills), player.deaths));
    let mut rows =
        Vec::from_iter((1..).zip(&players).filter(|(rank, player)| *rank <= MAX_ROWS || player.id == frame.me));
    rows.sort_by_key(|(_, player)| player.team.map(|team| team as u8));
    theme::card(ui, "scores", 470.0, |ui| {
        let round = frame.world.round;
        if round.is_over() {
            let (words, colour) = result(frame, &players);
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
            for (rank, player) in rows {
                if let Some(team) =
                    player.team.filter(|_| std::mem::replace(&mut last_team, player.team) != player.team)
                {
                    for words in [String::new(), format!("{team:?} team"), round.team_scores[team as usize].to_string()]
                    {
                        ui.label(RichText::new(words).size(20.0).color(theme::team_colour(team)));
                    }
                    ui.end_row();
                }
                let (livery, you) = (Livery::of(frame, player.id), if player.id == frame.me { "  (you)" } else { "" });
                ui.weak(rank.to_string());
                ui.scope(|ui| {
                    ui.set_min_width(220.0);
                    let (emblem, _) = ui.allocate_exact_size(egui::vec2(18.0, 18.0), egui::Sense::hover());
                    livery.draw(
                        &Pen::new(ui.painter(), Camera::framing(emblem, Vec2::ZERO, Vec2::splat(2.2))),
                        Vec2::ZERO,
                        0.0,
                    );
                    ui.colored_label(livery.colour(), format!("{}{you}", frame.name(player.id)));
                });
                ui.label(player.kills.to_string());
                ui.label(player.deaths.to_string());
                ui.weak(if frame.roster.get(&player.id).is_some_and(|member| member.is_bot) {
                    "bot".into()
                } else {
                    format!("{} ms", player.ping)
                });
                ui.end_row();
            }
        });
        let watchers = frame.roster.iter().filter(|(id, _)| frame.world.player(**id).is_none());
        let watchers = Vec::from_iter(watchers.map(|(_, member)| member.name.as_str()));
        if !watchers.is_empty() {
            ui.weak(format!("Watching: {}", watchers.join(", ")));
        }
    });
}

fn result(frame: &Frame, ranked: &[&Player]) -> (String, egui::Color32) {
    let (draw, [orange, blue]) = (("A draw".to_owned(), theme::TEXT), frame.world.round.team_scores);
    match (frame.rules.terms.mode, ranked) {
        (Mode::Teams, _) if orange == blue => draw,
        (Mode::Teams, _) => {
            let team = if orange > blue { Team::Orange } else { Team::Blue };
            (format!("{team:?} wins, {} to {}", orange.max(blue), orange.min(blue)), theme::team_colour(team))
        }
        (Mode::Ffa, [first, second, ..]) if first.kills == second.kills => draw,
        (Mode::Ffa, [first, ..]) if first.id == frame.me => ("You win".into(), theme::ACCENT),
        (Mode::Ffa, [first, ..]) => (format!("{} wins", frame.name(first.id)), Livery::of(frame, first.id).colour()),
        (Mode::Ffa, []) => draw,
    }
}

//! Everybody's score, in as many columns as it takes. Each team has its own, and its own ranks.

use egui::{Align2, Painter, Rect, Sense, Ui, pos2, vec2};
use hindsight_netcode::PlayerId;

use super::hud;
use crate::arena::{Score, Team};
use crate::session::Frame;
use crate::ui::draw::Skin;
use crate::ui::theme::{self, faded};

const MAX_ROWS: usize = 22;
const WIDEST_COLUMN: f32 = 440.0;
/// In a column narrower than this, there is only the score.
const ROOMY: f32 = 330.0;
const GAP: f32 = 16.0;

type Row = (usize, (PlayerId, Score));

pub fn show(ui: &Ui, frame: &Frame) {
    let facts = frame.rules.terms.mode.facts();
    let sides = if facts.has_teams { Team::ALL.map(Some).to_vec() } else { vec![None] };
    let ranked = frame.scores.ranked();
    let rows_of = |side| Vec::from_iter((1..).zip(ranked.iter().copied().filter(|(_, score)| score.team == side)));
    let sides = Vec::from_iter(sides.into_iter().map(|side| (side, rows_of(side))));
    let longest = sides.iter().map(|(_, rows)| rows.len()).fold(1, usize::max);
    let height = longest.div_ceil(longest.div_ceil(MAX_ROWS));
    let count: usize = sides.iter().map(|(_, rows)| rows.len().div_ceil(height).max(1)).sum();
    let row_height = if height > 16 { 21.0 } else { 26.0 };

    theme::card(ui, "scores", count as f32 * (WIDEST_COLUMN + GAP) - GAP, |ui| {
        ui.heading(format!("{} on {}", facts.title, frame.rules.arena.name));
        let (table, _) =
            ui.allocate_exact_size(vec2(ui.available_width(), (height + 1) as f32 * row_height + 6.0), Sense::hover());
        let width = (table.width() + GAP) / count as f32 - GAP;
        let mut left = table.left();
        for (side, rows) in &sides {
            for (column, rows) in rows.chunks(height).chain(rows.is_empty().then_some(&[][..])).enumerate() {
                let line = |place: usize| {
                    Rect::from_min_size(pos2(left, table.top() + place as f32 * row_height), vec2(width, row_height))
                };
                draw_heading(ui.painter(), line(0), frame, side.filter(|_| column == 0));
                for (place, &row) in (1..).zip(rows) {
                    draw_row(ui.painter(), line(place).translate(vec2(0.0, 4.0)), frame, row);
                }
                left += width + GAP;
            }
        }
        let watchers = frame.roster.iter().filter(|(id, _)| frame.scores.of(**id).is_none());
        let watchers = Vec::from_iter(watchers.map(|(_, member)| member.name.as_str()));
        if !watchers.is_empty() {
            ui.weak(format!("Watching: {}", watchers.join(", ")));
        }
    });
}

/// The titles and the figures that there is room for, from the right.
fn cells(frame: &Frame, width: f32, id: PlayerId, score: Score) -> Vec<(&'static str, String)> {
    let facts = frame.rules.terms.mode.facts();
    let person = frame.roster.get(&id).filter(|member| !member.is_bot);
    let mut cells = vec![(facts.unit, facts.score_of(score).to_string())];
    if width >= ROOMY {
        cells.extend((!facts.counts_kills).then(|| ("kills", score.kills.to_string())));
        cells.push(("deaths", score.deaths.to_string()));
        cells.push(("ping", person.map_or("bot".into(), |member| member.ping.to_string())));
    }
    cells.reverse();
    cells
}

fn cell_at(line: Rect, place: usize) -> egui::Pos2 {
    line.right_center() - vec2(6.0 + 52.0 * place as f32, 0.0)
}

fn draw_heading(painter: &Painter, line: Rect, frame: &Frame, team: Option<Team>) {
    for (place, (title, _)) in cells(frame, line.width(), frame.me, Score::default()).into_iter().enumerate() {
        hud::write(painter, cell_at(line, place), Align2::RIGHT_CENTER, 13.0, &[(title, theme::DIM)]);
    }
    if let Some(team) = team {
        let words = format!("{}  {}", team.title(), frame.world.round.team_scores[team as usize]);
        hud::write(painter, line.left_center(), Align2::LEFT_CENTER, 19.0, &[(&words, theme::team_colour(team))]);
    }
    painter.hline(line.x_range(), line.bottom(), (1.0, team.map_or(theme::WALL, theme::team_colour)));
}

fn draw_row(painter: &Painter, line: Rect, frame: &Frame, (rank, (id, score)): Row) {
    let skin = Skin::of(frame, id);
    let cells = cells(frame, line.width(), id, score);
    if id == frame.me {
        painter.rect_filled(line, 3.0, faded(theme::TEXT, 0.14));
    }
    hud::write(
        painter,
        line.left_center() + vec2(22.0, 0.0),
        Align2::RIGHT_CENTER,
        13.0,
        &[(&rank.to_string(), theme::DIM)],
    );
    skin.badge(painter, line.left_center() + vec2(36.0, 0.0), 8.0);
    let for_name = painter.with_clip_rect(line.with_max_x(cell_at(line, cells.len() - 1).x - 28.0));
    hud::write(
        &for_name,
        line.left_center() + vec2(50.0, 0.0),
        Align2::LEFT_CENTER,
        15.0,
        &[(frame.name(id), skin.colour())],
    );
    for (place, (_, figure)) in cells.iter().enumerate() {
        let colour = if place == cells.len() - 1 { theme::TEXT } else { theme::DIM };
        hud::write(painter, cell_at(line, place), Align2::RIGHT_CENTER, 15.0, &[(figure, colour)]);
    }
}

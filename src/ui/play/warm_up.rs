//! Who is ready, while a round waits for them.

use egui::{Align2, vec2};

use super::hud;
use crate::session::Frame;
use crate::ui::draw::{Pen, Skin};
use crate::ui::keys::{Action, Keys};
use crate::ui::theme;

const MAX_LISTED: usize = 12;

pub fn is_ready(frame: &Frame) -> bool {
    frame.roster.get(&frame.me).is_some_and(|own| own.is_ready)
}

pub fn draw(pen: &Pen, frame: &Frame, keys: &Keys, is_host: bool) {
    let mut people =
        Vec::from_iter(frame.roster.iter().filter(|&(&id, it)| !it.is_bot && frame.scores.of(id).is_some()));
    people.sort_by_key(|(_, member)| member.is_ready);
    let mut at = pen.camera.screen.left_top() + vec2(20.0, 20.0);
    for &(&id, member) in people.iter().take(MAX_LISTED) {
        let state = if member.is_ready { ("  ready", theme::GOOD) } else { ("  not ready", theme::DIM) };
        let row =
            hud::plaque(pen, frame, at, Align2::LEFT_TOP, 15.0, &[(&member.name, Skin::of(frame, id).colour()), state]);
        at.y = row.bottom() + 6.0;
    }

    let [ready, team] = [Action::Ready, Action::ChangeTeam].map(|action| keys.label(action));
    let mut pieces = vec![
        (ready.as_str(), theme::ACCENT),
        (if is_ready(frame) { "  not ready after all" } else { "  I am ready" }, theme::TEXT),
    ];
    if frame.team_of(frame.me).is_some() {
        pieces.extend([("      ", theme::TEXT), (team.as_str(), theme::ACCENT), ("  change team", theme::TEXT)]);
    }
    if is_host {
        pieces.extend([("      Escape", theme::ACCENT), ("  invite, rules, start now", theme::TEXT)]);
    }
    if frame.scores.of(frame.me).is_some() {
        hud::plaque(
            pen,
            frame,
            pen.camera.screen.center_bottom() - vec2(0.0, 16.0),
            Align2::CENTER_BOTTOM,
            18.0,
            &pieces,
        );
    }
}

//! The netcode's switches on screen: two hints in a match, and all of them in a panel for whoever asks.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, vec2};
use hindsight_netcode::{Link, Technique};

use super::hud;
use super::switchboard::Switchboard;
use crate::session::Frame;
use crate::ui::keys::{Action, Keys};
use crate::ui::theme::{self, faded};

pub const LINKS: [(&str, Link); 4] =
    [("off", Link::PERFECT), ("far", Link::FAR), ("awful", Link::AWFUL), ("Wi-Fi", Link::WIFI)];
const WIDTH: f32 = 330.0;
const GEAR_WIDTH: f32 = 260.0;

/// Each row of the panel, and what it changes.
const ROWS: [(Action, &str); 11] = [
    (Action::Reconcile, "Glide to the right place after a wrong guess"),
    (Action::Bump, "Guess wrongly on purpose, to see it put right"),
    (Action::Prediction, "Move at once, without waiting for the server"),
    (Action::InputReplay, "Keep your newest steps when old news arrives"),
    (Action::Interpolation, "Fill in others' moves between snapshots"),
    (Action::Extrapolation, "Keep others moving when snapshots are lost"),
    (Action::LagCompensation, "Have your shots judged by what you saw"),
    (Action::Link, "Add delay and loss to your own connection"),
    (Action::SnapshotRate, "How often the host sends everybody's place"),
    (Action::Ghosts, "Ring everybody's place in the newest snapshot"),
    (Action::Graph, "Plot ping, loss, corrections and traffic"),
];

pub fn link_in_words(link: Link) -> String {
    let lag = 1000.0 * link.lag;
    let jitter = 1000.0 * link.jitter;
    let loss = 100.0 * link.loss;
    format!("{lag:.0} ms of ping, ±{jitter:.0} ms of jitter and {loss:.0}% loss")
}

/// Smoothing and the panel's key, and whatever is making the game worse on purpose.
pub fn show_hints(ui: &mut Ui, switchboard: &Switchboard, frame: &Frame, keys: &Keys) {
    let switched_off = Technique::ALL[1..].iter().filter(|&&technique| !frame.switches.is_on(technique));
    let bad_link = (frame.net.emulated != Link::PERFECT).then_some(Action::Link);
    let handicaps = switched_off.map(|&technique| Action::switching(technique)).chain(bad_link);

    let bar = egui::Panel::bottom("hints").exact_size(26.0).frame(egui::Frame::new().fill(theme::VOID));
    bar.show_separator_line(false).show(ui, |ui| {
        let hints = [Action::Reconcile, Action::NetcodePanel].into_iter().chain(handicaps);
        let hints = Vec::from_iter(hints.map(|action| {
            let works = switchboard.shows_panel || !action.needs_panel();
            let key = if works {
                format!("{}  ", keys.label(action))
            } else {
                format!("{}, {}  ", keys.label(Action::NetcodePanel), keys.label(action))
            };
            (key, format!("{} ", action.title()), state(action, switchboard, frame))
        }));
        let gap = if hints.len() > 4 { "    " } else { "        " };
        let pieces = Vec::from_iter(hints.iter().flat_map(|(key, title, (state, colour))| {
            [(key.as_str(), theme::ACCENT), (title, theme::DIM), (state, *colour), (gap, theme::DIM)]
        }));
        let rect = ui.max_rect().shrink2(vec2(12.0, 0.0));
        hud::gear(ui.painter(), rect, frame, keys);
        let rect = rect.with_max_x(rect.right() - GEAR_WIDTH);
        // Smaller where need be, so that all of them always show.
        let width = ui.painter().layout_job(theme::job(14.0, &pieces)).size().x;
        let size = (14.0 * rect.width() / width).floor().min(14.0);
        hud::write(ui.painter(), rect.left_center(), Align2::LEFT_CENTER, size, &pieces);
    });
}

/// Returns the room that it takes, and the row that was clicked.
pub fn show(ui: &mut Ui, switchboard: &Switchboard, frame: &Frame, keys: &Keys) -> (Rect, Option<Action>) {
    let backing = egui::Frame::new().fill(theme::VOID).inner_margin(8);
    let panel = egui::Panel::right("netcode").exact_size(WIDTH).resizable(false).frame(backing);
    let shown = panel.show_separator_line(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 4.0;
        let rows = |ui: &mut Ui| {
            let closer = (Action::NetcodePanel, "Click a row, or press its key. The match goes on.");
            let mut clicked = None;
            for (action, purpose) in [closer].into_iter().chain(ROWS) {
                let state = match action {
                    Action::NetcodePanel => ("close".into(), theme::DIM),
                    _ => state(action, switchboard, frame),
                };
                if row(ui, &keys.label(action), action.title(), purpose, state) {
                    clicked = Some(action);
                }
            }
            clicked
        };
        egui::ScrollArea::vertical().show(ui, rows).inner
    });
    (shown.response.rect, shown.inner)
}

/// True if it was clicked.
fn row(ui: &mut Ui, key: &str, title: &str, purpose: &str, (state, colour): (String, Color32)) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 48.0), Sense::CLICK);
    let response = response.on_hover_cursor(egui::CursorIcon::PointingHand);
    let painter = ui.painter();
    painter.rect_filled(rect, 6.0, if response.hovered() { theme::WALL } else { theme::PANEL });
    let inside = rect.shrink2(vec2(10.0, 6.0));
    let heading = [(key, theme::ACCENT), ("   ", theme::DIM), (title, theme::TEXT)];
    hud::write(painter, inside.left_top(), Align2::LEFT_TOP, 16.0, &heading);
    hud::write(painter, inside.left_bottom(), Align2::LEFT_BOTTOM, 13.0, &[(purpose, theme::DIM)]);
    if !state.is_empty() {
        let galley = painter.layout_no_wrap(state, FontId::proportional(14.0), colour);
        let badge = Align2::RIGHT_TOP.anchor_size(inside.right_top() + vec2(-6.0, 1.0), galley.size());
        painter.rect_filled(badge.expand2(vec2(7.0, 1.0)), 9.0, faded(colour, 0.16));
        painter.galley(badge.min, galley, colour);
    }
    response.clicked()
}

fn state(action: Action, switchboard: &Switchboard, frame: &Frame) -> (String, Color32) {
    let on_or = |on: bool, off_colour| if on { ("on".into(), theme::GOOD) } else { ("off".into(), off_colour) };
    let link = frame.net.emulated;
    match (action, action.technique()) {
        (_, Some(technique)) => on_or(frame.switches.is_on(technique), theme::WARNING),
        (Action::Ghosts, _) => on_or(switchboard.shows_ghosts, theme::DIM),
        (Action::Graph, _) => on_or(switchboard.shows_graph, theme::DIM),
        (Action::SnapshotRate, _) => (format!("{} a second", frame.setup.snapshot_rate), theme::TEXT),
        (Action::Link, _) if link == Link::PERFECT => on_or(false, theme::DIM),
        (Action::Link, _) => (format!("+{:.0} ms, {:.0}% loss", 1000.0 * link.lag, 100.0 * link.loss), theme::WARNING),
        _ => (String::new(), theme::TEXT),
    }
}

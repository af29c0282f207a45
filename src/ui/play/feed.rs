//! The kill feed and the chat.

use std::collections::VecDeque;

use egui::{Align2, Color32, Rect, Ui, vec2};
use hindsight_netcode::Seconds;

use super::{Choice, hud};
use crate::arena::{Cause, Kill};
use crate::reach::router;
use crate::runtime::PlayerThread;
use crate::session::{Effect, Frame, MAX_CHAT, MAX_CHAT_LINES};
use crate::ui::app::Shell;
use crate::ui::draw::Pen;
use crate::ui::draw::player::Livery;
use crate::ui::theme::{self, faded};

const KILL_TIME: Seconds = 5.0;
const CHAT_TIME: Seconds = 12.0;
const MAX_LINES: usize = 6;
/// How many are shown while the chat is open.
const PAGE: usize = 12;
const MAX_HISTORY: usize = 500;
const CHAT_WIDTH: f32 = 460.0;

type Line = (Seconds, Vec<(String, Color32)>);
/// The newest first. It outlasts a connection.
pub type Chat = VecDeque<Line>;

#[derive(Default)]
pub struct Feed {
    kills: VecDeque<Line>,
    /// How many of the newest lines of chat have been scrolled past.
    scrolled: usize,
    router: Option<router::Status>,
    /// For the host alone.
    link_warning: Option<String>,
}

impl Feed {
    pub fn absorb(&mut self, ui: &Ui, shell: &mut Shell, frame: &Frame) {
        let named = |id| (frame.name(id).to_owned(), Livery::of(frame, id).colour());
        for effect in &frame.effects {
            let (lines, pieces) = match effect {
                &Effect::Kill(Kill { victim, killer, cause }) => {
                    let words = |text: &str| (text.to_owned(), theme::DIM);
                    let pieces = match cause {
                        Cause::Pit if killer == victim => vec![named(victim), words(" fell")],
                        Cause::Pit => vec![named(killer), words(" shoved "), named(victim), words(" in")],
                        Cause::Ring => vec![named(victim), words(" stayed outside the ring")],
                        Cause::Weapon(_) => vec![named(killer), words(" got "), named(victim)],
                    };
                    (&mut self.kills, pieces)
                }
                Effect::Chat { from, name, line, is_for_team } => {
                    let colour = from.map_or(theme::WARNING, |id| Livery::of(frame, id).colour());
                    let speaker = if *is_for_team { format!("{name}, to the team: ") } else { format!("{name}: ") };
                    (&mut shell.chat, vec![(speaker, colour), (line.clone(), theme::TEXT)])
                }
                Effect::Notice(words) => (&mut shell.chat, vec![(words.clone(), theme::DIM)]),
                _ => continue,
            };
            pieces.iter().for_each(|(text, _)| shell.fonts.cover(ui.ctx(), text));
            lines.push_front((frame.now, pieces));
        }
        let router = shell.hosting.as_ref().and_then(|hosting| hosting.router_status());
        if let Some(status) = router.filter(|status| Some(status) != self.router.as_ref()) {
            shell.chat.push_front((frame.now, vec![(status.to_string(), theme::WARNING)]));
            self.router = Some(status);
        }
        let hosting = shell.hosting.as_ref();
        self.link_warning = hosting.and_then(|it| it.server.with(|host| host.link_warning().map(str::to_owned)));
        self.kills.truncate(MAX_LINES);
        shell.chat.truncate(MAX_CHAT_LINES);
    }

    pub fn scroll(&mut self, ui: &Ui, chat: &Chat, is_chatting: bool) {
        let step = |event: &egui::Event| match *event {
            egui::Event::MouseWheel { delta, .. } => 3 * delta.y as isize,
            egui::Event::Key { key: egui::Key::PageUp, pressed: true, .. } => PAGE as isize / 2,
            egui::Event::Key { key: egui::Key::PageDown, pressed: true, .. } => -(PAGE as isize) / 2,
            _ => 0,
        };
        let steps = ui.input(|input| input.events.iter().map(step).sum());
        let furthest = if is_chatting { chat.len().saturating_sub(PAGE) } else { 0 };
        self.scrolled = self.scrolled.saturating_add_signed(steps).min(furthest);
    }

    pub fn draw(&self, pen: &Pen, frame: &Frame, chat: &Chat, is_chatting: bool) {
        let field = pen.camera.screen.shrink(22.0);
        if let Some(warning) = &self.link_warning {
            hud::write(&pen.painter, field.left_top(), Align2::LEFT_TOP, 14.0, &[(warning, theme::WARNING)]);
        }
        // Kills run down from the top right, and chat up from the bottom left.
        let columns = [
            (
                self.kills.range(..).take(MAX_LINES),
                KILL_TIME,
                field.right_top() + vec2(0.0, 36.0),
                Align2::RIGHT_TOP,
                1.0,
            ),
            (
                chat.range(self.scrolled..).take(if is_chatting { PAGE } else { MAX_LINES }),
                if is_chatting { f64::MAX } else { CHAT_TIME },
                field.left_bottom() - vec2(0.0, 34.0),
                Align2::LEFT_BOTTOM,
                -1.0,
            ),
        ];
        for (lines, lasts, mut at, anchor, direction) in columns {
            for (since, pieces) in lines.take_while(|(since, _)| frame.now - since < lasts) {
                let opacity = (lasts - (frame.now - since)).min(1.0) as f32;
                let pieces =
                    Vec::from_iter(pieces.iter().map(|(text, colour)| (text.as_str(), faded(*colour, opacity))));
                let mut job = hud::job(14.0, &pieces);
                job.wrap.max_width = CHAT_WIDTH;
                let galley = pen.painter.layout_job(job);
                let rect = anchor.anchor_size(at, galley.size());
                let painter = hud::making_way(pen, frame, rect);
                painter.rect_filled(rect.expand2(vec2(6.0, 2.0)), 0.0, faded(theme::VOID, 0.6 * opacity));
                painter.galley(rect.min, galley, theme::TEXT);
                at.y += direction * (rect.height() + 5.0);
            }
        }
    }
}

/// For a screen that has no arena to draw it over.
pub fn show_history(ui: &mut Ui, chat: &Chat) {
    if chat.is_empty() {
        return;
    }
    ui.separator();
    egui::ScrollArea::vertical()
        .id_salt("chat")
        .max_height(110.0)
        .auto_shrink([false, true])
        .stick_to_bottom(true)
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for (_, pieces) in chat.iter().take(MAX_HISTORY).rev() {
                ui.label(hud::job(14.0, &Vec::from_iter(pieces.iter().map(|(text, colour)| (text.as_str(), *colour)))));
            }
        });
}

pub(super) fn chat_box(
    ui: &mut Ui,
    shell: &mut Shell,
    line: &mut String,
    is_for_team: bool,
    thread: &PlayerThread,
    field: Rect,
) -> Option<Choice> {
    shell.fonts.cover(ui.ctx(), line);
    let rect = Rect::from_min_size(field.left_bottom() + vec2(16.0, -46.0), vec2(CHAT_WIDTH, 28.0));
    let edit = egui::TextEdit::singleline(line)
        .hint_text(if is_for_team { "To your team alone" } else { "To everybody. Page Up shows earlier lines." })
        .char_limit(MAX_CHAT)
        .margin(vec2(8.0, 4.0));
    let response = ui.put(rect, edit);
    if !ui.input(|input| input.key_pressed(egui::Key::Enter)) {
        if !response.has_focus() {
            response.request_focus();
        }
        return None;
    }
    if !line.trim().is_empty() {
        thread.with(|player| if is_for_team { player.team_chat(line) } else { player.chat(line) });
    }
    Some(Choice::Resume)
}

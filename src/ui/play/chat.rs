//! The chat, and notices.

use egui::{Align2, Rect, Ui, vec2};
use hindsight_netcode::Seconds;

use super::{Choice, hud};
use crate::reach::router;
use crate::runtime::{Hosting, PlayerThread};
use crate::session::{Effect, Frame, MAX_CHAT, MAX_CHAT_LINES};
use crate::ui::chat_log::{ChatLog, Line};
use crate::ui::draw::{Pen, Skin};
use crate::ui::shell::Shell;
use crate::ui::theme::{self, faded};

const CHAT_TIME: Seconds = 12.0;
const MAX_LINES: usize = 6;
/// How many are shown while the chat is open.
const PAGE: usize = 12;
const CHAT_WIDTH: f32 = 460.0;

#[derive(Default)]
pub struct ChatView {
    /// How many of the newest lines of chat have been scrolled past.
    scrolled: usize,
    router: Option<router::Status>,
    /// For the host alone.
    link_warning: Option<String>,
}

impl ChatView {
    pub fn absorb(&mut self, chat: &mut ChatLog, frame: &Frame, hosting: Option<&Hosting>) {
        for effect in &frame.effects {
            let pieces = match effect {
                Effect::Chat { from, name, line, is_for_team } => {
                    let colour = from.map_or(theme::WARNING, |id| Skin::of(frame, id).colour());
                    let speaker = if *is_for_team { format!("{name}, to the team: ") } else { format!("{name}: ") };
                    vec![(speaker, colour), (line.clone(), theme::TEXT)]
                }
                Effect::Notice(words) => vec![(words.clone(), theme::DIM)],
                _ => continue,
            };
            chat.push_front(Line { at: frame.now, pieces });
        }
        let router = hosting.and_then(|hosting| hosting.router_status());
        if let Some(status) = router.filter(|status| Some(status) != self.router.as_ref()) {
            chat.push_front(Line { at: frame.now, pieces: vec![(status.to_string(), theme::WARNING)] });
            self.router = Some(status);
        }
        self.link_warning = hosting.and_then(|it| it.server.with(|host| host.link_warning().map(str::to_owned)));
        chat.truncate(MAX_CHAT_LINES);
    }

    pub fn scroll(&mut self, ui: &Ui, chat: &ChatLog, is_chatting: bool) {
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

    pub fn draw(&self, pen: &Pen, frame: &Frame, chat: &ChatLog, is_chatting: bool) {
        let field = pen.camera.screen.shrink(22.0);
        if let Some(warning) = &self.link_warning {
            hud::write(&pen.painter, field.left_top(), Align2::LEFT_TOP, 14.0, &[(warning, theme::WARNING)]);
        }
        let (count, lasts) = if is_chatting { (PAGE, f64::MAX) } else { (MAX_LINES, CHAT_TIME) };
        let mut at = field.left_bottom() - vec2(0.0, 34.0);
        for line in chat.range(self.scrolled..).take(count).take_while(|line| frame.now - line.at < lasts) {
            let mut job = line.job();
            job.wrap.max_width = CHAT_WIDTH;
            let galley = pen.painter.layout_job(job);
            let rect = Align2::LEFT_BOTTOM.anchor_size(at, galley.size());
            let mut painter = hud::making_way(pen, frame, rect);
            painter.multiply_opacity((lasts - (frame.now - line.at)).min(1.0) as f32);
            painter.rect_filled(rect.expand2(vec2(6.0, 2.0)), 3.0, faded(theme::VOID, 0.65));
            painter.galley(rect.min, galley, theme::TEXT);
            at.y -= rect.height() + 5.0;
        }
    }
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

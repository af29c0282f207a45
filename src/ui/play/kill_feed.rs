//! Who got whom, and with what.

use std::collections::VecDeque;

use egui::{Align2, Color32, Rect, Stroke, StrokeKind, pos2, vec2};
use glam::Vec2;
use hindsight_netcode::Seconds;

use super::hud;
use crate::arena::{Cause, Kill};
use crate::session::{Effect, Frame};
use crate::ui::camera::Camera;
use crate::ui::draw::{Pen, Skin, weapons};
use crate::ui::theme::{self, faded};

const SHOWN_FOR: Seconds = 5.0;
const MAX_LINES: usize = 5;
const ICON_WIDTH: f32 = 36.0;

struct Line {
    at: Seconds,
    killer: (String, Color32),
    victim: (String, Color32),
    cause: Cause,
    is_own: bool,
}

/// The newest first.
#[derive(Default)]
pub struct KillFeed(VecDeque<Line>);

impl KillFeed {
    pub fn absorb(&mut self, frame: &Frame) {
        let named = |id| (frame.name(id).to_owned(), Skin::of(frame, id).colour());
        self.0.retain(|line| frame.now - line.at < SHOWN_FOR);
        for effect in &frame.effects {
            let &Effect::Kill(Kill { victim, killer, cause }) = effect else { continue };
            let is_own = [victim, killer].contains(&frame.me);
            let killer = if killer == victim { Default::default() } else { named(killer) };
            self.0.push_front(Line { at: frame.now, killer, victim: named(victim), cause, is_own });
            // In a crowd, others' lines must not push the player's own out at once.
            if self.0.len() > MAX_LINES {
                self.0.remove(self.0.iter().rposition(|line| !line.is_own).unwrap_or(MAX_LINES));
            }
        }
    }

    pub fn draw(&self, pen: &Pen, frame: &Frame) {
        let mut corner = pen.camera.screen.right_top() + vec2(-12.0, 10.0);
        for line in &self.0 {
            let text =
                |(name, colour): &(String, Color32)| pen.painter.layout_job(theme::job(14.0, &[(name, *colour)]));
            let killer = text(&line.killer);
            let victim = text(&line.victim);
            let size = vec2(killer.size().x + ICON_WIDTH + victim.size().x + 14.0, 22.0);
            let rect = Align2::RIGHT_TOP.anchor_size(corner, size);
            let mut painter = hud::making_way(pen, frame, rect);
            painter.multiply_opacity((SHOWN_FOR - (frame.now - line.at)).clamp(0.0, 1.0) as f32);
            let (fill, rim) =
                if line.is_own { (theme::PANEL, theme::TEXT) } else { (faded(theme::VOID, 0.7), Color32::TRANSPARENT) };
            painter.rect(rect, 4.0, fill, Stroke::new(1.5, rim), StrokeKind::Inside);
            let top = rect.center().y - victim.size().y / 2.0;
            let middle = rect.left() + 7.0 + killer.size().x + ICON_WIDTH / 2.0;
            let icon = Rect::from_center_size(pos2(middle, rect.center().y), vec2(ICON_WIDTH, 22.0));
            draw_cause(&Pen::new(&painter, Camera::framing(icon, Vec2::ZERO, Vec2::splat(2.1))), line.cause);
            painter.galley(pos2(rect.left() + 7.0, top), killer, theme::TEXT);
            painter.galley(pos2(icon.right(), top), victim, theme::TEXT);
            corner.y += 25.0;
        }
    }
}

fn draw_cause(pen: &Pen, cause: Cause) {
    match cause {
        Cause::Weapon(weapon) => weapons::draw(pen, weapon, Vec2::ZERO, Vec2::X, weapons::colour(weapon)),
        Cause::Pit => {
            pen.lines(
                &[[-1.1, -0.1], [-0.6, -0.1], [-0.6, 0.7], [0.6, 0.7], [0.6, -0.1], [1.1, -0.1]].map(Vec2::from),
                0.18,
                theme::WARNING,
            );
            pen.disc(Vec2::new(0.0, -0.1), 0.3, theme::TEXT);
        }
        Cause::Ring => pen.ring(Vec2::ZERO, 0.6, 0.2, theme::DANGER),
    }
}

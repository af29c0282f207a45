//! Replays: of the player's own death while they wait to respawn, and of a round's last kill for everybody.

use egui::{Align2, Color32, Painter, Rect, Shadow, Stroke, StrokeKind, vec2};
use hindsight_netcode::{Seconds, Tick};

use super::{clip, hud};
use crate::arena::tuning::LATEST_RESPAWN;
use crate::arena::{Cause, Kill, position_in};
use crate::session::guest::kill_cam::KillCam;
use crate::session::{Frame, Replay};
use crate::ui::draw::{Pen, Skin};
use crate::ui::keys::Action;
use crate::ui::settings::Settings;
use crate::ui::theme;

/// The death itself is seen first.
const DELAY: Seconds = 0.5;
const LAST_KILL_ENDS: Seconds = 3.4;
/// With less, the three views differ by under a player's width.
const NOTABLE_REWIND: Seconds = 0.1;

#[derive(Default)]
pub struct KillCamView {
    /// Of the death being shown.
    began: Option<(Tick, Seconds)>,
}

impl KillCamView {
    pub fn draw(&mut self, pen: &Pen, frame: &Frame, settings: &Settings) {
        let Some(own) = frame.own().filter(|own| !own.is_alive() && frame.followed == Some(frame.me)) else { return };
        let began = self.began.filter(|(death, _)| *death == own.died_at).map_or(frame.now, |(_, began)| began);
        self.began = Some((own.died_at, began));

        let left = LATEST_RESPAWN - frame.rules.tick_rate.seconds(frame.own_tick - own.died_at);
        let prompt = if frame.rules.lets_respawn(&frame.world) {
            format!("Back in {:.0}, or press {}", left.ceil().max(1.0), settings.keys.label(Action::Dash))
        } else {
            "You are out until the next bout".into()
        };
        let shown_for = frame.now - began - DELAY;
        match frame.kill_cam.as_ref().filter(|_| settings.kill_cam && shown_for > 0.0) {
            Some(cam) => draw_card(&pen.painter, frame, cam, &prompt, clip::progress(shown_for)),
            None => {
                let at = pen.camera.screen.center_bottom() - vec2(0.0, 110.0);
                hud::plaque(pen, frame, at, Align2::CENTER_BOTTOM, 20.0, &[(&prompt, theme::TEXT)]);
            }
        }
    }
}

fn draw_card(painter: &Painter, frame: &Frame, cam: &KillCam, prompt: &str, progress: f32) {
    let shot = &cam.hit_record;
    let field = painter.clip_rect();
    let kill = Kill { victim: frame.me, killer: shot.shooter, cause: Cause::Weapon(shot.weapon) };
    let theirs = format!("As {} saw it", frame.name(kill.killer));
    let all = [
        ("As you saw it", &cam.as_you_saw_it),
        (&theirs, &cam.as_the_shooter_saw_it),
        ("As the server had it", &cam.as_the_server_had_it),
    ];
    let is_notable = shot.rewound >= NOTABLE_REWIND;
    let (views, width) =
        if is_notable { (&all[..], ((field.width() - 88.0) / 3.0).min(390.0)) } else { (&all[1..2], 500.0) };
    let picture = vec2(width, if is_notable { 0.7 * width } else { 250.0 });

    let size = vec2(views.len() as f32 * (width + 12.0) + 16.0, picture.y + 100.0);
    let card = Align2::CENTER_BOTTOM.anchor_size(field.center_bottom() - vec2(0.0, 16.0), size);
    // Or its picture would pass for part of the arena.
    let shadow = Shadow { offset: [0, 0], blur: 36, spread: 8, color: Color32::from_black_alpha(200) };
    painter.add(shadow.as_shape(card, 10.0));
    painter.rect(card, 10.0, theme::PANEL, Stroke::new(1.0, theme::WALL), StrokeKind::Inside);
    let rewound = if is_notable {
        format!(". The server rewound {:.0} ms to judge it.", 1000.0 * shot.rewound)
    } else {
        String::new()
    };
    write_headline(painter, card.center_top() + vec2(0.0, 10.0), 19.0, frame, kill, &rewound);
    hud::write(painter, card.center_bottom() - vec2(0.0, 8.0), Align2::CENTER_BOTTOM, 15.0, &[(prompt, theme::TEXT)]);

    // The same framing for all, so that they can be compared.
    let ends = || views.iter().filter_map(|(_, clip)| position_in(clip.last()?, frame.me));
    for (column, (title, moments)) in views.iter().enumerate() {
        let rect = Rect::from_min_size(card.min + vec2(14.0 + (width + 12.0) * column as f32, 62.0), picture);
        hud::write(painter, rect.center_top() - vec2(0.0, 4.0), Align2::CENTER_BOTTOM, 14.0, &[(title, theme::DIM)]);
        let pen = Pen::new(painter, clip::framing(rect, frame, ends(), Some(shot)));
        clip::draw(&pen, frame, moments, kill, Some(shot), progress);
        if let Some(judged) = position_in(&shot.seen, frame.me).filter(|_| is_notable) {
            pen.dashed_ring(judged, 1.15, 0.12, theme::TEXT);
        }
        painter.rect_stroke(rect, 0.0, Stroke::new(1.0, theme::WALL), StrokeKind::Outside);
    }
}

fn write_headline(painter: &Painter, top: egui::Pos2, size: f32, frame: &Frame, kill: Kill, more: &str) {
    let named = |id, you| (if id == frame.me { you } else { frame.name(id) }, Skin::of(frame, id).colour());
    let killer = named(kill.killer, "You");
    let victim = named(kill.victim, "you");
    let how = if let Cause::Weapon(weapon) = kill.cause {
        format!(" with the {}", weapon.stats().title)
    } else {
        String::new()
    };
    let words = |text| (text, theme::TEXT);
    let mut pieces: Vec<(&str, Color32)> = match kill.cause {
        Cause::Weapon(_) => vec![killer, words(" got "), victim, words(&how)],
        Cause::Pit if kill.killer != kill.victim => vec![killer, words(" shoved "), victim, words(" in")],
        Cause::Pit => vec![killer, words(" fell")],
        Cause::Ring => vec![killer, words(" stayed outside the ring")],
    };
    pieces.push((more, theme::DIM));
    hud::write(painter, top, Align2::CENTER_TOP, size, &pieces);
}

/// The round's last kill and how long it has been shown for, while it is.
pub fn last_kill(frame: &Frame) -> Option<(&Replay, Seconds)> {
    let over_for = frame.rules.tick_rate.seconds(frame.world.round.over_for.into());
    let replay =
        frame.results.last_kill.as_ref().filter(|_| frame.world.round.is_over() && over_for < LAST_KILL_ENDS)?;
    Some((replay, over_for - DELAY))
}

/// It takes the whole field.
pub fn draw_last_kill(painter: &Painter, field: Rect, frame: &Frame, replay: &Replay, shown_for: Seconds) {
    let ends = [replay.clip.first(), replay.clip.last()].into_iter().flatten();
    let places =
        ends.flat_map(|moment| [replay.kill.victim, replay.kill.killer].map(|id| position_in(moment, id))).flatten();
    let picture = field.shrink2(vec2(0.0, 70.0));
    let pen = Pen::new(painter, clip::framing(picture, frame, places, replay.shot.as_ref()));
    clip::draw(&pen, frame, &replay.clip, replay.kill, replay.shot.as_ref(), clip::progress(shown_for));
    for bar in [field.with_max_y(picture.top()), field.with_min_y(picture.bottom())] {
        painter.rect_filled(bar, 0.0, theme::VOID);
    }
    hud::write(
        painter,
        picture.center_top() - vec2(0.0, 20.0),
        Align2::CENTER_BOTTOM,
        22.0,
        &[("The last kill", theme::WARNING)],
    );
    write_headline(painter, picture.center_bottom() + vec2(0.0, 16.0), 26.0, frame, replay.kill, "");
}

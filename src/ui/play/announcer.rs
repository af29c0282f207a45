//! Says what has just happened to the round, in large letters and with a sound.

use egui::{Align2, Color32};
use hindsight_netcode::Seconds;

use super::hud;
use crate::arena::{Feat, Team};
use crate::session::{Effect, Frame};
use crate::ui::draw::Pen;
use crate::ui::draw::player::Livery;
use crate::ui::synth::Sound;
use crate::ui::theme::{self, faded};

const SHOWN_FOR: Seconds = 2.6;

struct Call {
    words: String,
    detail: String,
    colour: Color32,
    sound: Sound,
}

#[derive(Default)]
pub struct Announcer {
    latest: Option<(Seconds, Call)>,
    /// Of the last frame.
    countdown: Option<u32>,
    was_live: bool,
}

impl Announcer {
    /// Returns the sound to play.
    pub fn absorb(&mut self, frame: &Frame) -> Option<Sound> {
        let of_feats = frame.effects.iter().rev().find_map(|effect| match effect {
            Effect::Feat(feat) => of_feat(*feat, frame),
            _ => None,
        });
        let call = self.of_clock(frame).or(of_feats)?;
        let sound = call.sound;
        self.latest = Some((frame.now, call));
        Some(sound)
    }

    fn of_clock(&mut self, frame: &Frame) -> Option<Call> {
        let (round, facts) = (frame.world.round, frame.rules.terms.mode.facts());
        let left = frame.rules.tick_rate.seconds(round.starts_at.saturating_sub(round.elapsed).into()).ceil() as u32;
        let countdown = (round.is_warm_up && left > 0).then_some(left);
        let has_counted = countdown != self.countdown;
        let has_begun = round.is_live() && !self.was_live && !frame.rules.terms.practice;
        self.countdown = countdown;
        self.was_live = round.is_live();
        if let Some(left) = countdown.filter(|_| has_counted) {
            return Some(Call::new(left.to_string(), theme::TEXT, Sound::Tick));
        }
        has_begun
            .then(|| Call { detail: facts.aim.into(), ..Call::new(facts.title.into(), theme::ACCENT, Sound::GoodNews) })
    }

    pub fn draw(&self, pen: &Pen, frame: &Frame) {
        let Some((at, call)) = self.latest.as_ref().filter(|(at, _)| frame.now - at < SHOWN_FOR) else { return };
        let opacity = (2.5 * (SHOWN_FOR - (frame.now - at))) as f32;
        let top = pen.camera.screen.center_top() + egui::vec2(0.0, 64.0);
        let words =
            hud::plaque(pen, frame, top, Align2::CENTER_TOP, 30.0, &[(&call.words, faded(call.colour, opacity))]);
        if !call.detail.is_empty() {
            let below = words.center_bottom() + egui::vec2(0.0, 8.0);
            hud::plaque(pen, frame, below, Align2::CENTER_TOP, 17.0, &[(&call.detail, faded(theme::TEXT, opacity))]);
        }
    }
}

impl Call {
    fn new(words: String, colour: Color32, sound: Sound) -> Self {
        Self { words, detail: String::new(), colour, sound }
    }
}

fn of_feat(feat: Feat, frame: &Frame) -> Option<Call> {
    let is_ours = |team| frame.team_of(frame.me) == Some(team);
    let flag = |team: Team| if is_ours(team) { "your flag".into() } else { format!("the {} flag", team.name()) };
    let name = |id| if id == frame.me { "You" } else { frame.name(id) };
    let (words, team, sound) = match feat {
        Feat::FlagTaken(team, by) => (format!("{} took {}", name(by), flag(team)), team.other(), Sound::GoodNews),
        Feat::FlagCaptured(team, by) => (format!("{} captured {}", name(by), flag(team)), team.other(), Sound::Triumph),
        Feat::FlagDropped(team) => (format!("Dropped: {}", flag(team)), team, Sound::GoodNews),
        Feat::FlagReturned(team) => (format!("Back home: {}", flag(team)), team, Sound::GoodNews),
        Feat::BoutWon(Some(by)) => {
            return Some(Call::new(
                format!("{} won the bout", name(by)),
                Livery::of(frame, by).colour(),
                Sound::Triumph,
            ));
        }
        Feat::BoutWon(None) => return Some(Call::new("Nobody survived".into(), theme::TEXT, Sound::BadNews)),
        Feat::HillHeld(_) => return None,
    };
    Some(Call::new(words, theme::team_colour(team), if is_ours(team.other()) { Sound::BadNews } else { sound }))
}

//! Says what has just happened to the round, in large letters and with a sound.

use egui::{Align2, Color32};
use hindsight_netcode::{PlayerId, Seconds};

use super::hud;
use crate::arena::{Kill, ModeEvent, Outcome, Team};
use crate::session::{Effect, Frame};
use crate::ui::draw::player::LOW_HEALTH;
use crate::ui::draw::{Pen, Skin};
use crate::ui::synth::Sound;
use crate::ui::theme::{self, faded};

const SHOWN_FOR: Seconds = 2.6;
const KILL_SHOWN_FOR: Seconds = 1.8;
const HEARTBEAT: Seconds = 0.9;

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
    was_match_point: bool,
    /// When, and whom.
    own_kill: Option<(Seconds, PlayerId)>,
    next_heartbeat: Seconds,
}

impl Announcer {
    /// Returns the sound to play.
    pub fn absorb(&mut self, frame: &Frame) -> Option<Sound> {
        let of_events = frame.effects.iter().rev().find_map(|effect| match effect {
            Effect::ModeEvent(mode_event) => of_mode_event(*mode_event, frame),
            Effect::Kill(kill) => of_streak(*kill, frame),
            _ => None,
        });
        for effect in &frame.effects {
            if let Effect::Kill(kill) = *effect
                && kill.killer == frame.me
                && kill.victim != frame.me
            {
                self.own_kill = Some((frame.now, kill.victim));
            }
        }
        let of_clock = self.of_clock(frame);
        let of_score = self.of_score(frame);
        let call = match (of_events, of_score) {
            (Some(mode_event), Some(score)) => {
                Some(Call { detail: format!("{}: {}", score.words, score.detail), ..mode_event })
            }
            (mode_event, score) => of_clock.or(mode_event).or(score),
        };
        let Some(call) = call else { return self.heartbeat(frame) };
        let sound = call.sound;
        self.latest = Some((frame.now, call));
        Some(sound)
    }

    fn of_clock(&mut self, frame: &Frame) -> Option<Call> {
        let round = frame.world.round;
        let facts = frame.rules.terms.mode.facts();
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

    fn of_score(&mut self, frame: &Frame) -> Option<Call> {
        let round = &frame.world.round;
        let rules = &frame.rules;
        let (leader, best) = rules.standing(round, &frame.scores);
        let limit = rules.score_limit(round);
        // One second would be gone before it was read.
        let margin = if rules.terms.mode.facts().unit == "seconds" { 10 } else { 1 };
        let is_match_point = round.is_live() && best > 0 && limit > margin && best >= limit - margin;
        let is_new = is_match_point && !self.was_match_point;
        self.was_match_point = is_match_point;
        let (detail, colour) = match leader {
            _ if !is_new => return None,
            Outcome::Team(team) => (format!("{} is about to win", team.title()), theme::team_colour(team)),
            Outcome::Player(id) if id == frame.me => ("One more to win".into(), theme::ACCENT),
            Outcome::Player(id) => (format!("{} needs one more", frame.name(id)), Skin::of(frame, id).colour()),
            Outcome::Draw => ("It is level".into(), theme::TEXT),
        };
        Some(Call { detail, ..Call::new("Match point".into(), colour, Sound::MatchPoint) })
    }

    fn heartbeat(&mut self, frame: &Frame) -> Option<Sound> {
        let is_low = frame.own().is_some_and(|own| own.is_alive() && own.health <= LOW_HEALTH);
        if !is_low || frame.world.round.is_paused || frame.now < self.next_heartbeat {
            return None;
        }
        self.next_heartbeat = frame.now + HEARTBEAT;
        Some(Sound::Heartbeat)
    }

    pub fn draw(&self, pen: &Pen, frame: &Frame) {
        if let Some((at, victim)) = self.own_kill.filter(|(at, _)| frame.now - at < KILL_SHOWN_FOR) {
            let opacity = (3.0 * (KILL_SHOWN_FOR - (frame.now - at))) as f32;
            let name = (frame.name(victim), faded(Skin::of(frame, victim).colour(), opacity));
            let at = pen.camera.screen.center_bottom() - egui::vec2(0.0, 70.0);
            hud::plaque(
                pen,
                frame,
                at,
                Align2::CENTER_BOTTOM,
                24.0,
                &[("You got ", faded(theme::TEXT, opacity)), name],
            );
        }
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

fn of_streak(kill: Kill, frame: &Frame) -> Option<Call> {
    let streak = frame.scores.of(kill.killer)?.streak;
    let colour = Skin::of(frame, kill.killer).colour();
    // In a crowd somebody always has five.
    let step = if frame.scores.0.len() > 12 { 10 } else { 5 };
    match streak {
        0 => None,
        _ if kill.killer == frame.me && (streak == 3 || streak % 5 == 0) => {
            Some(Call::new(format!("{streak} in a row"), theme::WARNING, Sound::Triumph))
        }
        _ if streak % step == 0 => {
            Some(Call::new(format!("{} has {streak} in a row", frame.name(kill.killer)), colour, Sound::GoodNews))
        }
        _ => None,
    }
}

fn of_mode_event(mode_event: ModeEvent, frame: &Frame) -> Option<Call> {
    let is_ours = |team| frame.team_of(frame.me) == Some(team);
    let flag = |team: Team| if is_ours(team) { "your flag".into() } else { format!("the {} flag", team.name()) };
    let name = |id| if id == frame.me { "You" } else { frame.name(id) };
    let (words, team, sound) = match mode_event {
        ModeEvent::FlagTaken(team, by) => (format!("{} took {}", name(by), flag(team)), team.other(), Sound::GoodNews),
        ModeEvent::FlagCaptured(team, by) => {
            (format!("{} captured {}", name(by), flag(team)), team.other(), Sound::Triumph)
        }
        ModeEvent::FlagDropped(team) => (format!("The {} flag is on the ground", team.name()), team, Sound::GoodNews),
        ModeEvent::FlagReturned(team) => (format!("The {} flag is back home", team.name()), team, Sound::GoodNews),
        ModeEvent::BoutWon(Some(by)) => {
            return Some(Call::new(format!("{} won the bout", name(by)), Skin::of(frame, by).colour(), Sound::Triumph));
        }
        ModeEvent::BoutWon(None) => return Some(Call::new("Nobody survived".into(), theme::TEXT, Sound::BadNews)),
        ModeEvent::Scored(_) => return None,
    };
    Some(Call::new(words, theme::team_colour(team), if is_ours(team.other()) { Sound::BadNews } else { sound }))
}

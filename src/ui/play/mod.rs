//! The screen of a match.

mod announcer;
mod chat;
mod clip;
pub mod graph;
pub mod hud;
mod kill_cam;
mod kill_feed;
mod minimap;
mod netcode_panel;
mod pause;
mod results;
mod scoreboard;
mod switchboard;
pub mod view;
mod warm_up;

use std::sync::Arc;

use anyhow::Result;
use egui::Ui;
use glam::Vec2;
use hindsight_netcode::{Endpoint, Reason};
use sdl2::keyboard::Scancode;

use self::pause::Pause;
use self::view::{MatchView, Surroundings};
use super::keys::{Action, Key};
use super::shell::{Ending, Next, Shell};
use super::task::Task;
use super::{reading_order, theme};
use crate::reach::invite::Withdrawn;
use crate::reach::{Destination, Way};
use crate::runtime::{Hosting, PlayerThread};
use crate::session::{Effect, Frame, Handover, LocalPlayer, Request};

/// Long enough for its progress to be worth showing.
const LONG_DOWNLOAD: usize = 4 << 10;

/// What has the keyboard, if the game does not.
enum Overlay {
    Chat {
        line: String,
        is_for_team: bool,
    },
    Pause(Box<Pause>),
    /// A host is leaving while others play.
    Farewell {
        closes_window: bool,
    },
}

pub struct Playing {
    destination: Destination,
    /// Whether the server is this program's own.
    is_home: bool,
    lookup: Task<Result<Way>>,
    thread: Option<Arc<PlayerThread>>,
    /// The match that this connection is an attempt to get back to.
    fallback: Option<Box<Handover>>,
    frame: Option<Frame>,
    view: MatchView,
    overlay: Option<Overlay>,
}

impl Playing {
    /// The Escape menu is where a host's invite stands.
    pub fn at_home(hosting: &Hosting, shows_menu: bool) -> Box<Self> {
        let overlay = shows_menu.then(|| Overlay::Pause(Pause::new()));
        Box::new(Self { is_home: true, overlay, ..*Self::away(hosting.own_address().into(), None) })
    }

    pub fn away(destination: Destination, fallback: Option<Box<Handover>>) -> Box<Self> {
        Box::new(Self {
            destination,
            is_home: false,
            lookup: Task::IDLE,
            thread: None,
            fallback,
            frame: None,
            view: MatchView::default(),
            overlay: None,
        })
    }

    /// The server, if it is this program's own.
    fn hosting<'a>(&self, shell: &'a Shell) -> Option<&'a Hosting> {
        shell.hosting.as_ref().filter(|_| self.is_home)
    }

    fn end(&mut self, shell: &mut Shell, ending: Ending) {
        let fallback = self.fallback.take().filter(|_| ending.handover.is_none());
        shell.next = Some(Next::Ended(Box::new(Ending { fallback, ..ending })));
    }

    pub fn has_the_keys(&self) -> bool {
        self.overlay.is_none()
    }

    pub fn is_aiming(&self) -> bool {
        let is_playing = |frame: &Frame| frame.scores.of(frame.me).is_some() && !frame.world.round.is_over();
        self.has_the_keys() && self.frame.as_ref().is_some_and(is_playing)
    }

    pub fn handle(&mut self, shell: &mut Shell, action: Option<Action>, key: Option<Key>) {
        let is_escape = key == Some(Key::ESCAPE);
        match (action, &self.thread, &self.frame) {
            (_, _, None) if is_escape && self.fallback.is_some() => {
                self.end(shell, Ending::because(&self.destination, Reason::NoAnswer));
            }
            (_, _, None) if is_escape => self.leave(shell, false),
            _ if is_escape => self.escape(),
            (Some(chat @ (Action::Chat | Action::TeamChat)), _, Some(frame)) => {
                let is_for_team = chat == Action::TeamChat && frame.team_of(frame.me).is_some();
                self.overlay = Some(Overlay::Chat { line: String::new(), is_for_team });
            }
            (Some(Action::Dash), Some(thread), Some(frame)) if frame.followed != Some(frame.me) => {
                thread.with(LocalPlayer::follow_next);
            }
            (_, Some(thread), Some(frame))
                if let Some(request) = request_for(action, key, frame).filter(|_| self.has_the_keys()) =>
            {
                thread.with(|player| player.ask(request));
            }
            (Some(action), Some(thread), Some(frame)) => {
                let hosting = self.hosting(shell);
                self.view.switchboard.press(action, thread, hosting, &shell.settings.keys, frame);
            }
            _ => {}
        }
        if !self.has_the_keys() {
            shell.input.release();
        }
        self.send_controls(shell);
    }

    /// True if the settings were waiting for it.
    pub fn take_key(&mut self, key: Key, shell: &mut Shell) -> bool {
        let Some(Overlay::Pause(pause)) = &mut self.overlay else { return false };
        pause.settings().is_some_and(|form| form.take_key(key, shell))
    }

    fn escape(&mut self) {
        match &mut self.overlay {
            Some(Overlay::Pause(pause)) if pause.can_go_back() => pause.go_back(),
            Some(Overlay::Farewell { closes_window: false }) => self.overlay = Some(Overlay::Pause(Pause::new())),
            Some(_) => self.overlay = None,
            None => self.overlay = Some(Overlay::Pause(Pause::new())),
        }
    }

    /// Only where nobody else is playing, or could be.
    fn keep_pause(&self, shell: &Shell, frame: &Frame) {
        let Some(hosting) = self.hosting(shell) else { return };
        let is_in_menu = matches!(self.overlay, Some(Overlay::Pause(_)));
        let is_paused = is_in_menu && !hosting.is_reachable() && hosting.people(Some(frame.me)).is_empty();
        hosting.server.with(|host| host.set_paused(is_paused));
    }

    /// Leaves the match, unless this is its host and there are others to think of first.
    pub fn leave(&mut self, shell: &mut Shell, closes_window: bool) {
        let me = self.frame.as_ref().map(|frame| frame.me);
        let others = self.hosting(shell).map(|hosting| hosting.people(me));
        if others.is_some_and(|others| !others.is_empty()) {
            self.overlay = Some(Overlay::Farewell { closes_window });
        } else {
            self.depart(shell, self.is_home, closes_window);
        }
    }

    fn depart(&mut self, shell: &mut Shell, ends_match: bool, closes_window: bool) {
        if let Some(thread) = &self.thread {
            thread.with(|player| player.transport_mut().close());
        }
        if ends_match {
            shell.hosting = None;
        }
        shell.next = Some(Next::Menu);
        shell.is_closing = closes_window;
    }

    fn send_controls(&self, shell: &Shell) {
        if let Some(thread) = self.thread.as_ref().filter(|_| shell.launch.is_by_hand()) {
            thread.with(|player| player.set_controls(shell.input.controls(&self.view.camera, player.controls())));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, shell: &mut Shell) {
        ui.ctx().request_repaint();
        self.connect(ui, shell);
        let Some(thread) = self.thread.clone() else { return self.show_waiting(ui, None) };
        let mut fresh = shell.launch.trace.draw(&thread);
        fresh.iter_mut().for_each(reading_order::arrange);
        let (ended, progress) = thread.with(|player| (player.ended(), download_progress(player)));
        if let Some(reason) = ended {
            let handover = thread.with(|player| player.handover()).map(Box::new);
            self.end(shell, Ending { handover, ..Ending::because(&self.destination, reason) });
        }

        // Between two rounds there is no new frame, and the last one stays up.
        if let Some(frame) = &fresh {
            self.absorb(ui, shell, frame);
        }
        if let Some(frame) = fresh.or(self.frame.take()) {
            self.draw(ui, shell, &frame, &thread);
            self.keep_pause(shell, &frame);
            self.frame = Some(frame);
            self.show_overlay(ui, shell, &thread);
        }
        if self.frame.is_none() || progress.is_some() {
            self.show_waiting(ui, progress);
        }
        self.send_controls(shell);
    }

    fn connect(&mut self, ui: &Ui, shell: &mut Shell) {
        if self.thread.is_some() {
            return;
        }
        let mut player = shell.player();
        if !self.lookup.is_running() {
            let destination = self.destination.clone();
            let invites = player.invites.clone();
            self.lookup = Task::start_with(move |is_dropped| destination.find(&invites, is_dropped));
        }
        let Some(way) = self.lookup.poll(ui) else { return };
        if let Some(hosting) = self.hosting(shell) {
            player.password = hosting.server.with(|host| host.password().to_owned());
            // Whoever ends a match is not the one to carry it on.
            player.greeting.can_host = false;
        }
        match way.and_then(|way| player.join(way, &shell.launch.trace)).map(Arc::new) {
            Ok(thread) => self.thread = Some(thread),
            Err(error) => {
                shell.launch.trace.never_joined(&error);
                // That host is there, so its match is not for anybody else to carry on.
                if error.is::<Withdrawn>() {
                    self.fallback = None;
                }
                self.end(shell, Ending::failed(Some(&self.destination), &error));
            }
        }
    }

    fn show_waiting(&self, ui: &Ui, progress: Option<f32>) {
        theme::card(ui, "waiting", 380.0, |ui| {
            if let Some(progress) = progress {
                ui.label("Fetching the map");
                ui.add(egui::ProgressBar::new(progress).desired_height(8.0).fill(theme::ACCENT));
            } else {
                ui.horizontal(|ui| (ui.spinner(), ui.label(format!("Joining {}", self.destination))));
            }
            if self.frame.is_none() {
                ui.weak("Escape gives up");
            }
        });
    }

    /// What happens once for each new frame.
    fn absorb(&mut self, ui: &Ui, shell: &mut Shell, frame: &Frame) {
        if let (Some(input), Some(thread), None) = (&mut shell.launch.input, &self.thread, &self.frame) {
            input.drive(thread);
        }
        if let (Destination::Address(address), None, false) = (&self.destination, &self.frame, self.is_home) {
            shell.recent.update(|recent| recent.add(address.to_string()));
        }
        for member in frame.roster.values() {
            shell.fonts.cover(ui.ctx(), &member.name);
        }
        for effect in &frame.effects {
            if let Effect::Chat { line, .. } = effect {
                shell.fonts.cover(ui.ctx(), line);
            }
        }
        if let Some(thread) = &self.thread {
            self.view.switchboard.absorb(thread, &shell.settings.keys, frame);
        }
        shell.speaker.play_frame(frame, frame.focus, shell.settings.volume.0);
        if let Some(sound) = self.view.absorb(frame, &mut shell.chat, shell.hosting.as_ref().filter(|_| self.is_home)) {
            shell.speaker.play(sound, Vec2::ZERO, shell.settings.volume.0);
        }
    }

    fn draw(&mut self, ui: &mut Ui, shell: &mut Shell, frame: &Frame, thread: &PlayerThread) {
        let is_chatting = matches!(self.overlay, Some(Overlay::Chat { .. }));
        let around = Surroundings {
            settings: &shell.settings,
            chat: &shell.chat,
            hosting: self.hosting(shell),
            pointer: shell.input.pointer,
            aims_by_stick: shell.input.aims_by_stick(),
            wants_scores: shell.input.wants_scores(),
            is_chatting,
            is_in_menu: self.overlay.is_some() && !is_chatting,
        };
        let clicks = self.view.draw(ui, frame, &around);
        if let Some(action) = clicks.switch {
            self.view.switchboard.press(action, thread, around.hosting, &shell.settings.keys, frame);
        }
        if let Some(place) = clicks.vote {
            thread.with(|player| player.ask(Request::Vote(place)));
        }
        shell.input.widgets = self.view.panel.unwrap_or(egui::Rect::NOTHING);
    }

    fn show_overlay(&mut self, ui: &mut Ui, shell: &mut Shell, thread: &PlayerThread) {
        let Some(frame) = &self.frame else { return };
        let choice = match &mut self.overlay {
            None => None,
            Some(Overlay::Chat { line, is_for_team }) => {
                chat::chat_box(ui, shell, line, *is_for_team, thread, self.view.camera.screen)
            }
            Some(Overlay::Pause(pause)) => pause.show(ui, shell, frame, thread, self.is_home),
            Some(Overlay::Farewell { closes_window }) => pause::farewell(ui, shell, frame, *closes_window),
        };
        match choice {
            Some(Choice::Resume) => self.overlay = None,
            Some(Choice::Leave) => self.leave(shell, false),
            Some(Choice::Depart { ends_match, closes_window }) => self.depart(shell, ends_match, closes_window),
            None => {}
        }
    }
}

/// What a key asks of the host.
fn request_for(action: Option<Action>, key: Option<Key>, frame: &Frame) -> Option<Request> {
    let place =
        [Scancode::Num1, Scancode::Num2, Scancode::Num3].into_iter().position(|number| Some(number.into()) == key);
    match (action, place) {
        (_, Some(place)) if frame.world.round.is_over() => Some(Request::Vote(place as u8)),
        // In a round, these keys lie too near the moving hand to do anything.
        _ if !frame.world.round.is_warm_up => None,
        (Some(Action::Ready), _) => Some(Request::Ready(!warm_up::is_ready(frame))),
        (Some(Action::ChangeTeam), _) => frame.team_of(frame.me).map(|team| Request::Team(team.other())),
        _ => None,
    }
}

/// The share of a large map that has arrived.
fn download_progress(player: &LocalPlayer) -> Option<f32> {
    let (arrived, length) = player.guest.link_stats().download.filter(|&(_, length)| length > LONG_DOWNLOAD)?;
    Some(arrived as f32 / length as f32)
}

/// How an overlay was closed.
enum Choice {
    Resume,
    Leave,
    Depart { ends_match: bool, closes_window: bool },
}

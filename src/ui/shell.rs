//! What all screens share. A screen names the one that is to follow it, and never makes that itself.

use hindsight_netcode::{Link, Reason, TickRate};

use super::chat_log::ChatLog;
use super::fonts::Fonts;
use super::input::Input;
use super::settings::{Recent, Settings, Stored};
use super::sound::Speaker;
use crate::reach::Destination;
use crate::runtime::input_lines::InputLines;
use crate::runtime::{Hosting, PlayerOptions, Stop, Trace};
use crate::session::Handover;

/// What the command line asked for.
pub struct Launch {
    pub player: PlayerOptions,
    pub fps: Option<u16>,
    pub input: Option<InputLines>,
    pub stop: Stop,
    pub trace: Trace,
}

impl Launch {
    /// Whether the player is steered from the window.
    pub(super) fn is_by_hand(&self) -> bool {
        self.input.is_none() && self.player.autopilot.is_none()
    }
}

pub struct Shell {
    pub launch: Launch,
    pub settings: Stored<Settings>,
    pub recent: Stored<Recent>,
    pub input: Input,
    pub speaker: Speaker,
    pub fonts: Fonts,
    pub chat: ChatLog,
    /// It can outlast the hosting player's own part in the match.
    pub hosting: Option<Hosting>,
    /// The screen to change to after this frame.
    pub next: Option<Next>,
    pub is_closing: bool,
}

impl Shell {
    pub fn new(sdl: &sdl2::Sdl, launch: Launch) -> Self {
        Self {
            launch,
            settings: Stored::in_config_folder("settings.toml"),
            recent: Stored::in_config_folder("recent.toml"),
            input: Input::new(sdl),
            speaker: Speaker::open(sdl),
            fonts: Fonts::default(),
            chat: ChatLog::new(),
            hosting: None,
            next: None,
            is_closing: false,
        }
    }

    /// Who to join as. A name on the command line comes before the one in the settings.
    pub fn player(&self) -> PlayerOptions {
        let mut player = self.launch.player.clone();
        if player.greeting.name.is_empty() {
            player.greeting.name = self.settings.name.clone();
        }
        player.greeting.colour = self.settings.colour.0.checked_sub(1).map(|colour| colour as u8);
        player
    }

    /// Joins the match that this machine hosts.
    pub fn play_on(&mut self, hosting: Hosting) {
        let is_warm_up = hosting.server.with(|host| host.world().round.is_warm_up);
        let has_invite_to_show = is_warm_up && hosting.invite_status().is_some();
        self.next = Some(Next::OwnMatch { shows_menu: has_invite_to_show });
        self.hosting = Some(hosting);
    }
}

pub enum Next {
    Menu,
    HostForm,
    JoinForm,
    Settings,
    Lab {
        link: Link,
        tick_rate: TickRate,
    },
    /// The one in [`Shell::hosting`].
    OwnMatch {
        shows_menu: bool,
    },
    /// `fallback` is the match that this is an attempt to get back to.
    Join {
        destination: Destination,
        fallback: Option<Box<Handover>>,
    },
    Ended(Box<Ending>),
}

/// Why a connection failed or ended.
pub struct Ending {
    pub destination: Option<Destination>,
    pub words: String,
    pub reason: Option<Reason>,
    /// The match as it stood, if the player had got into it.
    pub handover: Option<Box<Handover>>,
    /// Or else the one that they were trying to get back to.
    pub fallback: Option<Box<Handover>>,
}

impl Ending {
    pub fn failed(destination: Option<&Destination>, error: &anyhow::Error) -> Self {
        let words = format!("{error:#}");
        Self { destination: destination.cloned(), words, reason: None, handover: None, fallback: None }
    }

    pub fn because(destination: &Destination, reason: Reason) -> Self {
        let words = destination.explain(reason);
        Self { destination: Some(destination.clone()), words, reason: Some(reason), handover: None, fallback: None }
    }
}

//! What each key does. Keys are bound by their place on the keyboard, and shown by the letter that is printed there.

use std::collections::BTreeMap;

use hindsight_netcode::Technique;
use sdl2::event::Event;
use sdl2::keyboard::{Keycode, Scancode};
use sdl2::mouse::MouseButton;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Up,
    Left,
    Down,
    Right,
    Fire,
    Dash,
    Swap,
    Scores,
    Chat,
    TeamChat,
    Ready,
    ChangeTeam,
    Fullscreen,
    Reconcile,
    Prediction,
    InputReplay,
    Interpolation,
    Extrapolation,
    LagCompensation,
    Ghosts,
    Link,
    SnapshotRate,
    Graph,
    Bump,
    NetcodePanel,
}

/// Each action, its default key, and what it is called.
pub const ACTIONS: [(Action, Key, &str); 25] = [
    (Action::Up, Key::Board(Scancode::W), "Up"),
    (Action::Left, Key::Board(Scancode::A), "Left"),
    (Action::Down, Key::Board(Scancode::S), "Down"),
    (Action::Right, Key::Board(Scancode::D), "Right"),
    (Action::Fire, Key::Mouse(MouseButton::Left), "Fire"),
    (Action::Dash, Key::Board(Scancode::Space), "Dash"),
    (Action::Swap, Key::Board(Scancode::Q), "Swap weapon"),
    (Action::Scores, Key::Board(Scancode::Tab), "Scores"),
    (Action::Chat, Key::Board(Scancode::Return), "Chat"),
    (Action::TeamChat, Key::Board(Scancode::T), "Team chat"),
    (Action::Ready, Key::Board(Scancode::F), "Ready"),
    (Action::ChangeTeam, Key::Board(Scancode::C), "Change team"),
    (Action::Fullscreen, Key::Board(Scancode::F11), "Full screen"),
    (Action::Reconcile, Key::Board(Scancode::M), "Smoothing"),
    (Action::Prediction, Key::Board(Scancode::P), "Prediction"),
    (Action::InputReplay, Key::Board(Scancode::R), "Input replay"),
    (Action::Interpolation, Key::Board(Scancode::I), "Interpolation"),
    (Action::Extrapolation, Key::Board(Scancode::X), "Extrapolation"),
    (Action::LagCompensation, Key::Board(Scancode::L), "Lag compensation"),
    (Action::Ghosts, Key::Board(Scancode::G), "Ghosts"),
    (Action::Link, Key::Board(Scancode::K), "Bad link"),
    (Action::SnapshotRate, Key::Board(Scancode::H), "Snapshots"),
    (Action::Graph, Key::Board(Scancode::N), "Graph"),
    (Action::Bump, Key::Board(Scancode::B), "Bump"),
    (Action::NetcodePanel, Key::Board(Scancode::F1), "Netcode panel"),
];

impl Action {
    pub fn title(self) -> &'static str {
        ACTIONS[self as usize].2
    }

    pub fn switching(technique: Technique) -> Self {
        match technique {
            Technique::Smoothing => Self::Reconcile,
            Technique::Prediction => Self::Prediction,
            Technique::InputReplay => Self::InputReplay,
            Technique::Interpolation => Self::Interpolation,
            Technique::Extrapolation => Self::Extrapolation,
            Technique::LagCompensation => Self::LagCompensation,
        }
    }

    /// Their keys lie under the moving hand, and R is pressed from habit, to reload.
    pub fn needs_panel(self) -> bool {
        matches!(self, Self::InputReplay | Self::Extrapolation)
    }

    pub fn technique(self) -> Option<Technique> {
        Technique::ALL.into_iter().find(|&technique| Self::switching(technique) == self)
    }
}

/// For an action whose own default the player has bound to something else.
const SPARE_KEYS: [Scancode; 9] = {
    use Scancode::*;
    [F2, F3, F4, F5, F6, F7, F8, F9, F10]
};

const MOUSE_BUTTONS: [(MouseButton, &str); 5] = [
    (MouseButton::Left, "Left click"),
    (MouseButton::Right, "Right click"),
    (MouseButton::Middle, "Middle click"),
    (MouseButton::X1, "Mouse 4"),
    (MouseButton::X2, "Mouse 5"),
];

/// A key is stored by SDL's name for it, which is its letter on an American keyboard. With no name of its own, it is
/// stored by its number, as "Key 100".
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Key {
    Board(Scancode),
    Mouse(MouseButton),
}

impl Key {
    pub const ESCAPE: Self = Self::Board(Scancode::Escape);

    /// The one that an event says has gone down, or with false, up.
    pub fn of(event: &Event) -> Option<(Self, bool)> {
        match *event {
            Event::KeyDown { scancode, repeat: false, .. } => Some((Self::Board(scancode?), true)),
            Event::KeyUp { scancode, .. } => Some((Self::Board(scancode?), false)),
            Event::MouseButtonDown { mouse_btn: MouseButton::Unknown, .. } => None,
            Event::MouseButtonDown { mouse_btn, .. } => Some((Self::Mouse(mouse_btn), true)),
            Event::MouseButtonUp { mouse_btn, .. } => Some((Self::Mouse(mouse_btn), false)),
            _ => None,
        }
    }
}

impl From<Scancode> for Key {
    fn from(key: Scancode) -> Self {
        Self::Board(key)
    }
}

impl TryFrom<String> for Key {
    type Error = String;
    fn try_from(name: String) -> Result<Self, String> {
        if let Some((button, _)) = MOUSE_BUTTONS.into_iter().find(|(_, known)| known.eq_ignore_ascii_case(name.trim()))
        {
            return Ok(Self::Mouse(button));
        }
        let number = name.trim().to_lowercase().strip_prefix("key ").and_then(|number| number.parse().ok());
        let key = number.map_or_else(|| Scancode::from_name(name.trim()), Scancode::from_i32);
        if key == Some(Scancode::Escape) {
            return Err("Escape opens the menu, and cannot be given another job".into());
        }
        key.map(Self::Board).ok_or_else(|| format!("there is no key called {name:?}"))
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        match key {
            Key::Board(key) if Scancode::from_name(key.name()) == Some(key) => key.name().to_owned(),
            Key::Board(key) => format!("Key {}", key as i32),
            Key::Mouse(button) => {
                MOUSE_BUTTONS.iter().filter(|(known, _)| *known == button).map(|(_, name)| *name).collect()
            }
        }
    }
}

/// The keys that the player has chosen.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Keys(BTreeMap<Action, Key>);

impl Keys {
    pub fn key(&self, action: Action) -> Key {
        if let Some(chosen) = self.chosen(action) {
            return chosen;
        }
        let is_chosen = |key| self.0.values().any(|&chosen| chosen == key);
        let default = ACTIONS[action as usize].1;
        if !is_chosen(default) {
            return default;
        }
        let earlier = ACTIONS[..action as usize].iter();
        let spares_taken = earlier.filter(|(other, key, _)| self.chosen(*other).is_none() && is_chosen(*key)).count();
        SPARE_KEYS.into_iter().map(Key::Board).filter(|&key| !is_chosen(key)).nth(spares_taken).unwrap_or(default)
    }

    /// Of two actions that a file gives the same key, the first has it.
    fn chosen(&self, action: Action) -> Option<Key> {
        let key = self.0.get(&action).filter(|&key| self.0.range(..action).all(|(_, other)| other != key));
        key.copied()
    }

    pub fn reset(&mut self) {
        for (&action, key) in &mut self.0 {
            *key = ACTIONS[action as usize].1;
        }
    }

    /// The arrows move too, the number pad's Enter chats, and the right button swaps, unless they have been given something else to do.
    pub fn action(&self, key: impl Into<Key>) -> Option<Action> {
        let key = key.into();
        let seconds = [
            (Action::Up, Scancode::Up),
            (Action::Left, Scancode::Left),
            (Action::Down, Scancode::Down),
            (Action::Right, Scancode::Right),
            (Action::Chat, Scancode::KpEnter),
        ];
        let bound =
            self.0.keys().copied().chain(ACTIONS.map(|(action, ..)| action)).map(|action| (action, self.key(action)));
        let seconds = seconds.map(|(action, key)| (action, Key::Board(key)));
        bound
            .chain(seconds)
            .chain([(Action::Swap, Key::Mouse(MouseButton::Right))])
            .find(|&(_, bound)| bound == key)
            .map(|(action, _)| action)
    }

    /// An action that had the key gets the other's in exchange, so that none is left without, and is returned.
    pub fn bind(&mut self, action: Action, key: impl Into<Key>) -> Option<Action> {
        let key = key.into();
        let displaced = self.action(key).filter(|&other| other != action && self.key(other) == key);
        if let Some(other) = displaced {
            self.0.insert(other, self.key(action));
        }
        self.0.insert(action, key);
        displaced
    }

    /// What is printed on the key, in the player's own layout.
    pub fn label(&self, action: Action) -> String {
        match self.key(action) {
            Key::Board(Scancode::Return) => "Enter".into(),
            button @ Key::Mouse(_) => button.into(),
            Key::Board(key) => {
                let printed = Keycode::from_scancode(key).map(|code| code.name());
                printed.filter(|name| !name.is_empty()).unwrap_or_else(|| Key::Board(key).into())
            }
        }
    }

    pub fn movement_label(&self) -> String {
        [Action::Up, Action::Left, Action::Down, Action::Right].map(|action| self.label(action)).join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_action_has_its_own_key_before_and_after_rebinding() {
        let mut keys = Keys::default();
        keys.bind(Action::Dash, Scancode::M);
        assert_eq!(keys.action(Scancode::Space), Some(Action::Reconcile));
        keys.bind(Action::Ghosts, Key::try_from("left CLICK".to_owned()).unwrap());
        assert_eq!(keys.key(Action::Fire), Scancode::G.into());
        assert_eq!(keys.action(Scancode::Left), Some(Action::Left));
        for (place, (action, ..)) in ACTIONS.into_iter().enumerate() {
            assert_eq!(action as usize, place);
            assert_eq!(keys.action(keys.key(action)), Some(action));
        }
    }
}

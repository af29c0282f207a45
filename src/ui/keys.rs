//! What each key does. Keys are bound by their place on the keyboard, and shown by the letter that is printed there.

use std::collections::BTreeMap;

use sdl2::keyboard::{Keycode, Scancode};
use serde::{Deserialize, Serialize};

use hindsight_netcode::Technique;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Up,
    Left,
    Down,
    Right,
    Dash,
    Swap,
    Scores,
    Chat,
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
pub const ACTIONS: [(Action, Scancode, &str); 21] = [
    (Action::Up, Scancode::W, "Up"),
    (Action::Left, Scancode::A, "Left"),
    (Action::Down, Scancode::S, "Down"),
    (Action::Right, Scancode::D, "Right"),
    (Action::Dash, Scancode::Space, "Dash"),
    (Action::Swap, Scancode::Q, "Swap weapon"),
    (Action::Scores, Scancode::Tab, "Scores"),
    (Action::Chat, Scancode::Return, "Chat"),
    (Action::Fullscreen, Scancode::F11, "Full screen"),
    (Action::Reconcile, Scancode::M, "Smoothing"),
    (Action::Prediction, Scancode::P, "Prediction"),
    (Action::InputReplay, Scancode::R, "Input replay"),
    (Action::Interpolation, Scancode::I, "Interpolation"),
    (Action::Extrapolation, Scancode::X, "Extrapolation"),
    (Action::LagCompensation, Scancode::L, "Lag compensation"),
    (Action::Ghosts, Scancode::G, "Ghosts"),
    (Action::Link, Scancode::K, "Bad link"),
    (Action::SnapshotRate, Scancode::H, "Snapshots"),
    (Action::Graph, Scancode::N, "Graph"),
    (Action::Bump, Scancode::B, "Bump"),
    (Action::NetcodePanel, Scancode::F1, "Netcode panel"),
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

/// Stored by SDL's name for it, which is its letter on an American keyboard.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Key(Scancode);

impl TryFrom<String> for Key {
    type Error = String;
    fn try_from(name: String) -> Result<Self, String> {
        Scancode::from_name(name.trim()).map(Self).ok_or_else(|| format!("there is no key called {name:?}"))
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.0.name().to_owned()
    }
}

/// The keys that differ from the defaults.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Keys(BTreeMap<Action, Key>);

impl Keys {
    pub fn key(&self, action: Action) -> Scancode {
        self.0.get(&action).map_or(ACTIONS[action as usize].1, |key| key.0)
    }

    /// The arrows move too, unless they have been given something else to do.
    pub fn action(&self, key: Scancode) -> Option<Action> {
        let arrows = [
            (Action::Up, Scancode::Up),
            (Action::Left, Scancode::Left),
            (Action::Down, Scancode::Down),
            (Action::Right, Scancode::Right),
        ];
        let bound =
            self.0.keys().copied().chain(ACTIONS.map(|(action, ..)| action)).map(|action| (action, self.key(action)));
        bound.chain(arrows).find(|&(_, bound)| bound == key).map(|(action, _)| action)
    }

    /// An action that had the key gets the other's in exchange, so that none is left without, and is returned.
    pub fn bind(&mut self, action: Action, key: Scancode) -> Option<Action> {
        let displaced = self.action(key).filter(|&other| other != action && self.key(other) == key);
        if let Some(other) = displaced {
            self.0.insert(other, Key(self.key(action)));
        }
        self.0.insert(action, Key(key));
        displaced
    }

    /// What is printed on the key, in the player's own layout.
    pub fn label(&self, action: Action) -> String {
        match self.key(action) {
            Scancode::Return => "Enter".into(),
            key => Keycode::from_scancode(key).map_or_else(|| key.name().to_owned(), |code| code.name()),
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
        assert_eq!(keys.action(Scancode::Left), Some(Action::Left));
        for (place, (action, ..)) in ACTIONS.into_iter().enumerate() {
            assert_eq!(action as usize, place);
            assert_eq!(keys.action(keys.key(action)), Some(action));
        }
    }
}

//! What each key does. Keys are bound by their place on the keyboard, and shown by the letter that is printed there.

use std::collections::BTreeMap;

use hindsight_netcode::Technique;
use sdl2::keyboard::{Keycode, Scancode};
use serde::{Deserialize, Serialize};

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
    TeamChat,
    Ready,
    ChangeTeam,
}

/// Each action, its default key, and what it is called.
pub const ACTIONS: [(Action, Scancode, &str); 24] = [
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
    (Action::TeamChat, Scancode::T, "Team chat"),
    (Action::Ready, Scancode::F, "Ready"),
    (Action::ChangeTeam, Scancode::C, "Change team"),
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

/// Stored by SDL's name for it, which is its letter on an American keyboard. With no name of its own, it is stored by its
/// number, as "Key 100".
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Key(Scancode);

impl TryFrom<String> for Key {
    type Error = String;
    fn try_from(name: String) -> Result<Self, String> {
        let number = name.trim().to_lowercase().strip_prefix("key ").and_then(|number| number.parse().ok());
        let key = number.map_or_else(|| Scancode::from_name(name.trim()), Scancode::from_i32);
        if key == Some(Scancode::Escape) {
            return Err("Escape opens the menu, and cannot be given another job".into());
        }
        key.map(Self).ok_or_else(|| format!("there is no key called {name:?}"))
    }
}

impl From<Key> for String {
    fn from(Key(key): Key) -> Self {
        if Scancode::from_name(key.name()) == Some(key) { key.name().to_owned() } else { format!("Key {}", key as i32) }
    }
}

/// The keys that the player has chosen.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Keys(BTreeMap<Action, Key>);

impl Keys {
    pub fn key(&self, action: Action) -> Scancode {
        if let Some(chosen) = self.chosen(action) {
            return chosen;
        }
        let is_chosen = |key| self.0.values().any(|chosen| chosen.0 == key);
        let default = ACTIONS[action as usize].1;
        if !is_chosen(default) {
            return default;
        }
        let earlier = ACTIONS[..action as usize].iter();
        let spares_taken = earlier.filter(|(other, key, _)| self.chosen(*other).is_none() && is_chosen(*key)).count();
        SPARE_KEYS.into_iter().filter(|&key| !is_chosen(key)).nth(spares_taken).unwrap_or(default)
    }

    /// Of two actions that a file gives the same key, the first has it.
    fn chosen(&self, action: Action) -> Option<Scancode> {
        let key = self.0.get(&action).filter(|&key| self.0.range(..action).all(|(_, other)| other != key));
        key.map(|key| key.0)
    }

    pub fn reset(&mut self) {
        self.0.iter_mut().for_each(|(&action, key)| *key = Key(ACTIONS[action as usize].1));
    }

    /// The arrows move too, and the number pad's Enter chats, unless they have been given something else to do.
    pub fn action(&self, key: Scancode) -> Option<Action> {
        let seconds = [
            (Action::Up, Scancode::Up),
            (Action::Left, Scancode::Left),
            (Action::Down, Scancode::Down),
            (Action::Right, Scancode::Right),
            (Action::Chat, Scancode::KpEnter),
        ];
        let bound =
            self.0.keys().copied().chain(ACTIONS.map(|(action, ..)| action)).map(|action| (action, self.key(action)));
        bound.chain(seconds).find(|&(_, bound)| bound == key).map(|(action, _)| action)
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
            key => {
                let printed = Keycode::from_scancode(key).map(|code| code.name());
                printed.filter(|name| !name.is_empty()).unwrap_or_else(|| Key(key).into())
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
        assert_eq!(keys.action(Scancode::Left), Some(Action::Left));
        for (place, (action, ..)) in ACTIONS.into_iter().enumerate() {
            assert_eq!(action as usize, place);
            assert_eq!(keys.action(keys.key(action)), Some(action));
        }
    }
}

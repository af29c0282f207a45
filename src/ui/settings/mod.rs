//! What is kept between runs, as TOML in the platform's config folder.

mod choices;
mod file;
mod stored;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use self::choices::Choices;
pub use self::stored::Stored;
use super::keys::Keys;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub name: String,
    /// From 1. With 0, the host picks one that is free.
    pub colour: UpTo<{ crate::session::COLOURS as u16 }>,
    pub volume: UpTo<100>,
    pub fullscreen: bool,
    pub frame_cap: FrameCap,
    pub screen_shake: bool,
    pub flashes: bool,
    pub kill_cam: bool,
    pub keys: Keys,
}

impl Default for Settings {
    fn default() -> Self {
        let name = String::new();
        let keys = Keys::default();
        let frame_cap = FrameCap(0);
        Self {
            name,
            colour: UpTo(0),
            volume: UpTo(70),
            fullscreen: false,
            frame_cap,
            screen_shake: true,
            flashes: true,
            kill_cam: true,
            keys,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub struct UpTo<const MAX: u16>(pub u16);

impl<const MAX: u16> TryFrom<i64> for UpTo<MAX> {
    type Error = String;
    fn try_from(value: i64) -> Result<Self, String> {
        value.try_into().ok().filter(|&value| value <= MAX).map(Self).ok_or(format!("it must be from 0 to {MAX}"))
    }
}

/// Frames a second, or 0 for the display's rate.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub struct FrameCap(pub u16);

impl FrameCap {
    pub fn get(self) -> Option<u16> {
        Some(self.0).filter(|&fps| fps > 0)
    }
}

impl TryFrom<i64> for FrameCap {
    type Error = &'static str;
    fn try_from(fps: i64) -> Result<Self, Self::Error> {
        if matches!(fps, 0 | 10..=1000) { Ok(Self(fps as u16)) } else { Err("it must be 0, or from 10 to 1000") }
    }
}

/// Apart from the settings, so that joining a match never rewrites a file that somebody has edited.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recent {
    pub addresses: Vec<String>,
}

impl Recent {
    pub fn add(&mut self, address: String) {
        self.addresses.retain(|known| *known != address);
        self.addresses.insert(0, address);
        self.addresses.truncate(6);
    }
}

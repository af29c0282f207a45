//! What is kept between runs, as TOML in the platform's config folder.

use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::keys::Keys;
use crate::text;

const MAX_FILE_SIZE: u64 = 1 << 20;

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
    pub kill_cam: bool,
    pub keys: Keys,
}

impl Default for Settings {
    fn default() -> Self {
        let (name, keys, frame_cap) = (String::new(), Keys::default(), FrameCap(0));
        Self {
            name,
            colour: UpTo(0),
            volume: UpTo(70),
            fullscreen: false,
            frame_cap,
            screen_shake: true,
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

/// Apart from the settings, so that thread a match never rewrites a file that somebody has edited.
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

/// A value that lives in a file. If the file is damaged, the defaults stand in and the file is left as it is.
pub struct Stored<T> {
    value: T,
    path: Option<PathBuf>,
    pub problem: Option<String>,
}

impl<T> std::ops::Deref for Stored<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Default + Clone + PartialEq + Serialize + DeserializeOwned> Stored<T> {
    pub fn in_config_folder(file_name: &str) -> Self {
        Self::at(directories::BaseDirs::new().map(|folders| folders.config_dir().join("hindsight").join(file_name)))
    }

    pub fn at(path: Option<PathBuf>) -> Self {
        let mut stored = Self { value: T::default(), path, problem: None };
        stored.update(|_| {});
        stored
    }

    /// Changes the value and saves it. The file is read first: another window, or an editor, may have changed it.
    pub fn update(&mut self, change: impl FnOnce(&mut T)) {
        let path = self.path.as_deref().context("there is no config folder, so nothing is kept");
        let on_disk = path.and_then(|path| Ok((path, read::<T>(path)?)));
        if let Ok((_, value)) = &on_disk {
            self.value = value.clone();
        }
        change(&mut self.value);
        let saved = on_disk.and_then(|(path, old)| match old == self.value {
            true => Ok(()),
            false => write(path, &self.value).with_context(|| format!("cannot save {}", path.display())),
        });
        let problem = saved.err().map(|error| text::clean(&format!("{error:#}"), 600));
        if let Some(new) = problem.as_ref().filter(|&new| Some(new) != self.problem.as_ref()) {
            log::warn!("{new}");
        }
        self.problem = problem;
    }
}

fn read<T: Default + DeserializeOwned>(path: &Path) -> Result<T> {
    let mut bytes = Vec::new();
    match std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_SIZE).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(T::default()),
        other => other.with_context(|| format!("cannot read {}", path.display()))?,
    };
    ensure!((bytes.len() as u64) < MAX_FILE_SIZE, "{} is larger than 1 MiB, and is not used", path.display());
    let damaged = |at: usize, cause: &str| {
        let line = 1 + bytes[..at].iter().filter(|&&byte| byte == b'\n').count();
        anyhow!("{}, line {line}: {cause}. Until it is mended, it is neither used nor saved over", path.display())
    };
    let text = std::str::from_utf8(&bytes).map_err(|error| damaged(error.valid_up_to(), "it is not saved as UTF-8"))?;
    toml::from_str(text)
        .map_err(|error| damaged(error.span().map_or(0, |span| span.start), &in_plain_words(error.message())))
}

/// The parser takes a bare word that starts like `nan` or `inf` for a faulty number.
fn in_plain_words(message: &str) -> String {
    if message.starts_with("invalid float") { "expected a number, true, false, or text in quotes" } else { message }
        .into()
}

/// Written beside the file and then renamed over it, so that a crash leaves the old one whole.
fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    // Through any symbolic link, which the rename would otherwise replace.
    let path = path.canonicalize().unwrap_or(path.to_owned());
    let folder = path.parent().context("it is in no folder")?;
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(toml::to_string(value)?.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use sdl2::keyboard::Scancode;

    use super::*;
    use crate::ui::keys::Action;

    fn open(content: &[u8]) -> (tempfile::TempDir, PathBuf, Stored<Settings>) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.toml");
        std::fs::write(&path, content).unwrap();
        (folder, path.clone(), Stored::at(Some(path)))
    }

    #[test]
    fn a_file_as_windows_saves_it_reads_like_a_clean_one_and_survives_a_change() {
        let (_folder, path, mut stored) =
            open("\u{feff}name = \"Zoë\"\r\n\r\nvolume = 5\r\n[keys]\r\ndash = \"left shift\"\r\n".as_bytes());
        stored.update(|settings| settings.fullscreen = true);
        let again = Stored::<Settings>::at(Some(path));
        assert_eq!(again.problem, None);
        assert_eq!((again.name.as_str(), again.volume.0, again.fullscreen), ("Zoë", 5, true));
        assert_eq!(again.keys.key(Action::Dash), Scancode::LShift);
    }

    #[test]
    fn a_damaged_file_is_reported_with_its_line_and_never_overwritten() {
        for damage in [&b"volume = "[..], b"volume = 900", b"volum = 1", b"keys.up = \"nope\"", b"# Zo\xeb"] {
            let content = [b"name = \"A\"\n\n", damage].concat();
            let (_folder, path, mut stored) = open(&content);
            stored.update(|settings| settings.name = "B".into());
            assert!(stored.problem.as_ref().unwrap().contains("settings.toml, line 3"), "{:?}", stored.problem);
            assert_eq!((stored.name.as_str(), std::fs::read(path).unwrap()), ("B", content));
        }
    }
}

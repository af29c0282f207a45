//! A value that lives in a file.

use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Serialize, de::DeserializeOwned};

use super::file::TomlFile;
use crate::text;

const MAX_FILE_SIZE: u64 = 1 << 20;

/// A bad line costs its own setting, and is reported. A file that cannot be read at all is never saved over.
pub struct Stored<T> {
    value: T,
    /// As the file last had it. Where `value` differs, a change has yet to be saved.
    saved: T,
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
        let mut stored = Self { value: T::default(), saved: T::default(), path, problem: None };
        stored.reload();
        stored
    }

    /// Another window, or an editor, may have changed the file.
    pub fn reload(&mut self) {
        self.set(self.value.clone());
    }

    /// Changes the value as it now stands in the file.
    pub fn update(&mut self, change: impl FnOnce(&mut T)) {
        self.reload();
        let mut new = self.value.clone();
        change(&mut new);
        self.set(new);
    }

    /// Saves what differs from the present value, and touches nothing else in the file.
    pub fn set(&mut self, new: T) {
        self.value = new;
        let problem = self.save_changes().unwrap_or_else(|error| Some(format!("{error:#}")));
        let problem = problem.map(|words| text::clean(&words, 600));
        if let Some(new) = problem.as_ref().filter(|&new| Some(new) != self.problem.as_ref()) {
            log::warn!("{new}");
        }
        self.problem = problem;
    }

    /// Returns what is wrong with single lines.
    fn save_changes(&mut self) -> Result<Option<String>> {
        let path = self.path.as_deref().context("there is no config folder, so nothing is kept")?;
        let unusable = || format!("{} is neither used nor saved over", path.display());
        let unsaved = || format!("cannot save {}", path.display());
        let (mut file, mut value) = TomlFile::parse::<T>(&read(path).with_context(unusable)?).with_context(unusable)?;
        if self.saved != self.value {
            let bytes = file.with_changes(&self.saved, &self.value).with_context(unsaved)?;
            (file, value) = TomlFile::parse(&bytes).with_context(unsaved)?;
            write(path, &bytes).with_context(unsaved)?;
        }
        self.saved = value.clone();
        self.value = value;
        Ok(file.faults().map(|faults| format!("{}, {faults}", path.display())))
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_SIZE).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        other => ensure!((other? as u64) < MAX_FILE_SIZE, "it is larger than 1 MiB"),
    }
    Ok(bytes)
}

/// Written beside the file and then renamed over it, so that a crash leaves the old one whole.
fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    // Through any symbolic link, which the rename would otherwise replace.
    let path = path.canonicalize().unwrap_or(path.to_owned());
    let folder = path.parent().context("it is in no folder")?;
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

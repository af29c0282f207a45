//! Finds a map: one of those in `assets/maps`, which are built into the executable, or a file.

mod tmx;

use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use crate::arena::Arena;

/// The name and content of each built-in map, in the order of the rotation.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/maps.rs"));
/// They nest, and are read by recursion.
const MAX_GROUPS: usize = 100;
const MAX_FILE_SIZE: u64 = 32 << 20;

pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|(name, _)| *name)
}

/// The built-in maps that have cover.
pub fn rotation() -> Vec<Arc<Arena>> {
    built_in_names().map(built_in).filter(|arena| !arena.walls.is_empty()).collect()
}

/// The map that was asked for, or else the first of the rotation.
pub fn first(name_or_path: Option<&str>) -> Result<Arc<Arena>> {
    name_or_path.map_or_else(|| Ok(rotation().swap_remove(0)), load)
}

/// # Panics
/// If there is none of that name.
pub fn built_in(name: &str) -> Arc<Arena> {
    load(name).expect("the built-in maps are valid")
}

/// A path without the quotes or the escapes that a terminal or a file manager has put in.
pub fn as_pasted(text: &str) -> String {
    let text = text.trim();
    let unquoted = text.trim_matches(['"', '\'']);
    // On Windows a backslash is no escape.
    let words = shlex::split(text).filter(|_| !cfg!(windows) && !Path::new(unquoted).exists());
    words.map_or(unquoted.to_owned(), |words| words.join(" "))
}

/// A built-in map by its name, or else a TMX file by its path.
pub fn load(name_or_path: &str) -> Result<Arc<Arena>> {
    let path = Path::new(name_or_path);
    let arena = match BUILT_IN.iter().find(|(name, _)| name.eq_ignore_ascii_case(name_or_path)) {
        Some(&(name, text)) => tmx::parse(Path::new(name), |_| Ok(Cursor::new(text.to_owned()))),
        None if path.exists() => tmx::parse(path, read),
        None => {
            let names = Vec::from_iter(built_in_names()).join(", ");
            bail!("there is no map {name_or_path:?}; give the path of a TMX file, or one of: {names}")
        }
    };
    arena.map(Arc::new).with_context(|| format!("cannot use the map {name_or_path:?}"))
}

/// Reads the map, and any tile set or template that it names.
fn read(path: &Path) -> io::Result<Cursor<String>> {
    let mut text = String::new();
    std::fs::File::open(path)?.take(MAX_FILE_SIZE + 1).read_to_string(&mut text)?;
    if text.len() as u64 > MAX_FILE_SIZE {
        return Err(io::Error::other(format!("it is larger than {} MiB", MAX_FILE_SIZE >> 20)));
    }
    if text.matches("<group").count() > MAX_GROUPS {
        return Err(io::Error::other(format!("it has over {MAX_GROUPS} group layers")));
    }
    Ok(Cursor::new(tmx::tile_elements_to_csv(&text)))
}

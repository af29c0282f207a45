//! Reads a map's file, and the tile sets and templates that it names.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};

use super::tileset::Tilesets;
use super::xml::{Element, MAX_ELEMENTS};

/// For all of one map's files together.
const MAX_BYTES: u64 = 32 << 20;
const MAX_FILES: usize = 1000;

/// An object to take the rest of another from, and the tile sets that its tile is from.
pub struct Template {
    pub object: Element,
    pub tilesets: Tilesets,
}

pub struct Files {
    bytes_left: u64,
    elements_left: usize,
    read: HashMap<PathBuf, Rc<Element>>,
    templates: HashMap<PathBuf, Rc<Template>>,
}

impl Files {
    pub fn new() -> Self {
        Self { bytes_left: MAX_BYTES, elements_left: MAX_ELEMENTS, read: HashMap::new(), templates: HashMap::new() }
    }

    /// `tag` is the kind of file that it has to be, and `extension` what Tiled calls that.
    pub fn parse(&mut self, bytes: &[u8], (tag, extension): (&str, &str)) -> Result<Element> {
        let text = String::from_utf8_lossy(bytes);
        let is_json = text.trim_start_matches('\u{feff}').trim_start().starts_with('{');
        ensure!(!is_json, "it is saved as JSON; open it in Tiled, and use File > Save As to save it as {extension}");
        ensure!(!text.contains('\0'), "it is not text in UTF-8; save it from Tiled as {extension}");
        let root = Element::parse(&text, &mut self.elements_left)?;
        ensure!(root.tag == tag, "it is not a {tag} as Tiled saves them in {extension}");
        Ok(root)
    }

    pub fn open(&mut self, path: &Path, kind: (&str, &str)) -> Result<Element> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(self.bytes_left + 1).read_to_end(&mut bytes)?;
        let left = self.bytes_left.checked_sub(bytes.len() as u64);
        self.bytes_left = left.with_context(|| format!("the map's files are larger than {} MiB", MAX_BYTES >> 20))?;
        self.parse(&bytes, kind)
    }

    /// A file that another one names. It is read once, however often it is named.
    pub fn open_named(&mut self, path: &Path, kind: (&str, &str)) -> Result<Rc<Element>> {
        if let Some(known) = self.read.get(path) {
            return Ok(known.clone());
        }
        ensure!(self.read.len() < MAX_FILES, "it names over {MAX_FILES} files");
        // Opening a pipe or a device could wait for ever.
        ensure!(path.is_file(), "cannot find the {} {path:?}; put it there", kind.0);
        let root = Rc::new(self.open(path, kind).with_context(|| format!("the {} {path:?}", kind.0))?);
        self.read.insert(path.to_owned(), root.clone());
        Ok(root)
    }

    pub fn template(&mut self, path: &Path) -> Result<Rc<Template>> {
        if let Some(known) = self.templates.get(path) {
            return Ok(known.clone());
        }
        let root = self.open_named(path, ("template", "TX"))?;
        let object = root.child("object").with_context(|| format!("the template {path:?} has no object"))?;
        ensure!(object.get("template").is_none(), "the template {path:?} names a template itself, as Tiled's never do");
        let tilesets = Tilesets::read(&root, path, self)?;
        let template = Rc::new(Template { object: object.clone(), tilesets });
        self.templates.insert(path.to_owned(), template.clone());
        Ok(template)
    }

    /// For elements that are used again, as a template's are by each of its objects.
    pub fn spend(&mut self, elements: usize) -> Result<()> {
        let left = self.elements_left.checked_sub(elements);
        self.elements_left = left.with_context(|| format!("the map has over {MAX_ELEMENTS} elements"))?;
        Ok(())
    }
}

/// A path that is written in the file at `from`.
pub fn beside(from: &Path, written: &str) -> PathBuf {
    from.parent().unwrap_or(Path::new("")).join(written.replace('\\', "/"))
}

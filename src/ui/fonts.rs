//! Finds a system font for any character that the built-in ones lack, the first time that one is needed.

use std::collections::HashSet;
use std::sync::mpsc::{self, Sender};

use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use egui::{FontData, FontFamily, FontId};
use skrifa::MetadataProvider;

/// A font for Chinese can take 20 MB.
const MAX_FONTS: usize = 8;

#[derive(Default)]
pub struct Fonts {
    seen: HashSet<char>,
    finder: Option<Sender<char>>,
}

impl Fonts {
    /// Call it with any text that a player wrote. The search has its own thread, so no frame waits for it.
    pub fn cover(&mut self, context: &egui::Context, text: &str) {
        for letter in text.chars().filter(|letter| !letter.is_ascii()) {
            if self.seen.insert(letter) && !context.fonts_mut(|fonts| fonts.has_glyph(&FontId::default(), letter)) {
                let _ = self.finder.get_or_insert_with(|| start_finder(context.clone())).send(letter);
            }
        }
    }
}

fn start_finder(context: egui::Context) -> Sender<char> {
    let (sender, wanted) = mpsc::channel();
    std::thread::spawn(move || {
        let mut system = fontdb::Database::new();
        system.load_system_fonts();
        let mut faces = Vec::from_iter(system.faces());
        faces.sort_by_key(|face| {
            (
                face.style != fontdb::Style::Normal,
                face.weight.0.abs_diff(400),
                face.monospaced,
                !face.post_script_name.contains("Sans"),
            )
        });

        let mut added = Vec::new();
        for letter in wanted {
            let has_it = |bytes: &[u8], index| {
                skrifa::FontRef::from_index(bytes, index).is_ok_and(|font| font.charmap().map(letter).is_some())
            };
            let covers = |id| system.with_face_data(id, has_it) == Some(true);
            if added.len() < MAX_FONTS
                && !added.iter().any(|&id| covers(id))
                && let Some(face) = faces.iter().find(|face| covers(face.id))
                && let Some(data) = system
                    .with_face_data(face.id, |bytes, index| FontData { index, ..FontData::from_owned(bytes.to_vec()) })
            {
                let family = InsertFontFamily { family: FontFamily::Proportional, priority: FontPriority::Lowest };
                context.add_font(FontInsert::new(&face.post_script_name, data, vec![family]));
                context.request_repaint();
                added.push(face.id);
            }
        }
    });
    sender
}

//! egui draws each Arabic or Hebrew word from right to left, but sets the words themselves from left to right.

use std::sync::Arc;

use unicode_bidi::ParagraphBidiInfo;

use crate::session::{Effect, Frame};

/// In characters. Such text is broken into lines here, since egui would put its end on the first.
const LINE: usize = 44;

/// Rearranges the players' own words in a frame, for drawing.
pub fn arrange(frame: &mut Frame) {
    if frame.roster.values().any(|member| !member.name.is_ascii()) {
        for member in Arc::make_mut(&mut frame.roster).values_mut() {
            member.name = arranged(&member.name);
        }
    }
    for effect in &mut frame.effects {
        if let Effect::Chat { name, line, .. } = effect {
            *name = arranged(name);
            *line = arranged(line);
        }
    }
}

pub fn arranged(text: &str) -> String {
    let paragraph = ParagraphBidiInfo::new(text, None);
    if paragraph.is_pure_ltr {
        return text.to_owned();
    }
    let mut lines = vec![Vec::new()];
    let mut start = 0;
    let mut length = 0;
    for word in text.split(' ') {
        length += word.chars().count() + 1;
        if length > LINE && start > 0 {
            lines.push(Vec::new());
            length = word.chars().count() + 1;
        }
        let level = paragraph.levels.get(start).copied().unwrap_or(paragraph.paragraph_level);
        if let Some(line) = lines.last_mut() {
            line.push((word, level));
        }
        start += word.len() + 1;
    }
    let in_order = |line: Vec<(&str, _)>| {
        let (words, levels): (Vec<&str>, Vec<_>) = line.into_iter().unzip();
        Vec::from_iter(ParagraphBidiInfo::reorder_visual(&levels).into_iter().map(|place| words[place])).join(" ")
    };
    Vec::from_iter(lines.into_iter().map(in_order)).join("\n")
}

#[cfg(test)]
mod tests {
    use super::arranged;

    #[test]
    fn the_first_word_is_where_its_reader_begins() {
        let words = |text: &str| Vec::from_iter(text.split(' ').map(str::to_owned));
        let [one, two] = ["אחת", "שתיים"];
        assert_eq!(words(&arranged(&format!("{one} good game {two}"))), [two, "good", "game", one]);
        assert_eq!(words(&arranged(&format!("I said {one} {two}"))), ["I", "said", two, one]);
        assert_eq!(arranged("Zoë 小龙 wins"), "Zoë 小龙 wins");

        let long = arranged(&format!("{one} {}", [two; 12].join(" ")));
        assert!(long.lines().count() == 2 && long.lines().next().unwrap().ends_with(one));
    }
}

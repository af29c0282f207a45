//! Keeps players' text as text, wherever it is shown.

use unicode_general_category::{GeneralCategory, get_general_category};

/// Fillers that count as letters or symbols, and show nothing.
const BLANK_LETTERS: [char; 5] = ['\u{115f}', '\u{1160}', '\u{2800}', '\u{3164}', '\u{ffa0}'];

/// At most `limit` characters on one line, with nothing that could steer a terminal, turn text round, or hide.
pub fn clean(text: &str, limit: usize) -> String {
    use GeneralCategory::{Control, Format, PrivateUse, Surrogate};
    let is_shown = |&letter: &char| {
        !BLANK_LETTERS.contains(&letter)
            && !matches!(get_general_category(letter), Control | Format | PrivateUse | Surrogate)
    };
    let words = text.split_whitespace().map(|word| word.chars().filter(is_shown).collect::<String>());
    let line = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
    line.chars().take(limit).collect::<String>().trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::clean;

    #[test]
    fn controls_and_direction_marks_go_and_every_script_stays() {
        assert_eq!(clean(" A\u{1b}[2J\r\n\u{202e}b\u{200b}\u{3164} ", 16), "A[2J b");
        assert_eq!(clean("Zoë 小龙 Жук", 16), "Zoë 小龙 Жук");
        assert_eq!(clean("小龙小龙", 3), "小龙小");
    }
}

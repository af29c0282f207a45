//! Reads lines that somebody types or a script sends.

use std::io::{BufRead, Read};

use anyhow::{Result, anyhow};

const MAX_LINE: usize = 4096;

/// Each line without the space round it. One that is too long is refused whole. They end with the source, or with an
/// error in reading it.
pub fn read(mut source: impl BufRead) -> impl Iterator<Item = Result<String>> {
    let mut has_failed = false;
    std::iter::from_fn(move || {
        if has_failed {
            return None;
        }
        let mut bytes = Vec::new();
        let read = source.by_ref().take(MAX_LINE as u64 + 1).read_until(b'\n', &mut bytes);
        match read {
            Ok(0) => None,
            Err(error) => {
                has_failed = true;
                Some(Err(error.into()))
            }
            Ok(length) if length > MAX_LINE && !bytes.ends_with(b"\n") => {
                drop(source.skip_until(b'\n'));
                Some(Err(anyhow!("the line is longer than {MAX_LINE} bytes")))
            }
            Ok(_) => Some(Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim().to_owned())),
        }
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_part_of_a_line_that_is_too_long_is_a_line_of_its_own() {
        for length in 4090..4100 {
            let text = format!("say {}quit\r\n\u{feff}players\r\n", "x".repeat(length));
            let lines = Vec::from_iter(super::read(text.as_bytes()).map(Result::ok));
            assert_eq!(lines, [None, Some("players".into())]);
        }
    }
}

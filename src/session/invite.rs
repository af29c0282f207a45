//! An invite, and the one line of text that it is passed on as.

use std::fmt;
use std::str::FromStr;

use blake2::{Blake2s, Digest, digest::consts::U4};
use data_encoding::BASE32_NOPAD_NOCASE as BASE32;
use serde::{Deserialize, Serialize};

pub const MAX_RELAY_URL: usize = 300;
const PREFIX: &str = "hindsight-invite-";
/// What is left out of a relay's URL, before and after, to keep the line short. An invite's first byte says which.
const ABBREVIATIONS: [(&str, &str); 4] =
    [("https://", ".relay.n0.iroh.link./"), ("https://", "/"), ("http://", "/"), ("", "")];
/// Base 32 turns five bytes into eight letters.
const BLOCK_BYTES: usize = 5;
const BLOCK_LETTERS: usize = 8;
const CHECKSUM_BYTES: usize = 4;
const MAX_LETTERS: usize = 2 * MAX_RELAY_URL;
/// Nobody's machine has a name this long with no dot or dash in it.
const LONGEST_WORD_IN_A_NAME: usize = 30;

/// The public half of an Ed25519 key.
pub type PublicKey = [u8; 32];
pub type InviteSecret = [u8; 12];

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invite {
    /// Only the host can answer to it.
    pub host: PublicKey,
    /// The relay knows the key, and never this.
    pub secret: InviteSecret,
    pub relay: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum BadInvite {
    #[error("the invite is damaged: a part is missing or changed; copy the whole line again")]
    Damaged,
    #[error("the invite was made by a newer version of the game; update yours")]
    Newer,
}

impl Invite {
    /// Whether it is an invite, or what is left of one. That must not be sent to a name server as an address.
    pub fn is_meant_by(text: &str) -> bool {
        let unspaced = String::from_iter(text.split_whitespace());
        let mut words = unspaced.split(|letter: char| !letter.is_ascii_alphanumeric());
        letters_of(text).contains(&letters_of(PREFIX)) || words.any(|word| word.len() > LONGEST_WORD_IN_A_NAME)
    }

    /// The line to pass on. Whoever has it can join, so it is never logged.
    pub fn code(&self) -> String {
        let shorten = |(before, after)| self.relay.strip_prefix(before)?.strip_suffix(after);
        let shortest = (0..).zip(ABBREVIATIONS).find_map(|(form, ends)| Some((form, shorten(ends)?)));
        let (form, relay) = shortest.expect("the last form fits every URL");
        let mut bytes = vec![form];
        bytes.extend(self.host);
        bytes.extend(self.secret);
        bytes.extend(relay.bytes());
        bytes.resize((bytes.len() + CHECKSUM_BYTES).next_multiple_of(BLOCK_BYTES) - CHECKSUM_BYTES, b' ');
        bytes.extend(checksum(&bytes));
        format!("{PREFIX}{}", BASE32.encode(&bytes).to_lowercase())
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (&form, rest) = bytes.split_first()?;
        let (before, after) = ABBREVIATIONS.get(usize::from(form))?;
        let (&host, rest) = rest.split_first_chunk()?;
        let (&secret, rest) = rest.split_first_chunk()?;
        let relay = format!("{before}{}{after}", str::from_utf8(rest).ok()?.trim_end());
        Some(Self { host, secret, relay }).filter(Self::is_sane)
    }

    /// Whether its relay can be shown and passed on.
    pub fn is_sane(&self) -> bool {
        self.relay.len() <= MAX_RELAY_URL && self.relay.bytes().all(|byte| byte.is_ascii_graphic())
    }
}

impl FromStr for Invite {
    type Err = BadInvite;

    /// Whatever a chat has put before it, after it or between its letters is passed over.
    fn from_str(text: &str) -> Result<Self, BadInvite> {
        let letters = letters_of(text);
        let letters = letters.split_once(&letters_of(PREFIX)).map_or(letters.as_str(), |(_, rest)| rest);
        let mut lengths = (BLOCK_LETTERS..=letters.len().min(MAX_LETTERS)).step_by(BLOCK_LETTERS);
        let bytes = lengths.find_map(|length| checked(&letters[..length])).ok_or(BadInvite::Damaged)?;
        let is_newer = usize::from(bytes[0]) >= ABBREVIATIONS.len();
        Self::from_bytes(&bytes).ok_or(if is_newer { BadInvite::Newer } else { BadInvite::Damaged })
    }
}

impl fmt::Debug for Invite {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Invite").field("relay", &self.relay).finish_non_exhaustive()
    }
}

fn letters_of(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}

/// The bytes before the checksum, if it is theirs.
fn checked(letters: &str) -> Option<Vec<u8>> {
    let bytes = BASE32.decode(letters.as_bytes()).ok()?;
    let (body, sum) = bytes.split_last_chunk()?;
    (checksum(body) == *sum).then(|| body.to_vec())
}

fn checksum(bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
    Blake2s::<U4>::digest(bytes).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn invite(relay: &str) -> Invite {
        Invite { host: [7; 32], secret: [9; 12], relay: relay.into() }
    }

    #[test]
    fn an_invite_is_read_as_chats_pass_it_on() {
        let longest = format!("https://{}/", "a".repeat(MAX_RELAY_URL - 9));
        for relay in ["https://euc1-1.relay.n0.iroh.link./", "https://198.51.100.1:8443/", "http://a/b", &longest] {
            let code = invite(relay).code();
            let (head, tail) = code.split_at(50);
            for pasted in [
                code.clone(),
                code.to_uppercase(),
                format!("\u{feff} {head}\r\n> {tail}\n"),
                format!("Ada, 21:04: come! `{head}\u{ad}{tail}`. See you"),
                code.replace('-', "–"),
                code.replace(PREFIX, ""),
            ] {
                assert!(Invite::is_meant_by(&pasted) && pasted.parse() == Ok(invite(relay)), "{pasted}");
            }
        }
        assert_eq!(invite("https://euc1-1.relay.n0.iroh.link./").code().len(), 105);
    }

    #[test]
    fn an_invite_with_any_letter_lost_or_changed_is_called_damaged() {
        let code = invite("https://198.51.100.1:8443/").code();
        for place in PREFIX.len()..code.len() {
            let (head, tail) = code.split_at(place);
            let other = if tail.starts_with('a') { 'b' } else { 'a' };
            for damaged in [head.to_owned(), format!("{head}{}", &tail[1..]), format!("{head}{other}{}", &tail[1..])] {
                assert!(Invite::is_meant_by(&damaged));
                assert_eq!(damaged.parse::<Invite>(), Err(BadInvite::Damaged), "{damaged}");
            }
        }
        assert!(Invite::is_meant_by(&code[60..]) && !Invite::is_meant_by("hindsight-server.example.org:27600"));
    }

    #[test]
    fn an_invite_of_a_form_yet_to_come_is_told_from_a_damaged_one() {
        let bytes = [[200].as_slice(), &checksum(&[200])].concat();
        assert_eq!(format!("{PREFIX}{}", BASE32.encode(&bytes)).parse::<Invite>(), Err(BadInvite::Newer));
        assert_eq!(invite("https://a\u{1b}[2J/").code().parse::<Invite>(), Err(BadInvite::Damaged));
    }
}

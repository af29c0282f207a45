//! The address that a player types.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::str::FromStr;

use anyhow::{Context, Result};

use super::DEFAULT_PORT;
use crate::text;

const MAX_HOST: usize = 253;

/// An IP address or a name, and a port.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address {
    host: String,
    port: u16,
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = String::from_iter(text::clean(text, 2 * MAX_HOST).chars().map(in_ascii));
        let text = text.trim_end_matches(['/', '.', ',']);
        let (host, port) = match text.rsplit_once(':') {
            // A bare IPv6 address has colons of its own.
            Some((host, port)) if host.ends_with(']') || !host.contains(':') => (host, Some(port)),
            _ => (text, None),
        };
        let host = host.trim().trim_start_matches('[').trim_end_matches([']', '.']);
        if text.contains('/') || !(is_address(host) || is_name(host)) {
            return Err(
                "that is no address; type one like 192.168.1.20, 192.168.1.20:27600 or [::1]:27600, with no zeros in \
                 front of a number"
                    .into(),
            );
        }
        let port = port.map_or(Some(DEFAULT_PORT), |port| port.trim().parse().ok().filter(|&port| port > 0));
        Ok(Self { host: host.to_owned(), port: port.ok_or("the port must be a number from 1 to 65535")? })
    }
}

/// A keyboard for Chinese or Japanese gives wide digits and stops.
fn in_ascii(letter: char) -> char {
    match letter {
        '！'..='～' => char::from((u32::from(letter) - u32::from('！')) as u8 + b'!'),
        '。' | '｡' => '.',
        other => other,
    }
}

fn is_address(host: &str) -> bool {
    let without_interface = host.split_once('%').map_or(host, |(address, _)| address);
    host.parse::<Ipv4Addr>().is_ok() || (without_interface.parse::<Ipv6Addr>().is_ok() && !host.contains(' '))
}

/// The system would read one that ends in a number as an address of its own: 10.9.0.050 in octal, or 10.9 as 10.0.0.9.
fn is_name(host: &str) -> bool {
    let last_label = host.rsplit('.').next().unwrap_or_default().to_lowercase();
    let is_number = last_label.chars().all(char::is_numeric) || last_label.starts_with("0x");
    !is_number
        && host.len() <= MAX_HOST
        && host.chars().all(|letter| letter.is_alphanumeric() || ".-_".contains(letter))
}

impl From<SocketAddr> for Address {
    fn from(address: SocketAddr) -> Self {
        Self { host: address.ip().to_string(), port: address.port() }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

impl Address {
    /// Looks up a name, which can take seconds.
    pub fn resolve(&self) -> Result<Vec<SocketAddr>> {
        let found = (self.host.as_str(), self.port).to_socket_addrs();
        let found =
            found.with_context(|| format!("cannot find {}; check the spelling, or use an IP address", self.host))?;
        Ok(found.collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_as_people_type_or_paste_it() {
        for (typed, meant) in [
            (" 192.168.1.20\r\n", "192.168.1.20:27600"),
            ("192.168.1.20:5", "192.168.1.20:5"),
            ("::1", "[::1]:27600"),
            ("[::1]", "[::1]:27600"),
            ("[::1]:9", "[::1]:9"),
            ("localhost:9", "localhost:9"),
            ("10.9.0.50/", "10.9.0.50:27600"),
            ("10.9.0.50.", "10.9.0.50:27600"),
            ("\u{200e}10.9.0.50:9/", "10.9.0.50:9"),
            ("１０。９．０．５０：９", "10.9.0.50:9"),
            ("fe80::1%eth0", "[fe80::1%eth0]:27600"),
        ] {
            assert_eq!(typed.parse::<Address>().unwrap().to_string(), meant);
        }
        for typed in ["", " ", "a:0", "a:70000", "a:b", "http://a/", "a\u{1b}[2J"] {
            assert!(typed.parse::<Address>().is_err(), "{typed:?}");
        }
        for typed in [
            "10.9.0.050",
            "10.9",
            "167772161",
            "0x0a.9.0.0x1",
            "10.9.0.256",
            "10,9,0,5",
            "١٠.٩.٠.٥",
            "10.9.0.0/24",
            "udp://10.9.0.5",
        ] {
            assert!(typed.parse::<Address>().unwrap_err().contains("192.168.1.20"), "{typed:?}");
        }
    }
}

//! Addresses: the one that a player types, and those that a host hands out.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::str::FromStr;

use anyhow::{Context, Result};

use super::DEFAULT_PORT;

const MAX_HOST: usize = 253;
/// A name may stand for any number of addresses, and each is sent the handshake.
const MAX_ADDRESSES: usize = 8;

/// An IP address or a name, and a port.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address {
    host: String,
    port: u16,
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let (host, port) = match text.rsplit_once(':') {
            // A bare IPv6 address has colons of its own.
            Some((host, port)) if host.ends_with(']') || !host.contains(':') => (host, Some(port)),
            _ => (text, None),
        };
        let host = host.trim().trim_start_matches('[').trim_end_matches(']');
        let is_allowed = |letter: char| letter.is_alphanumeric() || ".-_:%".contains(letter);
        if host.is_empty() || host.len() > MAX_HOST || !host.chars().all(is_allowed) {
            return Err("that is no address; type one like 192.168.1.20, 192.168.1.20:27600 or [::1]:27600".into());
        }
        let port = port.map_or(Some(DEFAULT_PORT), |port| port.trim().parse().ok().filter(|&port| port > 0));
        Ok(Self { host: host.to_owned(), port: port.ok_or("the port must be a number from 1 to 65535")? })
    }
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
        Ok(found.take(MAX_ADDRESSES).collect())
    }
}

/// Who can use an address. In the order in which a host is likely to want them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Lan,
    Vpn,
    Internet,
    ThisMachine,
}

impl fmt::Display for Reach {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["LAN", "VPN", "internet", "this machine"][*self as usize])
    }
}

/// Whether an address lies in 100.64.0.0/10, which carriers put homes behind, and which some VPNs borrow.
pub fn is_carrier_grade(ip: Ipv4Addr) -> bool {
    ip.to_bits() >> 22 == Ipv4Addr::new(100, 64, 0, 0).to_bits() >> 22
}

impl Reach {
    fn of(interface: &str, ip: IpAddr) -> Self {
        const VPN_NAMES: [&str; 10] =
            ["tun", "utun", "tap", "wg", "wireguard", "tailscale", "zt", "zerotier", "ham", "radmin"];
        match ip {
            _ if ip.is_loopback() => Self::ThisMachine,
            _ if VPN_NAMES.iter().any(|name| interface.to_lowercase().starts_with(name)) => Self::Vpn,
            IpAddr::V4(v4) if is_carrier_grade(v4) => Self::Vpn,
            IpAddr::V4(v4) if v4.is_private() || v4.is_link_local() => Self::Lan,
            IpAddr::V6(v6) if v6.is_unique_local() => Self::Lan,
            _ => Self::Internet,
        }
    }
}

/// The addresses at which friends can reach a socket that is bound to `bound`, the likeliest first.
pub fn to_share(bound: SocketAddr) -> Vec<(Reach, SocketAddr)> {
    let outgoing = own_address_towards((Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 1), DEFAULT_PORT).into()).ok();
    let serves = |ip: IpAddr| match bound.ip() {
        // Of several public IPv6 addresses, answers leave from one, and a friend's firewall drops those from another.
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) if ip.is_ipv6() && Reach::of("", ip) == Reach::Internet => {
            outgoing.is_none_or(|outgoing| outgoing == ip)
        }
        // A link-local IPv6 address needs the name of the friend's own interface, so it cannot be read out.
        _ if matches!(ip, IpAddr::V6(v6) if v6.is_unicast_link_local()) => false,
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => true,
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => ip.is_ipv4(),
        only => ip == only,
    };
    let interfaces =
        if_addrs::get_if_addrs().unwrap_or_default().into_iter().filter(|interface| serves(interface.ip()));
    let labelled = interfaces.map(|it| (Reach::of(&it.name, it.ip()), it.name.starts_with("docker"), it.ip()));
    let mut found = Vec::from_iter(labelled);
    found.sort();
    found.retain(|(reach, ..)| *reach != Reach::ThisMachine);
    let shared = Vec::from_iter(found.into_iter().map(|(reach, _, ip)| (reach, SocketAddr::new(ip, bound.port()))));
    if shared.is_empty() { vec![(Reach::ThisMachine, from_this_machine(bound))] } else { shared }
}

/// The address that a datagram to `peer` would leave from. Connecting a UDP socket sends nothing.
pub fn own_address_towards(peer: SocketAddr) -> std::io::Result<IpAddr> {
    let any: IpAddr = if peer.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let socket = UdpSocket::bind((any, 0))?;
    socket.connect(peer)?;
    Ok(socket.local_addr()?.ip())
}

/// Where the hosting player's own client finds a socket that is bound to `bound`.
pub fn from_this_machine(bound: SocketAddr) -> SocketAddr {
    if bound.ip().is_unspecified() { (Ipv4Addr::LOCALHOST, bound.port()).into() } else { bound }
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
        ] {
            assert_eq!(typed.parse::<Address>().unwrap().to_string(), meant);
        }
        for typed in ["", " ", "a:0", "a:70000", "a:b", "http://a/", "a\u{1b}[2J"] {
            assert!(typed.parse::<Address>().is_err(), "{typed:?}");
        }
    }

    #[test]
    fn an_address_is_labelled_by_who_can_use_it() {
        let reach = |interface, ip: &str| Reach::of(interface, ip.parse().unwrap());
        assert_eq!(reach("eth0", "192.168.1.2"), Reach::Lan);
        assert_eq!(reach("wg0", "10.0.0.2"), Reach::Vpn);
        assert_eq!(reach("Ethernet 2", "100.101.1.1"), Reach::Vpn);
        assert_eq!(reach("eth0", "2001:db8::1"), Reach::Internet);
        assert_eq!(reach("lo", "127.0.0.1"), Reach::ThisMachine);
    }
}

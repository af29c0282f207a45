//! Finds the games nearby. Hosts only ever answer: nothing is sent until a player searches.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};
use std::time::Duration;

use anyhow::{Context, Result};
use hindsight_netcode::link::MAX_DATAGRAM;
use hindsight_netcode::link::handshake::{self, REQUEST_SIZE, Step};
use hindsight_netcode::{Seconds, clock, wire};
use if_addrs::{IfAddr, Interface};

use crate::session::{Advert, MAX_NAME, protocol};
use crate::text;

/// Every host listens here as well as on its own port.
pub const SEARCH_PORT: u16 = 27599;
/// Wi-Fi does not resend broadcasts.
const ROUNDS: usize = 3;
const ROUND_TIME: Seconds = 0.25;
const MAX_FOUND: usize = 64;

#[derive(Debug, Clone)]
pub struct Found {
    pub address: SocketAddr,
    pub advert: Advert,
    pub ping: Seconds,
}

/// Asks every network that this machine is on, and takes under a second.
pub fn search() -> Result<Vec<Found>> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).context("cannot open a socket to search from")?;
    socket.set_broadcast(true)?;
    socket.set_read_timeout(Some(Duration::from_millis(20)))?;
    let networks = if_addrs::get_if_addrs()?.into_iter().filter_map(|interface| match interface.addr {
        IfAddr::V4(v4) => Some(v4.ip | !v4.netmask),
        _ => None,
    });
    let mut networks = Vec::from_iter(networks);
    // Loopback last, so that a host on this machine is listed by an address that others can use too.
    networks.sort_by_key(Ipv4Addr::is_loopback);

    let mut found = Vec::<Found>::new();
    let mut buffer = [0; MAX_DATAGRAM];
    for _ in 0..ROUNDS {
        let attempt = handshake::random();
        let asked_at = clock::now();
        let request = protocol().write(attempt, &Step::Search { padding: &[0; REQUEST_SIZE] });
        for &network in &networks {
            // One network that is down is no reason to skip the others.
            drop(socket.send_to(&request, (network, SEARCH_PORT)));
        }
        while clock::now() < asked_at + ROUND_TIME && found.len() < MAX_FOUND {
            let Ok((length, address)) = socket.recv_from(&mut buffer) else { continue };
            let answer = protocol().read(&buffer[..length]).filter(|answer| answer.attempt == attempt);
            if let Some(Step::Found { advert }) = answer.and_then(|answer| answer.step())
                && let Ok(advert) = wire::decode::<Advert>(advert)
                && !found.iter().any(|known| known.advert.bid.lot == advert.bid.lot)
            {
                let name = text::clean(&advert.name, 2 * MAX_NAME);
                let map = text::clean(&advert.map, 2 * MAX_NAME);
                found.push(Found { address, advert: Advert { name, map, ..advert }, ping: clock::now() - asked_at });
            }
        }
    }
    Ok(found)
}

/// Which datagrams to the search port concern a host that is bound to `ip`: searches, from a network that it is on.
pub fn searches_for(ip: IpAddr) -> impl Fn(SocketAddr, &[u8]) -> bool {
    let interface = if_addrs::get_if_addrs().unwrap_or_default().into_iter().find(|interface| interface.ip() == ip);
    move |from, datagram| {
        let is_neighbour = interface.as_ref().map_or(ip.is_unspecified(), |own| is_on_network(own, from.ip()));
        is_neighbour
            && matches!(protocol().read(datagram).and_then(|request| request.step()), Some(Step::Search { .. }))
    }
}

/// Whether a search would reach a host at this address.
pub fn is_within_search(address: SocketAddr) -> bool {
    let IpAddr::V4(ip) = address.ip() else { return address.ip().is_loopback() };
    (ip.is_private() || ip.is_loopback() || ip.is_link_local())
        && if_addrs::get_if_addrs().unwrap_or_default().iter().any(|own| is_on_network(own, ip.into()))
}

/// Searches are by IPv4 alone.
fn is_on_network(interface: &Interface, ip: IpAddr) -> bool {
    matches!((&interface.addr, ip), (IfAddr::V4(own), IpAddr::V4(other)) if own.ip & own.netmask == other & own.netmask)
}

//! The real UDP socket, between the network and an [`Endpoint`].

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use socket2::{Domain, Type};

use super::{Endpoint, MAX_DATAGRAM, Transmit};
use crate::Seconds;

/// However fast datagrams come, the endpoint gets its turn after this many.
const MAX_READS: usize = 1024;
/// Room for a flood, or for a tick's worth of 128 players, between two reads.
const RECEIVE_BUFFER: usize = 1 << 20;

/// Judges a datagram and its sender.
pub type Filter = Box<dyn Fn(SocketAddr, &[u8]) -> bool + Send>;

pub struct Socket {
    socket: UdpSocket,
    address: SocketAddr,
    /// A second socket that only listens, and which of its datagrams to pass on.
    broadcasts: Option<(UdpSocket, Filter)>,
    has_broadcast: bool,
}

impl Socket {
    /// With no `ip`, every interface: IPv4 and IPv6 together, or IPv4 on a machine with no IPv6.
    pub fn bind(ip: Option<IpAddr>, port: u16) -> io::Result<Self> {
        let has_ipv6 = || socket2::Socket::new(Domain::IPV6, Type::DGRAM, None).is_ok();
        let ip =
            ip.unwrap_or_else(|| if has_ipv6() { Ipv6Addr::UNSPECIFIED.into() } else { Ipv4Addr::UNSPECIFIED.into() });
        let socket = open((ip, port).into(), false)?;
        Ok(Self { address: socket.local_addr()?, socket, broadcasts: None, has_broadcast: false })
    }

    /// A socket for reaching `hosts`. If they are on this machine, nothing else can reach it.
    pub fn towards(hosts: &[SocketAddr]) -> io::Result<Self> {
        match hosts {
            [SocketAddr::V4(host)] if host.ip().is_loopback() => Self::bind(Some(Ipv4Addr::LOCALHOST.into()), 0),
            [SocketAddr::V6(host)] if host.ip().is_loopback() => Self::bind(Some(Ipv6Addr::LOCALHOST.into()), 0),
            _ => Self::bind(None, 0),
        }
    }

    /// Also receives what is broadcast to `port`, which every host on this machine shares, if `is_wanted`.
    pub fn hear_broadcasts(&mut self, port: u16, is_wanted: Filter) -> io::Result<()> {
        self.broadcasts = Some((open((Ipv4Addr::UNSPECIFIED, port).into(), true)?, is_wanted));
        Ok(())
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Sleeps until a datagram comes, or for `timeout`. True if one came.
    pub fn wait(&mut self, timeout: Seconds) -> bool {
        let sockets = [&self.socket].into_iter().chain(self.broadcasts.as_ref().map(|(socket, _)| socket));
        let mut watched = Vec::from_iter(sockets.map(|socket| PollFd::new(socket, PollFlags::IN)));
        let timeout = Duration::from_secs_f64(timeout.max(0.0)).try_into().unwrap_or_default();
        let ready = poll(&mut watched, Some(&timeout)).unwrap_or(0);
        self.has_broadcast = watched.get(1).is_some_and(|socket| !socket.revents().is_empty());
        ready > 0
    }

    /// Gives the endpoint what has arrived, and says whether anything had.
    pub fn read(&self, endpoint: &mut impl Endpoint, now: Seconds) -> bool {
        if let Some((socket, is_wanted)) = self.broadcasts.as_ref().filter(|_| self.has_broadcast) {
            drain(socket, |from, datagram| {
                if is_wanted(from, datagram) {
                    endpoint.receive(from, datagram, now);
                }
            });
        }
        drain(&self.socket, |from, datagram| endpoint.receive(from, datagram, now))
    }

    /// Sends what the endpoint has to say.
    pub fn flush(&self, endpoint: &mut impl Endpoint) {
        let in_own_family = |(to, datagram): Transmit| match to {
            SocketAddr::V4(v4) if self.address.is_ipv6() => ((v4.ip().to_ipv6_mapped(), v4.port()).into(), datagram),
            other => (other, datagram),
        };
        send_all(&self.socket, &Vec::from_iter(std::iter::from_fn(|| endpoint.poll_transmit()).map(in_own_family)));
    }
}

/// In one call, so that a tick's snapshots leave together. A datagram that cannot be sent is one more that was lost.
#[cfg(target_os = "linux")]
fn send_all(socket: &UdpSocket, transmits: &[Transmit]) {
    use rustix::net::{MMsgHdr, SendAncillaryBuffer, SendFlags, SocketAddrAny, sendmmsg};
    let part = |(to, bytes)| (SocketAddrAny::from(to), [io::IoSlice::new(bytes)], SendAncillaryBuffer::default());
    let mut parts = Vec::from_iter(transmits.iter().map(|(to, bytes)| (*to, &bytes[..])).map(part));
    let mut headers = Vec::from_iter(parts.iter_mut().map(|(to, bytes, none)| MMsgHdr::new_with_addr(to, bytes, none)));
    let mut done = 0;
    while done < headers.len() {
        done += sendmmsg(socket, &mut headers[done..], SendFlags::empty()).unwrap_or(0).max(1);
    }
}

#[cfg(not(target_os = "linux"))]
fn send_all(socket: &UdpSocket, transmits: &[Transmit]) {
    transmits.iter().for_each(|(to, bytes)| drop(socket.send_to(bytes, to)));
}

fn drain(socket: &UdpSocket, mut receive: impl FnMut(SocketAddr, &[u8])) -> bool {
    let mut buffer = [0; MAX_DATAGRAM + 1];
    for count in 0..MAX_READS {
        match socket.recv_from(&mut buffer) {
            Ok((length, from)) if length <= MAX_DATAGRAM => receive(plain(from), &buffer[..length]),
            Err(error) if error.kind() == ErrorKind::WouldBlock => return count > 0,
            // Too long, or Windows reporting that some peer has gone: no reason to stop reading.
            _ => {}
        }
    }
    true
}

fn open(address: SocketAddr, shared: bool) -> io::Result<UdpSocket> {
    let socket = socket2::Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    socket.set_reuse_address(shared)?;
    #[cfg(target_os = "macos")]
    socket.set_reuse_port(shared)?;
    socket.set_broadcast(true)?;
    socket.set_nonblocking(true)?;
    socket.set_recv_buffer_size(RECEIVE_BUFFER)?;
    socket.bind(&address.into())?;
    Ok(socket.into())
}

/// An IPv4 peer's address as IPv4, although a socket of both families reports it as IPv6.
fn plain(address: SocketAddr) -> SocketAddr {
    match address.ip().to_canonical() {
        IpAddr::V4(v4) => (v4, address.port()).into(),
        IpAddr::V6(_) => address,
    }
}

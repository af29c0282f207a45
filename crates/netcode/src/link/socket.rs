//! The real UDP socket, between the network and a [`Transport`].

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use rustix::event::{PollFd, PollFlags, poll};
use socket2::{Domain, Type};

use super::{Datagram, MAX_DATAGRAM, Transport};
use crate::Seconds;

/// However fast datagrams come, the game gets its turn after this many.
const MAX_READS: usize = 1024;
/// Room for a flood, or for a tick's worth of 128 players, between two reads.
const RECEIVE_BUFFER: usize = 1 << 20;

/// A datagram that seems older has met a change of the system's clock, or a program that stood still.
const MAX_AGE: Seconds = 0.25;

/// Judges a datagram and its sender.
pub type Filter = Box<dyn Fn(SocketAddr, &[u8]) -> bool + Send + Sync>;

pub struct Socket {
    socket: UdpSocket,
    address: SocketAddr,
    /// A second socket that only listens, and which of its datagrams to pass on.
    broadcasts: Option<(UdpSocket, Filter)>,
    has_broadcast: AtomicBool,
}

impl Socket {
    /// Whether the system notes when each datagram arrives, so that it need not be read at once.
    pub const STAMPS_ARRIVALS: bool = cfg!(target_os = "linux");

    /// With no `ip`, every interface: IPv4 and IPv6 together, or IPv4 on a machine with no IPv6.
    pub fn bind(ip: Option<IpAddr>, port: u16) -> io::Result<Self> {
        let has_ipv6 = || socket2::Socket::new(Domain::IPV6, Type::DGRAM, None).is_ok();
        let ip =
            ip.unwrap_or_else(|| if has_ipv6() { Ipv6Addr::UNSPECIFIED.into() } else { Ipv4Addr::UNSPECIFIED.into() });
        let socket = open((ip, port).into(), false)?;
        Ok(Self { address: socket.local_addr()?, socket, broadcasts: None, has_broadcast: AtomicBool::new(false) })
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
    pub fn wait(&self, timeout: Seconds) -> bool {
        let sockets = [&self.socket].into_iter().chain(self.broadcasts.as_ref().map(|(socket, _)| socket));
        let mut watched = Vec::from_iter(sockets.map(|socket| PollFd::new(socket, PollFlags::IN)));
        let timeout = Duration::from_secs_f64(timeout.max(0.0)).try_into().unwrap_or_default();
        let ready = poll(&mut watched, Some(&timeout)).unwrap_or(0);
        self.has_broadcast.store(watched.get(1).is_some_and(|socket| !socket.revents().is_empty()), Ordering::Relaxed);
        ready > 0
    }

    /// Gives the transport what has arrived.
    pub fn read(&self, transport: &mut Transport) {
        let now = transport.now();
        if let Some((socket, is_wanted)) = &self.broadcasts
            && self.has_broadcast.swap(false, Ordering::Relaxed)
        {
            drain(socket, |from, datagram, _| {
                if is_wanted(from, datagram) {
                    transport.handle_datagram(from, datagram, now);
                }
            });
        }
        drain(&self.socket, |from, datagram, age| transport.handle_datagram(from, datagram, now - age));
    }

    /// Sends what the transport has to say.
    pub fn flush(&self, transport: &mut Transport) {
        let in_own_family = |(to, datagram): Datagram| match to {
            SocketAddr::V4(v4) if self.address.is_ipv6() => ((v4.ip().to_ipv6_mapped(), v4.port()).into(), datagram),
            other => (other, datagram),
        };
        send_all(&self.socket, &Vec::from_iter(std::iter::from_fn(|| transport.poll_datagram()).map(in_own_family)));
    }
}

/// In one call, so that a tick's snapshots leave together. A datagram that cannot be sent is one more that was lost.
#[cfg(target_os = "linux")]
fn send_all(socket: &UdpSocket, datagrams: &[Datagram]) {
    use rustix::net::{MMsgHdr, SendAncillaryBuffer, SendFlags, SocketAddrAny, sendmmsg};
    let part = |(to, bytes)| (SocketAddrAny::from(to), [io::IoSlice::new(bytes)], SendAncillaryBuffer::default());
    let mut parts = Vec::from_iter(datagrams.iter().map(|(to, bytes)| (*to, &bytes[..])).map(part));
    let mut headers = Vec::from_iter(parts.iter_mut().map(|(to, bytes, none)| MMsgHdr::new_with_addr(to, bytes, none)));
    let mut done = 0;
    while done < headers.len() {
        done += sendmmsg(socket, &mut headers[done..], SendFlags::empty()).unwrap_or(0).max(1);
    }
}

#[cfg(not(target_os = "linux"))]
fn send_all(socket: &UdpSocket, datagrams: &[Datagram]) {
    datagrams.iter().for_each(|(to, bytes)| drop(socket.send_to(bytes, to)));
}

/// Hands `handle` each datagram, with how long it has waited to be read.
fn drain(socket: &UdpSocket, mut handle: impl FnMut(SocketAddr, &[u8], Seconds)) {
    let (mut buffer, now) = ([0; MAX_DATAGRAM + 1], SystemTime::now());
    for _ in 0..MAX_READS {
        match receive(socket, &mut buffer) {
            Ok((length, from, stamp)) if length <= MAX_DATAGRAM => {
                let age = stamp.and_then(|stamp| now.duration_since(stamp).ok()).unwrap_or_default();
                handle(plain(from), &buffer[..length], age.as_secs_f64().min(MAX_AGE));
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => return,
            // Too long, or Windows reporting that some peer has gone: no reason to stop reading.
            _ => {}
        }
    }
}

#[cfg(target_os = "linux")]
fn receive(socket: &UdpSocket, buffer: &mut [u8]) -> io::Result<(usize, SocketAddr, Option<SystemTime>)> {
    use std::os::fd::AsRawFd;

    use nix::sys::socket::{ControlMessageOwned, MsgFlags, SockaddrStorage, recvmsg};
    let (mut slices, mut control) = ([io::IoSliceMut::new(buffer)], nix::cmsg_space!(nix::sys::time::TimeSpec));
    let message = recvmsg::<SockaddrStorage>(socket.as_raw_fd(), &mut slices, Some(&mut control), MsgFlags::empty())?;
    let stamp = message.cmsgs()?.find_map(|control| match control {
        ControlMessageOwned::ScmTimestampns(stamp) => Some(SystemTime::UNIX_EPOCH + Duration::from(stamp)),
        _ => None,
    });
    let from = message.address.and_then(|from| {
        let v4 = from.as_sockaddr_in().map(|&v4| SocketAddr::from(v4));
        v4.or(from.as_sockaddr_in6().map(|&v6| v6.into()))
    });
    Ok((message.bytes, from.ok_or(ErrorKind::InvalidData)?, stamp))
}

#[cfg(not(target_os = "linux"))]
fn receive(socket: &UdpSocket, buffer: &mut [u8]) -> io::Result<(usize, SocketAddr, Option<SystemTime>)> {
    socket.recv_from(buffer).map(|(length, from)| (length, from, None))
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
    #[cfg(target_os = "linux")]
    nix::sys::socket::setsockopt(&socket, nix::sys::socket::sockopt::ReceiveTimestampns, &true)?;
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

//! The real UDP socket, between the network and a [`Transport`].

use std::collections::HashMap;
use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use quinn_udp::{BATCH_SIZE, RecvMeta, Transmit, UdpSocketState};
use rustix::event::{PollFd, PollFlags, poll};
use socket2::{Domain, Type};

use super::{MAX_DATAGRAM, Transport, Tunnel};
use crate::{Seconds, lock};

/// However fast datagrams come, the game gets its turn after this many.
const MAX_READS: usize = 1024;
const READS_AT_ONCE: usize = if BATCH_SIZE < 8 { BATCH_SIZE } else { 8 };
/// The system may join one sender's datagrams into a read this long.
const READ_SIZE: usize = 1 << 16;
/// Room for a flood, or for a tick's worth of 128 players, between two reads.
const RECEIVE_BUFFER: usize = 1 << 20;
/// A datagram that seems older has met a change of the system's clock, or a program that stood still.
const MAX_AGE: Seconds = 0.25;
/// Twice this many senders are remembered at most. A player renews their entry several times a second.
const MAX_SENDERS: usize = 4096;

/// Judges a datagram and its sender.
pub type Filter = Box<dyn Fn(SocketAddr, &[u8]) -> bool + Send + Sync>;

pub struct Socket {
    socket: UdpSocket,
    /// `None` under Wine, which refuses one of its options on a socket for IPv4 alone.
    state: Option<UdpSocketState>,
    address: SocketAddr,
    memory: Mutex<Memory>,
    /// A second socket that only listens, and which of its datagrams to pass on.
    broadcasts: Option<(UdpSocket, Filter)>,
    has_broadcast: AtomicBool,
    tunnel: Mutex<Option<Arc<Tunnel>>>,
}

struct Memory {
    buffer: Vec<u8>,
    /// Which of our addresses each sender wrote to, lately and before that. Their router drops an answer from another.
    written_to: [HashMap<SocketAddr, IpAddr>; 2],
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
        Ok(Self {
            state: UdpSocketState::new((&socket).into()).ok(),
            address: socket.local_addr()?,
            memory: Mutex::new(Memory { buffer: vec![0; READS_AT_ONCE * READ_SIZE], written_to: Default::default() }),
            socket,
            broadcasts: None,
            has_broadcast: AtomicBool::new(false),
            tunnel: Mutex::default(),
        })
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

    /// From now on, datagrams also come and go through `tunnel`.
    pub fn set_tunnel(&self, tunnel: Arc<Tunnel>) {
        *lock(&self.tunnel) = Some(tunnel);
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Sleeps until a datagram comes, or for `timeout`. True if one came.
    pub fn wait(&self, timeout: Seconds) -> bool {
        let tunnel = lock(&self.tunnel).clone();
        let broadcasts = self.broadcasts.as_ref().map(|(socket, _)| socket);
        let sockets = broadcasts.into_iter().chain([&self.socket]).chain(tunnel.as_ref().map(|tunnel| &tunnel.bell));
        let mut watched = Vec::from_iter(sockets.map(|socket| PollFd::new(socket, PollFlags::IN)));
        let timeout = Duration::from_secs_f64(timeout.max(0.0)).try_into().unwrap_or_default();
        let ready = poll(&mut watched, Some(&timeout)).unwrap_or(0);
        self.has_broadcast.store(broadcasts.is_some() && !watched[0].revents().is_empty(), Ordering::Relaxed);
        ready > 0
    }

    /// Gives the transport what has arrived.
    pub fn read(&self, transport: &mut Transport) {
        if self.has_broadcast.swap(false, Ordering::Relaxed) {
            self.read_broadcasts(transport);
        }
        if let Some(tunnel) = &*lock(&self.tunnel) {
            tunnel.read(transport);
        }
        let Memory { buffer, written_to } = &mut *lock(&self.memory);
        let mut slices = Vec::from_iter(buffer.chunks_mut(READ_SIZE).map(IoSliceMut::new));
        let mut reads = [RecvMeta::default(); READS_AT_ONCE];
        let unix_now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        for _ in 0..MAX_READS / READS_AT_ONCE {
            let count = match self.receive(&mut slices, &mut reads) {
                Ok(count) => count,
                Err(error) if error.kind() == ErrorKind::WouldBlock => return,
                // Windows reports here that some peer has gone, which is no reason to stop reading.
                Err(_) => continue,
            };
            for (read, slice) in reads[..count].iter().zip(&slices) {
                let from = plain(read.addr);
                if Tunnel::leads_to(from) {
                    continue;
                }
                // A guest's own address may change, and it then has to send from the new one.
                if let Some(own) = read.dst_ip.filter(|_| transport.is_host() && self.address.ip().is_unspecified()) {
                    remember(written_to, from, own);
                }
                let age = read.timestamp.map_or(0.0, |stamp| unix_now.saturating_sub(stamp).as_secs_f64());
                for datagram in slice[..read.len].chunks(read.stride.max(1)).filter(|it| it.len() <= MAX_DATAGRAM) {
                    transport.handle_datagram(from, datagram, transport.now() - age.min(MAX_AGE));
                }
            }
            if count < READS_AT_ONCE && self.state.is_some() {
                return;
            }
        }
    }

    fn receive(&self, slices: &mut [IoSliceMut], reads: &mut [RecvMeta]) -> io::Result<usize> {
        if let Some(state) = &self.state {
            return state.recv((&self.socket).into(), slices, reads);
        }
        let read = &mut reads[0];
        (read.len, read.addr) = self.socket.recv_from(&mut slices[0])?;
        read.stride = read.len;
        Ok(1)
    }

    fn read_broadcasts(&self, transport: &mut Transport) {
        let Some((socket, is_wanted)) = &self.broadcasts else { return };
        let mut buffer = [0; MAX_DATAGRAM];
        for _ in 0..MAX_READS {
            match socket.recv_from(&mut buffer) {
                Ok((length, from)) if !Tunnel::leads_to(from) && is_wanted(from, &buffer[..length]) => {
                    transport.handle_datagram(from, &buffer[..length], transport.now());
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => return,
                _ => {}
            }
        }
    }

    /// Sends what the transport has to say. A datagram that cannot be sent is one more that was lost.
    pub fn flush(&self, transport: &mut Transport) {
        let memory = lock(&self.memory);
        while let Some((to, datagram)) = transport.poll_datagram() {
            if Tunnel::leads_to(to) {
                if let Some(tunnel) = &*lock(&self.tunnel) {
                    tunnel.send(to, datagram);
                }
                continue;
            }
            let src_ip = memory.written_to.iter().find_map(|senders| senders.get(&to)).copied();
            let destination = match to {
                SocketAddr::V4(v4) if self.address.is_ipv6() => (v4.ip().to_ipv6_mapped(), v4.port()).into(),
                other => other,
            };
            let transmit = Transmit { destination, src_ip, contents: &datagram, ecn: None, segment_size: None };
            match &self.state {
                Some(state) => drop(state.try_send((&self.socket).into(), &transmit)),
                None => drop(self.socket.send_to(&datagram, destination)),
            }
        }
    }
}

fn remember(written_to: &mut [HashMap<SocketAddr, IpAddr>; 2], sender: SocketAddr, own: IpAddr) {
    if written_to[0].len() >= MAX_SENDERS {
        written_to.swap(0, 1);
        written_to[0].clear();
    }
    written_to[0].insert(sender, own);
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

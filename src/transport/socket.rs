//! The real UDP socket, and the loop that drives an [`Endpoint`] from it.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use polling::{Event, Events, Poller};
use socket2::{Domain, Type};

use super::{Endpoint, MAX_DATAGRAM};
use crate::Seconds;

/// Waking costs more than a datagram does, so a busy socket is read at most this often. Arrivals are timed to it.
const MIN_READ_INTERVAL: Duration = Duration::from_millis(1);
/// However fast datagrams come, the endpoint gets its turn after this many.
const MAX_READS: usize = 1024;
/// Room for a flood, or for a tick's worth of 128 players, between two reads.
const RECEIVE_BUFFER: usize = 1 << 20;

/// Judges a datagram and its sender.
pub type Filter = Box<dyn Fn(SocketAddr, &[u8]) -> bool + Send>;

pub struct Socket {
    /// The first one sends. Any other only listens.
    sockets: Vec<UdpSocket>,
    is_wanted_broadcast: Filter,
    address: SocketAddr,
    poller: Arc<Poller>,
    events: Events,
    last_read: Instant,
}

impl Socket {
    /// With no `ip`, every interface: IPv4 and IPv6 together, or IPv4 on a machine with no IPv6.
    pub fn bind(ip: Option<IpAddr>, port: u16) -> io::Result<Self> {
        let has_ipv6 = || socket2::Socket::new(Domain::IPV6, Type::DGRAM, None).is_ok();
        let ip =
            ip.unwrap_or_else(|| if has_ipv6() { Ipv6Addr::UNSPECIFIED.into() } else { Ipv4Addr::UNSPECIFIED.into() });
        let socket = open((ip, port).into(), false)?;
        let (address, poller) = (socket.local_addr()?, Arc::new(Poller::new()?));
        let mut bound = Self {
            sockets: Vec::new(),
            is_wanted_broadcast: Box::new(|_, _| false),
            address,
            poller,
            events: Events::new(),
            last_read: Instant::now(),
        };
        bound.watch(socket)?;
        Ok(bound)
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
        self.is_wanted_broadcast = is_wanted;
        self.watch(open((Ipv4Addr::UNSPECIFIED, port).into(), true)?)
    }

    fn watch(&mut self, socket: UdpSocket) -> io::Result<()> {
        // SAFETY: `drop` takes the socket out of the poller before it is closed.
        unsafe { self.poller.add(&socket, Event::readable(self.sockets.len()))? };
        self.sockets.push(socket);
        Ok(())
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Lets another thread cut a [`Socket::wait`] short.
    pub fn waker(&self) -> impl Fn() + Send + Sync + use<> {
        let poller = self.poller.clone();
        move || drop(poller.notify())
    }

    /// Sleeps until a datagram comes, or for `timeout`.
    pub fn wait(&mut self, timeout: Seconds) {
        let deadline = Instant::now() + Duration::from_secs_f64(timeout.max(0.0));
        self.events.clear();
        if let Err(error) = self.poller.wait_deadline(&mut self.events, deadline) {
            log::debug!("waiting on the socket: {error}");
        }
        std::thread::sleep(deadline.min(self.last_read + MIN_READ_INTERVAL).saturating_duration_since(Instant::now()));
    }

    /// Gives the endpoint what has arrived, updates it, and sends what it has to say.
    pub fn exchange(&mut self, endpoint: &mut impl Endpoint, now: Seconds) {
        self.last_read = Instant::now();
        let mut buffer = [0; MAX_DATAGRAM + 1];
        for (key, socket) in self.sockets.iter().enumerate() {
            let has_fired = self.events.iter().any(|event| event.key == key);
            for _ in (0..MAX_READS).take_while(|_| has_fired || key == 0) {
                match socket.recv_from(&mut buffer) {
                    Ok((length, from))
                        if length <= MAX_DATAGRAM
                            && (key == 0 || (self.is_wanted_broadcast)(from, &buffer[..length])) =>
                    {
                        endpoint.receive(plain(from), &buffer[..length], now)
                    }
                    Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                    // Too long, unwanted, or Windows reporting that some peer has gone: no reason to stop reading.
                    _ => {}
                }
            }
            if has_fired && let Err(error) = self.poller.modify(socket, Event::readable(key)) {
                log::debug!("watching the socket: {error}");
            }
        }
        endpoint.update(now);
        self.flush(endpoint);
    }

    pub fn flush(&self, endpoint: &mut impl Endpoint) {
        while let Some((to, datagram)) = endpoint.poll_transmit() {
            let to = match to {
                SocketAddr::V4(v4) if self.address.is_ipv6() => (v4.ip().to_ipv6_mapped(), v4.port()).into(),
                other => other,
            };
            // A datagram that cannot be sent is one more that was lost.
            if let Err(error) = self.sockets[0].send_to(&datagram, to) {
                log::debug!("sending to {to}: {error}");
            }
        }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.sockets.iter().for_each(|socket| drop(self.poller.delete(socket)));
    }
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

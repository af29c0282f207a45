//! A way for datagrams beside the socket, for peers whom something else connects: a relay, or a platform's network.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, SocketAddrV6, UdpSocket};
use std::sync::Mutex;

use super::{MAX_DATAGRAM, Transport};
use crate::{Seconds, clock, lock};

/// More than this between two reads are dropped, as by a socket whose buffer is full.
const MAX_WAITING: usize = 4096;

type Outlet = Box<dyn Fn(SocketAddr, Vec<u8>) + Send + Sync>;

/// Give it to a [`Socket`](super::Socket), and a transport treats those behind it like any other peer.
pub struct Tunnel {
    outlet: Outlet,
    waiting: Mutex<Vec<(SocketAddr, Vec<u8>, Seconds)>>,
    /// It writes to itself to wake the thread that waits on the socket. Windows can wait on nothing but sockets.
    pub(super) bell: UdpSocket,
}

impl Tunnel {
    /// `outlet` is given each datagram for a peer behind the tunnel. It must not block.
    pub fn new(outlet: impl Fn(SocketAddr, Vec<u8>) + Send + Sync + 'static) -> io::Result<Self> {
        let bell = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        bell.connect(bell.local_addr()?)?;
        bell.set_nonblocking(true)?;
        Ok(Self { outlet: Box::new(outlet), waiting: Mutex::default(), bell })
    }

    /// What stands for a peer behind a tunnel. A ban goes by `home`, and `number` tells peers apart.
    pub fn address(home: IpAddr, number: u32) -> SocketAddr {
        let home = match home {
            IpAddr::V4(v4) => v4.to_ipv6_mapped(),
            IpAddr::V6(v6) => v6,
        };
        SocketAddrV6::new(home, 0, 0, number).into()
    }

    /// Whether an address is one of those. No real peer has port 0.
    pub fn leads_to(address: SocketAddr) -> bool {
        address.port() == 0
    }

    /// Takes a datagram that has come through, on any thread.
    pub fn deliver(&self, from: SocketAddr, datagram: &[u8]) {
        let mut waiting = lock(&self.waiting);
        if datagram.len() > MAX_DATAGRAM || waiting.len() >= MAX_WAITING {
            return;
        }
        waiting.push((from, datagram.to_vec(), clock::now()));
        if waiting.len() == 1 {
            drop(self.bell.send(&[0]));
        }
    }

    pub(super) fn send(&self, to: SocketAddr, datagram: Vec<u8>) {
        (self.outlet)(to, datagram);
    }

    pub(super) fn read(&self, transport: &mut Transport) {
        while self.bell.recv(&mut [0]).is_ok() {}
        let arrived = std::mem::take(&mut *lock(&self.waiting));
        for (from, datagram, at) in arrived {
            transport.handle_datagram(from, &datagram, at.min(transport.now()));
        }
    }
}

//! The driver for real time: joins a host or a guest to a socket and the clock.

use std::net::ToSocketAddrs;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use crate::link::{Socket, Transport};
use crate::{Error, Link, Seconds, clock, lock};

/// An idle thread looks this often at whether it should end.
const LONGEST_WAIT: Seconds = 0.1;
/// A name may stand for any number of addresses, and each is sent the handshake.
const MAX_ADDRESSES: usize = 8;

/// A [`Host`](crate::Host), a [`Guest`](crate::Guest), or something of your own that holds one. [`Online`] drives it
/// in real time, and [`Sim`](crate::Sim) in virtual time.
pub trait Endpoint {
    fn transport(&self) -> &Transport;

    fn transport_mut(&mut self) -> &mut Transport;

    /// Does whatever is due by [`Endpoint::now`].
    fn advance(&mut self);

    /// When it next has something to do, if no datagram comes.
    fn next_wake(&self) -> Seconds;

    fn now(&self) -> Seconds {
        self.transport().now()
    }

    /// Makes this machine's link as bad as `link`.
    fn set_link(&mut self, link: Link) {
        self.transport_mut().emulator.link = link;
    }

    /// Takes guests at an address such as `"0.0.0.0:27600"`. `"[::]:27600"` is for IPv4 and IPv6 together.
    fn listen(self, address: impl ToSocketAddrs) -> Result<Online<Self>, Error>
    where
        Self: Sized,
    {
        let address = resolve(address)?[0];
        let socket = Socket::bind(Some(address.ip()), address.port());
        Ok(Online::new(self, socket.map_err(|cause| Error::Io { doing: "cannot listen there", cause })?))
    }

    /// Begins to join the host at an address such as `"192.168.1.20:27600"`.
    fn connect(mut self, address: impl ToSocketAddrs) -> Result<Online<Self>, Error>
    where
        Self: Sized,
    {
        let mut hosts = resolve(address)?;
        // So that a host can join the very address that it listens at.
        for host in hosts.iter_mut().filter(|host| host.ip().is_unspecified()) {
            host.set_ip(std::net::Ipv4Addr::LOCALHOST.into());
        }
        let socket = Socket::towards(&hosts).map_err(|cause| Error::Io { doing: "cannot open a UDP socket", cause })?;
        self.transport_mut().dial(hosts);
        Ok(Online::new(self, socket))
    }
}

fn resolve(address: impl ToSocketAddrs) -> Result<Vec<std::net::SocketAddr>, Error> {
    let failed = |cause| Error::Io { doing: "cannot find that address; it needs a port, as in 127.0.0.1:27600", cause };
    let found = Vec::from_iter(address.to_socket_addrs().map_err(failed)?.take(MAX_ADDRESSES));
    if found.is_empty() { Err(failed(std::io::ErrorKind::NotFound.into())) } else { Ok(found) }
}

/// A host or a guest on a real socket. Dropping it says goodbye.
pub struct Online<E: Endpoint> {
    endpoint: E,
    socket: Arc<Socket>,
}

impl<E: Endpoint> Online<E> {
    pub fn new(mut endpoint: E, socket: Socket) -> Self {
        endpoint.transport_mut().set_time(clock::now());
        Self { endpoint, socket: Arc::new(socket) }
    }

    pub fn address(&self) -> std::net::SocketAddr {
        self.socket.address()
    }

    /// Receives, plays the ticks that are due, and sends. Call it every frame. It fails once a guest's connection has
    /// ended, from the call after the one that brought the last messages.
    pub fn update(&mut self) -> Result<(), Error> {
        let ended = self.transport().ended();
        self.turn(|_| {});
        Ok(ended.map_or(Ok(()), Err)?)
    }

    /// Sleeps until there is something to update, for a loop that has no frames to set its pace.
    pub fn wait(&self) {
        self.socket.wait(self.next_wake() - clock::now());
    }

    fn turn(&mut self, each_turn: impl FnOnce(&mut E)) {
        self.endpoint.transport_mut().set_time(clock::now());
        self.socket.read(self.endpoint.transport_mut());
        self.endpoint.advance();
        each_turn(&mut self.endpoint);
        self.socket.flush(self.endpoint.transport_mut());
    }

    /// Runs it on a thread of its own, so that its ticks wait for no window.
    pub fn spawn(self) -> Background<E>
    where
        E: Send + 'static,
    {
        self.spawn_with(|_| {})
    }

    /// The same, and `each_turn` runs on that thread after every update.
    pub fn spawn_with(self, mut each_turn: impl FnMut(&mut E) + Send + 'static) -> Background<E>
    where
        E: Send + 'static,
    {
        let socket = self.socket.clone();
        let online = Arc::new(Mutex::new(self));
        let stopping = Arc::new(AtomicBool::new(false));
        let shared = online.clone();
        let stop = stopping.clone();
        let thread = std::thread::spawn(move || {
            let is_stopping = || stop.load(Ordering::Relaxed);
            while !is_stopping() {
                let mut online = lock(&shared);
                online.turn(&mut each_turn);
                let wake_at = online.next_wake();
                let is_busy = online.transport().is_busy();
                drop(online);
                if is_busy && Socket::STAMPS_ARRIVALS {
                    clock::sleep_until(wake_at);
                }
                let time_left = || wake_at - clock::now();
                while time_left() > 0.0 && !is_stopping() && !socket.wait(time_left().min(LONGEST_WAIT)) {}
            }
            let mut online = lock(&shared);
            online.transport_mut().close();
            online.turn(&mut each_turn);
        });
        Background { online, stopping, thread: Some(thread) }
    }
}

impl<E: Endpoint> Deref for Online<E> {
    type Target = E;
    fn deref(&self) -> &E {
        &self.endpoint
    }
}

impl<E: Endpoint> DerefMut for Online<E> {
    fn deref_mut(&mut self) -> &mut E {
        &mut self.endpoint
    }
}

impl<E: Endpoint> Drop for Online<E> {
    fn drop(&mut self) {
        self.endpoint.transport_mut().close();
        self.socket.flush(self.endpoint.transport_mut());
    }
}

/// A host or a guest on a thread of its own. Dropping it says goodbye, and ends the thread.
#[must_use = "dropping it ends the thread"]
pub struct Background<E: Endpoint> {
    online: Arc<Mutex<Online<E>>>,
    stopping: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl<E: Endpoint> Background<E> {
    /// Lends it. Its thread waits meanwhile, so be brief: never draw in here.
    pub fn with<T>(&self, visit: impl FnOnce(&mut E) -> T) -> T {
        let mut online = lock(&self.online);
        online.transport_mut().set_time(clock::now());
        visit(&mut online)
    }

    pub fn address(&self) -> std::net::SocketAddr {
        lock(&self.online).address()
    }

    pub fn socket(&self) -> Arc<Socket> {
        lock(&self.online).socket.clone()
    }
}

impl<E: Endpoint> Drop for Background<E> {
    fn drop(&mut self) {
        self.stopping.store(true, Ordering::Relaxed);
        drop(self.thread.take().map(JoinHandle::join));
    }
}

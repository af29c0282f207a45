//! A guest's way to its host: the first handshake, and another whenever the host seems to have forgotten it.
//!
//! A silent host may be gone, or the fault may be ours: a link that is down, a new address, a laptop that has slept. So
//! the old connection is probed, and beside it a new one is tried. Whichever answers first is kept.

use std::net::SocketAddr;

use super::Transport;
use crate::link::connection::Connection;
use crate::link::dial::Dial;
use crate::link::handshake::{MAX_GREETING, Role};
use crate::link::{PeerId, Reason};
use crate::{Error, Seconds};

/// Longer than the wait between two heartbeats.
const SILENCE_BEFORE_PROBING: Seconds = 0.35;
const SILENCE_BEFORE_DIALLING: Seconds = 1.0;

impl Transport {
    /// Tells a guest where its host is: at whichever of these answers.
    pub fn dial(&mut self, hosts: Vec<SocketAddr>) {
        if let Some(dial) = &mut self.dial {
            dial.hosts = hosts;
        }
    }

    /// Where a guest found its host.
    pub fn host_address(&self) -> Option<SocketAddr> {
        self.dialled.as_ref().map(|dial| dial.hosts[0])
    }

    /// What a guest who has connected says if it has to reconnect.
    pub fn set_greeting(&mut self, greeting: Vec<u8>) -> Result<(), Error> {
        Error::check_size("the greeting", greeting.len(), MAX_GREETING)?;
        if let Some(dial) = &mut self.dialled {
            dial.greeting = greeting;
        }
        Ok(())
    }

    /// Whether a guest has lost touch with its host, and is trying to get back.
    pub fn is_reconnecting(&self) -> bool {
        self.dial.is_some() && self.dialled.is_some()
    }

    fn has_old_connection(&self) -> bool {
        self.peers.get(&PeerId::HOST).is_some_and(|host| host.connection.ended.is_none())
    }

    pub(super) fn send_handshake(&mut self) {
        match self.dial.as_mut().map(|dial| dial.update(self.now)) {
            Some(Ok(requests)) => {
                // So that an old connection that still works is heard from first.
                if let Some(host) = self.peers.get_mut(&PeerId::HOST).filter(|_| !requests.is_empty()) {
                    host.connection.probe(self.now);
                }
                for request in requests {
                    self.emulator.send(request, self.now);
                }
            }
            Some(Err(_)) if self.is_reconnecting() => self.end(PeerId::HOST, Reason::TimedOut),
            Some(Err(reason)) => self.end(PeerId::HOST, reason),
            None => {}
        }
    }

    pub(super) fn seek_silent_host(&mut self) {
        let Some(host) = self.peers.get_mut(&PeerId::HOST) else { return };
        let silence = self.now - host.connection.stats().last_heard;
        if silence.min(self.now - host.connection.probed_at) > SILENCE_BEFORE_PROBING {
            host.connection.probe(self.now);
        }
        if silence > SILENCE_BEFORE_DIALLING && self.dial.is_none() {
            self.dial = self.dialled.as_ref().map(Dial::again);
        }
    }

    pub(super) fn on_host_heard(&mut self) {
        if self.has_old_connection() {
            self.dial = None;
        }
    }

    pub(super) fn hear_host(&mut self, from: SocketAddr, datagram: &[u8], at: Seconds) {
        let Some(dial) = &mut self.dial else { return };
        match dial.receive(from, datagram, at) {
            Ok(Some(cipher)) => {
                let connection = Connection::new(cipher, Role::Guest, dial.round_trip, at);
                let host = dial.hosts[0];
                self.dialled = self.dial.take();
                self.connect(PeerId::HOST, connection, host, Vec::new());
            }
            // From here on the host may replace the old connection, so there is no way back to it.
            Ok(None) if dial.is_confirming() => {
                for old in self.peers.values_mut() {
                    old.connection.ended = Some(Reason::TimedOut);
                }
            }
            Ok(None) => {}
            // A host that is full may be so with our own old connection.
            Err(_) if self.has_old_connection() => self.dial = None,
            Err(reason) => self.end(PeerId::HOST, reason),
        }
    }
}

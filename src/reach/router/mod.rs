//! Asks the home router, by UPnP, to forward the game's port. It has a thread of its own, so the match never waits.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use igd_next::{AddPortError, Gateway, GetExternalIpError, PortMappingProtocol::UDP, RequestError};

use super::gateway;
use super::own_addresses::{is_carrier_grade, is_made_up, outgoing, own_address_towards};
use crate::text;

/// Short, so that the port closes by itself soon after a crash.
const LEASE: Duration = Duration::from_secs(120);
const RENEWAL: Duration = Duration::from_secs(40);
const SEARCH_GROUP: (Ipv4Addr, u16) = (Ipv4Addr::new(239, 255, 255, 250), 1900);
/// How long a program that is ending waits for the router.
const REMOVAL_TIME: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, PartialEq)]
pub enum Status {
    Asking,
    Open(SocketAddr),
    Silent {
        port: u16,
    },
    Refused {
        port: u16,
        why: String,
    },
    /// The router's own outside address is not a public one.
    BehindCarrierNat,
    /// The router does not say what that address is.
    NoAddress {
        port: u16,
    },
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const OTHER_WAYS: &str = "send your friends an invite, share an IPv6 address, or play over a VPN";
        match self {
            Self::Asking => write!(f, "Asking the router to forward the port..."),
            Self::Open(address) => write!(f, "Open to the internet at {address}"),
            Self::Silent { port } => {
                write!(f, "The router did not answer: UPnP may be off. Forward UDP port {port} by hand, {OTHER_WAYS}.")
            }
            Self::Refused { port, why } => {
                write!(f, "The router refused ({why}). Forward UDP port {port} by hand, {OTHER_WAYS}.")
            }
            Self::NoAddress { port } => write!(
                f,
                "The router gives no outside address: it may be offline, or behind another router. Forward UDP port \
                 {port} by hand, {OTHER_WAYS}."
            ),
            Self::BehindCarrierNat => write!(
                f,
                "The router has no public address: it is behind a carrier's NAT or another router, so forwarding a port \
                 on it cannot help. Instead, {OTHER_WAYS}."
            ),
        }
    }
}

/// Dropping it removes the mapping.
pub struct Forwarding {
    status: Arc<Mutex<Status>>,
    stop: Sender<()>,
    stopped: Mutex<Receiver<()>>,
}

impl Forwarding {
    /// For a socket that is bound to `bound`.
    pub fn start(bound: SocketAddr) -> Self {
        let status = Arc::new(Mutex::new(Status::Asking));
        let (stop, stopping) = mpsc::channel();
        let (finished, stopped) = mpsc::channel::<()>();
        let shared = status.clone();
        std::thread::spawn(move || {
            let _finished = finished;
            let report = |new: Status| {
                if let Ok(mut status) = shared.lock()
                    && *status != new
                {
                    let level = if matches!(new, Status::Open(_)) { log::Level::Info } else { log::Level::Warn };
                    log::log!(level, "{new}");
                    *status = new;
                }
            };
            keep_open(bound, SEARCH_GROUP.into(), &stopping, report);
        });
        Self { status, stop, stopped: Mutex::new(stopped) }
    }

    pub fn status(&self) -> Status {
        self.status.lock().map_or(Status::Asking, |status| status.clone())
    }
}

impl Drop for Forwarding {
    fn drop(&mut self) {
        if self.stop.send(()).is_ok()
            && let Ok(stopped) = self.stopped.lock()
        {
            let _ = stopped.recv_timeout(REMOVAL_TIME);
        }
    }
}

fn keep_open(bound: SocketAddr, group: SocketAddr, stopping: &Receiver<()>, report: impl Fn(Status)) {
    let port = bound.port();
    let mut own = [bound.ip()].into_iter().chain(outgoing());
    let own = own.find(|ip| matches!(ip, IpAddr::V4(v4) if !v4.is_unspecified() && !is_made_up(*v4)));
    let Some(gateway) = gateway::find(own.unwrap_or(Ipv4Addr::UNSPECIFIED.into()), group) else {
        return report(Status::Silent { port });
    };
    if stopping.try_recv().is_ok() {
        return;
    }
    let status = forward(&gateway, bound);
    let is_open = matches!(status, Status::Open(_));
    report(status);
    if is_open {
        while stopping.recv_timeout(RENEWAL) == Err(RecvTimeoutError::Timeout) {
            report(forward(&gateway, bound));
        }
        if let Err(error) = gateway.remove_port(UDP, port) {
            log::warn!("The router did not close port {port}: {}", words(error));
        }
    }
}

fn forward(gateway: &Gateway, bound: SocketAddr) -> Status {
    let port = bound.port();
    let refused = |why| Status::Refused { port, why };
    let public = match gateway.get_external_ip() {
        Ok(IpAddr::V4(ip)) if ip.is_private() || is_carrier_grade(ip) || is_made_up(ip) => {
            return Status::BehindCarrierNat;
        }
        Ok(ip) if gateway::is_assigned(ip) => ip,
        Ok(_) | Err(GetExternalIpError::RequestError(RequestError::InvalidResponse(_))) => {
            return Status::NoAddress { port };
        }
        Err(error) => return refused(words(error)),
    };
    let own = if bound.ip().is_unspecified() { own_address_towards(gateway.addr) } else { Ok(bound.ip()) };
    let local = match own {
        Ok(ip) => SocketAddr::new(ip, port),
        Err(error) => return refused(words(error)),
    };
    let add = |lease: Duration| gateway.add_port(UDP, port, local, lease.as_secs() as u32, "Hindsight");
    let added = match add(LEASE) {
        Err(AddPortError::OnlyPermanentLeasesSupported) => add(Duration::ZERO),
        other => other,
    };
    added.map_or_else(|error| refused(words(error)), |()| Status::Open((public, port).into()))
}

/// An error can quote whatever the router said.
fn words(error: impl fmt::Display) -> String {
    text::clean(&error.to_string(), 120).trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests;

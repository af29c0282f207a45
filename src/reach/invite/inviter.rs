//! The host's end: waits at a relay, and lets in whoever has the secret.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use blake2::{Blake2s, Digest, digest::consts::U16};
use hindsight_netcode::link::{Tunnel, handshake};
use hindsight_netcode::wire;
use iroh::endpoint::{Connection, Incoming};
use iroh::{Endpoint, RelayMode, RelayUrl, SecretKey, Watcher};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::endpoint::{self, ALPN, Hello, MAX_HELLO, WITHDRAWN};
use super::worker::{Worker, lock};
use super::{InviteOptions, InviteStatus, relay};
use crate::arena::tuning::MAX_PLAYERS;
use crate::reach::own_addresses::is_public;
use crate::session::{Invite, InviteSecret, Rendezvous};

/// Everybody may be reconnecting at once.
const MAX_GUESTS: usize = 2 * MAX_PLAYERS;
/// Those who have yet to show the secret, and how long they have for it.
const MAX_STRANGERS: usize = MAX_PLAYERS;
const TIME_FOR_HELLO: Duration = Duration::from_secs(10);
/// A relay that is not there after this long is asked why, and has that long to say.
const RELAY_IS_LATE: Duration = Duration::from_secs(2);
const TIME_TO_CHECK: Duration = Duration::from_secs(6);

/// Dropping it ends the invite, and the connections of those who came by it.
pub struct Inviter {
    shared: Arc<Shared>,
    _worker: Worker,
}

struct Shared {
    state: Mutex<State>,
    on_change: Box<dyn Fn(&InviteStatus) + Send + Sync>,
}

struct State {
    secret: InviteSecret,
    status: InviteStatus,
    guests: HashMap<SocketAddr, Connection>,
    arrivals: u32,
}

impl Inviter {
    /// Returns at once, with the tunnel for the host's socket.
    pub fn start(
        options: &InviteOptions,
        key: super::SecretKey,
        secret: InviteSecret,
        on_change: impl Fn(&InviteStatus) + Send + Sync + 'static,
    ) -> Result<(Self, Arc<Tunnel>)> {
        let state = State { secret, status: InviteStatus::Asking, guests: HashMap::new(), arrivals: 0 };
        let shared = Arc::new(Shared { state: Mutex::new(state), on_change: Box::new(on_change) });
        let sender = shared.clone();
        let tunnel = Arc::new(Tunnel::new(move |to, datagram| {
            if let Some(guest) = lock(&sender.state).guests.get(&to) {
                drop(guest.send_datagram(datagram.into()));
            }
        })?);

        let builder = endpoint::builder(options.relay.as_deref(), &options.certificates)?;
        let builder = builder.secret_key(SecretKey::from_bytes(&key)).alpns(vec![ALPN.to_vec()]);
        let host = shared.clone();
        let inlet = tunnel.clone();
        let options = options.clone();
        let worker = Worker::start(builder, async move |endpoint| match endpoint {
            Ok(endpoint) => drop(tokio::join!(host.stay_at_relay(endpoint, &options), accept(endpoint, &host, &inlet))),
            Err(error) => host.set_status(|_| InviteStatus::Failed(format!("{error:#}"))),
        })?;
        Ok((Self { shared, _worker: worker }, tunnel))
    }

    pub fn status(&self) -> InviteStatus {
        lock(&self.shared.state).status.clone()
    }

    /// Withdraws the invite, and makes another. Of those who came by the old one, only `playing` stay connected.
    pub fn renew(&self, playing: &[SocketAddr]) {
        self.shared.set_status(|state| {
            state.secret = handshake::random();
            for (_, guest) in state.guests.extract_if(|address, _| !playing.contains(address)) {
                guest.close(WITHDRAWN.into(), b"");
            }
            let mut status = state.status.clone();
            if let InviteStatus::Ready(rendezvous) = &mut status {
                rendezvous.invite.secret = state.secret;
            }
            status
        });
    }
}

impl Shared {
    fn set_status(&self, change: impl FnOnce(&mut State) -> InviteStatus) {
        let mut state = lock(&self.state);
        let status = change(&mut state);
        if status != state.status {
            state.status = status.clone();
            drop(state);
            (self.on_change)(&status);
        }
    }

    /// Keeps the status true while the relay comes and goes.
    async fn stay_at_relay(&self, endpoint: &Endpoint, options: &InviteOptions) {
        let public: Vec<RelayUrl> = RelayMode::Default.relay_map().urls();
        let mut url = options.relay.clone().unwrap_or_else(|| public[0].to_string());
        let mut relays = endpoint.home_relay_status();
        loop {
            let Some(home) = relays.get().into_iter().find(|relay| relay.is_connected()) else {
                tokio::select! {
                    () = endpoint.online() => {}
                    () = self.report_absence(endpoint, &url) => {}
                }
                continue;
            };
            // The invite names this one, so the host must not move to another that has become quicker.
            for other in public.iter().filter(|&other| other != home.url()) {
                endpoint.remove_relay(other).await;
            }
            url = home.url().to_string();
            self.set_status(|state| {
                let invite = Invite { host: *endpoint.id().as_bytes(), secret: state.secret, relay: url.clone() };
                InviteStatus::Ready(Rendezvous { invite, certificates: options.certificates.clone() })
            });
            if relays.updated().await.is_err() {
                return;
            }
        }
    }

    /// Never returns, so that a relay that is down is not asked again and again.
    async fn report_absence(&self, endpoint: &Endpoint, url: &str) {
        sleep(RELAY_IS_LATE).await;
        if let Err(error) = relay::check(endpoint, url, TIME_TO_CHECK).await {
            self.set_status(|_| InviteStatus::Failed(format!("{error}; it will be tried again")));
        }
        std::future::pending().await
    }

    /// The address that the game will know the guest by, if they are let in.
    async fn admit(&self, incoming: Incoming) -> Option<(Connection, SocketAddr)> {
        let connection = incoming.await.ok()?;
        let (mut answer, mut request) = connection.accept_bi().await.ok()?;
        let hello: Hello = wire::decode(&request.read_to_end(MAX_HELLO).await.ok()?).ok()?;
        let mut state = lock(&self.state);
        if !is_same_secret(hello.secret, state.secret) {
            connection.close(WITHDRAWN.into(), b"");
            return None;
        }
        if state.guests.len() >= MAX_GUESTS {
            return None;
        }
        answer.finish().ok()?;
        state.arrivals = state.arrivals.wrapping_add(1);
        let address = Tunnel::address(home_of(hello.home, connection.remote_id().as_bytes()), state.arrivals);
        state.guests.insert(address, connection.clone());
        Some((connection, address))
    }
}

async fn accept(endpoint: &Endpoint, host: &Arc<Shared>, tunnel: &Arc<Tunnel>) {
    let strangers = Arc::new(Semaphore::new(MAX_STRANGERS));
    while let Some(incoming) = endpoint.accept().await {
        let Ok(turn) = strangers.clone().try_acquire_owned() else {
            incoming.ignore();
            continue;
        };
        let host = host.clone();
        let tunnel = tunnel.clone();
        tokio::spawn(async move {
            let admitted = timeout(TIME_FOR_HELLO, host.admit(incoming)).await;
            drop(turn);
            if let Ok(Some((connection, address))) = admitted {
                endpoint::carry(&connection, address, &tunnel).await;
                lock(&host.state).guests.remove(&address);
            }
        });
    }
}

/// In the same time wherever they differ.
fn is_same_secret(a: InviteSecret, b: InviteSecret) -> bool {
    a.into_iter().zip(b).fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
}

/// A guest whose UDP is blocked knows only a private address, or none. They get one made from that or from their key, so
/// that nobody can pass for the host's own machine or network.
fn home_of(claimed: Option<IpAddr>, key: &[u8; 32]) -> IpAddr {
    let mark = claimed.map_or(key.to_vec(), |private| wire::encode(&private));
    let mut unique_local: [u8; 16] = Blake2s::<U16>::digest(mark).into();
    unique_local[0] = 0xfd;
    claimed.filter(|&home| is_public(home)).unwrap_or(Ipv6Addr::from(unique_local).into())
}

#[cfg(test)]
mod tests {
    use hindsight_netcode::link::Household;

    use super::*;

    #[test]
    fn no_guest_passes_for_the_host_s_machine_or_network_and_each_is_known_again() {
        let household = |claim: &str, key| Household::of(home_of(claim.parse().ok(), &[key; 32]));
        for claim in ["127.0.0.1", "::1", "::ffff:127.0.0.1", "192.168.1.2", "0.0.0.0", "::", "fe80::1"] {
            assert!(!household(claim, 1).is_loopback(), "{claim}");
            assert_ne!(household(claim, 1), Household::of(claim.parse().unwrap()));
            assert_eq!(household(claim, 1), household(claim, 2));
        }
        assert_eq!(household("203.0.113.2", 1), Household::of([203, 0, 113, 2].into()));
        assert_ne!(household("none", 1), household("none", 2));
    }
}

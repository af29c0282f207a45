//! The guest's end: finds the host through its relay, and finds it again whenever the connection is lost.

use std::net::{Ipv6Addr, SocketAddr};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use hindsight_netcode::link::Tunnel;
use hindsight_netcode::{Seconds, wire};
use iroh::endpoint::{Connection, ConnectionError};
use iroh::{Endpoint, EndpointAddr, EndpointId};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::endpoint::{self, ALPN, Hello, WITHDRAWN};
use super::worker::{Worker, lock};
use super::{InviteOptions, Withdrawn, relay};
use crate::reach::own_addresses::is_public;
use crate::session::{Invite, InviteSecret, Route};

const NO_ANSWER: &str = "the host has gone: the relay is there, but the match does not answer; ask for a new invite";
const LOOK_INTERVAL: Duration = Duration::from_millis(50);
/// A host who has not answered by then may be behind a relay that is down.
const HOST_IS_LATE: Duration = Duration::from_millis(1500);
const TIME_TO_RECONNECT: Duration = Duration::from_secs(6);
const PAUSE_BETWEEN_TRIES: Duration = Duration::from_millis(500);

/// A connection to a host who has let this machine in.
pub struct Call {
    state: Arc<Mutex<State>>,
    tunnel: Arc<Tunnel>,
    _worker: Worker,
}

struct State {
    invite: Invite,
    connection: Option<Connection>,
    route: Option<Route>,
}

impl Call {
    /// Waits for the first host that answers. `invites` is not empty, and all of them name one relay.
    pub fn place(
        invites: Vec<Invite>,
        options: &InviteOptions,
        patience: Seconds,
        is_given_up: impl Fn() -> bool,
    ) -> Result<Self> {
        let own_relay = options.relay.as_ref().unwrap_or(&invites[0].relay);
        let builder = endpoint::builder(Some(own_relay), &options.certificates)?;
        let state = Arc::new(Mutex::new(State { invite: invites[0].clone(), connection: None, route: None }));
        let sender = state.clone();
        let tunnel = Arc::new(Tunnel::new(move |_, datagram| {
            if let Some(host) = &lock(&sender).connection {
                drop(host.send_datagram(datagram.into()));
            }
        })?);

        let (report, outcome) = mpsc::channel();
        let shared = state.clone();
        let inlet = tunnel.clone();
        let worker = Worker::start(builder, async move |endpoint| {
            let endpoint = match endpoint {
                Ok(endpoint) => endpoint,
                Err(error) => return drop(report.send(Err(error))),
            };
            match reach_any(endpoint, invites, Duration::from_secs_f64(patience)).await {
                Ok((invite, connection)) => {
                    *lock(&shared) = State { invite, route: route_of(&connection), connection: Some(connection) };
                    drop(report.send(Ok(())));
                    stay_connected(endpoint, &shared, &inlet).await;
                }
                Err(error) => drop(report.send(Err(error))),
            }
        })?;
        while !is_given_up() {
            match outcome.recv_timeout(LOOK_INTERVAL) {
                Err(RecvTimeoutError::Timeout) => {}
                outcome => return outcome?.map(|()| Self { state, tunnel, _worker: worker }),
            }
        }
        bail!("stopped before the host had answered")
    }

    /// The one whose host answered.
    pub fn invite(&self) -> Invite {
        lock(&self.state).invite.clone()
    }

    /// For the guest's socket, and the address that stands for the host there.
    pub fn tunnel(&self) -> (Arc<Tunnel>, SocketAddr) {
        (self.tunnel.clone(), host_address())
    }

    pub fn route(&self) -> Option<Route> {
        lock(&self.state).route
    }

    /// The host has made a new invite, which it will take to reconnect.
    pub fn set_secret(&self, secret: InviteSecret) {
        lock(&self.state).invite.secret = secret;
    }
}

fn host_address() -> SocketAddr {
    Tunnel::address(Ipv6Addr::UNSPECIFIED.into(), 0)
}

async fn reach_any(endpoint: &Endpoint, invites: Vec<Invite>, patience: Duration) -> Result<(Invite, Connection)> {
    let url = invites[0].relay.clone();
    let mut tries = JoinSet::new();
    for invite in invites {
        let endpoint = endpoint.clone();
        tries.spawn(async move { reach(&endpoint, &invite).await.map(|connection| (invite, connection)) });
    }
    let first_answer = async {
        let mut failure = anyhow!(NO_ANSWER);
        while let Some(outcome) = tries.join_next().await {
            match outcome? {
                Ok(reached) => return Ok(reached),
                Err(error) if error.is::<Withdrawn>() => return Err(error),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    };
    let silence = async {
        let deadline = sleep(patience);
        sleep(HOST_IS_LATE).await;
        relay::check(endpoint, &url, patience.saturating_sub(HOST_IS_LATE)).await?;
        deadline.await;
        bail!(NO_ANSWER)
    };
    tokio::select! {
        outcome = first_answer => outcome,
        outcome = silence => outcome,
    }
}

async fn reach(endpoint: &Endpoint, invite: &Invite) -> Result<Connection> {
    let key = EndpointId::from_bytes(&invite.host).ok().context("the invite names no real host")?;
    let host = EndpointAddr::new(key).with_relay_url(invite.relay.parse()?);
    let connection = endpoint.connect(host, ALPN).await.map_err(|_| anyhow!(NO_ANSWER))?;
    // By then the relay has said which address it sees, if UDP gets there at all.
    drop(timeout(HOST_IS_LATE, endpoint.online()).await);
    let home = endpoint.addr().ip_addrs().map(SocketAddr::ip).min_by_key(|&ip| (!is_public(ip), ip));
    let greeted = async {
        let (mut request, mut answer) = connection.open_bi().await?;
        request.write_all(&wire::encode(&Hello { secret: invite.secret, home })).await?;
        request.finish()?;
        anyhow::Ok(answer.read_to_end(0).await?)
    };
    match (greeted.await, connection.close_reason()) {
        (Ok(_), None) => Ok(connection),
        (_, Some(ConnectionError::ApplicationClosed(close))) if close.error_code == WITHDRAWN.into() => {
            bail!(Withdrawn(invite.clone()))
        }
        _ => bail!(NO_ANSWER),
    }
}

/// The game decides when to give up, by dropping the call.
async fn stay_connected(endpoint: &Endpoint, state: &Mutex<State>, tunnel: &Tunnel) {
    loop {
        let connection = lock(state).connection.clone();
        if let Some(connection) = connection {
            tokio::select! {
                () = endpoint::carry(&connection, host_address(), tunnel) => {}
                () = watch_route(&connection, state) => {}
            }
        }
        sleep(PAUSE_BETWEEN_TRIES).await;
        let invite = lock(state).invite.clone();
        let connection = timeout(TIME_TO_RECONNECT, reach(endpoint, &invite)).await;
        lock(state).connection = connection.ok().and_then(Result::ok);
    }
}

async fn watch_route(connection: &Connection, state: &Mutex<State>) {
    loop {
        if let Some(route) = route_of(connection) {
            lock(state).route = Some(route);
        }
        sleep(LOOK_INTERVAL).await;
    }
}

fn route_of(connection: &Connection) -> Option<Route> {
    let is_relayed = connection.paths().iter().find(|path| path.is_selected())?.is_relay();
    Some(if is_relayed { Route::Relayed } else { Route::Direct })
}

//! iroh, set up to carry a game and to speak to nobody but its relay and its peers.

use std::any::Any;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use hindsight_netcode::link::Tunnel;
use iroh::dns::DnsResolver;
use iroh::endpoint::{AckFrequencyConfig, Builder, Connection, Controller, ControllerFactory};
use iroh::endpoint::{QuicTransportConfig, presets};
use iroh::tls::CaTlsConfig;
use iroh::{NetReportConfig, RelayMode, SecretKey};
use serde::{Deserialize, Serialize};

use super::InviteOptions;
use crate::session::{InviteSecret, PublicKey};

pub const ALPN: &[u8] = b"hindsight/invite/1";
pub const MAX_HELLO: usize = 64;
/// The code that a connection is closed with if its secret is not the invite's.
pub const WITHDRAWN: u32 = 1;
/// QUIC guesses 333 ms, and so waits a second for the first packet that is lost.
const INITIAL_ROUND_TRIP: Duration = Duration::from_millis(100);
/// A direct path that has died has to be left for the relay well before the game gives up.
const PATH_KEEP_ALIVE: Duration = Duration::from_secs(1);
const PATH_TIMEOUT: Duration = Duration::from_millis(3500);
const BUFFER: u32 = 128 << 10;

/// What a guest says first, on a stream. The host ends that stream to let them in.
#[derive(Serialize, Deserialize)]
pub struct Hello {
    pub secret: InviteSecret,
    /// The guest's public address as the relay sees it, or else its own, for a ban to go by.
    pub home: Option<IpAddr>,
}

/// What this program answers to if it takes a match over.
pub fn public_key(options: &InviteOptions) -> Option<PublicKey> {
    Some(*SecretKey::from_bytes(&options.heir_key).public().as_bytes())
}

/// With no `relay`, the public ones.
pub fn builder(relay: Option<&str>, certificates: &[Vec<u8>]) -> Result<Builder> {
    let relays = match relay {
        Some(url) => RelayMode::custom([super::parse_url(url)?.parse()?]),
        None => RelayMode::Default,
    };
    let mut probes = NetReportConfig::default();
    probes.captive_portal_check = false;
    Ok(Builder::new(presets::Minimal)
        .relay_mode(relays)
        .ca_tls_config(CaTlsConfig::embedded().with_extra_roots(certificates.iter().cloned().map(Into::into)))
        // It would turn to public name servers of its own choosing.
        .dns_resolver(DnsResolver::builder().with_system_defaults().disable_fallback().build())
        .net_report_config(probes)
        .transport_config(transport_config()))
}

fn transport_config() -> QuicTransportConfig {
    // The game acknowledges for itself, and QUIC's acks would double the packets.
    let mut acks = AckFrequencyConfig::default();
    acks.ack_eliciting_threshold(30_u32.into());
    acks.max_ack_delay(Some(Duration::from_millis(100)));
    acks.reordering_threshold(0_u32.into());
    QuicTransportConfig::builder()
        .congestion_controller_factory(Arc::new(FixedWindow))
        .ack_frequency_config(Some(acks))
        .initial_rtt(INITIAL_ROUND_TRIP)
        .mtu_discovery_config(None)
        .default_path_keep_alive_interval(PATH_KEEP_ALIVE)
        .default_path_max_idle_timeout(PATH_TIMEOUT)
        .max_concurrent_bidi_streams(1_u32.into())
        .max_concurrent_uni_streams(0_u32.into())
        .receive_window(BUFFER.into())
        .datagram_receive_buffer_size(Some(BUFFER as usize))
        .datagram_send_buffer_size(BUFFER as usize)
        .build()
}

/// Passes what comes over `connection` to the game, until it ends.
pub async fn carry(connection: &Connection, from: SocketAddr, tunnel: &Tunnel) {
    while let Ok(datagram) = connection.read_datagram().await {
        tunnel.deliver(from, &datagram);
    }
}

/// No congestion control. QUIC's takes loss for congestion and holds datagrams back, and the game paces itself.
#[derive(Debug, Clone)]
struct FixedWindow;

impl Controller for FixedWindow {
    fn on_congestion_event(&mut self, _: Instant, _: Instant, _: bool, _: bool, _: u64, _: u64) {}

    fn on_mtu_update(&mut self, _: u16) {}

    fn window(&self) -> u64 {
        1 << 20
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(Self)
    }

    fn initial_window(&self) -> u64 {
        self.window()
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}

impl ControllerFactory for FixedWindow {
    fn build(self: Arc<Self>, _: Instant, _: u16) -> Box<dyn Controller> {
        Box::new(Self)
    }
}

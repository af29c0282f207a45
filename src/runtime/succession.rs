//! Who carries a match on when its host has gone.
//!
//! Every player knows the same line of succession, so only the first in it takes over at once. Should several try all
//! the same, they find each other on the LAN, and all but one give way.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use hindsight_netcode::{Seconds, clock};

use super::{Hosting, Stop, Trace};
use crate::reach::lan::{self, Found};
use crate::session::Handover;

/// How long the others leave it to the first in line, who may have gone too.
pub const HEIR_S_TURN: Seconds = 10.0;
/// A second search makes up for a lost datagram, and for a rival who began a moment later.
const SEARCHES_FOR_RIVALS: usize = 2;

pub enum Successor {
    This(Hosting),
    Other(SocketAddr),
}

/// A machine with no network finds nobody.
fn hosts_of(handover: &Handover) -> impl Iterator<Item = Found> {
    let found = lan::search().inspect_err(|_| clock::sleep_until(clock::now() + 0.5)).unwrap_or_default();
    found.into_iter().filter(|found| found.advert.match_id == handover.setup.match_id)
}

/// Searches the LAN for the match's settled host: once, and then for as long as `patience` lasts.
pub fn seek(handover: &Handover, patience: Seconds, stop: &Stop) -> Option<SocketAddr> {
    let give_up = clock::now() + patience;
    loop {
        let settled = hosts_of(handover).find(|found| found.advert.bid.succession.is_none());
        if settled.is_some() || clock::now() >= give_up || stop.is_due() {
            return settled.map(|found| found.address);
        }
    }
}

/// Hosts the match, unless somebody else on the LAN does, or is about to with a better right. It takes two seconds.
pub fn take_over(handover: Handover, password: &str, trace: &Trace, stop: &Stop) -> Result<Successor> {
    let (hosting, bid) = Hosting::resume(&handover, password, trace)?;
    let is_outbid = (0..SEARCHES_FOR_RIVALS).any(|_| hosts_of(&handover).any(|rival| rival.advert.bid < bid));
    if is_outbid {
        drop(hosting);
        let winner = seek(&handover, HEIR_S_TURN, stop);
        return winner.map(Successor::Other).context("somebody else began to host the match, and has gone again");
    }
    hosting.server.with(|host| host.set_bid(None));
    Ok(Successor::This(hosting))
}

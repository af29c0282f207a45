//! Who carries a match on when its host has gone.
//!
//! Every player knows the same line of succession, so only the first in it takes over at once. Should several try all
//! the same, they find each other on the LAN, and all but one give way.

use std::net::SocketAddr;

use anyhow::{Context, Result, ensure};
use hindsight_netcode::{Seconds, clock};

use super::{Hosting, Stop, Trace};
use crate::reach::lan::{self, Found};
use crate::reach::own_addresses::{self, Reach};
use crate::reach::probe;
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

/// Looks for the match at its old address, and for a settled host of it on the LAN: once, and then for as long as
/// `patience` lasts.
pub fn seek(handover: &Handover, patience: Seconds, stop: &Stop) -> Option<SocketAddr> {
    let give_up = clock::now() + patience;
    loop {
        let found = std::thread::scope(|scope| {
            let old = scope.spawn(|| probe::answers(handover.old_host).unwrap_or(false));
            let settled = hosts_of(handover).find(|found| found.advert.bid.succession.is_none());
            let is_back = old.join().unwrap_or(false);
            settled.map(|found| found.address).or(is_back.then_some(handover.old_host))
        });
        if found.is_some() || clock::now() >= give_up || stop.is_due() {
            return found;
        }
    }
}

/// Whether it is this machine that has gone, and not the host: it has no way there.
pub fn is_offline(handover: &Handover) -> bool {
    let has_no_network = || own_addresses::to_share(([0; 16], 0).into())[0].0 == Reach::ThisMachine;
    let is_elsewhere = !handover.old_host.ip().is_loopback();
    is_elsewhere && (own_addresses::own_address_towards(handover.old_host).is_err() || has_no_network())
}

/// Hosts the match, unless somebody else on the LAN does, or is about to with a better right. It takes two seconds.
pub fn take_over(handover: Handover, trace: &Trace, stop: &Stop) -> Result<Successor> {
    ensure!(!is_offline(&handover), "this machine is off the network, so the host may well be there still");
    let (hosting, bid) = Hosting::resume(&handover, trace)?;
    let is_outbid = (0..SEARCHES_FOR_RIVALS).any(|_| hosts_of(&handover).any(|rival| rival.advert.bid < bid));
    if is_outbid {
        drop(hosting);
        let winner = seek(&handover, HEIR_S_TURN, stop);
        return winner.map(Successor::Other).context("somebody else began to host the match, and has gone again");
    }
    hosting.server.with(|host| host.set_bid(None));
    Ok(Successor::This(hosting))
}

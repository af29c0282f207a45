//! Who carries a match on when its host has gone.
//!
//! Every player knows the same line of succession, so only the first in it takes over at once. Should several try all
//! the same, they find each other on the LAN, and all but one give way.
//!
//! If anybody has come by invite, the successor waits at the same relay with the same secret. All know each other's
//! keys, so they have the new invite already.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use hindsight_netcode::link::Tunnel;
use hindsight_netcode::{Seconds, clock};

use super::{Hosting, Stop, Trace};
use crate::reach::invite::{self, Call, InviteOptions, Unreachable, Withdrawn};
use crate::reach::lan::{self, Found};
use crate::reach::own_addresses::{self, Reach};
use crate::reach::{Destination, probe};
use crate::session::{Handover, Invite, PublicKey};

/// How long the others leave it to the first in line, who may have gone too.
pub const HEIR_S_TURN: Seconds = 10.0;
/// A second search makes up for a lost datagram, and for a rival who began a moment later.
const SEARCHES_FOR_RIVALS: usize = 2;
/// How long hosts have to answer through a relay: at the least, and before they are called afresh.
const SHORTEST_CALL: Seconds = 3.0;
const LONGEST_CALL: Seconds = 8.0;
const LONGEST_OUTAGE: Seconds = 20.0;
/// So that a try that fails at once is not made again at once.
const SHORTEST_TRY: Seconds = 0.5;
/// So many of the line are called.
const MAX_HEIRS_CALLED: usize = 16;

pub enum Successor {
    This(Box<Hosting>),
    Other(Destination),
}

/// How long this player leaves the hosting to those ahead in the line. Rivals at a relay would not notice each other
/// in time, so there each has a turn of their own.
pub fn wait_for_turn(handover: &Handover) -> Seconds {
    let turns = if handover.rendezvous.is_some() { handover.place_in_line.min(MAX_HEIRS_CALLED) } else { 1 };
    HEIR_S_TURN * turns as f64
}

/// A machine with no network finds nobody.
fn hosts_of(handover: &Handover) -> impl Iterator<Item = Found> {
    let found = lan::search().unwrap_or_default();
    found.into_iter().filter(|found| found.advert.match_id == handover.setup.match_id)
}

/// Looks for the match at its old host, on the LAN and at its relay: once, and then for as long as `patience` lasts.
pub fn seek(
    handover: &Handover,
    options: &InviteOptions,
    patience: Seconds,
    is_given_up: impl Fn() -> bool + Sync,
) -> Option<Destination> {
    let give_up = clock::now() + patience;
    let is_found = AtomicBool::new(false);
    let is_over = || is_found.load(Ordering::Relaxed) || is_given_up();
    let keep_trying = |look: &dyn Fn() -> Option<Destination>| {
        loop {
            let began = clock::now();
            let found = look();
            is_found.fetch_or(found.is_some(), Ordering::Relaxed);
            if is_over() || clock::now() >= give_up {
                return found;
            }
            clock::sleep_until(began + SHORTEST_TRY);
        }
    };
    let call_all = || {
        let heirs = &handover.heir_keys[..handover.heir_keys.len().min(MAX_HEIRS_CALLED)];
        call(handover, heirs, options, (give_up - clock::now()).clamp(SHORTEST_CALL, LONGEST_CALL), is_over)
    };
    std::thread::scope(|scope| {
        let at_relay = scope.spawn(|| keep_trying(&call_all));
        let nearby = keep_trying(&|| look_nearby(handover));
        nearby.or(at_relay.join().ok()?)
    })
}

/// Tries the old host alone, the way that this player came.
pub fn seek_old_host(
    handover: &Handover,
    options: &InviteOptions,
    is_given_up: impl Fn() -> bool,
) -> Option<Destination> {
    let began = clock::now();
    let found = if Tunnel::leads_to(handover.old_host) {
        call(handover, &[], options, LONGEST_CALL, is_given_up)
    } else {
        is_at_old_address(handover).then(|| handover.old_host.into())
    };
    if found.is_none() {
        clock::sleep_until(began + SHORTEST_TRY);
    }
    found
}

fn is_at_old_address(handover: &Handover) -> bool {
    !Tunnel::leads_to(handover.old_host) && probe::answers(handover.old_host).unwrap_or(false)
}

fn look_nearby(handover: &Handover) -> Option<Destination> {
    std::thread::scope(|scope| {
        let old = scope.spawn(|| is_at_old_address(handover));
        let settled = hosts_of(handover).find(|found| found.advert.bid.succession.is_none());
        let is_back = old.join().unwrap_or(false);
        settled.map(|found| found.address).or(is_back.then_some(handover.old_host)).map(Into::into)
    })
}

/// Calls the old host and `heirs` at the match's relay, if it has one.
fn call(
    handover: &Handover,
    heirs: &[PublicKey],
    options: &InviteOptions,
    patience: Seconds,
    is_given_up: impl Fn() -> bool,
) -> Option<Destination> {
    let rendezvous = handover.rendezvous.as_ref()?;
    let old = &rendezvous.invite;
    let invites = Vec::from_iter([old.host].iter().chain(heirs).map(|&host| Invite { host, ..old.clone() }));
    let outage_ends = clock::now() + LONGEST_OUTAGE;
    loop {
        let error = match Call::place(invites.clone(), &options.at(rendezvous), patience, &is_given_up) {
            Ok(call) => return Some(Destination::Invite(call.invite())),
            Err(error) => error,
        };
        // With no relay, an invited player cannot tell whether the host has gone.
        let is_cut_off = error.is::<Unreachable>() && Tunnel::leads_to(handover.old_host);
        if !is_cut_off || clock::now() > outage_ends {
            // That host is alive, so nobody may take over. Joining it will tell the player why they cannot.
            return error.downcast().ok().map(|Withdrawn(invite)| Destination::Invite(invite));
        }
    }
}

/// Whether it is this machine that has gone, and not the host: it has no way there.
pub fn is_offline(handover: &Handover) -> bool {
    let has_no_network = || own_addresses::to_share(([0; 16], 0).into())[0].0 == Reach::ThisMachine;
    if Tunnel::leads_to(handover.old_host) {
        return has_no_network();
    }
    let is_elsewhere = !handover.old_host.ip().is_loopback();
    is_elsewhere && (own_addresses::own_address_towards(handover.old_host).is_err() || has_no_network())
}

/// Hosts the match, unless somebody else on the LAN does, or is about to with a better right. It takes two seconds.
pub fn take_over(
    handover: Handover,
    options: &InviteOptions,
    trace: &Trace,
    stop: &Stop,
    on_invite: impl Fn(&Invite) + Send + Sync + 'static,
) -> Result<Successor> {
    ensure!(!is_offline(&handover), "this machine is off the network, so the host may well be there still");
    let (mut hosting, bid) = Hosting::resume(&handover, trace)?;
    let is_outbid = (0..SEARCHES_FOR_RIVALS).any(|_| hosts_of(&handover).any(|rival| rival.advert.bid < bid));
    if is_outbid {
        drop(hosting);
        let winner = seek(&handover, options, HEIR_S_TURN, || stop.is_due());
        return winner.map(Successor::Other).context("somebody else began to host the match, and has gone again");
    }
    hosting.server.with(|host| host.set_bid(None));
    if let Some(rendezvous) = handover.rendezvous.as_ref().filter(|_| invite::IS_BUILT_IN) {
        hosting.invite_with(options.heir_key, rendezvous.invite.secret, &options.at(rendezvous), on_invite)?;
    }
    Ok(Successor::This(Box::new(hosting)))
}

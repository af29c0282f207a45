//! The host's side of the handshake, where strangers must cost nothing.
//!
//! Until an address has sent back a cookie, which proves that it can receive, it gets one hash of work, no memory, and
//! never more bytes than it sent.

use std::collections::HashMap;
use std::net::SocketAddr;

use blake2::Blake2sMac;
use blake2::digest::{KeyInit, Mac, consts::U16};
use snow::HandshakeState;

use super::cipher::Cipher;
use super::connection::PathToken;
use super::handshake::{self, Attempt, Cookie, PasswordExchange, Protocol, REQUEST_SIZE, Role, Step};
use super::{Household, RateLimit, Reason, Tunnel};
use crate::{Seconds, wire};

/// A cookie is good in the period that it was made in, and the next.
const COOKIE_PERIOD: Seconds = 10.0;
const HANDSHAKE_LIFE: Seconds = 8.0;
/// Also the limit on guessing a password. One that leads to a stay counts for nothing, so any number can share a router.
const HANDSHAKES_FOR_A_HOUSEHOLD: RateLimit = RateLimit::new(1.0, 12.0);
const SHORTEST_STAY: Seconds = 5.0;
const HANDSHAKES_IN_ALL: RateLimit = RateLimit::new(60.0, 160.0);

struct Handshake {
    /// Taken by the first confirmation, so that one handshake tests one password.
    noise: Option<HandshakeState>,
    /// Sent again when a request is repeated, since the answer may have been lost.
    answer: Vec<u8>,
    began: Seconds,
}

/// A guest who has completed the handshake.
pub struct Arrival {
    pub slot: u8,
    pub cipher: Cipher,
    pub greeting: Vec<u8>,
    pub round_trip: Seconds,
}

pub struct Answer {
    pub datagram: Vec<u8>,
    /// If this is the answer that lets them in.
    pub arrival: Option<Arrival>,
}

pub struct Gate {
    protocol: Protocol,
    /// Empty for none.
    pub password: String,
    secret: [u8; 32],
    handshakes: HashMap<(SocketAddr, Attempt), Handshake>,
    household_limits: HashMap<Household, RateLimit>,
    overall_limit: RateLimit,
    /// What a search on the LAN is told.
    pub advert: Option<Vec<u8>>,
}

impl Gate {
    pub fn new(protocol: Protocol, password: &str) -> Self {
        Self {
            protocol,
            password: password.to_owned(),
            secret: handshake::random(),
            handshakes: HashMap::new(),
            household_limits: HashMap::new(),
            overall_limit: HANDSHAKES_IN_ALL,
            advert: None,
        }
    }

    /// The answer to a datagram, if it deserves one. `find_slot` says whether the sender would be let in.
    pub fn answer(
        &mut self,
        from: SocketAddr,
        datagram: &[u8],
        now: Seconds,
        find_slot: impl FnOnce() -> Result<u8, Reason>,
    ) -> Option<Answer> {
        let envelope = self.protocol.read(datagram)?;
        let attempt = envelope.attempt;
        let is_padded = datagram.len() >= REQUEST_SIZE;
        if envelope.version != self.protocol.version {
            return is_padded.then(|| Answer { datagram: self.protocol.header(attempt), arrival: None });
        }
        let datagram = match envelope.step()? {
            Step::Hello { .. } if is_padded => {
                let cookie = self.cookie(from, &attempt, now);
                let has_password = !self.password.is_empty();
                self.protocol.write(attempt, &Step::Challenge { cookie, has_password })
            }
            Step::Search { .. } if is_padded && is_nearby(from) => {
                let found = self.protocol.write(attempt, &Step::Found { advert: self.advert.as_ref()? });
                Some(found).filter(|found| found.len() <= datagram.len())?
            }
            Step::Offer { cookie, spake } if self.is_genuine(&cookie, from, &attempt, now) => match find_slot() {
                Ok(_) => self.exchange_password(from, attempt, spake, now)?,
                Err(_) if self.handshakes.contains_key(&(from, attempt)) => return None,
                Err(reason) => self.protocol.write(attempt, &Step::Refuse(reason)),
            },
            Step::Confirm { noise } => return self.confirm(from, attempt, noise, now, find_slot),
            _ => return None,
        };
        Some(Answer { datagram, arrival: None })
    }

    fn exchange_password(
        &mut self,
        from: SocketAddr,
        attempt: Attempt,
        theirs: &[u8],
        now: Seconds,
    ) -> Option<Vec<u8>> {
        if let Some(handshake) = self.handshakes.get(&(from, attempt)) {
            return Some(handshake.answer.clone());
        }
        let household = counted_as(from);
        let mut limit = self.household_limits.get(&household).copied().unwrap_or(HANDSHAKES_FOR_A_HOUSEHOLD);
        if !(household.is_loopback() || limit.allow(now)) || !self.overall_limit.allow(now) {
            return None;
        }
        self.household_limits.insert(household, limit);

        let (exchange, ours) = PasswordExchange::start(&self.password, Role::Host);
        let noise = Some(exchange.finish(theirs, &self.protocol.header(attempt))?);
        let answer = self.protocol.write(attempt, &Step::Counteroffer { spake: &ours });
        self.handshakes.insert((from, attempt), Handshake { noise, answer: answer.clone(), began: now });
        Some(answer)
    }

    fn confirm(
        &mut self,
        from: SocketAddr,
        attempt: Attempt,
        message: &[u8],
        now: Seconds,
        find_slot: impl FnOnce() -> Result<u8, Reason>,
    ) -> Option<Answer> {
        let handshake = self.handshakes.get_mut(&(from, attempt))?;
        let mut arrival = None;
        if let Some(mut noise) = handshake.noise.take() {
            let greeting = handshake::read_noise(&mut noise, message).ok_or(Reason::WrongPassword);
            handshake.answer = match greeting.and_then(|greeting| Ok((greeting, find_slot()?))) {
                Ok((greeting, slot)) => {
                    let accept = handshake::write_noise(&mut noise, &[slot])?;
                    let cipher = Cipher::new(noise.into_stateless_transport_mode().ok()?, slot);
                    arrival = Some(Arrival { slot, cipher, greeting, round_trip: now - handshake.began });
                    self.protocol.write(attempt, &Step::Accept { noise: &accept })
                }
                Err(reason) => self.protocol.write(attempt, &Step::Refuse(reason)),
            };
        }
        if let Some(limit) = self.household_limits.get_mut(&counted_as(from)).filter(|_| arrival.is_some()) {
            limit.charge(-1.0, now);
        }
        Some(Answer { datagram: handshake.answer.clone(), arrival })
    }

    pub fn on_left(&mut self, address: SocketAddr, stay: Seconds, now: Seconds) {
        let household = counted_as(address);
        if stay < SHORTEST_STAY && !household.is_loopback() {
            self.household_limits.entry(household).or_insert(HANDSHAKES_FOR_A_HOUSEHOLD).charge(1.0, now);
        }
    }

    pub fn forget_expired(&mut self, now: Seconds) {
        self.handshakes.retain(|_, handshake| now - handshake.began < HANDSHAKE_LIFE);
        self.household_limits.retain(|_, limit| !limit.is_rested(now));
    }

    /// The cookie for a connected player's new address.
    pub fn path_token(&self, address: SocketAddr, now: Seconds) -> PathToken {
        *self.cookie(address, b"new path", now).first_chunk().expect("a cookie is longer than a token")
    }

    pub fn is_path_proved(&self, token: PathToken, address: SocketAddr, now: Seconds) -> bool {
        self.is_genuine(&token, address, b"new path", now)
    }

    fn cookie(&self, address: SocketAddr, attempt: &Attempt, now: Seconds) -> Cookie {
        self.mac(address, attempt, now).finalize().into_bytes().into()
    }

    fn is_genuine(&self, cookie: &[u8], address: SocketAddr, attempt: &Attempt, now: Seconds) -> bool {
        let made_at = |time| self.mac(address, attempt, time).verify_truncated_left(cookie).is_ok();
        made_at(now) || made_at(now - COOKIE_PERIOD)
    }

    fn mac(&self, address: SocketAddr, attempt: &Attempt, now: Seconds) -> Blake2sMac<U16> {
        let mac = Blake2sMac::new_from_slice(&self.secret).expect("BLAKE2s takes a key of 32 bytes");
        mac.chain_update(wire::encode(&(address, attempt, (now / COOKIE_PERIOD).floor() as i64)))
    }
}

/// Whose limit a handshake counts against. Nothing proves a home behind a tunnel, so all those share one.
fn counted_as(address: SocketAddr) -> Household {
    Household::of(if Tunnel::leads_to(address) { std::net::Ipv4Addr::UNSPECIFIED.into() } else { address.ip() })
}

/// Whether an address can only be on the host's own network. The internet is not told what is being played.
fn is_nearby(address: SocketAddr) -> bool {
    match address.ip() {
        std::net::IpAddr::V4(v4) => v4.is_private() || v4.is_link_local() || v4.is_loopback(),
        std::net::IpAddr::V6(v6) => v6.is_unique_local() || v6.is_unicast_link_local() || v6.is_loopback(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remembered(gate: &Gate) -> usize {
        gate.handshakes.len() + gate.household_limits.len()
    }

    #[test]
    fn only_an_address_that_has_sent_its_cookie_back_is_remembered_and_not_for_long() {
        let protocol = Protocol::new("toy", 1);
        let mut gate = Gate::new(protocol, "");
        let from = ([203, 0, 113, 1], 1000).into();
        let attempt = [1; 8];
        let (_, spake) = PasswordExchange::start("", Role::Guest);
        let padding = &[0; REQUEST_SIZE];
        let unproved = [
            Step::Hello { padding },
            Step::Search { padding },
            Step::Offer { cookie: [7; 16], spake: &spake },
            Step::Confirm { noise: padding },
        ];
        for step in unproved {
            gate.answer(from, &protocol.write(attempt, &step), 0.0, || Ok(0));
            assert_eq!(remembered(&gate), 0, "{step:?}");
        }

        let offer = Step::Offer { cookie: gate.cookie(from, &attempt, 0.0), spake: &spake };
        gate.answer(from, &protocol.write(attempt, &offer), 0.0, || Ok(0));
        assert_eq!(remembered(&gate), 2);
        gate.forget_expired(HANDSHAKE_LIFE);
        assert_eq!(remembered(&gate), 0);
    }
}

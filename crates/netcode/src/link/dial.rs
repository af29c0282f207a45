//! The guest's side of the handshake.

use std::net::SocketAddr;

use snow::HandshakeState;

use super::cipher::Cipher;
use super::handshake::{self, Attempt, PasswordExchange, Protocol, REQUEST_SIZE, Role, Step};
use super::{Datagram, Reason};
use crate::Seconds;

const RETRY_INTERVAL: Seconds = 0.1;
/// For each step of the handshake.
const PATIENCE: Seconds = 4.0;
/// A laptop that has woken may need this long to find its network again.
const PATIENCE_TO_RETURN: Seconds = 7.0;

#[derive(Default)]
enum Stage {
    #[default]
    Greeting,
    Offering(Box<PasswordExchange>),
    Confirming(Box<HandshakeState>),
}

pub struct Dial {
    protocol: Protocol,
    attempt: Attempt,
    pub password: String,
    pub greeting: Vec<u8>,
    /// A name can stand for several addresses. All are tried, and the first to answer stays.
    pub hosts: Vec<SocketAddr>,
    stage: Stage,
    /// The current step, repeated until it is answered.
    request: Vec<u8>,
    asked_at: Option<Seconds>,
    patience: Seconds,
    pub retry_at: Seconds,
    /// The quickest step so far. A slower one includes a retry.
    pub round_trip: Seconds,
}

impl Dial {
    pub fn new(protocol: Protocol, password: &str, greeting: Vec<u8>) -> Self {
        let attempt = handshake::random();
        Self {
            protocol,
            attempt,
            password: password.to_owned(),
            greeting,
            hosts: Vec::new(),
            stage: Stage::Greeting,
            request: protocol.write(attempt, &Step::Hello { padding: &[0; REQUEST_SIZE] }),
            asked_at: None,
            patience: PATIENCE,
            retry_at: 0.0,
            round_trip: PATIENCE,
        }
    }

    /// Another handshake with the same host.
    pub fn again(&self) -> Self {
        let fresh = Self::new(self.protocol, &self.password, self.greeting.clone());
        Self { hosts: self.hosts.clone(), patience: PATIENCE_TO_RETURN, ..fresh }
    }

    /// Whether the host may have taken us in already.
    pub fn is_confirming(&self) -> bool {
        matches!(self.stage, Stage::Confirming(_))
    }

    /// The requests that are due.
    pub fn update(&mut self, now: Seconds) -> Result<Vec<Datagram>, Reason> {
        if now - *self.asked_at.get_or_insert(now) > self.patience {
            return Err(Reason::NoAnswer);
        }
        if now < self.retry_at {
            return Ok(Vec::new());
        }
        self.retry_at = now + RETRY_INTERVAL;
        Ok(self.hosts.iter().map(|&host| (host, self.request.clone())).collect())
    }

    /// Returns the connection's cipher once the host has accepted.
    pub fn receive(&mut self, from: SocketAddr, datagram: &[u8], now: Seconds) -> Result<Option<Cipher>, Reason> {
        let Some(envelope) = self.protocol.read(datagram).filter(|envelope| envelope.attempt == self.attempt) else {
            return Ok(None);
        };
        if envelope.version != self.protocol.version {
            return Err(Reason::OtherVersion { ours: self.protocol.version, theirs: envelope.version });
        }
        let Some(step) = envelope.step() else { return Ok(None) };
        self.stage = match (std::mem::take(&mut self.stage), step) {
            (_, Step::Refuse(reason)) => return Err(reason),
            // Falling back to no password would let any impostor pass for the host.
            (Stage::Greeting, Step::Challenge { has_password, .. }) if has_password == self.password.is_empty() => {
                return Err(if has_password { Reason::PasswordNeeded } else { Reason::NoPassword });
            }
            (Stage::Greeting, Step::Challenge { cookie, .. }) => {
                self.hosts = vec![from];
                let (exchange, spake) = PasswordExchange::start(&self.password, Role::Guest);
                self.ask(&Step::Offer { cookie, spake: &spake }, now);
                Stage::Offering(Box::new(exchange))
            }
            (Stage::Offering(exchange), Step::Counteroffer { spake }) => {
                let mut noise =
                    exchange.finish(spake, &self.protocol.header(self.attempt)).ok_or(Reason::Misbehaved)?;
                let message = handshake::write_noise(&mut noise, &self.greeting).ok_or(Reason::Misbehaved)?;
                self.ask(&Step::Confirm { noise: &message }, now);
                Stage::Confirming(Box::new(noise))
            }
            (Stage::Confirming(mut noise), Step::Accept { noise: message }) => {
                if let Some(&[slot]) = handshake::read_noise(&mut noise, message).as_deref() {
                    let keys = noise.into_stateless_transport_mode().map_err(|_| Reason::Misbehaved)?;
                    return Ok(Some(Cipher::new(keys, slot)));
                }
                Stage::Confirming(noise)
            }
            (stage, _) => stage,
        };
        Ok(None)
    }

    fn ask(&mut self, step: &Step, now: Seconds) {
        if let Some(asked_at) = self.asked_at.take() {
            self.round_trip = self.round_trip.min(now - asked_at).max(0.0);
        }
        self.request = self.protocol.write(self.attempt, step);
        self.retry_at = now;
    }
}

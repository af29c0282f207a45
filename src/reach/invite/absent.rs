//! What a build without the `invite` feature has in its place.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use hindsight_netcode::Seconds;
use hindsight_netcode::link::Tunnel;

use super::{InviteOptions, InviteStatus, SecretKey};
use crate::session::{Invite, InviteSecret, PublicKey, Route};

const ABSENT: &str = "this build has no invites; build it with its default features, or use an address";

pub fn public_key(_: &InviteOptions) -> Option<PublicKey> {
    None
}

pub fn parse_url(_: &str) -> Result<String> {
    bail!(ABSENT)
}

pub fn read_certificates(_: &Path) -> Result<Vec<Vec<u8>>> {
    bail!(ABSENT)
}

pub enum Inviter {}

impl Inviter {
    pub fn start(
        _: &InviteOptions,
        _: SecretKey,
        _: InviteSecret,
        _: impl Fn(&InviteStatus),
    ) -> Result<(Self, Arc<Tunnel>)> {
        bail!(ABSENT)
    }

    pub fn status(&self) -> InviteStatus {
        match *self {}
    }

    pub fn renew(&self, _: &[SocketAddr]) {}
}

pub enum Call {}

impl Call {
    pub fn place(_: Vec<Invite>, _: &InviteOptions, _: Seconds, _: impl Fn() -> bool) -> Result<Self> {
        bail!(ABSENT)
    }

    pub fn invite(&self) -> Invite {
        match *self {}
    }

    pub fn tunnel(&self) -> (Arc<Tunnel>, SocketAddr) {
        match *self {}
    }

    pub fn route(&self) -> Option<Route> {
        match *self {}
    }

    pub fn set_secret(&self, _: InviteSecret) {}
}

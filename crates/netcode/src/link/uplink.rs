//! What the peers of one machine share. Those that are narrow at the same time most likely share its uplink.

use super::pacing::Pacer;
use crate::Seconds;

/// Turns come this much faster than the peers' rates add up to, so that the turns are no limit themselves.
const HEADROOM: f64 = 1.25;
const MAX_SLACK: Seconds = 0.1;
/// The share of its bytes that a peer gets through, and how many such peers are no accident.
const OVERFLOWING: f64 = 0.65;
const PEERS_TO_TELL: usize = 4;

#[derive(Default)]
pub struct Uplink {
    peers: usize,
    narrow_peers: usize,
    /// Of the narrow ones together.
    rate: f64,
    next_turn: Seconds,
    /// When a turn was last asked for, and how long before that. Time that passed unused in between may be made up for.
    asked_at: Seconds,
    slack: Seconds,
}

impl Uplink {
    pub fn survey<'a>(&mut self, pacers: impl Iterator<Item = &'a mut Pacer>) {
        let pacers = Vec::from_iter(pacers);
        let limits = || pacers.iter().filter_map(|pacer| pacer.share());
        self.peers = pacers.len();
        self.narrow_peers = limits().count();
        self.rate = limits().sum();
        let fair_rate = self.rate / self.narrow_peers.max(1) as f64;
        let bulk_limit = self.share_for_newcomer().unwrap_or(f64::MAX);
        let mut queues = Vec::from_iter(pacers.iter().map(|pacer| pacer.delay.queue()));
        queues.sort_by(f64::total_cmp);
        // From the upper half, since a latecomer may have taken some of the queue for its route.
        let queue = queues.get(3 * queues.len().saturating_sub(1) / 4).copied().unwrap_or(0.0);
        let is_overloaded = self.share_for_newcomer().is_some() && is_losing_most(&pacers);
        for pacer in pacers {
            pacer.window.is_uplink_overloaded = is_overloaded;
            pacer.set_shares(fair_rate, bulk_limit);
            pacer.uplink_rate = self.rate;
            pacer.is_in_a_crowd = self.narrow_peers >= PEERS_TO_TELL;
            pacer.delay.known_queue = queue;
        }
    }

    /// What a newcomer should start at, if the uplink seems full.
    pub fn share_for_newcomer(&self) -> Option<f64> {
        (2 * self.narrow_peers >= self.peers.max(1)).then(|| self.rate / (self.narrow_peers + 1) as f64)
    }

    /// Narrow peers take turns. If they all sent at once, the last would take the others for a queue.
    pub fn is_free(&mut self, now: Seconds) -> bool {
        if now > self.asked_at {
            self.slack = (now - self.asked_at).min(MAX_SLACK);
            self.asked_at = now;
        }
        self.narrow_peers < 2 || self.next_turn <= now
    }

    pub fn charge(&mut self, bytes: u64, now: Seconds) {
        if self.narrow_peers >= 2 {
            self.next_turn = self.next_turn.max(now - self.slack) + bytes as f64 / (HEADROOM * self.rate);
        }
    }
}

/// A queue that every peer has come to take for its route shows only by overflowing. One peer sends too little to tell.
fn is_losing_most(pacers: &[&mut Pacer]) -> bool {
    let trends = Vec::from_iter(pacers.iter().filter_map(|pacer| pacer.delay.trend(1.0)));
    let losing = trends.iter().filter(|trend| trend.passed < OVERFLOWING).count();
    losing >= PEERS_TO_TELL && 2 * losing >= trends.len()
}

//! The link emulator: delays, reorders and drops one client's datagrams, in real or virtual time.

use std::collections::VecDeque;

use super::Transmit;
use crate::Seconds;

/// Like a router's queue, it drops what does not fit.
const MAX_QUEUED: usize = 4096;

/// A bad link. The default is a perfect one. Jitter and loss apply to each direction by itself.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    /// The added round trip.
    pub lag: Seconds,
    /// Each datagram takes up to this much more or less, so some overtake others.
    pub jitter: Seconds,
    /// From 0 to 1.
    pub loss: f64,
    /// The mean length of a run of losses, in datagrams.
    pub burst: f64,
    /// The share of datagrams that arrive twice.
    pub duplicates: f64,
    /// The part of the lag that is spent on the way to the server.
    pub up_share: f64,
    /// Everything is held back for this long once a second, as Wi-Fi does when it scans.
    pub stall: Seconds,
}

impl Link {
    pub const PERFECT: Self = Self::new(0.0, 0.0, 0.0);
    pub const LAN: Self = Self::new(2.0, 0.0, 0.0);
    pub const BROADBAND: Self = Self::new(40.0, 2.0, 0.5);
    pub const WIFI: Self = Self::new(80.0, 10.0, 2.0);
    pub const FAR: Self = Self::new(250.0, 10.0, 2.0);
    pub const AWFUL: Self = Self { duplicates: 0.01, ..Self::new(300.0, 30.0, 10.0) };

    pub const fn new(lag_ms: f64, jitter_ms: f64, loss_percent: f64) -> Self {
        let (lag, jitter, loss) = (lag_ms / 1000.0, jitter_ms / 1000.0, loss_percent / 100.0);
        Self { lag, jitter, loss, burst: 1.0, duplicates: 0.0, up_share: 0.5, stall: 0.0 }
    }
}

impl Default for Link {
    fn default() -> Self {
        Self::PERFECT
    }
}

/// One direction of a link: datagrams in the order of their arrival.
#[derive(Default)]
pub struct Pipe {
    queue: VecDeque<(Seconds, Transmit)>,
    losing: bool,
}

impl Pipe {
    fn send(&mut self, transmit: Transmit, link: &Link, delay: Seconds, dice: &mut fastrand::Rng, now: Seconds) {
        let chance = match self.losing {
            _ if link.burst <= 1.0 || link.loss >= 1.0 => link.loss,
            true => 1.0 - 1.0 / link.burst,
            false => link.loss / (1.0 - link.loss) / link.burst,
        };
        self.losing = dice.f64() < chance;
        if self.losing || self.queue.len() >= MAX_QUEUED {
            return;
        }
        let twin = (dice.f64() < link.duplicates).then(|| transmit.clone());
        for copy in twin.into_iter().chain([transmit]) {
            let stalled = (link.stall - now.fract()).max(0.0);
            let due = now + stalled + (delay + (2.0 * dice.f64() - 1.0) * link.jitter).max(0.0);
            self.queue.insert(self.queue.partition_point(|(earlier, _)| *earlier <= due), (due, copy));
        }
    }

    pub fn arrived(&mut self, now: Seconds) -> Option<Transmit> {
        self.queue.pop_front_if(|(due, _)| *due <= now).map(|(_, transmit)| transmit)
    }
}

#[derive(Default)]
pub struct Emulator {
    pub link: Link,
    pub dice: fastrand::Rng,
    pub up: Pipe,
    pub down: Pipe,
}

impl Emulator {
    pub fn send_up(&mut self, transmit: Transmit, now: Seconds) {
        self.up.send(transmit, &self.link, self.link.lag * self.link.up_share, &mut self.dice, now);
    }

    pub fn send_down(&mut self, transmit: Transmit, now: Seconds) {
        self.down.send(transmit, &self.link, self.link.lag * (1.0 - self.link.up_share), &mut self.dice, now);
    }

    pub fn next_arrival(&self) -> Seconds {
        [&self.up, &self.down]
            .iter()
            .filter_map(|pipe| pipe.queue.front())
            .map(|(due, _)| *due)
            .fold(f64::MAX, f64::min)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_loses_and_delays_as_much_as_it_says() {
        for burst in [1.0, 4.0] {
            let link = Link { burst, ..Link::new(100.0, 10.0, 10.0) };
            let mut emulator = Emulator { link, dice: fastrand::Rng::with_seed(1), ..Emulator::default() };
            (0..4000).for_each(|_| emulator.send_up((([127, 0, 0, 1], 1).into(), Vec::new()), 0.0));
            let mut arrivals = |time| std::iter::from_fn(|| emulator.up.arrived(time)).count();
            assert_eq!(arrivals(0.0399), 0);
            assert!((3500..3700).contains(&arrivals(0.0601)));
            assert_eq!(arrivals(10.0), 0);
        }
    }
}

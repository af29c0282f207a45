//! Who counts as one visitor, and how often they may do a thing.

use std::net::{IpAddr, Ipv6Addr};

use crate::Seconds;

/// Those behind one router: an IPv4 address, or a public IPv6 network of 64 bits, since each home gets a whole one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Household(IpAddr);

impl Household {
    pub fn of(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            IpAddr::V6(v6) if !(v6.is_loopback() || v6.is_unique_local() || v6.is_unicast_link_local()) => {
                Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into()
            }
            other => other,
        })
    }

    /// The host's own machine, which no limit on one address applies to.
    pub fn is_loopback(self) -> bool {
        self.0.is_loopback()
    }
}

/// A token bucket.
#[derive(Debug, Clone, Copy)]
pub struct RateLimit {
    per_second: f64,
    burst: f64,
    /// When the bucket will be full again.
    rested_at: Seconds,
}

impl RateLimit {
    pub const fn new(per_second: f64, burst: f64) -> Self {
        Self { per_second, burst, rested_at: f64::MIN }
    }

    pub fn allow(&mut self, now: Seconds) -> bool {
        let rested_at = self.rested_at.max(now) + 1.0 / self.per_second;
        let allowed = rested_at - now <= self.burst / self.per_second + 1e-9;
        if allowed {
            self.rested_at = rested_at;
        }
        allowed
    }

    /// Takes one from the bucket even if it is empty, or with a negative `count`, puts one back.
    pub(super) fn charge(&mut self, count: f64, now: Seconds) {
        self.rested_at = self.rested_at.max(now) + count / self.per_second;
    }

    pub fn is_rested(&self, now: Seconds) -> bool {
        self.rested_at <= now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_allows_its_burst_and_then_its_rate() {
        let mut limit = RateLimit::new(2.0, 5.0);
        assert_eq!((0..100).filter(|_| limit.allow(10.0)).count(), 5);
        assert_eq!((0..100).filter(|_| limit.allow(11.0)).count(), 2);
    }

    #[test]
    fn a_public_ipv6_network_is_one_household() {
        let of = |text: &str| Household::of(text.parse().unwrap());
        assert_eq!(of("2001:db8::1"), of("2001:db8::ffff:2"));
        assert_ne!(of("2001:db8::1"), of("2001:db8:0:1::1"));
        assert_ne!(of("fd00::1"), of("fd00::2"));
        assert_eq!(of("::ffff:192.0.2.1"), of("192.0.2.1"));
    }
}

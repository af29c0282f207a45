//! Ticks, and how long one lasts.

use std::ops::{Add, RangeInclusive, Sub};

use serde::{Deserialize, Serialize};

use crate::wire::Truncated;

/// A moment on some machine's steady clock, or a length of time.
pub type Seconds = f64;

/// A step of the simulation. Tick `n` is due when the host's clock reads `n` intervals.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tick(pub i64);

impl Tick {
    /// Before every real tick, so that every cooldown counted from it has run out.
    pub const LONG_AGO: Self = Self(-1_000_000);
    /// Centuries away, and far enough from overflow that no sum needs a check.
    pub const LAST: Self = Self(1 << 42);

    pub fn truncated(self) -> Truncated {
        Truncated::of(self.0)
    }

    /// The tick that `truncated` stands for, given that it is near this one.
    pub fn nearest(self, truncated: Truncated) -> Self {
        Self(truncated.expand(self.0))
    }
}

impl Default for Tick {
    fn default() -> Self {
        Self::LONG_AGO
    }
}

impl Add<i64> for Tick {
    type Output = Self;
    fn add(self, ticks: i64) -> Self {
        Self(self.0 + ticks)
    }
}

impl Sub<i64> for Tick {
    type Output = Self;
    fn sub(self, ticks: i64) -> Self {
        Self(self.0 - ticks)
    }
}

impl Sub for Tick {
    type Output = i64;
    fn sub(self, earlier: Self) -> i64 {
        self.0 - earlier.0
    }
}

/// Ticks a second.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u16")]
pub struct TickRate(u16);

impl TickRate {
    pub const RANGE: RangeInclusive<u16> = 20..=240;

    /// # Panics
    /// Outside [`TickRate::RANGE`].
    pub fn new(hz: u16) -> Self {
        hz.try_into().unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn hz(self) -> u16 {
        self.0
    }

    pub fn interval(self) -> Seconds {
        self.seconds(1)
    }

    pub fn seconds(self, ticks: i64) -> Seconds {
        ticks as f64 / f64::from(self.0)
    }

    /// The whole number of ticks that lasts closest to `seconds`.
    pub fn ticks(self, seconds: Seconds) -> i64 {
        (seconds * f64::from(self.0) + 0.5) as i64
    }

    /// The length of a cooldown that begins at `start`. If `seconds` is no whole number of ticks, some in a row are a
    /// tick longer than others, so that they keep their length on average.
    pub fn cooldown(self, start: Tick, seconds: Seconds) -> i64 {
        let length = (seconds * f64::from(self.0)).max(1.0);
        // Imagine cooldowns end to end from tick 0, and take the length of the one that `start` is in.
        let begins = |count: f64| (count * length + 0.5).floor();
        let count = ((start.0 as f64 + 0.5) / length).ceil() - 1.0;
        if (length - length.round()).abs() < 1e-9 {
            length.round() as i64
        } else {
            (begins(count + 1.0) - begins(count)) as i64
        }
    }

    pub fn time_of(self, tick: Tick) -> Seconds {
        self.seconds(tick.0)
    }

    /// The last tick that is due at `time`.
    pub fn tick_at(self, time: Seconds) -> Tick {
        // Rounding must not put a tick's own time just before that tick.
        Tick((time * f64::from(self.0) + 1e-5).floor() as i64)
    }
}

impl TryFrom<u16> for TickRate {
    type Error = &'static str;
    fn try_from(hz: u16) -> Result<Self, Self::Error> {
        if Self::RANGE.contains(&hz) { Ok(Self(hz)) } else { Err("the tick rate must be from 20 to 240") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cooldowns_in_a_row_keep_their_length_to_within_two_ticks_at_every_rate() {
        for rate in TickRate::RANGE.map(TickRate::new) {
            for (seconds, first) in [(0.15, 7), (0.55, 1 << 33), (1.2, -1000)] {
                let last = (0..200).fold(Tick(first), |start, _| start + rate.cooldown(start, seconds));
                let error = rate.seconds(last.0 - first) - 200.0 * seconds;
                assert!(error.abs() < 2.0 * rate.interval(), "{rate:?}, {seconds}: {error}");
            }
        }
    }
}

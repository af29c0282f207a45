//! What guards a link while its delay tells nothing: before the first reports come, or when they stop.

use super::queue_delay::QueueDelay;
use crate::Seconds;

/// Until the link has shown what it carries, so many bytes may be on their way with no word of them.
const FIRST_SIZE: f64 = 3000.0;
/// After that, this many times what it delivers in a round trip and the wait for a report.
const GROWTH: f64 = 3.0;
const REPORT_WAIT: Seconds = 0.15;
/// With a full window, one goes this often all the same, to be reported on.
const PROBE_INTERVAL: Seconds = 0.2;
/// A link is on trial for this long.
const TRIAL_TIME: Seconds = 4.0;
/// No link that is worth playing on lets so little pass by chance. Its queue was full before it was first measured.
const HOPELESS_SHARE: f64 = 0.55;
const DATAGRAMS_TO_TELL: u64 = 40;
const LOSSY: f32 = 0.02;
const LOSS_MEMORY: Seconds = 20.0;

pub struct Window {
    size: f64,
    trial_began: Seconds,
    last_lossy: Seconds,
    pub last_sent: Seconds,
    /// What a new link delivers, in bytes a second, if that is far less than it is sent.
    pub overloaded_at: Option<f64>,
    /// The same, of this machine's peers together, new or not.
    pub is_uplink_overloaded: bool,
}

impl Window {
    pub fn new(now: Seconds) -> Self {
        Self {
            size: FIRST_SIZE,
            trial_began: now,
            last_lossy: f64::MIN,
            last_sent: now,
            overloaded_at: None,
            is_uplink_overloaded: false,
        }
    }

    pub fn on_feedback(&mut self, delay: &QueueDelay, loss: f32, is_narrow: bool, now: Seconds) {
        // A link that has just been narrow is not taken for wide on trust.
        if is_narrow {
            self.trial_began = now;
        }
        if loss > LOSSY {
            self.last_lossy = now;
        }
        let Some(trend) = delay.trend(1.0) else { return };
        self.size = FIRST_SIZE.max(GROWTH * trend.delivered * (delay.base_round_trip() + REPORT_WAIT));
        let is_overloaded =
            self.is_on_trial(now) && trend.datagrams >= DATAGRAMS_TO_TELL && trend.passed < HOPELESS_SHARE;
        self.overloaded_at = (self.is_uplink_overloaded || (is_overloaded && !is_narrow)).then_some(trend.delivered);
    }

    pub fn is_full(&self, delay: &QueueDelay, now: Seconds) -> bool {
        // On a link that loses datagrams, a run of lost reports looks the same.
        let is_telling = self.is_on_trial(now) || now - self.last_lossy > LOSS_MEMORY;
        is_telling && delay.in_flight() as f64 > self.size && now - self.last_sent < PROBE_INTERVAL
    }

    fn is_on_trial(&self, now: Seconds) -> bool {
        now - self.trial_began < TRIAL_TIME
    }
}

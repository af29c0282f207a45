//! The one place that reads the real time.

use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use crate::Seconds;

static ORIGIN: LazyLock<(Instant, Seconds)> = LazyLock::new(|| {
    #[cfg(windows)]
    ask_for_fine_timers();
    (Instant::now(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64())
});

/// Seconds since this was first asked.
pub fn now() -> Seconds {
    ORIGIN.0.elapsed().as_secs_f64()
}

pub fn to_unix(time: Seconds) -> Seconds {
    ORIGIN.1 + time
}

pub fn sleep_until(time: Seconds) {
    std::thread::sleep(Duration::from_secs_f64((time - now()).max(0.0)));
}

/// Windows otherwise rounds every wait on a socket up to 15.6 ms, which is two ticks.
#[cfg(windows)]
fn ask_for_fine_timers() {
    #[link(name = "winmm")]
    unsafe extern "system" {
        safe fn timeBeginPeriod(milliseconds: u32) -> u32;
    }
    timeBeginPeriod(1);
}

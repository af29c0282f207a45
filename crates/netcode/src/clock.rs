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
    use std::ffi::c_void;

    const PROCESS_POWER_THROTTLING: i32 = 4;
    #[link(name = "winmm")]
    unsafe extern "system" {
        safe fn timeBeginPeriod(milliseconds: u32) -> u32;
    }
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn GetCurrentProcess() -> *mut c_void;
        fn SetProcessInformation(process: *mut c_void, class: i32, state: *const Throttling, size: u32) -> i32;
    }
    timeBeginPeriod(1);
    for state in &Throttling::OPT_OUTS {
        // SAFETY: the state has the layout and the size that this class asks for.
        unsafe {
            SetProcessInformation(GetCurrentProcess(), PROCESS_POWER_THROTTLING, state, size_of_val(state) as u32)
        };
    }
}

/// `PROCESS_POWER_THROTTLING_STATE`. Windows 11 throttles a program whose window is covered, and ignores its wish for
/// fine timers. A bit that is in `control` and not in `state` turns that kind of throttling off.
#[cfg(windows)]
#[repr(C)]
struct Throttling {
    version: u32,
    control: u32,
    state: u32,
}

#[cfg(windows)]
impl Throttling {
    const EXECUTION_SPEED: u32 = 0x1;
    const IGNORE_TIMER_RESOLUTION: u32 = 0x4;
    /// Each call replaces the last. Windows 10 knows no timer bit and refuses the second, which leaves it the first.
    const OPT_OUTS: [Self; 2] = [
        Self { version: 1, control: Self::EXECUTION_SPEED, state: 0 },
        Self { version: 1, control: Self::EXECUTION_SPEED | Self::IGNORE_TIMER_RESOLUTION, state: 0 },
    ];
}

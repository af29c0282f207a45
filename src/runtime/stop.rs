//! When a run should end: on Ctrl-C, on SIGTERM, or after `--seconds`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hindsight_netcode::Seconds;
use hindsight_netcode::clock;

#[derive(Clone)]
pub struct Stop {
    asked: Arc<AtomicBool>,
    deadline: Seconds,
}

impl Stop {
    /// Takes over the signals, so that a run that they end still says goodbye to its peers.
    pub fn install(seconds: Option<Seconds>) -> anyhow::Result<Self> {
        let stop = Self { asked: Arc::default(), deadline: seconds.map_or(f64::MAX, |seconds| clock::now() + seconds) };
        let handle = stop.clone();
        keeping_background_runs_alive(|| ctrlc::set_handler(move || handle.ask()))?;
        #[cfg(windows)]
        windows::hold_closing_console(stop.clone());
        Ok(stop)
    }

    pub fn ask(&self) {
        self.asked.store(true, Ordering::Relaxed);
    }

    pub fn is_due(&self) -> bool {
        self.asked.load(Ordering::Relaxed) || clock::now() >= self.deadline
    }

    /// Sleeps for a short while, and says whether to carry on.
    pub fn idle_briefly(&self) -> bool {
        if !self.is_due() {
            clock::sleep_until(clock::now() + 0.2);
        }
        !self.is_due()
    }
}

/// `nohup` has told the process to ignore a hang-up, which `install` would undo. And a server started with `&` must
/// not be suspended for using its console.
#[cfg(unix)]
fn keeping_background_runs_alive<T>(install: impl FnOnce() -> T) -> T {
    // SAFETY: ignoring a signal runs no code of ours.
    let ignore = |signal| unsafe { libc::signal(signal, libc::SIG_IGN) };
    let is_nohup = ignore(libc::SIGHUP) == libc::SIG_IGN;
    let installed = install();
    if is_nohup {
        ignore(libc::SIGHUP);
    }
    ignore(libc::SIGTTIN);
    ignore(libc::SIGTTOU);
    installed
}

#[cfg(not(unix))]
fn keeping_background_runs_alive<T>(install: impl FnOnce() -> T) -> T {
    install()
}

/// When its console is closed, Windows ends a program as soon as the handler returns, with no time for goodbyes.
#[cfg(any(windows, test))]
mod windows {
    use std::time::Duration;

    use super::Stop;

    /// `CTRL_CLOSE_EVENT`. Logging off and shutting down have the numbers above it, and Ctrl-C and Ctrl-Break below.
    const CLOSE: u32 = 2;
    /// Windows waits no longer. The program ends sooner, by itself.
    const GRACE: Duration = Duration::from_secs(5);

    /// How long the handler of an event has to keep Windows waiting.
    fn handle(event: u32, stop: &Stop) -> Duration {
        stop.ask();
        if event >= CLOSE { GRACE } else { Duration::ZERO }
    }

    #[cfg(windows)]
    pub fn hold_closing_console(stop: Stop) {
        static STOP: std::sync::OnceLock<Stop> = std::sync::OnceLock::new();
        #[link(name = "kernel32")]
        unsafe extern "system" {
            safe fn SetConsoleCtrlHandler(handler: extern "system" fn(u32) -> i32, adds: i32) -> i32;
        }
        extern "system" fn handler(event: u32) -> i32 {
            if let Some(stop) = STOP.get() {
                std::thread::sleep(handle(event, stop));
            }
            1
        }
        STOP.get_or_init(|| stop);
        // The handler that is added last is called first.
        SetConsoleCtrlHandler(handler, 1);
    }

    #[test]
    fn closing_the_console_asks_the_run_to_end_and_waits_for_that() {
        for (event, waits) in [(0, false), (1, false), (2, true), (5, true), (6, true)] {
            let stop = Stop { asked: Default::default(), deadline: f64::MAX };
            assert_eq!((handle(event, &stop) == GRACE, stop.is_due()), (waits, true));
        }
    }
}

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
/// not be suspended for reading its console.
#[cfg(unix)]
fn keeping_background_runs_alive<T>(install: impl FnOnce() -> T) -> T {
    // SAFETY: ignoring a signal runs no code of ours.
    let ignore = |signal| unsafe { libc::signal(signal, libc::SIG_IGN) };
    let (is_nohup, installed) = (ignore(libc::SIGHUP) == libc::SIG_IGN, install());
    if is_nohup {
        ignore(libc::SIGHUP);
    }
    ignore(libc::SIGTTIN);
    installed
}

#[cfg(not(unix))]
fn keeping_background_runs_alive<T>(install: impl FnOnce() -> T) -> T {
    install()
}

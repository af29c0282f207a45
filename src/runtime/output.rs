//! Everything that a running match writes goes through here. A terminal may be paused, a pipe full and a disk slow, so
//! each output has a thread of its own, and nothing else ever waits for it.

use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, LazyLock, OnceLock};

use hindsight_netcode::{Seconds, clock};

/// Some twenty seconds of a trace. Any more are dropped.
const MAX_WAITING_LINES: usize = 8192;
/// How long a program that is ending waits for a slow reader.
const PATIENCE: Seconds = 1.0;

pub static STDOUT: LazyLock<Output> = LazyLock::new(|| Output::start("the console", || Ok(io::stdout())));
pub static STDERR: LazyLock<Output> = LazyLock::new(|| Output::start("the log", || Ok(io::stderr())));

struct Progress {
    name: &'static str,
    waiting: AtomicUsize,
    lost: AtomicUsize,
    failure: OnceLock<String>,
}

/// Clones write to the same place.
#[derive(Clone)]
pub struct Output {
    lines: SyncSender<Vec<u8>>,
    progress: Arc<Progress>,
}

impl Output {
    /// `open` runs once there is a first line.
    pub fn start<W: Write>(name: &'static str, open: impl FnOnce() -> io::Result<W> + Send + 'static) -> Self {
        let (lines, waiting) = mpsc::sync_channel::<Vec<u8>>(MAX_WAITING_LINES);
        let progress = Arc::new(Progress { name, waiting: 0.into(), lost: 0.into(), failure: OnceLock::new() });
        let shared = progress.clone();
        std::thread::spawn(move || {
            let Ok(first) = waiting.recv() else { return };
            let mut writer = open().map_err(|error| error.to_string());
            for line in [first].into_iter().chain(waiting) {
                let write = |writer: &mut W| writer.write_all(&line).and_then(|()| writer.flush());
                let written = writer.as_mut().map_err(|cause| cause.clone());
                if let Err(cause) = written.and_then(|writer| write(writer).map_err(|error| error.to_string())) {
                    shared.lose(shared.failure.get_or_init(|| cause));
                }
                shared.waiting.fetch_sub(1, Ordering::Relaxed);
            }
        });
        Self { lines, progress }
    }

    pub fn say(&self, words: &str) {
        self.send(format!("{words}\n").into_bytes());
    }

    pub fn send(&self, line: Vec<u8>) {
        self.progress.waiting.fetch_add(1, Ordering::Relaxed);
        if self.lines.try_send(line).is_err() {
            self.progress.waiting.fetch_sub(1, Ordering::Relaxed);
            self.progress.lose("its reader has fallen behind");
        }
    }

    /// Why a write has failed, if one has.
    pub fn failure(&self) -> Option<&str> {
        self.progress.failure.get().map(String::as_str)
    }

    /// Waits a moment for the last lines, and returns how many were never written.
    pub fn finish(&self) -> usize {
        let waiting = || self.progress.waiting.load(Ordering::Relaxed);
        let give_up = clock::now() + PATIENCE;
        while waiting() > 0 && clock::now() < give_up {
            clock::sleep_until(clock::now() + 0.002);
        }
        waiting() + self.progress.lost.load(Ordering::Relaxed)
    }
}

impl Progress {
    fn lose(&self, cause: &str) {
        if self.lost.fetch_add(1, Ordering::Relaxed) == 0 && self.name != STDERR.progress.name {
            log::warn!("Lines of {} are being lost: {cause}", self.name);
        }
    }
}

/// For the logger, which writes a line at a time.
impl Write for Output {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.send(line.to_vec());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

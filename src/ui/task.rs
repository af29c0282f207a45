//! Slow work, on a thread of its own so that the window stays alive.

use std::sync::Arc;
use std::thread::JoinHandle;

pub struct Task<T>(Option<(JoinHandle<T>, Arc<()>)>);

impl<T: Send + 'static> Task<T> {
    pub const IDLE: Self = Self(None);

    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::start_with(|_| work())
    }

    /// The work is given a way to ask whether the task has been dropped.
    pub fn start_with(work: impl FnOnce(&(dyn Fn() -> bool + Sync)) -> T + Send + 'static) -> Self {
        let alive = Arc::new(());
        let watched = Arc::downgrade(&alive);
        Self(Some((std::thread::spawn(move || work(&|| watched.strong_count() == 0)), alive)))
    }

    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    /// The result, once. Until then, the window keeps being drawn.
    pub fn poll(&mut self, ui: &egui::Ui) -> Option<T> {
        if self.is_running() {
            ui.ctx().request_repaint_after_secs(0.03);
        }
        let (thread, _) = self.0.take_if(|(thread, _)| thread.is_finished())?;
        thread.join().ok()
    }
}

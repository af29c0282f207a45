//! Runs an endpoint on a thread of its own, so that its ticks and packets wait for no window.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::JoinHandle;

use super::clock;
use crate::Seconds;
use crate::transport::{Endpoint, Socket};

/// An idle thread looks this often at whether it should end.
const LONGEST_WAIT: Seconds = 0.1;

pub struct Running<E> {
    endpoint: Arc<Mutex<E>>,
    stopping: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl<E: Endpoint + Send + 'static> Running<E> {
    /// `each_turn` runs after every update. Dropping the result closes the endpoint, and ends the thread.
    pub fn spawn(endpoint: E, mut socket: Socket, mut each_turn: impl FnMut(&mut E, Seconds) + Send + 'static) -> Self {
        let (endpoint, stopping) = (Arc::new(Mutex::new(endpoint)), Arc::new(AtomicBool::new(false)));
        let (shared, stop) = (endpoint.clone(), stopping.clone());
        let thread = std::thread::spawn(move || {
            loop {
                let mut endpoint = lock(&shared);
                let (now, is_last) = (clock::now(), stop.load(Ordering::Relaxed));
                let has_read = socket.read(&mut *endpoint, now);
                endpoint.update(now);
                if is_last {
                    endpoint.close(now);
                }
                each_turn(&mut endpoint, now);
                socket.flush(&mut *endpoint);
                if is_last {
                    return;
                }
                let (wake_at, read_interval) = (endpoint.next_wake(now), endpoint.read_interval());
                drop(endpoint);
                if has_read || now + read_interval >= wake_at {
                    clock::sleep_until(wake_at.min(now + read_interval));
                }
                while clock::now() < wake_at && !stop.load(Ordering::Relaxed) {
                    if socket.wait((wake_at - clock::now()).min(LONGEST_WAIT)) {
                        break;
                    }
                }
            }
        });
        Self { endpoint, stopping, thread: Some(thread) }
    }

    /// Lends the endpoint, with the time. Its thread waits meanwhile, so be brief: never draw in here.
    pub fn with<T>(&self, visit: impl FnOnce(&mut E, Seconds) -> T) -> T {
        visit(&mut lock(&self.endpoint), clock::now())
    }
}

impl<E> Drop for Running<E> {
    fn drop(&mut self) {
        self.stopping.store(true, Ordering::Relaxed);
        drop(self.thread.take().map(JoinHandle::join));
    }
}

fn lock<E>(endpoint: &Mutex<E>) -> MutexGuard<'_, E> {
    endpoint.lock().expect("the network thread has not panicked")
}

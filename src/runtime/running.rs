//! Runs an endpoint on a thread of its own, so that its ticks and packets wait for no window.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::JoinHandle;

use super::clock;
use crate::Seconds;
use crate::transport::{Endpoint, Socket};

pub struct Running<E> {
    endpoint: Arc<Mutex<E>>,
    stopping: Arc<AtomicBool>,
    wake: Box<dyn Fn() + Send + Sync>,
    thread: Option<JoinHandle<()>>,
}

impl<E: Endpoint + Send + 'static> Running<E> {
    /// `each_turn` runs after every update. Dropping the result closes the endpoint, and ends the thread.
    pub fn spawn(endpoint: E, mut socket: Socket, mut each_turn: impl FnMut(&mut E, Seconds) + Send + 'static) -> Self {
        let (endpoint, stopping) = (Arc::new(Mutex::new(endpoint)), Arc::new(AtomicBool::new(false)));
        let (shared, stop, wake) = (endpoint.clone(), stopping.clone(), Box::new(socket.waker()));
        let thread = std::thread::spawn(move || {
            loop {
                let mut endpoint = lock(&shared);
                let (now, is_last) = (clock::now(), stop.load(Ordering::Relaxed));
                socket.exchange(&mut *endpoint, now);
                if is_last {
                    endpoint.close(now);
                }
                each_turn(&mut endpoint, now);
                socket.flush(&mut *endpoint);
                if is_last {
                    return;
                }
                let wake_at = endpoint.next_wake(now);
                drop(endpoint);
                socket.wait(wake_at - clock::now());
            }
        });
        Self { endpoint, stopping, wake, thread: Some(thread) }
    }

    /// Lends the endpoint, with the time. Its thread waits meanwhile, so be brief: never draw in here.
    pub fn with<T>(&self, visit: impl FnOnce(&mut E, Seconds) -> T) -> T {
        visit(&mut lock(&self.endpoint), clock::now())
    }
}

impl<E> Drop for Running<E> {
    fn drop(&mut self) {
        self.stopping.store(true, Ordering::Relaxed);
        (self.wake)();
        drop(self.thread.take().map(JoinHandle::join));
    }
}

fn lock<E>(endpoint: &Mutex<E>) -> MutexGuard<'_, E> {
    endpoint.lock().expect("the network thread has not panicked")
}

//! The thread that iroh runs on, so that nothing else has to be asynchronous or to wait for it.

use std::sync::{Mutex, MutexGuard};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::Result;
use iroh::Endpoint;
use iroh::endpoint::Builder;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

/// Closing drops what has not been sent, such as the game's goodbye.
const TIME_TO_FLUSH: Duration = Duration::from_millis(50);
const TIME_TO_CLOSE: Duration = Duration::from_millis(150);

/// Dropping it closes the endpoint, which takes a fifth of a second at most.
pub struct Worker {
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    pub fn start(builder: Builder, work: impl AsyncFnOnce(Result<&Endpoint>) + Send + 'static) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (stop, stopped) = oneshot::channel();
        let run = async move || {
            let endpoint = match builder.bind().await {
                Ok(endpoint) => endpoint,
                Err(error) => return work(Err(anyhow::Error::new(error).context("cannot open a socket"))).await,
            };
            let flushed = async {
                drop(stopped.await);
                sleep(TIME_TO_FLUSH).await;
            };
            tokio::select! {
                () = work(Ok(&endpoint)) => {}
                () = flushed => {}
            }
            drop(timeout(TIME_TO_CLOSE, endpoint.close()).await);
        };
        let thread = std::thread::spawn(move || {
            runtime.block_on(run());
            runtime.shutdown_background();
        });
        Ok(Self { stop: Some(stop), thread: Some(thread) })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop = None;
        drop(self.thread.take().map(JoinHandle::join));
    }
}

pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

//! Counts the open calls of a connection, to tell when it is idle.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};

use super::peer::Peer;

/// The calls of one connection.
pub(crate) struct OpenCalls {
    pub(crate) peer: Peer,
    /// How many are open, and when the last one ended.
    calls: Mutex<(usize, Instant)>,
    has_had_any: AtomicBool,
}

impl OpenCalls {
    pub(crate) fn new(peer: Peer) -> Self {
        Self { peer, calls: Mutex::new((0, Instant::now())), has_had_any: AtomicBool::new(false) }
    }

    pub(crate) fn has_had_any(&self) -> bool {
        self.has_had_any.load(Relaxed)
    }

    fn calls(&self) -> MutexGuard<'_, (usize, Instant)> {
        self.calls.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Drives the connection, but while it has several calls open, from the back of the run queue.
    ///
    /// tokio would run it straight after the first call that has an answer to write. This way the
    /// other calls that are ready go first, and their answers share one system call. 50,000 small
    /// calls take the server 0.75 s of CPU this way, and 1.08 s without.
    pub(crate) async fn batch_writes<F: Future>(&self, mut connection: Pin<&mut F>) -> F::Output {
        let mut has_waited = false;
        poll_fn(|cx| {
            if std::mem::take(&mut has_waited) || self.calls().0 <= 1 {
                return connection.as_mut().poll(cx);
            }
            has_waited = true;
            cx.waker().wake_by_ref();
            Poll::Pending
        })
        .await
    }

    /// Resolves once no call has been open for `time`. It looks and sleeps, so calls wake nothing.
    pub(crate) async fn idle_for(&self, time: Duration) {
        loop {
            let (open, last_ended) = *self.calls();
            match open {
                0 if last_ended.elapsed() >= time => return,
                0 => sleep_until(last_ended + time).await,
                _ => sleep(time).await,
            }
        }
    }
}

/// A request extension that keeps its connection from being idle.
pub(crate) struct OpenCallGuard(Arc<OpenCalls>);

impl OpenCallGuard {
    pub(crate) fn new(open_calls: &Arc<OpenCalls>) -> Self {
        open_calls.calls().0 += 1;
        open_calls.has_had_any.store(true, Relaxed);
        Self(Arc::clone(open_calls))
    }

    pub(crate) fn peer(&self) -> &Peer {
        &self.0.peer
    }
}

impl Clone for OpenCallGuard {
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}

impl Drop for OpenCallGuard {
    fn drop(&mut self) {
        let mut calls = self.0.calls();
        *calls = (calls.0 - 1, Instant::now());
    }
}

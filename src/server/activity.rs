//! Which connections have calls open.

use std::future::poll_fn;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};

/// The calls of one connection.
pub(super) struct Activity {
    pub(super) peer: SocketAddr,
    /// How many are open, and when the last one ended.
    calls: Mutex<(usize, Instant)>,
}

impl Activity {
    pub(super) fn new(peer: SocketAddr) -> Self {
        Self { peer, calls: Mutex::new((0, Instant::now())) }
    }

    fn calls(&self) -> MutexGuard<'_, (usize, Instant)> {
        self.calls.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Drives the connection, but while it has several calls open, from the back of the run queue.
    ///
    /// tokio would run it straight after the first call that has an answer to write. This way the
    /// other calls that are ready go first, and their answers share one system call.
    pub(super) async fn after_its_calls<F: Future>(
        &self,
        mut connection: Pin<&mut F>,
    ) -> F::Output {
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
    pub(super) async fn idle_for(&self, time: Duration) {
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
pub(super) struct Visit(Arc<Activity>);

impl Visit {
    pub(super) fn new(activity: &Arc<Activity>) -> Self {
        activity.calls().0 += 1;
        Self(Arc::clone(activity))
    }

    pub(super) fn peer(&self) -> SocketAddr {
        self.0.peer
    }
}

impl Clone for Visit {
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        let mut calls = self.0.calls();
        *calls = (calls.0 - 1, Instant::now());
    }
}

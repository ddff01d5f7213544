//! Who is at the other end of a connection, and how many calls it has open.

use std::future::poll_fn;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};

use crate::server::pool::Share;

pub(crate) struct Peer {
    pub(crate) address: SocketAddr,
    /// The names in its certificate, under mutual TLS.
    pub(crate) identity: Option<String>,
    pub(crate) share: Arc<Share>,
    /// How many calls are open, and when the last one ended.
    calls: Mutex<(usize, Instant)>,
    has_called: AtomicBool,
}

impl Peer {
    pub(crate) fn new(address: SocketAddr, identity: Option<String>) -> Self {
        let (calls, has_called) = (Mutex::new((0, Instant::now())), AtomicBool::new(false));
        Self { address, identity, share: Arc::default(), calls, has_called }
    }

    pub(crate) fn has_called(&self) -> bool {
        self.has_called.load(Relaxed)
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
pub(crate) struct OpenCallGuard(Arc<Peer>);

impl OpenCallGuard {
    pub(crate) fn new(peer: &Arc<Peer>) -> Self {
        peer.calls().0 += 1;
        peer.has_called.store(true, Relaxed);
        Self(Arc::clone(peer))
    }

    pub(crate) fn peer(&self) -> &Peer {
        &self.0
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

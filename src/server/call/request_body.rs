//! A request on its way in: measured, counted against the pool and watched for stalls.

use std::error::Error as _;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use http_body::{Body as _, Frame};
use tonic::Status;
use tonic::body::Body;

use crate::server::grpc::{FrameCounter, SMALL_MESSAGE};
use crate::server::pool::Account;
use crate::server::transport::stall;

/// How much of a refused request is read, at most, and for how long.
const DRAIN_BYTES: usize = 16 << 20;
const DRAIN_TIME: Duration = Duration::from_secs(1);

pub(super) struct RequestBody {
    inner: Body,
    frames: FrameCounter,
    stats: Arc<UploadStats>,
    account: Arc<Account>,
    has_ended: bool,
}

/// What the call knows of its upload, which tonic takes away.
#[derive(Default)]
pub(super) struct UploadStats {
    pub(super) bytes: AtomicU64,
    pub(super) announced_bytes: AtomicU64,
    /// Whether the client cancelled or went away, which tonic takes for a malformed request.
    pub(super) is_abandoned: AtomicBool,
    /// The rest of the body, if tonic gave up on it.
    unread: Mutex<Option<Body>>,
}

impl UploadStats {
    /// Discards the rest of a refused request. To answer before its end, HTTP/2 resets the stream,
    /// and some proxies then pass on the reset and not the answer.
    pub(super) async fn drain(&self) {
        let Some(mut body) = self.unread.lock().ok().and_then(|mut body| body.take()) else {
            return;
        };
        stall::client_moved();
        let discard = async {
            let mut bytes = 0;
            while bytes < DRAIN_BYTES
                && let Some(Ok(frame)) = poll_fn(|cx| Pin::new(&mut body).poll_frame(cx)).await
            {
                bytes += frame.data_ref().map_or(0, Bytes::len);
            }
        };
        _ = tokio::time::timeout(DRAIN_TIME, discard).await;
    }
}

impl RequestBody {
    pub(super) fn new(inner: Body, stats: Arc<UploadStats>, account: Arc<Account>) -> Self {
        Self { inner, frames: FrameCounter::default(), stats, account, has_ended: false }
    }

    /// tonic allocates for a whole message as soon as it has read the length and found it allowed.
    fn count_memory(&self) -> Result<(), Status> {
        match self.frames.expected_bytes() {
            bytes if bytes <= SMALL_MESSAGE as u64 => Ok(()),
            bytes => self.account.hold_request(bytes).map_err(|error| self.account.status(error)),
        }
    }
}

impl Drop for RequestBody {
    fn drop(&mut self) {
        if !self.has_ended
            && let Ok(mut unread) = self.stats.unread.lock()
        {
            *unread = Some(std::mem::take(&mut self.inner));
        }
    }
}

impl http_body::Body for RequestBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        self.count_memory()?;
        let Poll::Ready(polled) = Pin::new(&mut self.inner).poll_frame(cx) else {
            stall::await_client();
            return Poll::Pending;
        };
        self.has_ended = !matches!(polled, Some(Ok(_)));
        match &polled {
            Some(Ok(frame)) => {
                self.frames.add(frame.data_ref().map_or(&[], |data| data));
                let before = self.stats.bytes.swap(self.frames.bytes, Relaxed);
                stall::uploaded(before, self.frames.bytes);
                self.stats.announced_bytes.store(self.frames.expected_bytes(), Relaxed);
            }
            // Only the transport's errors have a source.
            Some(Err(status)) => {
                self.stats.is_abandoned.store(status.source().is_some(), Relaxed);
            }
            None => {}
        }
        if self.has_ended {
            stall::client_moved();
        }
        Poll::Ready(polled)
    }
}

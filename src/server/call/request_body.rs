//! A request on its way in: measured, counted against the pool and watched for stalls.

use std::error::Error as _;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::task::{Context, Poll};

use bytes::Bytes;
use http_body::Frame;
use tonic::Status;
use tonic::body::Body;

use super::frame_counter::FrameCounter;
use crate::api::Error;
use crate::server::grpc::SMALL_MESSAGE;
use crate::server::pool::Pool;
use crate::server::transport::stall;
use crate::solver::Lease;

pub(super) struct RequestBody {
    inner: Body,
    frames: FrameCounter,
    stats: Arc<UploadStats>,
    pool: Arc<Pool>,
    memory: Option<Lease>,
}

/// What the call knows of its upload, which tonic takes away.
#[derive(Default)]
pub(super) struct UploadStats {
    bytes: AtomicU64,
    is_abandoned: AtomicBool,
}

impl UploadStats {
    pub(super) fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    /// Whether the client cancelled or went away, which tonic takes for a malformed request.
    pub(super) fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Relaxed)
    }
}

impl RequestBody {
    pub(super) fn new(inner: Body, stats: Arc<UploadStats>, pool: Arc<Pool>) -> Self {
        Self { inner, frames: FrameCounter::default(), stats, pool, memory: None }
    }

    /// tonic allocates for a whole message as soon as it has read the length and found it allowed.
    fn count_memory(&mut self) -> Result<(), Error> {
        let bytes = self.frames.expected_bytes();
        match &mut self.memory {
            Some(memory) => memory.cover(bytes)?,
            None if bytes > SMALL_MESSAGE as u64 => self.memory = Some(self.pool.lease(bytes)?),
            None => {}
        }
        Ok(())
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
        stall::client_moved();
        match &polled {
            Some(Ok(frame)) => {
                self.frames.add(frame.data_ref().map_or(&[], |data| data));
                self.stats.bytes.store(self.frames.bytes, Relaxed);
            }
            // Only the transport's errors have a source.
            Some(Err(status)) => {
                self.stats.is_abandoned.store(status.source().is_some(), Relaxed);
            }
            None => {}
        }
        Poll::Ready(polled)
    }
}

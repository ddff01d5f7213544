//! One call from its headers to its trailers: its deadline, and its record in the metrics and the log.

use std::future::{pending, poll_fn};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use http::{HeaderMap, HeaderValue, Request, Response};
use tokio::time::{Instant, sleep_until};
use tonic::body::Body;
use tonic::{Code, Status};

use super::frame_counter::FrameCounter;
use super::request_body::{RequestBody, UploadStats};
use super::timeout;
use crate::api::Error;
use crate::server::grpc::{Kind, Method};
use crate::server::lifecycle::{Lifecycle, Phase};
use crate::server::pool::Pool;
use crate::server::telemetry::logs;
use crate::server::telemetry::metrics::Metrics;
use crate::server::transport::{OpenCallGuard, stall};

/// The parts of the server that every call touches.
pub(in crate::server) struct Shared {
    pub(in crate::server) pool: Arc<Pool>,
    pub(in crate::server) metrics: Metrics,
    pub(in crate::server) lifecycle: Lifecycle,
}

/// An open call. Dropping it, however that comes about, records it.
pub(super) struct Call {
    shared: Arc<Shared>,
    pub(super) method: Method,
    began: Instant,
    deadline: Option<Instant>,
    connection: Option<OpenCallGuard>,
    traceparent: Option<HeaderValue>,
    request_id: Option<HeaderValue>,
    upload: Arc<UploadStats>,
    sent: FrameCounter,
    /// How it ended, or `None` if it has not. Success needs no status.
    outcome: Option<Result<(), Status>>,
}

impl Call {
    pub(super) fn begin(shared: Arc<Shared>, request: &mut Request<Body>) -> Self {
        let method = Method::at(request.uri().path());
        shared.metrics.begin(method);
        Self {
            shared,
            method,
            began: Instant::now(),
            deadline: None,
            connection: request.extensions_mut().remove(),
            traceparent: request.headers_mut().remove("traceparent"),
            request_id: request.headers_mut().remove("x-request-id"),
            upload: Arc::default(),
            sent: FrameCounter::default(),
            outcome: None,
        }
    }

    /// Waits for the response's headers. Giving up drops the handler, which stops its work.
    pub(super) async fn answer<F: Future<Output = Response<Body>>>(
        &mut self,
        request: Request<Body>,
        route: impl FnOnce(Method, Request<Body>) -> F,
    ) -> Result<Response<Body>, Error> {
        if let Some(header) = request.headers().get("grpc-timeout") {
            self.deadline = Some(self.began + timeout::parse(header)?);
        }
        let (upload, pool) = (Arc::clone(&self.upload), Arc::clone(&self.shared.pool));
        let request = request.map(|body| Body::new(RequestBody::new(body, upload, pool)));
        let mut handler = pin!(route(self.method, request));
        let handler = poll_fn(|cx| match contain_panic(|| handler.as_mut().poll(cx)) {
            Ok(polled) => polled.map(Ok),
            Err(error) => Poll::Ready(Err(error)),
        });
        let response = tokio::select! {
            // A call that is answered at once never sets a timer.
            biased;
            response = handler => response?,
            error = async { self.interruption().await } => return Err(error),
        };
        if self.upload.is_abandoned() {
            Err(Error::Cancelled)
        } else if self.deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            Err(Error::Deadline)
        } else {
            Ok(response)
        }
    }

    /// Resolves when the call must end, finished or not.
    pub(super) fn interruption(&self) -> impl Future<Output = Error> + use<> {
        // A shutdown would wait in vain for a health watch to finish.
        let last = if self.method.is_endless() { Phase::Closing } else { Phase::Aborting };
        let stopped = self.shared.lifecycle.reaches(last);
        let deadline = self.deadline;
        let expired = async move {
            match deadline {
                Some(deadline) => sleep_until(deadline).await,
                None => pending().await,
            }
        };
        async {
            tokio::select! {
                () = expired => Error::Deadline,
                () = stopped => Error::Unavailable("the server is shutting down"),
            }
        }
    }

    /// Counts a part of the response, and returns the message bytes so far.
    pub(super) fn count_sent(&mut self, data: &[u8]) -> u64 {
        let before = self.sent.messages;
        self.sent.add(data);
        if self.method.kind == Kind::Stream {
            self.shared.metrics.layers_sent.inc_by(self.sent.messages - before);
        }
        self.sent.bytes
    }

    pub(super) fn end(&mut self, trailers: &HeaderMap) {
        self.outcome = Some(match trailers.get(Status::GRPC_STATUS) {
            Some(code) if code == "0" => Ok(()),
            _ => Err(Status::from_header_map(trailers).unwrap_or_else(|| Error::Internal.into())),
        });
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let metrics = &self.shared.metrics;
        let duration = self.began.elapsed();
        let (code, message) = match &self.outcome {
            Some(Ok(())) => (Code::Ok, None),
            Some(Err(status)) => (status.code(), Some(status.message())),
            None if stall::is_cut_off() => {
                metrics.stalled_calls.inc();
                (Code::Cancelled, Some("cut off after --stall-timeout"))
            }
            None => (Code::Cancelled, None),
        };
        metrics.end(self.method, code, duration, self.upload.bytes(), self.sent.bytes);
        logs::call(&logs::Entry {
            method: self.method,
            code,
            message,
            duration,
            peer: self.connection.as_ref().map(OpenCallGuard::peer),
            traceparent: self.traceparent.as_ref(),
            request_id: self.request_id.as_ref(),
        });
    }
}

/// Makes a panic the failure of one call. The caller must drop whatever panicked, unused.
pub(super) fn contain_panic<T>(work: impl FnOnce() -> T) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| Error::Internal)
}

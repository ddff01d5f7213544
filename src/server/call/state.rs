//! One call from its headers to its trailers: its deadline, and its record in the metrics and the log.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;
use std::time::Duration;

use http::{HeaderMap, HeaderName, HeaderValue, Request, Response};
use tokio::time::{Instant, sleep_until};
use tonic::body::Body;
use tonic::{Code, Status};

use super::envelope::Enveloped;
use super::request_body::{RequestBody, UploadStats};
use super::timeout;
use crate::api::{Error, Refusal};
use crate::server::grpc::{FrameCounter, Kind, Method};
use crate::server::lifecycle::{Lifecycle, Phase};
use crate::server::pool::{Account, Pool};
use crate::server::rpc::CallContext;
use crate::server::telemetry::logs;
use crate::server::telemetry::metrics::Metrics;
use crate::server::transport::OpenCallGuard;
use crate::server::transport::stall::{self, CutOff};

/// Few proxies and clients retry a larger request by themselves, so a late refusal delays no failover.
const PACED_REQUEST: u64 = 256 << 10;
const LEAST_PACE: Duration = Duration::from_secs(1);

static TIMEOUT: HeaderName = HeaderName::from_static("grpc-timeout");
static TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");
static REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// The parts of the server that every call touches.
pub(crate) struct Shared {
    pub(crate) pool: Arc<Pool>,
    pub(crate) metrics: Metrics,
    pub(crate) lifecycle: Lifecycle,
}

/// An open call. Dropping it, however that comes about, records it.
pub(super) struct Call {
    shared: Arc<Shared>,
    pub(super) method: Method,
    pub(super) context: CallContext,
    began: Instant,
    pub(super) deadline: Option<Instant>,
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
        let connection: Option<OpenCallGuard> = request.extensions_mut().remove();
        let share = connection.as_ref().map(|connection| Arc::clone(&connection.peer().share));
        let account = Account::open(Arc::clone(&shared.pool), share.unwrap_or_default());
        let format = request.extensions().get().copied().unwrap_or_default();
        let context = CallContext { account, format, summary: Arc::default() };
        request.extensions_mut().insert(context.clone());
        Self {
            shared,
            method,
            context,
            began: Instant::now(),
            deadline: None,
            connection,
            traceparent: request.headers_mut().remove(&TRACEPARENT),
            request_id: request.headers_mut().remove(&REQUEST_ID),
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
        if let Some(header) = request.headers().get(&TIMEOUT) {
            self.deadline = Some(self.began + timeout::parse(header)?);
        }
        let (upload, account) = (Arc::clone(&self.upload), Arc::clone(&self.context.account));
        let bare = request.extensions().get().copied();
        let request = request.map(|body| {
            let body = match bare {
                Some(message) => Body::new(Enveloped::new(body, message, Arc::clone(&account))),
                None => body,
            };
            Body::new(RequestBody::new(body, upload, account))
        });
        let mut handler = pin!(route(self.method, request));
        let handler = poll_fn(|cx| match contain_panic(|| handler.as_mut().poll(cx)) {
            Ok(polled) => polled.map(Ok),
            Err(error) => Poll::Ready(Err(error)),
        });
        let handler = async {
            let response = handler.await?;
            self.context.account.release_request();
            if response.headers().contains_key(Status::GRPC_STATUS) {
                self.upload.drain().await;
                self.pace_refusal().await;
            }
            Ok::<_, Error>(response)
        };
        let response = tokio::select! {
            // A call that is answered at once never sets a timer.
            biased;
            response = handler => response?,
            error = async { self.interruption().await } => return Err(error),
        };
        if self.upload.is_abandoned.load(Relaxed) {
            Err(Error::Cancelled)
        } else if self.deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            Err(Error::Deadline)
        } else {
            Ok(response)
        }
    }

    /// Holds back the refusal of a large request by a full server. Clients that sent it again at
    /// once would keep the processor busy with uploads, and starve the calls that were admitted.
    async fn pace_refusal(&self) {
        let spending = self.context.account.spending();
        if spending.met_overload() && self.upload.announced_bytes.load(Relaxed) > PACED_REQUEST {
            let now = Instant::now();
            let spare = self.deadline.map_or(Duration::MAX, |deadline| (deadline - now) / 2);
            sleep_until(now + spending.retry_delay.max(LEAST_PACE).min(spare)).await;
        }
    }

    /// Resolves when the call must end, finished or not.
    pub(super) fn interruption(&self) -> impl Future<Output = Error> + use<> {
        // A shutdown would wait in vain for a health watch to finish.
        let last = if self.method.is_endless() { Phase::Closing } else { Phase::Aborting };
        let stopped = self.shared.lifecycle.reaches(last);
        let (began, deadline) = (self.began, self.deadline);
        async move {
            tokio::select! {
                () = sleep_until(deadline.unwrap_or(began)), if deadline.is_some() => Error::Deadline,
                () = stopped => Error::Unavailable(Refusal::ShuttingDown),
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
        let (code, message) = match (&self.outcome, stall::cut_off()) {
            (Some(Ok(())), _) => (Code::Ok, None),
            (Some(Err(status)), _) => (status.code(), Some(status.message())),
            (None, Some(CutOff::Deadline)) => {
                (Code::DeadlineExceeded, Some("cut off while stalled"))
            }
            (None, Some(CutOff::Timeout)) => {
                (Code::Cancelled, Some("cut off after --stall-timeout"))
            }
            (None, Some(CutOff::ForMemory)) => {
                (Code::Cancelled, Some("cut off, since other calls needed its memory"))
            }
            (None, Some(CutOff::ForWindow)) => {
                (Code::Cancelled, Some("cut off, since stalled readers had filled its connection"))
            }
            (None, None) => (Code::Cancelled, None),
        };
        if self.outcome.is_none() && message.is_some() {
            metrics.stalled_calls.inc();
        }
        let mut spending = self.context.account.spending();
        spending.refusal = spending.refusal.filter(|_| code == Code::Unavailable);
        metrics.count_spending(self.method, &spending);
        metrics.end(self.method, code, duration, self.upload.bytes.load(Relaxed), self.sent.bytes);
        logs::call(&logs::Entry {
            method: self.method,
            code,
            message,
            duration,
            spending,
            is_overload: spending.met_overload()
                || matches!(stall::cut_off(), Some(CutOff::ForMemory | CutOff::ForWindow)),
            request: &|| Some(self.context.summary.get()?.text()),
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

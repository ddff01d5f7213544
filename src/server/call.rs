//! What every call shares, whatever its method: its deadline, the end of the server, a panic, and
//! its record in the metrics and the log.

use std::future::{pending, poll_fn};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode};
use tokio::time::{Instant, sleep_until};
use tonic::body::Body;
use tonic::{Code, Status};

use super::activity::Visit;
use super::admission::Pool;
use super::connection::Service;
use super::download::{Download, Held};
use super::lifecycle::{Lifecycle, Phase};
use super::metrics::Metrics;
use super::routes::{self, Kind, Method, Routes};
use super::tally::Tally;
use super::upload::{Receipt, Upload};
use super::{logs, stall};
use crate::api::Error;
use crate::board::excerpt;

/// The parts of the server that every call touches.
pub(super) struct Shared {
    pub(super) pool: Arc<Pool>,
    pub(super) metrics: Metrics,
    pub(super) lifecycle: Lifecycle,
}

/// The service of the gRPC port.
pub(super) fn service(shared: Arc<Shared>, routes: Routes) -> impl Service {
    let routes = Arc::new(routes);
    tower::service_fn(move |request| {
        let (shared, routes) = (Arc::clone(&shared), Arc::clone(&routes));
        // Unboxed, its kilobytes would be copied at each step on its way into a task.
        Box::pin(async move {
            Ok(serve(shared, request, |method, request| routes.answer(method, request)).await)
        })
    })
}

/// Serves one gRPC call through `route`.
async fn serve<F: Future<Output = Response<Body>>>(
    shared: Arc<Shared>,
    mut request: Request<Body>,
    route: impl FnOnce(Method, Request<Body>) -> F,
) -> Response<Body> {
    if !is_grpc(request.headers()) {
        let mut refusal = Response::default();
        *refusal.status_mut() = StatusCode::UNSUPPORTED_MEDIA_TYPE;
        return refusal;
    }
    routes::shorten_encoding(request.headers_mut());
    let mut call = Call::begin(shared, &mut request);
    let outcome = call.answer(request, route).await;
    stall::client_moved();
    let mut response = outcome.unwrap_or_else(|error| Status::from(error).into_http());
    if response.headers().contains_key(Status::GRPC_STATUS) {
        call.end(response.headers());
        return response;
    }
    let held = response.extensions_mut().remove::<Held>();
    response.map(|messages| Body::new(Download::new(call, messages, held)))
}

/// An open call. Dropping it, however that comes about, records it.
pub(super) struct Call {
    shared: Arc<Shared>,
    pub(super) method: Method,
    began: Instant,
    deadline: Option<Instant>,
    visit: Option<Visit>,
    traceparent: Option<HeaderValue>,
    request_id: Option<HeaderValue>,
    receipt: Arc<Receipt>,
    sent: Tally,
    /// How it ended, or `None` if it has not. Success needs no status.
    outcome: Option<Result<(), Status>>,
}

impl Call {
    fn begin(shared: Arc<Shared>, request: &mut Request<Body>) -> Self {
        let method = Method::at(request.uri().path());
        shared.metrics.begin(method);
        Self {
            shared,
            method,
            began: Instant::now(),
            deadline: None,
            visit: request.extensions_mut().remove(),
            traceparent: request.headers_mut().remove("traceparent"),
            request_id: request.headers_mut().remove("x-request-id"),
            receipt: Arc::default(),
            sent: Tally::default(),
            outcome: None,
        }
    }

    /// Waits for the response's headers. Giving up drops the handler, which stops its work.
    async fn answer<F: Future<Output = Response<Body>>>(
        &mut self,
        request: Request<Body>,
        route: impl FnOnce(Method, Request<Body>) -> F,
    ) -> Result<Response<Body>, Error> {
        if let Some(header) = request.headers().get("grpc-timeout") {
            self.deadline = Some(self.began + timeout(header)?);
        }
        let (receipt, pool) = (Arc::clone(&self.receipt), Arc::clone(&self.shared.pool));
        let request = request.map(|body| Body::new(Upload::new(body, receipt, pool)));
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
        if self.receipt.is_abandoned() {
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
        if self.method.kind == Kind::Layers {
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
        metrics.end(self.method, code, duration, self.receipt.bytes(), self.sent.bytes);
        logs::call(&logs::Entry {
            method: self.method,
            code,
            message,
            duration,
            peer: self.visit.as_ref().map(Visit::peer),
            traceparent: self.traceparent.as_ref(),
            request_id: self.request_id.as_ref(),
        });
    }
}

/// Makes a panic the failure of one call. The caller must drop whatever panicked, unused.
pub(super) fn contain_panic<T>(work: impl FnOnce() -> T) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| Error::Internal)
}

fn is_grpc(headers: &HeaderMap) -> bool {
    let content_type = headers.get(CONTENT_TYPE).map_or(&[][..], HeaderValue::as_bytes);
    matches!(content_type.strip_prefix(b"application/grpc"), Some([] | [b'+' | b';', ..]))
}

/// Reads `grpc-timeout`: up to eight digits and a unit.
fn timeout(header: &HeaderValue) -> Result<Duration, Error> {
    let parse = || {
        let (unit, digits) = header.as_bytes().split_last()?;
        let count: u32 = str::from_utf8(digits).ok().filter(|_| digits.len() <= 8)?.parse().ok()?;
        let unit = match unit {
            b'H' => Duration::from_hours(1),
            b'M' => Duration::from_mins(1),
            b'S' => Duration::from_secs(1),
            b'm' => Duration::from_millis(1),
            b'u' => Duration::from_micros(1),
            b'n' => Duration::from_nanos(1),
            _ => return None,
        };
        Some(unit * count)
    };
    parse().ok_or_else(|| {
        let text = excerpt(&String::from_utf8_lossy(header.as_bytes()));
        let rule = "use up to 8 digits and one of the units H, M, S, m, u and n";
        Error::invalid("grpc-timeout", format!("{text:?} is not a timeout; {rule}"))
    })
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;
    use http_body_util::{BodyExt, StreamBody};
    use tokio_stream::StreamExt;

    use super::*;

    async fn serve_with(handler: impl Future<Output = Response<Body>>) -> Response<Body> {
        let pool = Arc::new(Pool::new(1, 0, 1 << 20));
        let metrics = Metrics::new(Arc::clone(&pool));
        let shared = Arc::new(Shared { pool, metrics, lifecycle: Lifecycle::start().await });
        let request = Request::post("/knight.v1.KnightService/StreamLayers")
            .header(CONTENT_TYPE, "application/grpc")
            .body(Body::empty());
        serve(shared, request.unwrap(), |_, _| handler).await
    }

    #[tokio::test]
    async fn a_panic_in_a_handler_is_internal() {
        let response = serve_with(async { panic!("a bug") }).await;
        assert_eq!(Status::from_header_map(response.headers()).unwrap().code(), Code::Internal);
    }

    #[tokio::test]
    async fn a_stream_that_panics_or_just_stops_is_internal_after_its_messages() {
        for length in [1, 2] {
            let frames = tokio_stream::iter(0..length).map(|index| {
                assert_eq!(index, 0, "a bug");
                Ok::<_, Status>(http_body::Frame::data(Bytes::from_static(&[0; 5])))
            });
            let response = serve_with(async { Response::new(Body::new(StreamBody::new(frames))) });
            let body = response.await.into_body().collect().await.unwrap();
            let status = Status::from_header_map(body.trailers().unwrap()).unwrap();
            assert_eq!((status.code(), body.to_bytes().len()), (Code::Internal, 5));
        }
    }

    #[test]
    fn timeouts_are_read_in_every_unit() {
        let read = |text| timeout(&HeaderValue::from_static(text)).ok().map(|time| time.as_nanos());
        let second = 1_000_000_000;
        let good = ["99999999H", "2M", "3S", "4m", "5u", "0n"].map(read);
        let nanos = [99_999_999 * 3600 * second, 120 * second, 3 * second, 4_000_000, 5_000, 0];
        assert_eq!(good, nanos.map(Some));
        assert_eq!(["", "S", "5", "5s", "-5S", "123456789n"].map(read), [None; 6]);
    }
}

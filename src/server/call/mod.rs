//! What every call shares, whatever its method: its deadline, the end of the server, a panic, and
//! its record in the metrics and the log.

mod envelope;
mod request_body;
mod response_body;
mod state;
mod timeout;

use std::sync::Arc;

use http::{Request, Response};
use tonic::Status;
use tonic::body::Body;

use self::response_body::ResponseBody;
use self::state::Call;
pub(super) use self::state::Shared;
use super::grpc::{Method, refuse_unless_grpc};
use super::pool::MemoryGuard;
use super::rpc::{Dispatcher, shorten_encoding};
use super::transport::{Service, stall};

/// The service of the gRPC port.
pub(super) fn service(shared: Arc<Shared>, dispatcher: Dispatcher) -> impl Service {
    let dispatcher = Arc::new(dispatcher);
    tower::service_fn(move |request| {
        let (shared, dispatcher) = (Arc::clone(&shared), Arc::clone(&dispatcher));
        // Unboxed, its kilobytes would be copied at each step on its way into a task.
        Box::pin(async move {
            Ok(serve(shared, request, |method, request| dispatcher.answer(method, request)).await)
        })
    })
}

/// Serves one gRPC call through `route`.
async fn serve<F: Future<Output = Response<Body>>>(
    shared: Arc<Shared>,
    mut request: Request<Body>,
    route: impl FnOnce(Method, Request<Body>) -> F,
) -> Response<Body> {
    if let Some(refusal) = refuse_unless_grpc(&request) {
        return refusal;
    }
    shorten_encoding(request.headers_mut());
    let mut call = Call::begin(shared, &mut request);
    let outcome = call.answer(request, route).await;
    stall::client_moved();
    let mut response =
        outcome.unwrap_or_else(|error| call.context.account.status(error).into_http());
    if response.headers().contains_key(Status::GRPC_STATUS) {
        call.end(response.headers());
        return response;
    }
    let memory = response.extensions_mut().remove::<MemoryGuard>();
    response.map(|messages| Body::new(ResponseBody::new(call, messages, memory)))
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;
    use http_body_util::{BodyExt, StreamBody};
    use tokio_stream::StreamExt;

    use tonic::Code;

    use super::*;
    use crate::server::lifecycle::Lifecycle;
    use crate::server::pool::Pool;
    use crate::server::telemetry::metrics::Metrics;

    async fn serve_with(handler: impl Future<Output = Response<Body>>) -> Response<Body> {
        let pool = Pool::for_tests(1);
        let metrics = Metrics::new(Arc::clone(&pool));
        let shared = Arc::new(Shared { pool, metrics, lifecycle: Lifecycle::start().await });
        let request = Request::post("/knight.v1.KnightService/StreamLayers")
            .header("content-type", "application/grpc")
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
}

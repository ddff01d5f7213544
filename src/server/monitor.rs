//! The port for Prometheus and for probes, which cannot all speak TLS or gRPC.

use std::sync::Arc;

use http::header::CONTENT_TYPE;
use http::{HeaderValue, Request, Response, StatusCode};
use prometheus_client::encoding::prometheus_text;
use tonic::body::Body;
use tower::{ServiceExt, service_fn};

use super::call::Shared;
use super::grpc::refuse_unless_grpc;
use super::transport::Service;

pub(super) fn service(shared: Arc<Shared>) -> impl Service {
    service_fn(move |request: Request<Body>| {
        let shared = Arc::clone(&shared);
        async move {
            let (status, text) = match request.uri().path() {
                "/metrics" => (StatusCode::OK, shared.metrics.page()),
                "/ready" if shared.lifecycle.is_ready() => (StatusCode::OK, "ready\n".into()),
                "/ready" => (StatusCode::SERVICE_UNAVAILABLE, "shutting down\n".into()),
                "/live" => (StatusCode::OK, "live\n".into()),
                path if path.starts_with("/grpc.health.v1.Health/") => {
                    return match refuse_unless_grpc(&request) {
                        Some(refusal) => Ok(refusal),
                        None => shared.lifecycle.health().oneshot(request).await,
                    };
                }
                _ => (StatusCode::NOT_FOUND, "try /metrics, /ready or /live\n".into()),
            };
            let mut response = Response::new(Body::new(text));
            *response.status_mut() = status;
            let plain_text = HeaderValue::from_static(prometheus_text::CONTENT_TYPE);
            response.headers_mut().insert(CONTENT_TYPE, plain_text);
            Ok(response)
        }
    })
}

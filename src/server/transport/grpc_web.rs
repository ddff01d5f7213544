//! What pages from the allowed origins need: CORS, and gRPC-Web.

use std::time::Duration;

use http::{HeaderName, HeaderValue, Method};
use tonic_web::GrpcWebLayer;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

/// What a page must be allowed to read in a response.
const EXPOSED_HEADERS: [&str; 6] = [
    "knight-version",
    "grpc-status",
    "grpc-message",
    "grpc-status-details-bin",
    "grpc-retry-pushback-ms",
    "retry-after",
];

/// The outer and the inner layer, unless no origin is allowed.
pub(crate) fn layer(origins: &[HeaderValue]) -> Option<(CorsLayer, GrpcWebLayer)> {
    let allowed = match origins {
        [] => return None,
        _ if origins.iter().any(|origin| origin == "*") => AllowOrigin::any(),
        _ => AllowOrigin::list(origins.iter().cloned()),
    };
    let cors = CorsLayer::new()
        .allow_origin(allowed)
        .allow_methods([Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers(EXPOSED_HEADERS.map(HeaderName::from_static))
        .max_age(Duration::from_hours(1));
    Some((cors, GrpcWebLayer::new()))
}

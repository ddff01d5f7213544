//! What pages need: gRPC-Web, and CORS for those from the allowed origins.

use std::time::Duration;

use http::header::CONTENT_TYPE;
use http::{HeaderName, HeaderValue, Method, Request};
use tonic::body::Body;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use crate::server::grpc::is_grpc;

/// What a page must be allowed to read in a response.
const EXPOSED_HEADERS: [&str; 6] = [
    "knight-version",
    "grpc-status",
    "grpc-message",
    "grpc-status-details-bin",
    "grpc-retry-pushback-ms",
    "retry-after",
];

/// tonic-web knows its content types only without parameters, such as `charset`.
pub(crate) fn strip_parameters(mut request: Request<Body>) -> Request<Body> {
    for (kind, bare) in
        [("-web", "application/grpc-web"), ("-web-text", "application/grpc-web-text")]
    {
        if is_grpc(request.headers(), kind) {
            request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(bare));
        }
    }
    request
}

/// The layer that answers preflights, unless no origin is allowed.
pub(crate) fn cors(origins: &[HeaderValue]) -> Option<CorsLayer> {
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
    Some(cors)
}

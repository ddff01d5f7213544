//! gRPC-Web, for pages from the allowed origins.

use std::time::Duration;

use http::{HeaderName, HeaderValue, Method, Uri};
use tonic_web::GrpcWebLayer;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

/// What a page must be allowed to read when a call fails before its first message.
const STATUS_HEADERS: [&str; 4] =
    ["grpc-status", "grpc-message", "grpc-status-details-bin", "grpc-retry-pushback-ms"];

/// The layers that translate gRPC-Web, unless no origin is allowed.
pub(super) fn layer(origins: &[HeaderValue]) -> Option<(CorsLayer, GrpcWebLayer)> {
    let allowed = match origins {
        [] => return None,
        _ if origins.iter().any(|origin| origin == "*") => AllowOrigin::any(),
        _ => AllowOrigin::list(origins.iter().cloned()),
    };
    let cors = CorsLayer::new()
        .allow_origin(allowed)
        .allow_methods([Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers(STATUS_HEADERS.map(HeaderName::from_static))
        .max_age(Duration::from_hours(1));
    Some((cors, GrpcWebLayer::new()))
}

/// Reads an origin, in the one form that a browser sends: anything else would never match.
pub(super) fn origin(text: &str) -> Result<HeaderValue, &'static str> {
    let text = text.trim().to_ascii_lowercase();
    let is_origin = |uri: Uri| match (uri.scheme(), uri.authority()) {
        (Some(scheme), Some(host)) => text == format!("{scheme}://{host}") && !text.contains('*'),
        _ => false,
    };
    let origin = HeaderValue::from_str(&text).ok();
    origin
        .filter(|_| text == "*" || text.parse().is_ok_and(is_origin))
        .ok_or("give a scheme and a host with no path, such as https://example.com:8443, or *")
}

//! Hands a call to the service that answers its method: health, reflection or the knight service.

use http::{Request, Response};
use tonic::body::Body;
use tonic::{Code, Status};
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::HealthService;
use tonic_reflection::server::Builder;
use tower::ServiceExt;
use tower::util::BoxCloneSyncService;

use super::codec::undecodable;
use super::handlers::{Handlers, KnightServiceServer};
use crate::api::{Change, Error, Limit, pb};
use crate::board::excerpt;
use crate::server::grpc::{Kind, Method, NAME_BYTES, accepting};

type Boxed = BoxCloneSyncService<Request<Body>, Response<Body>, std::convert::Infallible>;

pub(crate) struct Dispatcher {
    knight: KnightServiceServer<Handlers>,
    request_bytes: u64,
    health: HealthServer<HealthService>,
    reflection: Boxed,
    alpha_reflection: Boxed,
}

impl Dispatcher {
    pub(crate) fn new(request_bytes: u64, health: HealthServer<HealthService>) -> Self {
        let descriptors = || {
            Builder::configure()
                .register_encoded_file_descriptor_set(pb::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                // Without these, grpcurl prints error details as base64.
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let valid = "the descriptors were compiled in";
        let reflection = descriptors().build_v1().expect(valid);
        let alpha_reflection = descriptors().build_v1alpha().expect(valid);
        Self {
            knight: accepting!(KnightServiceServer::new(Handlers), request_bytes as usize),
            request_bytes,
            health,
            reflection: Boxed::new(accepting!(reflection, NAME_BYTES)),
            alpha_reflection: Boxed::new(accepting!(alpha_reflection, NAME_BYTES)),
        }
    }

    pub(crate) async fn answer(&self, method: Method, request: Request<Body>) -> Response<Body> {
        let Ok(response) = match method.kind {
            Kind::Unary | Kind::Stream => self.knight.clone().oneshot(request).await,
            Kind::HealthCheck | Kind::HealthWatch => self.health.clone().oneshot(request).await,
            Kind::Reflection => self.reflection.clone().oneshot(request).await,
            Kind::AlphaReflection => self.alpha_reflection.clone().oneshot(request).await,
        };
        self.restate(method, response)
    }

    /// Gives the documented status to a request that tonic refused before any handler saw it.
    fn restate(&self, method: Method, response: Response<Body>) -> Response<Body> {
        // Our own statuses always carry details, and tonic's never do.
        let refusal = response.extensions().get::<Status>();
        let Some(refusal) = refusal.filter(|status| status.details().is_empty()) else {
            return response;
        };
        let error = match refusal.code() {
            Code::OutOfRange | Code::ResourceExhausted
                if matches!(method.kind, Kind::Unary | Kind::Stream) =>
            {
                Error::exceeded(Limit::RequestBytes, self.request_bytes, 0)
                    .because_of(Change::Shrink, "request")
            }
            Code::Internal => undecodable(refusal.message().trim_end_matches('.')),
            _ => return response,
        };
        Status::from(error).into_http()
    }
}

/// tonic repeats an unknown `grpc-encoding` in its refusal, and clients drop a status that is too long.
pub(crate) fn shorten_encoding(headers: &mut http::HeaderMap) {
    static ENCODING: http::HeaderName = http::HeaderName::from_static("grpc-encoding");
    if let Some(encoding) = headers.get_mut(&ENCODING) {
        let short = excerpt(&String::from_utf8_lossy(encoding.as_bytes()));
        *encoding = short.try_into().unwrap_or(http::HeaderValue::from_static("unknown"));
    }
}

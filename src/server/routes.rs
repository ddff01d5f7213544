//! The methods that the server knows, and the service that answers each.

use http::{Request, Response};
use tonic::body::Body;
use tonic::{Code, Status};
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::HealthService;
use tonic_reflection::server::Builder;
use tower::ServiceExt;
use tower::util::BoxCloneSyncService;

use super::codec::{accepting, undecodable};
use super::service::{Knight, KnightServiceServer};
use crate::api::{Error, Limit, pb};
use crate::board::excerpt;

/// Health and reflection requests hold a name, which their errors repeat.
pub(super) const NAME_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Method {
    /// The `grpc.method` label.
    pub(super) name: &'static str,
    pub(super) kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Unary,
    Layers,
    HealthCheck,
    HealthWatch,
    Reflection,
    AlphaReflection,
}

impl Method {
    const KNOWN: [(&str, Kind); 11] = [
        ("knight.v1.KnightService/FindPath", Kind::Unary),
        ("knight.v1.KnightService/BatchFindPaths", Kind::Unary),
        ("knight.v1.KnightService/MapDistances", Kind::Unary),
        ("knight.v1.KnightService/BuildDuelBoard", Kind::Unary),
        ("knight.v1.KnightService/ScoreDuelBoard", Kind::Unary),
        ("knight.v1.KnightService/ComputeSurvival", Kind::Unary),
        ("knight.v1.KnightService/StreamLayers", Kind::Layers),
        ("grpc.health.v1.Health/Check", Kind::HealthCheck),
        ("grpc.health.v1.Health/Watch", Kind::HealthWatch),
        ("grpc.reflection.v1.ServerReflection/ServerReflectionInfo", Kind::Reflection),
        ("grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", Kind::AlphaReflection),
    ];

    /// Every unknown path is `other`, so clients cannot make up metric labels.
    pub(super) fn at(path: &str) -> Self {
        let known = Self::KNOWN.iter().find(|(name, _)| path.strip_prefix('/') == Some(name));
        let (name, kind) = known.copied().unwrap_or(("other", Kind::Unary));
        Self { name, kind }
    }

    pub(super) fn streams(self) -> bool {
        !matches!(self.kind, Kind::Unary | Kind::HealthCheck)
    }

    /// Whether a call stays open for as long as its client likes, with no last message.
    pub(super) fn is_endless(self) -> bool {
        self.streams() && self.kind != Kind::Layers
    }
}

type Boxed = BoxCloneSyncService<Request<Body>, Response<Body>, std::convert::Infallible>;

pub(super) struct Routes {
    knight: KnightServiceServer<Knight>,
    request_bytes: u64,
    health: HealthServer<HealthService>,
    reflection: Boxed,
    alpha_reflection: Boxed,
}

impl Routes {
    pub(super) fn new(knight: Knight, health: HealthServer<HealthService>) -> Self {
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
        let request_bytes = knight.limits.request_bytes;
        Self {
            knight: accepting!(KnightServiceServer::new(knight), request_bytes as usize),
            request_bytes,
            health,
            reflection: Boxed::new(accepting!(reflection, NAME_BYTES)),
            alpha_reflection: Boxed::new(accepting!(alpha_reflection, NAME_BYTES)),
        }
    }

    pub(super) async fn answer(&self, method: Method, request: Request<Body>) -> Response<Body> {
        let Ok(response) = match method.kind {
            Kind::Unary | Kind::Layers => {
                let response = self.knight.clone().oneshot(request).await;
                response.map(|response| self.restate(response))
            }
            Kind::HealthCheck | Kind::HealthWatch => self.health.clone().oneshot(request).await,
            Kind::Reflection => self.reflection.clone().oneshot(request).await,
            Kind::AlphaReflection => self.alpha_reflection.clone().oneshot(request).await,
        };
        response
    }

    /// Gives the contract's status to a request that tonic refused before any handler saw it.
    fn restate(&self, response: Response<Body>) -> Response<Body> {
        // Our own statuses always carry details, and tonic's never do.
        let refusal = response.extensions().get::<Status>();
        let Some(refusal) = refusal.filter(|status| status.details().is_empty()) else {
            return response;
        };
        let error = match refusal.code() {
            Code::OutOfRange | Code::ResourceExhausted => Error::exceeded(
                "the request has",
                Limit::RequestBytes,
                self.request_bytes,
                "send less in one call",
            ),
            Code::Internal => undecodable(refusal.message().trim_end_matches('.')),
            _ => return response,
        };
        Status::from(error).into_http()
    }
}

/// tonic repeats an unknown `grpc-encoding` in its refusal, and clients drop a status that is too long.
pub(super) fn shorten_encoding(headers: &mut http::HeaderMap) {
    if let Some(encoding) = headers.get_mut("grpc-encoding") {
        let short = excerpt(&String::from_utf8_lossy(encoding.as_bytes()));
        *encoding = short.try_into().unwrap_or(http::HeaderValue::from_static("unknown"));
    }
}

#[cfg(test)]
mod tests {
    use prost_reflect::DescriptorPool;

    use super::*;

    #[test]
    fn every_rpc_of_the_contract_is_known() {
        let contract = DescriptorPool::decode(pb::DESCRIPTORS).unwrap();
        let service = contract.services().next().unwrap();
        for rpc in service.methods() {
            let name = format!("{}/{}", service.full_name(), rpc.name());
            let method = Method::at(&format!("/{name}"));
            assert_eq!((method.name, method.streams()), (&*name, rpc.is_server_streaming()));
        }
    }
}

//! Reflection and health.

use prost::Message;
use prost_reflect::prost_types::FileDescriptorProto;
use tonic::Code;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::transport::{Channel, Endpoint};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::support::Server;
use crate::support::wire::{Wire, frame};

pub async fn health(channel: &Channel, service: &str) -> Result<ServingStatus, Code> {
    let request = HealthCheckRequest { service: service.into() };
    // A client that compresses does so on every call of its channel.
    let response = HealthClient::new(channel.clone()).send_compressed(Gzip).check(request).await;
    response.map(|response| response.get_ref().status()).map_err(|status| status.code())
}

/// A connection to the port for metrics and probes.
pub fn probe_channel(server: &Server) -> Channel {
    Endpoint::from_shared(format!("http://{}", server.metrics_address)).unwrap().connect_lazy()
}

#[tokio::test]
async fn health_is_served_on_both_ports() {
    let server = Server::start(&[]);
    for channel in [server.channel().await, probe_channel(&server)] {
        for name in ["", "knight.v1.KnightService", "liveness"] {
            assert_eq!(health(&channel, name).await, Ok(ServingStatus::Serving));
        }
        assert_eq!(health(&channel, "bishop").await, Err(Code::NotFound));
    }
    assert!(server.get("/ready").starts_with("HTTP/1.0 200"));
    assert!(server.get("/live").starts_with("HTTP/1.0 200"));
    assert!(server.get("/elsewhere").starts_with("HTTP/1.0 404"));
}

#[tokio::test]
async fn undecodable_bytes_are_the_clients_mistake_in_every_service() {
    let server = Server::start(&["--log-level=debug"]);
    let wire = Wire::connect(server.address).await;
    for method in ["Check", "Watch"] {
        let rpc = format!("/grpc.health.v1.Health/{method}");
        let status = wire.status(&rpc, &[], frame(0, &[0xff; 9])).await;
        assert_eq!(status.code(), Code::InvalidArgument, "{status}");
        assert!(server.logged(&rpc[1..]).await.contains("INFO"));
    }
    let rpc = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
    wire.status(rpc, &[], frame(0, &[0xff; 9])).await;
    assert!(!server.logged(&rpc[1..]).await.contains("ERROR"));
}

/// The two versions have the same shape but no type in common.
macro_rules! reflection_test {
    ($name:ident, $version:ident) => {
        #[tokio::test]
        async fn $name() {
            use tonic_reflection::pb::$version::ServerReflectionRequest;
            use tonic_reflection::pb::$version::server_reflection_client::ServerReflectionClient;
            use tonic_reflection::pb::$version::server_reflection_request::MessageRequest as Ask;
            use tonic_reflection::pb::$version::server_reflection_response::MessageResponse as Told;

            let server = Server::start(&[]);
            let mut client =
                ServerReflectionClient::new(server.channel().await).send_compressed(Gzip);
            let mut ask = async |question| {
                let request = ServerReflectionRequest {
                    message_request: Some(question),
                    host: String::new(),
                };
                let answers = client.server_reflection_info(tokio_stream::once(request)).await;
                answers.unwrap().get_mut().message().await.unwrap().unwrap().message_response
            };

            let Some(Told::ListServicesResponse(list)) = ask(Ask::ListServices("*".into())).await
            else {
                panic!("no list of services");
            };
            for name in ["knight.v1.KnightService", "grpc.health.v1.Health"] {
                assert!(list.service.iter().any(|service| service.name == name), "{list:?}");
            }

            let mut file = async |symbol: &str| {
                let told = ask(Ask::FileContainingSymbol(symbol.into())).await;
                let Some(Told::FileDescriptorResponse(files)) = told else { panic!("no {symbol}") };
                FileDescriptorProto::decode(&*files.file_descriptor_proto[0]).unwrap()
            };
            assert_eq!(file("google.rpc.ErrorInfo").await.package(), "google.rpc");
            let places = file("knight.v1.KnightService").await.source_code_info.unwrap().location;
            assert!(places.iter().any(|at| at.leading_comments().contains("Finds a best route")));
        }
    };
}

reflection_test!(reflection_serves_the_proto_with_its_comments, v1);
reflection_test!(alpha_reflection_serves_the_proto_with_its_comments, v1alpha);

//! A tonic server as it comes, whose handlers do no work.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use stub::knight_service_server::{KnightService, KnightServiceServer};
use tonic::codegen::BoxStream;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};

use crate::support::pb;

/// The argument that makes the benchmark's binary be this server.
pub const COMMAND: &str = "stock-server";

#[allow(clippy::pedantic, clippy::allow_attributes_without_reason, reason = "generated code")]
mod stub {
    use tonic_prost::ProstCodec as Codec;

    use crate::support::pb;

    type Message<M> = M;

    tonic::include_proto!("knight.v1.server");
}

/// The server in a process of its own, killed when this is dropped.
pub struct Stock {
    pub url: String,
    process: Child,
}

impl Stock {
    pub fn start() -> Self {
        let mut process = Command::new(std::env::current_exe().unwrap())
            .arg(COMMAND)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { url, process }
    }
}

impl Drop for Stock {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub async fn serve() {
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap().with_nodelay(Some(true));
    println!("http://{}", incoming.local_addr().unwrap());
    tonic::transport::Server::builder()
        .serve_with_incoming(KnightServiceServer::new(Idle), incoming)
        .await
        .unwrap();
}

struct Idle;

type Reply<T> = Result<Response<T>, Status>;

tonic::include_proto!("knight.v1.rpcs");

macro_rules! idle_handlers {
    ($($method:ident($request:ident) -> $response:ident;)*) => {
        #[tonic::async_trait]
        impl KnightService for Idle {
            $(async fn $method(&self, _: Request<pb::$request>) -> Reply<pb::$response> {
                Ok(Response::new(pb::$response::default()))
            })*

            type StreamLayersStream = BoxStream<pb::StreamLayersResponse>;

            async fn stream_layers(
                &self,
                request: Request<pb::StreamLayersRequest>,
            ) -> Reply<Self::StreamLayersStream> {
                Ok(Response::new(constant_layers(request.get_ref())))
            }
        }
    };
}
with_unary_rpcs!(idle_handlers);

fn constant_layers(request: &pb::StreamLayersRequest) -> BoxStream<pb::StreamLayersResponse> {
    let squares = request.board.as_ref().map_or(8, pb::Board::size).pow(2) as usize;
    let layer = move |_| {
        Ok(pb::StreamLayersResponse { probabilities: vec![0.5; squares], ..Default::default() })
    };
    Box::pin(tokio_stream::iter((0..=request.steps()).map(layer)))
}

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

    use crate::support::pb::*;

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

#[tonic::async_trait]
impl KnightService for Idle {
    type StreamLayersStream = BoxStream<pb::StreamLayersResponse>;

    async fn stream_layers(
        &self,
        request: Request<pb::StreamLayersRequest>,
    ) -> Reply<Self::StreamLayersStream> {
        let request = request.into_inner();
        let squares = request.board.as_ref().map_or(8, pb::Board::size).pow(2) as usize;
        let layer = move |_| {
            Ok(pb::StreamLayersResponse { probabilities: vec![0.5; squares], ..Default::default() })
        };
        Ok(Response::new(Box::pin(tokio_stream::iter((0..=request.steps()).map(layer)))))
    }

    async fn find_path(&self, _: Request<pb::FindPathRequest>) -> Reply<pb::FindPathResponse> {
        nothing()
    }

    async fn batch_find_paths(
        &self,
        _: Request<pb::BatchFindPathsRequest>,
    ) -> Reply<pb::BatchFindPathsResponse> {
        nothing()
    }

    async fn map_distances(
        &self,
        _: Request<pb::MapDistancesRequest>,
    ) -> Reply<pb::MapDistancesResponse> {
        nothing()
    }

    async fn build_duel_board(
        &self,
        _: Request<pb::BuildDuelBoardRequest>,
    ) -> Reply<pb::BuildDuelBoardResponse> {
        nothing()
    }

    async fn score_duel_board(
        &self,
        _: Request<pb::ScoreDuelBoardRequest>,
    ) -> Reply<pb::ScoreDuelBoardResponse> {
        nothing()
    }

    async fn compute_survival(
        &self,
        _: Request<pb::ComputeSurvivalRequest>,
    ) -> Reply<pb::ComputeSurvivalResponse> {
        nothing()
    }
}

#[allow(clippy::unnecessary_wraps, reason = "it is a handler's whole body")]
fn nothing<T: Default>() -> Reply<T> {
    Ok(Response::new(T::default()))
}

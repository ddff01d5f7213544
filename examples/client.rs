//! Calls a running `knight serve`: `cargo run --example client -- http://127.0.0.1:50051`.

use std::error::Error;

use tonic::Code;
use tonic::transport::Endpoint;
use tonic_types::StatusExt;

use pb::knight_service_client::KnightServiceClient;
use pb::{Board, BuildDuelBoardRequest, FindPathRequest, Square, StreamLayersRequest};

#[allow(clippy::pedantic, clippy::allow_attributes_without_reason, reason = "generated code")]
mod pb {
    tonic::include_proto!("knight.v1");
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let url = std::env::args().nth(1).unwrap_or_else(|| "http://127.0.0.1:50051".into());
    // With the default window, a reader that pauses behind many tiny layers loses its connection.
    let endpoint = Endpoint::from_shared(url)?.initial_connection_window_size(64 << 20);
    let mut client = KnightServiceClient::connect(endpoint).await?;

    let answer = client.find_path(route("D4", "G7")).await?.into_inner();
    let names: Vec<_> = answer.path.iter().map(|square| square.name.as_str()).collect();
    println!("path: {} ({} moves)", names.join(" "), answer.moves());

    let request = BuildDuelBoardRequest { board: Some(board(3)), ..Default::default() };
    let answer = client.build_duel_board(request).await?.into_inner();
    println!("duel: {} ({} duels)", answer.grid.join("/"), answer.duels());

    let request = StreamLayersRequest {
        board: Some(board(3)),
        start: Some(square("A1")),
        steps: Some(3),
        ..Default::default()
    };
    let mut layers = client.stream_layers(request).await?.into_inner();
    while let Some(layer) = layers.message().await? {
        println!("step {}: survival {}", layer.step(), layer.survival());
    }

    match client.find_path(route("D4", "Z9")).await {
        Err(status) if status.code() == Code::InvalidArgument => {
            let details = status.get_details_bad_request();
            for fault in details.iter().flat_map(|details| &details.field_violations) {
                println!("bad request: {}: {}", fault.field, fault.description);
            }
            Ok(())
        }
        Err(status) => Err(status.into()),
        Ok(_) => Err("the server found a route to a square off the board".into()),
    }
}

fn route(start: &str, target: &str) -> FindPathRequest {
    FindPathRequest {
        start: Some(square(start)),
        target: Some(square(target)),
        ..Default::default()
    }
}

fn square(name: &str) -> Square {
    Square { name: name.into(), ..Default::default() }
}

fn board(size: i64) -> Board {
    Board { size: Some(size), ..Default::default() }
}

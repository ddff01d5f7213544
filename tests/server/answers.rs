//! Known answers, through gRPC.

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};
use tokio_stream::StreamExt;
use tonic::Code;
use tonic::codec::CompressionEncoding;

use crate::support::requests::{board, layers, map, path, square};
use crate::support::wire::{Wire, framed, frames};
use crate::support::{Client, Server, pb};

async fn route(client: &mut Client, size: i64, start: &str, target: &str) -> pb::FindPathResponse {
    let request = pb::FindPathRequest { board: Some(board(size)), ..path(start, target) };
    client.find_path(request).await.unwrap().into_inner()
}

async fn all(
    client: &mut Client,
    request: pb::StreamLayersRequest,
) -> Vec<pb::StreamLayersResponse> {
    let stream = client.stream_layers(request).await.unwrap().into_inner();
    stream.collect::<Result<_, _>>().await.unwrap()
}

#[tokio::test]
async fn paths_are_shortest_and_stay_on_the_board() {
    let server = Server::start(&[]);
    let mut client = server.client().await;
    let found = route(&mut client, 8, "D4", "G7").await;
    assert_eq!(found.path.iter().map(|s| &s.name).collect::<Vec<_>>(), ["D4", "F5", "G7"]);

    for (size, start, target, moves) in
        [(8, "A1", "H8", 6), (8, "H8", "G7", 4), (5, "A2", "B1", 2), (3, "A1", "B2", -1)]
    {
        let found = route(&mut client, size, start, target).await;
        assert_eq!((found.moves, found.reachable), (Some(moves), Some(moves >= 0)));
        assert_eq!(found.path.len() as i64, moves + 1);
        let mut numbers = found.path.iter().flat_map(|square| [square.row(), square.column()]);
        assert!(numbers.all(|number| (0..size).contains(&number)), "{found:?}");
    }
}

#[tokio::test]
async fn duel_boards_are_built_and_scored() {
    let server = Server::start(&[]);
    let mut client = server.client().await;
    let mut grids = vec![
        (["WBW", "BBB", "WBW"].map(String::from).to_vec(), 8),
        (["WBW", "BBW", "WBW"].map(String::from).to_vec(), 6),
    ];
    for (size, duels) in [(3, 8), (4, 24), (8, 168), (100, 38_808)] {
        let request = pb::BuildDuelBoardRequest { board: Some(board(size)), ..Default::default() };
        let built = client.build_duel_board(request).await.unwrap().into_inner();
        assert_eq!(built.duels, Some(duels));
        grids.push((built.grid, duels));
    }
    for (grid, duels) in grids {
        let score = client.score_duel_board(pb::ScoreDuelBoardRequest { grid, leaper: None }).await;
        assert_eq!(score.unwrap().get_ref().duels, Some(duels));
    }
}

#[tokio::test]
async fn layers_come_one_for_each_step() {
    let server = Server::start(&[]);
    let layers = all(&mut server.client().await, layers(3, 3)).await;
    let survivals: Vec<_> = layers.iter().map(|layer| (layer.step(), layer.survival())).collect();
    assert_eq!(survivals, [(0, 1.0), (1, 1.0 / 4.0), (2, 1.0 / 16.0), (3, 1.0 / 64.0)]);
    assert_eq!(layers[2].probabilities, [2, 0, 1, 0, 0, 0, 1, 0, 0].map(|n| f64::from(n) / 64.0));
    assert_eq!(layers[3].probabilities, [0, 1, 0, 1, 0, 3, 0, 3, 0].map(|n| f64::from(n) / 512.0));
}

#[tokio::test]
async fn survival_is_right_before_and_after_underflow() {
    let server = Server::start(&[]);
    let mut client = server.client().await;
    let mut survival = async |start, steps| {
        let (start, steps) = (Some(square(start)), Some(steps));
        let request = pb::ComputeSurvivalRequest { start, steps, ..Default::default() };
        client.compute_survival(request).await.unwrap().into_inner()
    };
    let short = survival("E7", 30).await.survival();
    assert!((short / 0.000_190_525_662_983_336_5 - 1.0).abs() < 1e-12, "{short}");
    let long = survival("A1", 10_000).await.log10_survival();
    assert!((long + 1_242.196_044_938_3).abs() < 1e-6, "{long}");
}

#[tokio::test]
async fn long_streams_are_whole_and_resume_on_another_replica() {
    let (one, other) = (Server::start(&["--threads=1"]), Server::start(&["--threads=2"]));
    // Many layers to a slice, and many pieces to a layer.
    for (size, steps) in [(8, 3_000), (300, 12)] {
        let whole = all(&mut one.client().await, layers(size, steps)).await;
        assert!(whole.iter().map(pb::StreamLayersResponse::step).eq(0..=steps));
        for first_step in [7, steps + 1] {
            let request = pb::StreamLayersRequest { first_step, ..layers(size, steps) };
            assert!(all(&mut other.client().await, request).await == whole[first_step as usize..]);
        }
    }
    one.at_rest().await;
}

#[tokio::test]
async fn large_requests_and_answers_arrive_whole_compressed_or_not() {
    let server = Server::start(&[]);
    let plain = server.client().await;
    let expected = plain.clone().map_distances(map(600)).await.unwrap().into_inner();
    assert_eq!(expected.moves.len(), 600 * 600);

    let grid = pb::Board { grid: vec![".".repeat(600); 600], ..Default::default() };
    let request = pb::MapDistancesRequest { board: Some(grid), ..map(600) };
    let compressed = [CompressionEncoding::Gzip, CompressionEncoding::Deflate]
        .map(|encoding| plain.clone().send_compressed(encoding).accept_compressed(encoding));
    for mut client in compressed.into_iter().chain([plain]) {
        let response = client.map_distances(request.clone()).await.unwrap();
        assert_eq!(response.metadata().get("grpc-encoding"), None);
        assert!(response.into_inner() == expected);
    }
    server.at_rest().await;
}

#[tokio::test]
async fn the_sample_request_of_every_rpc_is_answered() {
    let server = Server::start(&[]);
    let wire = Wire::connect(server.address).await;
    let descriptors: &[u8] = tonic::include_file_descriptor_set!("knight.v1");
    let service = DescriptorPool::decode(descriptors).unwrap().services().next().unwrap();
    let file = service.parent_file();
    let locations = &file.file_descriptor_proto().source_code_info.as_ref().unwrap().location;
    assert_eq!(service.methods().len(), 14);

    for rpc in service.methods() {
        let comment = locations.iter().find(|at| at.path == rpc.path()).unwrap().leading_comments();
        let sample = comment.split_once("Request: `").unwrap().1.trim_end().trim_end_matches('`');
        let mut json = serde_json::Deserializer::from_str(sample);
        let request = DynamicMessage::deserialize(rpc.input(), &mut json).unwrap();

        let reply = wire.send(rpc.name(), &[], framed(&request)).await;
        let (body, status) = reply.finish().await.unwrap();
        assert_eq!(status.code(), Code::Ok, "{}: {status}", rpc.name());
        let answer = DynamicMessage::decode(rpc.output(), frames(&body)[0].1).unwrap();
        assert!(answer.encoded_len() > 0, "{} gave an empty answer", rpc.name());
    }
}

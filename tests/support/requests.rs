//! Requests whose cost is known, for filling a server up.

use tokio::task::JoinSet;
use tonic::Status;

use super::{Client, pb};

pub fn square(name: &str) -> pb::Square {
    pb::Square { name: name.into(), ..Default::default() }
}

pub fn board(size: i64) -> pb::Board {
    pb::Board { size: Some(size), ..Default::default() }
}

/// A route on the chessboard: answered inline.
pub fn path(start: &str, target: &str) -> pb::FindPathRequest {
    let (start, target) = (Some(square(start)), Some(square(target)));
    pb::FindPathRequest { start, target, ..Default::default() }
}

/// The distances on a square board, about a byte for each square up to 100 a side, then two.
pub fn map(size: i64) -> pb::MapDistancesRequest {
    let (board, start) = (Some(board(size)), Some(square("A1")));
    pb::MapDistancesRequest { board, start, ..Default::default() }
}

/// Distances on the chessboard, at 14 bytes a query.
pub fn batch(queries: usize) -> pb::BatchFindPathsRequest {
    let query = pb::Query { start: Some(square("A1")), target: Some(square("H8")) };
    pb::BatchFindPathsRequest { queries: vec![query; queries], ..Default::default() }
}

/// Every layer of a walk from the corner, at eight bytes a square.
pub fn layers(size: i64, steps: i64) -> pb::StreamLayersRequest {
    let (board, start) = (Some(board(size)), Some(square("A1")));
    pb::StreamLayersRequest { board, start, steps: Some(steps), ..Default::default() }
}

/// Lifts the limit on work, so that a server takes [`heavy`] and [`endless`].
pub const UNLIMITED: &str = "--max-work=10000000000000000000";

/// Holds a compute thread for many minutes.
pub fn heavy() -> pb::ComputeSurvivalRequest {
    let (board, start) = (Some(board(100)), Some(square("A1")));
    pb::ComputeSurvivalRequest { board, start, steps: Some(30_000), exact: true, leaper: None }
}

/// Calls that hold a thread or a place in the queue until the set is dropped.
pub fn heavy_calls(client: &Client, count: usize) -> JoinSet<Status> {
    let call =
        |mut client: Client| async move { client.compute_survival(heavy()).await.unwrap_err() };
    std::iter::repeat_n(client.clone(), count).map(call).collect()
}

/// A stream that no test reads to its end.
pub fn endless(size: i64) -> pb::StreamLayersRequest {
    layers(size, 1_000_000_000)
}

/// A stream that computes for many minutes before its only layer.
pub fn silent() -> pb::StreamLayersRequest {
    let window = Some(pb::Window { rows: 1, columns: 1, ..Default::default() });
    pb::StreamLayersRequest { exact: true, first_step: 30_000, window, ..layers(100, 30_000) }
}

//! The requests that are measured, the same on every run.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::support::requests::{board, layers};
use crate::support::{Client, Server, pb};

/// A client that takes answers of any size.
pub async fn client(server: &Server) -> Client {
    server.client().await.max_decoding_message_size(usize::MAX)
}

pub fn square(row: i64, column: i64) -> pb::Square {
    pb::Square { row: Some(row), column: Some(column), ..Default::default() }
}

pub fn window(side: i64) -> pb::Window {
    pb::Window { rows: side as i32, columns: side as i32, ..Default::default() }
}

pub fn corner_to_corner(board: pb::Board, side: i64) -> pb::FindPathRequest {
    let (start, target) = (Some(square(0, 0)), Some(square(side - 1, side - 1)));
    pb::FindPathRequest {
        board: Some(board),
        start,
        target,
        max_squares: Some(i32::MAX),
        ..Default::default()
    }
}

pub fn maze(side: i64) -> pb::Board {
    strewn(side, side, 30)
}

/// A grid with so many squares in a hundred blocked, but for those around the two corners.
pub fn strewn(rows: i64, columns: i64, percent: u8) -> pb::Board {
    let mut random = Rng::with_seed(1);
    let mut mark = |diagonal: i64| {
        if random.u8(..100) < percent && (4..rows + columns - 5).contains(&diagonal) {
            '#'
        } else {
            '.'
        }
    };
    let grid =
        (0..rows).map(|row| (0..columns).map(|column| mark(row + column)).collect()).collect();
    pb::Board { grid, ..Default::default() }
}

/// One square in a hundred has a fixed colour, chosen at random.
pub fn pinned(side: i64) -> pb::BuildDuelBoardRequest {
    let (mut random, mut pins) = (Rng::with_seed(2), BTreeMap::new());
    while (pins.len() as i64) < side * side / 100 {
        pins.insert((random.i64(0..side), random.i64(0..side)), random.bool());
    }
    let of = |is_black: bool| {
        pins.iter()
            .filter(|pin| *pin.1 == is_black)
            .map(|(&(row, column), _)| square(row, column))
            .collect()
    };
    pb::BuildDuelBoardRequest {
        board: Some(board(side)),
        white: of(false),
        black: of(true),
        window: Some(window(side)),
        leaper: None,
    }
}

pub fn survival(side: i64) -> pb::ComputeSurvivalRequest {
    let (board, start) = (Some(board(side)), Some(square(0, 0)));
    pb::ComputeSurvivalRequest { board, start, steps: Some(1_000_000_000), ..Default::default() }
}

/// The mean steps until a walk falls off, from a square that no symmetry of the board leaves in place.
pub fn means(side: i64) -> pb::AnalyzeWalkRequest {
    let (board, start) = (Some(board(side)), Some(square(side * 2 / 5, side / 3)));
    pb::AnalyzeWalkRequest { board, start, ..Default::default() }
}

/// A square board with a cost from 1 to 9 on each square.
pub fn with_costs(side: i64) -> pb::Board {
    let mut random = Rng::with_seed(4);
    pb::Board { costs: (0..side * side).map(|_| random.i32(1..=9)).collect(), ..board(side) }
}

/// The whole last layer of a walk.
pub async fn last_layer(
    client: &mut Client,
    start: pb::Square,
    side: i64,
    steps: i64,
) -> pb::StreamLayersResponse {
    let request = pb::StreamLayersRequest {
        start: Some(start),
        first_step: steps,
        window: Some(window(side)),
        ..layers(side, steps)
    };
    first_layer(client, request).await
}

pub async fn first_layer(
    client: &mut Client,
    request: pb::StreamLayersRequest,
) -> pb::StreamLayersResponse {
    client
        .stream_layers(request)
        .await
        .unwrap()
        .into_inner()
        .message()
        .await
        .unwrap()
        .expect("a layer")
}

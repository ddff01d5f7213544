//! One turn of a game, compared with the simplest call.

use fastrand::Rng;
use knight_service::board::{Position, Square};

use crate::support::requests::path;
use crate::support::verdict::medians;
use crate::support::{Client, Server, pb};
use crate::{table, workload};

const PUZZLES: usize = 20;

/// The first turn of taking some black pieces safely.
pub fn capture_all(start: Square, pieces: &[(Square, char)]) -> pb::CheckPathRequest {
    let mut position = Position::from_fen("8/8/8/8/8/8/8/8").unwrap();
    for &(square, piece) in pieces {
        position.put(square, piece).unwrap();
    }
    let (fen, black) = (position.to_string(), pb::Side::Black.into());
    pb::CheckPathRequest {
        board: Some(pb::Board { fen, attacked_by: black, capturable: black, ..Default::default() }),
        path: vec![workload::square(start.row, start.column)],
        targets: pieces.iter().map(|(at, _)| workload::square(at.row, at.column)).collect(),
        ..Default::default()
    }
}

/// Random puzzles that can be solved, after their first move. That is the costliest turn, since the
/// best route and the best way to finish are both sought.
async fn second_turns(client: &mut Client, edit: fn(&mut pb::Board)) -> Vec<pb::CheckPathRequest> {
    let (mut random, mut turns) = (Rng::with_seed(9), Vec::new());
    let mut squares: Vec<_> = (0..64).map(|index| Square::new(index / 8, index % 8)).collect();
    while turns.len() < PUZZLES {
        random.shuffle(&mut squares);
        let pieces = squares[1..7]
            .iter()
            .map(|&square| (square, random.choice(b"ppppnbrq").map_or('p', |&it| it.into())));
        let mut turn = capture_all(squares[0], &pieces.collect::<Vec<_>>());
        turn.board.iter_mut().for_each(edit);
        let hints = client.check_path(turn.clone()).await.unwrap().into_inner().best_next_squares;
        if let Some(first) = hints.into_iter().next() {
            turn.path.push(first);
            turns.push(turn);
        }
    }
    turns
}

pub async fn scaling() {
    let server = Server::start(&[]);
    let mut client = server.client().await;
    let kinds: [(_, fn(&mut pb::Board)); 3] = [
        ("6 targets on an open board", |board| *board = pb::Board::default()),
        ("6 pieces to take", |board| board.attacked_by = 0),
        ("6 pieces to take that attack", |_| {}),
    ];
    for (words, edit) in kinds {
        let turns = second_turns(&mut client, edit).await;
        let [turn, find] = medians(51, async || {
            let mut times = [0.0; 2];
            for turn in &turns {
                times[0] +=
                    table::timed(async { client.check_path(turn.clone()).await.unwrap() }).await.0;
                times[1] +=
                    table::timed(async { client.find_path(path("A1", "H8")).await.unwrap() })
                        .await
                        .0;
            }
            times.map(|time| time / PUZZLES as f64)
        })
        .await;
        table::ceiling(
            &format!("One turn on 8x8, {words}"),
            turn,
            "`FindPath` A1 to H8",
            find,
            10.0,
        );
    }
}

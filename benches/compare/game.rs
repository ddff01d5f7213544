//! One turn of a game, compared with the simplest call, and the making of puzzles.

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

pub async fn report() {
    table::begin_ceilings();
    let server = Server::start(&[]);
    let mut client = server.client().await;
    let kinds: [(_, fn(&mut pb::Board)); 3] = [
        ("6 targets on an open board", |board| *board = pb::Board::default()),
        ("6 pieces to take", |board| board.attacked_by = 0),
        ("6 pieces to take that attack", |_| {}),
    ];
    for (words, edit) in kinds {
        let turns = second_turns(&mut client, edit).await;
        compare(&mut client, words, &turns).await;
    }
    let turns = queen_drill(&mut client).await;
    compare(&mut client, "the queen drill, with `describe`", &turns).await;
    let turns = tour(&mut client).await;
    compare(&mut client, "a tour, with `describe`", &turns).await;
    make(&mut client).await;
}

async fn compare(client: &mut Client, words: &str, turns: &[pb::CheckPathRequest]) {
    let [turn, find] = medians(51, async || {
        let mut times = [0.0; 2];
        for turn in turns {
            let (turn, find) = (turn.clone(), path("A1", "H8"));
            times[0] += table::timed(async { client.check_path(turn).await.unwrap() }).await.0;
            times[1] += table::timed(async { client.find_path(find).await.unwrap() }).await.0;
        }
        times.map(|time| time / turns.len() as f64)
    })
    .await;
    table::ceiling(&format!("One turn on 8x8, {words}"), turn, "`FindPath` A1 to H8", find, 10.0);
}

/// Every turn of a game that follows the hints.
async fn play(client: &mut Client, first: pb::CheckPathRequest) -> Vec<pb::CheckPathRequest> {
    let (mut turn, mut turns) = (pb::CheckPathRequest { describe: true, ..first }, Vec::new());
    loop {
        let hints = client.check_path(turn.clone()).await.unwrap().into_inner().best_next_squares;
        let Some(hint) = hints.into_iter().next() else { return turns };
        turns.push(turn.clone());
        turn.path.push(hint);
    }
}

/// From H8, visit in order every square that a queen on D5 does not attack.
async fn queen_drill(client: &mut Client) -> Vec<pb::CheckPathRequest> {
    let (fen, attacked_by) = ("7N/8/8/3q4/8/8/8/8".into(), pb::Side::Black.into());
    let board = Some(pb::Board { fen, attacked_by, ..Default::default() });
    let squares = (0..64).rev().map(|at| (at / 8, at % 8));
    let safe = squares.filter(|&(row, column)| {
        row != 4 && column != 3 && i64::abs(row - 4) != i64::abs(column - 3)
    });
    let targets: Vec<_> = safe.map(|(row, column)| workload::square(row, column)).collect();
    let (path, in_order) = (targets[..1].to_vec(), true);
    let first = pb::CheckPathRequest { board, path, targets, in_order, ..Default::default() };
    let turns = play(client, first).await;
    assert_eq!(turns.len(), 158);
    turns
}

async fn tour(client: &mut Client) -> Vec<pb::CheckPathRequest> {
    let (path, tour) = (vec![workload::square(0, 0)], pb::TourKind::Open.into());
    let turns = play(client, pb::CheckPathRequest { path, tour, ..Default::default() }).await;
    assert_eq!(turns.len(), 63);
    turns
}

/// Forty puzzles of each of five kinds, all with one best solution.
async fn make(client: &mut Client) {
    let black = pb::Side::Black.into();
    let wishes = [
        ("PPPPPPPP", (0, 0), 0, false, 4),
        ("q", (black, 0), 0, false, 5),
        ("", (0, 0), 4, false, 6),
        ("", (0, 0), 3, true, 6),
        ("rbp", (black, black), 0, false, 5),
    ];
    let wishes =
        wishes.map(|(pieces, (attacked_by, capturable), target_count, in_order, min_moves)| {
            pb::MakePuzzlesRequest {
                board: Some(pb::Board { attacked_by, capturable, ..Default::default() }),
                pieces: pieces.into(),
                target_count,
                in_order,
                min_moves,
                unique: true,
                count: 40,
                ..Default::default()
            }
        });
    let mut seed = 0;
    let [time] = medians(5, async || {
        let mut total = 0.0;
        for wish in wishes.clone() {
            seed += 1;
            let call = client.make_puzzles(pb::MakePuzzlesRequest { seed, ..wish });
            let (time, answer) = table::timed(call).await;
            assert_eq!(answer.unwrap().get_ref().puzzles.len(), 40);
            total += time;
        }
        [total]
    })
    .await;
    println!(
        "| 200 puzzles with unique solutions, of five kinds | {} | | | | |",
        table::time(time)
    );
}

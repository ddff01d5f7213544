//! Where the default limits fall: for each kind of question, some that are answered and some that
//! are refused. Work is counted and not timed, so the outcomes are the same on every machine.

use std::time::Instant;

use fastrand::Rng;
use knight_service::board::Square;
use tonic::{Code, Status};

use crate::support::requests::{board, layers};
use crate::support::{Client, Server, pb};
use crate::workload::{self, square, strewn, window};
use crate::{game, table, tour};

const FAR: i64 = 1_000_000_000_000_000_000;

pub async fn report() {
    println!("\n| Question | Answered | Refused |\n|---|---|---|");
    let server = Server::start(&["--threads=1"]);
    let mut client = workload::client(&server).await;
    routes(&mut client).await;
    games(&mut client).await;
    tours(&mut client).await;
    duels(&mut client).await;
    exact_results(&mut client).await;
    long_walks(&mut client).await;
}

/// Asks a question at several sizes, which stand for its `n`, and prints how each call ended.
async fn row<T>(question: &str, sizes: &[i64], mut ask: impl AsyncFnMut(i64) -> Result<T, Status>) {
    let (mut answered, mut refused) = (Vec::new(), Vec::new());
    for &size in sizes {
        let began = Instant::now();
        let outcome = ask(size).await;
        let cell = format!("{size} in {}", table::time(began.elapsed().as_secs_f64()));
        match outcome {
            Ok(_) => answered.push(cell),
            Err(status) if status.code() == Code::ResourceExhausted => refused.push(cell),
            Err(status) => panic!("{question}: {status}"),
        }
    }
    println!("| {question} | {} | {} |", answered.join("; "), refused.join("; "));
}

/// So many different squares of a board, at random.
fn scattered(side: i64, count: i64) -> Vec<pb::Square> {
    let (mut random, mut squares) = (Rng::with_seed(7), Vec::new());
    let mut seen = std::collections::HashSet::new();
    while (squares.len() as i64) < count {
        let (row, column) = (random.i64(0..side), random.i64(0..side));
        squares.extend(seen.insert((row, column)).then(|| square(row, column)));
    }
    squares
}

async fn routes(client: &mut Client) {
    row(
        "The number of best routes along an edge of n x n",
        &[10_000, 20_000, 100_000],
        async |n| {
            let (target, count_paths) = (Some(square(n / 10, n - 1)), true);
            let across = workload::corner_to_corner(board(n), n);
            client.find_path(pb::FindPathRequest { target, count_paths, ..across }).await
        },
    )
    .await;
    row("A map of n x n with the number of routes to each square", &[800, 1_000], async |n| {
        let (board, start, window) = (Some(board(n)), Some(square(0, 1)), Some(window(n)));
        let map = pb::MapDistancesRequest { board, start, window, ..Default::default() };
        client.map_distances(pb::MapDistancesRequest { count_paths: true, ..map }).await
    })
    .await;
    for (side, sizes) in [(100, &[100_000][..]), (1_000, &[10_000, 100_000])] {
        let question = format!("A batch of n unrelated queries on {side}x{side}, 20% blocked");
        row(&question, sizes, async |n| {
            let mut random = Rng::with_seed(8);
            let mut end = || Some(square(random.i64(0..side), random.i64(0..side)));
            let queries = (0..n).map(|_| pb::Query { start: end(), target: end() }).collect();
            let board = Some(strewn(side, side, 20));
            let batch = pb::BatchFindPathsRequest { board, queries, ..Default::default() };
            client.batch_find_paths(batch).await
        })
        .await;
    }
    row("The cheapest route across n x n, costs 1 to 9", &[2_000, 2_100], async |n| {
        client.find_path(workload::corner_to_corner(workload::with_costs(n), n)).await
    })
    .await;
    row("A route through n targets on 8x8", &[20, 21], async |n| {
        let mut targets = scattered(8, n + 1);
        let start = targets.pop();
        client.visit_squares(pb::VisitSquaresRequest { start, targets, ..Default::default() }).await
    })
    .await;
}

async fn games(client: &mut Client) {
    // No pawn defends another, so they can be taken in every order.
    row("Taking n pawns that attack, on 8x8", &[16, 18, 19], async |n| {
        let pawns: Vec<_> =
            (0..n).map(|index| (Square::new(index / 8 * 3, index % 8), 'p')).collect();
        let turn = client.check_path(game::capture_all(Square::new(7, 7), &pawns)).await?;
        assert!(turn.get_ref().moves_left() >= n);
        Ok(())
    })
    .await;
    row("The number of best routes through n targets on 8x8", &[18, 19], async |n| {
        let mut targets = scattered(8, n + 1);
        let (start, count_paths) = (targets.pop(), true);
        client
            .visit_squares(pb::VisitSquaresRequest {
                start,
                targets,
                count_paths,
                ..Default::default()
            })
            .await
    })
    .await;
}

async fn tours(client: &mut Client) {
    row("A closed tour of n x n", &[1_700, 1_800], async |n| {
        client.find_tour(tour::request(board(n), true)).await
    })
    .await;
    row("An open tour of n x n, with 2% holes", &[1_000, 1_700], async |n| {
        let board = tour::with_holes(n as usize, 2, &mut Rng::with_seed(1));
        client.find_tour(tour::request(board, false)).await
    })
    .await;
    row("The number of open tours of n x n", &[6, 7], async |n| {
        let request = tour::request(board(n), false);
        client.find_tour(pb::FindTourRequest { count_tours: true, ..request }).await
    })
    .await;
    let (mut random, mut refused, mut slowest) = (Rng::with_seed(11), 0, 0.0_f64);
    for _ in 0..5_000 {
        let request = tour::request(rooms(&mut random), false);
        match table::timed(client.find_tour(request)).await {
            (time, Ok(_)) => slowest = slowest.max(time),
            (_, Err(status)) if status.code() == Code::ResourceExhausted => refused += 1,
            (_, Err(status)) => panic!("{status}"),
        }
    }
    let (answered, slowest) = (5_000 - refused, table::time(slowest));
    println!("| Open tours of nine rooms | {answered}, the slowest in {slowest} | {refused} |");
}

/// Three by three rooms of 6x6, with one free square in each wall between two.
fn rooms(random: &mut Rng) -> pb::Board {
    let mark = |row: usize, column: usize| if row % 8 < 6 && column % 8 < 6 { '.' } else { '#' };
    let mut rows: Vec<Vec<_>> =
        (0..22).map(|row| (0..22).map(|column| mark(row, column)).collect()).collect();
    for (room, wall) in (0..3).flat_map(|room| [6, 14].map(|wall| (8 * room, wall))) {
        rows[room + random.usize(..6)][wall + random.usize(..2)] = '.';
        rows[wall + random.usize(..2)][room + random.usize(..6)] = '.';
    }
    pb::Board { grid: rows.into_iter().map(String::from_iter).collect(), ..Default::default() }
}

async fn duels(client: &mut Client) {
    // Of the scattered squares, the first `differing` get the colour that the checkerboard does not have.
    let mut build = async |side: i64, differing: i64, agreeing: i64| {
        let (board, window) = (Some(board(side)), Some(window(8)));
        let mut request = pb::BuildDuelBoardRequest { board, window, ..Default::default() };
        for (number, square) in (0..).zip(scattered(side, differing + agreeing)) {
            let is_white = ((square.row() + square.column()) % 2 == 0) != (number < differing);
            if is_white { &mut request.white } else { &mut request.black }.push(square);
        }
        client.build_duel_board(request).await
    };
    let question = "A duel board of n x n, with 50 fixed colours that differ from the checkerboard and 50 that agree";
    row(question, &[6_000, 7_000], async |n| build(n, 50, 50).await).await;
    let question = "10^6 x 10^6, with one fixed colour that differs and n that agree";
    row(question, &[40, 60], async |n| build(1_000_000, 1, n).await).await;
    let question = "10^6 x 10^6, with n that differ and n that agree";
    row(question, &[5, 10], async |n| build(1_000_000, n, n).await).await;
}

async fn exact_results(client: &mut Client) {
    for (side, sizes) in [(8, [70_000, 90_000]), (100, [3_000, 10_000])] {
        row(&format!("The exact survival after n steps on {side}x{side}"), &sizes, async |n| {
            let request = pb::ComputeSurvivalRequest { steps: Some(n), ..workload::survival(side) };
            client.compute_survival(pb::ComputeSurvivalRequest { exact: true, ..request }).await
        })
        .await;
    }
    row("The exact mean steps on n x n, with the time on one square", &[20, 70, 100], async |n| {
        let request = pb::AnalyzeWalkRequest { window: Some(window(1)), ..workload::means(n) };
        client.analyze_walk(pb::AnalyzeWalkRequest { exact: true, ..request }).await
    })
    .await;
}

async fn long_walks(client: &mut Client) {
    row("The mean steps on n x n, in doubles", &[3_000, 4_000], async |n| {
        client.analyze_walk(workload::means(n)).await
    })
    .await;
    for (words, percent, rule, sizes) in [
        ("", 0, pb::EdgeRule::FallOff, &[500, 700][..]),
        (", legal moves only", 0, pb::EdgeRule::LegalOnly, &[400, 500]),
        (", 10% blocked", 10, pb::EdgeRule::FallOff, &[300, 1_000]),
    ] {
        row(&format!("Layer 10^18 of n x n{words}"), sizes, async |n| {
            let request = pb::StreamLayersRequest {
                board: Some(strewn(n, n, percent)),
                window: Some(window(8)),
                first_step: FAR,
                edge_rule: rule.into(),
                ..layers(n, FAR)
            };
            client.stream_layers(request).await?.into_inner().message().await
        })
        .await;
    }
    row("Survival after 10^9 steps on n x n", &[5_000, 6_000], async |n| {
        client.compute_survival(workload::survival(n)).await
    })
    .await;
    for percent in [1, 30] {
        let question = format!("Survival after n steps on 1000x1000, {percent}% blocked");
        row(&question, &[100_000, 1_000_000_000], async |n| {
            let (board, steps) = (Some(strewn(1_000, 1_000, percent)), Some(n));
            let request = pb::ComputeSurvivalRequest { board, steps, ..workload::survival(1) };
            client.compute_survival(request).await
        })
        .await;
    }
}

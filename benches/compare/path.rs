//! Routes compared with breadth-first search in C and the `pathfinding` crate.

use std::hint::black_box;

use fastrand::Rng;
use knight_service::board::{Board, Leaper, Square};
use knight_service::solver::{Budget, path};
use pathfinding::prelude::{astar, bfs};

use crate::support::requests::board;
use crate::support::verdict::medians;
use crate::support::{Server, pb};
use crate::{peer, table, workload};

const MOVES: [(i32, i32); 8] =
    [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];

fn neighbours((row, column): (i32, i32), side: i32) -> impl Iterator<Item = (i32, i32)> {
    let squares = MOVES.into_iter().map(move |(rows, columns)| (row + rows, column + columns));
    squares.filter(move |(row, column)| (0..side).contains(row) && (0..side).contains(column))
}

pub async fn blocked() {
    let maze = workload::maze(1_000);
    let request = workload::corner_to_corner(maze.clone(), 1_000);
    let server = Server::start(&[]);
    let mut client = server.client().await;
    let (mut in_c, text, mut squares) = (peer::c("path"), maze.grid.join("\n") + "\n", 0);
    in_c.arg("1000");
    let [ours, in_c] = medians(41, async || {
        // The C program gives the best of five searches, so we give the best of five calls.
        let mut ours = f64::INFINITY;
        for _ in 0..5 {
            let (time, route) = table::timed(client.find_path(request.clone())).await;
            (ours, squares) = (ours.min(time), route.unwrap().get_ref().path.len());
        }
        let (in_c, moves) = peer::run(&mut in_c, &text);
        assert_eq!(moves as usize + 1, squares);
        [ours, in_c]
    })
    .await;
    let is_free =
        |&(row, column): &(i32, i32)| maze.grid[row as usize].as_bytes()[column as usize] == b'.';
    let by_crate = table::seconds(|| {
        let found = bfs(
            &(0, 0),
            |&square| neighbours(square, 1_000).filter(is_free),
            |&square| square == (999, 999),
        );
        assert_eq!(found.unwrap().len(), squares);
    });
    let work = "Route across 1000x1000, 30% blocked";
    table::row(work, ours, "C breadth-first search", in_c, Some(2.0));
    table::row(work, ours, "`pathfinding` BFS", by_crate, None);
}

pub async fn with_costs() {
    let board = workload::with_costs(1_000);
    let text: Vec<_> = board.costs.iter().map(i32::to_string).collect();
    let request = workload::corner_to_corner(board, 1_000);
    let server = Server::start(&["--threads=1"]);
    let mut client = server.client().await;
    let [ours, theirs] = medians(21, async || {
        let (ours, route) = table::timed(client.find_path(request.clone())).await;
        let (theirs, cost) = peer::run(peer::python("dijkstra").arg("1000"), &text.join(" "));
        assert_eq!(cost as i64, route.unwrap().get_ref().cost());
        [ours, theirs]
    })
    .await;
    table::row(
        "Route across 1000x1000, costs 1 to 9",
        ours,
        "SciPy `dijkstra`, solve alone",
        theirs,
        Some(4.0),
    );
}

/// Batches, compared with others that should take about as long.
pub async fn scaling() {
    let server = Server::start(&["--threads=1"]);
    let mut client = workload::client(&server).await;
    let mut random = Rng::with_seed(5);
    let mut squares = |side: i64, count: usize| -> Vec<_> {
        (0..count).map(|_| workload::square(random.i64(0..side), random.i64(0..side))).collect()
    };

    let (maze, hub) = (workload::strewn(1_000, 1_000, 20), workload::square(400, 333));
    let request = pb::MapDistancesRequest {
        board: Some(maze.clone()),
        start: Some(hub.clone()),
        ..Default::default()
    };
    let mut mapper = client.clone();
    let mut batch = async |board: pb::Board, starts: &[pb::Square], targets: &[pb::Square]| {
        let queries = starts.iter().zip(targets).map(|(start, target)| pb::Query {
            start: Some(start.clone()),
            target: Some(target.clone()),
        });
        let request = pb::BatchFindPathsRequest {
            board: Some(board),
            queries: queries.collect(),
            ..Default::default()
        };
        table::timed(async { client.batch_find_paths(request).await.unwrap() }).await.0
    };

    let (hubs, others) = (vec![hub; 100_000], squares(1_000, 100_000));
    for (words, starts, targets) in
        [("from one start", &hubs, &others), ("to one target", &others, &hubs)]
    {
        let [time, map] = medians(7, async || {
            let map = async { mapper.map_distances(request.clone()).await.unwrap() };
            [batch(maze.clone(), starts, targets).await, table::timed(map).await.0]
        })
        .await;
        table::ceiling(
            &format!("100,000 queries {words}, 1000x1000, 20% blocked"),
            time,
            "one map",
            map,
            10.0,
        );
    }

    let (blocks, ends) = (squares(1_448, 150), squares(1_448, 200));
    let mut among = async |side, blocks: &[pb::Square], ends: &[pb::Square]| {
        let (starts, targets) = ends.split_at(ends.len() / 2);
        batch(pb::Board { blocked: blocks.into(), ..board(side) }, starts, targets).await
    };
    let [larger, smaller] = medians(15, async || {
        [among(1_449, &blocks, &ends).await, among(1_448, &blocks, &ends).await]
    })
    .await;
    table::ceiling("100 queries among 150 blocks, 1449x1449", larger, "1448x1448", smaller, 3.0);
    let (blocks, ends) = (squares(2_000, 300), squares(2_000, 20));
    let [fewer, more] = medians(15, async || {
        [among(2_000, &blocks[..200], &ends).await, among(2_000, &blocks, &ends).await]
    })
    .await;
    table::ceiling("10 queries among 200 blocks, 2000x2000", fewer, "300 blocks", more, 3.0);
}

pub async fn open() {
    let mut random = Rng::with_seed(3);
    let budget = Budget::default();
    for (work, side, searches) in [
        ("Distance on 8x8", 8, 4_096),
        ("Distance across 10^4 squares", 10_000, 8),
        ("Distance across 10^9 squares", 1_000_000_000, 0),
    ] {
        // From the first eight columns to the last eight.
        let mut pair = |_| {
            [
                (random.i32(0..side), random.i32(0..8)),
                (random.i32(0..side), side - 1 - random.i32(0..8)),
            ]
        };
        let pairs: Vec<_> = (0..4_096).map(&mut pair).collect();
        let board = Board::rectangle(side.into(), side.into()).unwrap();
        let distance = |&ends: &[(i32, i32); 2]| {
            let [start, target] = ends.map(|(row, column)| Square::new(row.into(), column.into()));
            path::distance(black_box(&board), Leaper::KNIGHT, start, target, &budget)
                .unwrap()
                .unwrap()
        };
        let expected: u64 = pairs[..searches].iter().map(distance).sum();
        let [ours, theirs] = medians(15, async || {
            let ours = || _ = black_box(black_box(&pairs).iter().map(distance).sum::<u64>());
            let theirs = pairs[..searches].iter().map(|&ends| search(ends, side));
            let theirs = || assert_eq!(theirs.sum::<u64>(), expected);
            [table::seconds(ours) / 4_096.0, table::seconds(theirs) / searches as f64]
        })
        .await;
        if searches == 0 {
            println!("| {work} | {} | | | | |", table::time(ours));
        } else {
            table::row(work, ours, "`pathfinding` A*", theirs, Some(20.0));
        }
    }
}

/// A* with the best simple bound: a move gains 2 along one axis or 3 along both, and changes colour.
fn search([start, target]: [(i32, i32); 2], side: i32) -> u64 {
    let at_least = |&(row, column): &(i32, i32)| {
        let (rows, columns) = (row.abs_diff(target.0), column.abs_diff(target.1));
        let least = rows.max(columns).div_ceil(2).max((rows + columns).div_ceil(3));
        least + (least + rows + columns) % 2
    };
    astar(
        &start,
        |&square| neighbours(square, side).map(|next| (next, 1)),
        at_least,
        |&square| square == target,
    )
    .unwrap()
    .1
    .into()
}

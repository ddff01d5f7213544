//! Routes beside breadth-first search in C and the `pathfinding` crate.

use std::hint::black_box;

use fastrand::Rng;
use knight_service::board::{Board, Leaper, Square};
use knight_service::solver::{Budget, path};
use pathfinding::prelude::{astar, bfs};

use crate::support::Server;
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
    let (ours, route) =
        table::best_of(100, async || client.find_path(request.clone()).await.unwrap().into_inner())
            .await;

    let (in_c, moves) =
        peer::best_of(5, peer::c("path").arg("1000"), &(maze.grid.join("\n") + "\n"));
    assert_eq!(moves as i64, route.moves());
    let is_free =
        |&(row, column): &(i32, i32)| maze.grid[row as usize].as_bytes()[column as usize] == b'.';
    let by_crate = table::quickest(3, || {
        let found = bfs(
            &(0, 0),
            |&square| neighbours(square, 1_000).filter(is_free),
            |&square| square == (999, 999),
        );
        assert_eq!(found.unwrap().len(), route.path.len());
    });
    let work = "Route across 1000x1000, 30% blocked";
    table::row(work, ours, "C breadth-first search", in_c, Some(2.0));
    table::row(work, ours, "`pathfinding` BFS", by_crate, None);
}

pub fn open() {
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
        let ours = table::quickest(1_000, || {
            _ = black_box(black_box(&pairs).iter().map(distance).sum::<u64>());
        }) / 4_096.0;
        if searches == 0 {
            println!("| {work} | {} | | | | |", table::time(ours));
            continue;
        }
        let expected: u64 = pairs[..searches].iter().map(distance).sum();
        let theirs = table::quickest(3, || {
            assert_eq!(
                pairs[..searches].iter().map(|&ends| search(ends, side)).sum::<u64>(),
                expected
            );
        });
        table::row(work, ours, "`pathfinding` A*", theirs / searches as f64, Some(20.0));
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

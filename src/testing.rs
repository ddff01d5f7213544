//! What the unit tests share: a fixed seed, random boards, and the plain search.

use std::collections::{HashMap, VecDeque};
use std::ops::RangeInclusive;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::board::{Board, Leaper, Square, Window};

/// The same cases on every run.
pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1221),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub(crate) fn at(name: &str) -> Square {
    name.parse().unwrap()
}

pub(crate) fn leaper(a: i32, b: i32) -> Leaper {
    Leaper::new(a, b).unwrap()
}

pub(crate) fn open(rows: i64, columns: i64) -> Board {
    Board::rectangle(rows, columns).unwrap()
}

pub(crate) fn blocked(mut board: Board, blocks: impl IntoIterator<Item = Square>) -> Board {
    for block in blocks {
        board.block(block).unwrap();
    }
    board
}

/// The squares one move away, in the documented order and without the solvers' help.
pub(crate) fn neighbours(square: Square, leaper: Leaper) -> Vec<Square> {
    let (a, b) = leaper.legs();
    let mut squares = Vec::new();
    for (rows, columns) in [(b, a), (a, b), (a, -b), (b, -a), (-b, -a), (-a, -b), (-a, b), (-b, a)]
    {
        let next = Square::new(square.row + rows, square.column + columns);
        if !squares.contains(&next) {
            squares.push(next);
        }
    }
    squares
}

/// Plain breadth-first search.
pub(crate) fn distances(
    root: Square,
    leaper: Leaper,
    is_free: impl Fn(Square) -> bool,
) -> HashMap<Square, u64> {
    let mut found = HashMap::from([(root, 0)]);
    let mut queue = VecDeque::from([root]);
    while let Some(square) = queue.pop_front() {
        for next in neighbours(square, leaper) {
            if is_free(next) && !found.contains_key(&next) {
                found.insert(next, found[&square] + 1);
                queue.push_back(next);
            }
        }
    }
    found
}

/// The knight half of the time, or else any leaper with legs up to `longest`.
pub(crate) fn any_leaper(longest: i32) -> impl Strategy<Value = Leaper> {
    prop_oneof![Just(Leaper::KNIGHT), (1..=longest, 0..=longest).prop_map(|(a, b)| leaper(a, b))]
}

pub(crate) fn any_square(window: Window) -> impl Strategy<Value = Square> {
    (window.row_range(), window.column_range()).prop_map(|(row, column)| Square::new(row, column))
}

/// A rectangle that is open a third of the time, or else has up to half its squares blocked.
pub(crate) fn any_board(sides: RangeInclusive<i64>) -> impl Strategy<Value = Board> {
    (sides.clone(), sides, 0..3_usize).prop_flat_map(|(rows, columns, density)| {
        let board = open(rows, columns);
        let most = (rows * columns) as usize * density / 3;
        prop::collection::vec(any_square(board.bounds().unwrap()), 0..=most)
            .prop_map(move |blocks| blocked(board.clone(), blocks))
    })
}

/// A board from [`any_board`] with some of its squares, which may be blocked.
pub(crate) fn any_board_with(
    sides: RangeInclusive<i64>,
    squares: RangeInclusive<usize>,
) -> impl Strategy<Value = (Board, Vec<Square>)> {
    any_board(sides).prop_flat_map(move |board| {
        let squares = prop::collection::vec(any_square(board.bounds().unwrap()), squares.clone());
        (Just(board), squares)
    })
}

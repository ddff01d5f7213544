mod analysis;
mod far;
mod layers;
mod seams;

use super::*;
use crate::board::{Board, Leaper, Square};
use crate::solver::Error;

pub(super) const KNIGHT: Leaper = Leaper::KNIGHT;

/// Two square rooms joined by a corridor of `moves` moves, with the start, A1, in the first.
pub(super) fn rooms(first: usize, moves: usize, second: usize) -> Board {
    let end = first - 1 + 2 * moves;
    let mark = |row: usize, column: usize| {
        let along = column.wrapping_sub(first - 1);
        let in_corridor = column < end && along.is_multiple_of(2) && row == along / 2 % 2;
        let in_room = column < first && row < first || column >= end && row < second;
        if in_room || column >= first && in_corridor { '.' } else { '#' }
    };
    let grid: Vec<String> = (0..first.max(second))
        .map(|row| (0..end + second).map(|column| mark(row, column)).collect())
        .collect();
    Board::from_grid(&grid).unwrap()
}

/// Two 6x6 rooms joined by a corridor three squares wide.
pub(super) fn twin_rooms(length: usize) -> Board {
    let wall = format!("......{}......", "#".repeat(length));
    Board::from_grid(&[vec![".".repeat(length + 12); 3], vec![wall; 3]].concat()).unwrap()
}

/// The error of a survival's logarithm, in the measure for which 1e-9 is promised.
pub(super) fn log10_error(found: f64, expected: f64) -> f64 {
    if found.to_bits() == expected.to_bits() {
        return 0.0;
    }
    (found - expected).abs() / expected.abs().max(1.0)
}

#[track_caller]
pub(super) fn assert_log10(found: f64, expected: f64) {
    assert!(log10_error(found, expected) <= 1e-9, "{found} is not {expected}");
}

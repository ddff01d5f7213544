//! Counting the duels on a board that someone else filled.

use super::marks::{BLACK, EMPTY, WHITE};
use crate::board::{Leaper, measure_grid};
use crate::solver::{Budget, Error};

/// The counts of a filled board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Score {
    duels: u64,
    attacking_pairs: u64,
    knights: u64,
}

impl Score {
    /// The attacking pairs of opposite colours.
    #[must_use]
    pub fn duels(&self) -> u64 {
        self.duels
    }

    /// The attacking pairs of any colours.
    #[must_use]
    pub fn attacking_pairs(&self) -> u64 {
        self.attacking_pairs
    }

    /// The squares that hold a knight.
    #[must_use]
    pub fn knights(&self) -> u64 {
        self.knights
    }
}

/// Counts the duels on rows in which `W` is white, `B` is black, in either case, and `#` is empty.
///
/// # Errors
/// If the grid is empty or ragged or has another character, or the budget runs out.
pub fn score(grid: &[impl AsRef<str>], leaper: Leaper, budget: &Budget) -> Result<Score, Error> {
    let row_work = |row: &[u8]| 100 + 6 * row.len() as u64;
    let rows = || grid.iter().map(|row| row.as_ref().as_bytes());
    budget.foresee(rows().map(row_work).sum())?;
    let is_known = |mark: u8| matches!(mark.to_ascii_uppercase(), WHITE | BLACK | EMPTY);
    measure_grid(grid, "W or B for a knight and # for a square without one", is_known)?;

    // One move of each opposite two, so that a pair is counted once.
    let moves = leaper.move_list();
    let forward = moves.iter().filter(|step| (step.rows, step.columns) > (0, 0));
    let mut score = Score { duels: 0, attacking_pairs: 0, knights: 0 };
    for (number, row) in rows().enumerate() {
        budget.charge(row_work(row))?;
        score.knights += row.iter().map(|&mark| u64::from(mark != EMPTY)).sum::<u64>();
        for step in forward.clone() {
            let Some(other) = grid.get(number + step.rows as usize) else { continue };
            let skip = |marks, columns: i64| {
                <[u8]>::get(marks, columns.max(0) as usize..).unwrap_or_default()
            };
            for (&one, &other) in
                skip(row, -step.columns).iter().zip(skip(other.as_ref().as_bytes(), step.columns))
            {
                let attack = one != EMPTY && other != EMPTY;
                score.attacking_pairs += u64::from(attack);
                score.duels += u64::from(attack && !one.eq_ignore_ascii_case(&other));
            }
        }
    }
    Ok(score)
}

//! Boards of white and black knights on which the most opposite pairs attack each other.
//!
//! A *duel* is a pair of knights of opposite colours that attack each other.
//!
//! Every leaper has a colouring in which each move changes colour; the knight's is the checkerboard.
//! On it, every attacking pair is a duel. A caller may fix the colours of some squares, and the code
//! calls each such square a *pin*. A square whose colour differs from the colouring is *flipped*. A duel
//! is lost wherever a flipped square attacks one that is not. So the best board is a minimum cut between
//! the pins that are flipped and the pins that are not.
//!
//! ```
//! use knight_service::board::{Board, Colour, Leaper};
//! use knight_service::solver::{Budget, duel};
//!
//! let (board, budget) = (Board::rectangle(3, 3)?, Budget::default());
//! let best = duel::build(&board, Leaper::KNIGHT, &[], &[], board.bounds().unwrap(), &budget)?;
//! assert_eq!(best.grid(), ["WBW", "BWB", "WBW"]);
//! assert_eq!((best.duels(), best.colour("B1".parse()?)), (8, Some(Colour::Black)));
//! assert_eq!(duel::score(&["WBW", "BBW", "WBW"], Leaper::KNIGHT, &budget)?.duels(), 6);
//! # Ok::<(), knight_service::solver::Error>(())
//! ```

mod cut;
mod flips;
mod marks;
mod network;
mod pairs;
mod score;

use flips::Flips;
use marks::{BLACK, EMPTY, WHITE};
pub use score::{Score, score};

use super::{Budget, Error};
use crate::board::{Board, Colour, Leaper, Square, Window};

/// A window of an optimal board, with the counts of the whole board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DuelBoard {
    window: Window,
    grid: Vec<String>,
    duels: u64,
    attacking_pairs: u64,
}

impl DuelBoard {
    /// The rows of the window: `W` is white, `B` black and `#` blocked.
    #[must_use]
    pub fn grid(&self) -> &[String] {
        &self.grid
    }

    /// The colour of the knight on a square, unless the square is blocked or outside the window.
    #[must_use]
    pub fn colour(&self, square: Square) -> Option<Colour> {
        let (place, width) = (self.window.position(square)?, self.window.columns() as usize);
        match self.grid[place / width].as_bytes()[place % width] {
            WHITE => Some(Colour::White),
            BLACK => Some(Colour::Black),
            _ => None,
        }
    }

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

    pub(crate) fn into_grid(self) -> Vec<String> {
        self.grid
    }
}

/// Fills every free square so that the duels are the most possible, with the squares `white` and
/// `black` fixed to those colours.
///
/// Without fixed colours A1 is white. With them, the result is the optimum closest to that board.
///
/// # Errors
/// If the board is infinite, the window is off it, a fixed square is off it or blocked or in both
/// lists, or the budget runs out.
pub fn build(
    board: &Board,
    leaper: Leaper,
    white: &[Square],
    black: &[Square],
    window: Window,
    budget: &Budget,
) -> Result<DuelBoard, Error> {
    let bounds = board.bounds().ok_or(Error::InfiniteDuel)?;
    board.check_window(window)?;
    check_pins(board, white, black, budget)?;
    let bytes = window.area().saturating_add(32 * window.rows() as u64);
    budget.foresee(bytes.saturating_mul(2))?;
    let _lease = budget.lease(bytes)?;

    let is_black = leaper.sides();
    let pins = white.iter().map(|&pin| (pin, WHITE)).chain(black.iter().map(|&pin| (pin, BLACK)));
    let (flipped, kept): (Vec<_>, Vec<_>) =
        pins.clone().partition(|&(pin, colour)| is_black(pin) != (colour == BLACK));
    let squares =
        |pins: Vec<(Square, u8)>| pins.into_iter().map(|(pin, _)| pin).collect::<Vec<_>>();
    let flips = Flips::new(board, bounds, leaper, &squares(flipped), &squares(kept), budget)?;

    let mut rows = paint(leaper, window, flips.as_ref(), budget)?;
    let marks = pins
        .filter(|&(pin, _)| window.contains(pin))
        .chain(board.blocked_in(window).map(|block| (block, EMPTY)));
    for (square, mark) in marks {
        rows[(square.row - window.first().row) as usize]
            [(square.column - window.first().column) as usize] = mark;
    }

    let attacking_pairs = pairs::count(board, bounds, leaper, budget)?;
    Ok(DuelBoard {
        window,
        grid: rows.into_iter().map(|row| String::from_utf8(row).unwrap_or_default()).collect(),
        duels: attacking_pairs - flips.map_or(0, |flips| flips.lost),
        attacking_pairs,
    })
}

fn check_pins(
    board: &Board,
    white: &[Square],
    black: &[Square],
    budget: &Budget,
) -> Result<(), Error> {
    budget.charge(100 * (white.len() + black.len()) as u64)?;
    for &pin in white.iter().chain(black) {
        board.check(pin)?;
        if !board.is_free(pin) {
            return Err(Error::BlockedPin(pin));
        }
    }
    let white: foldhash::HashSet<_> = white.iter().collect();
    black.iter().find(|pin| white.contains(pin)).map_or(Ok(()), |&pin| Err(Error::DoublePin(pin)))
}

/// Colours a window as if nothing were blocked.
fn paint(
    leaper: Leaper,
    window: Window,
    flips: Option<&Flips<'_>>,
    budget: &Budget,
) -> Result<Vec<Vec<u8>>, Error> {
    /// Squares between charges, so that a very long row can be cancelled.
    const STRETCH: usize = 1 << 16;

    let is_black = leaper.sides();
    let period = 2 * leaper.unit() as usize;
    let paint_row = |row: i64| {
        let squares = window.column_range().map(|column| Square::new(row, column));
        let pattern: Vec<_> = squares
            .clone()
            .take(period)
            .map(|at| if is_black(at) { BLACK } else { WHITE })
            .collect();
        budget.charge(60 + 10 * pattern.len() as u64 + window.columns() as u64)?;
        let mut marks = pattern.repeat((window.columns() as usize).div_ceil(pattern.len()));
        marks.truncate(window.columns() as usize);
        if let Some(flips) = flips {
            let mut squares = squares;
            for stretch in marks.chunks_mut(STRETCH) {
                budget.charge(20 * stretch.len() as u64)?;
                for (mark, _) in
                    stretch.iter_mut().zip(&mut squares).filter(|&(_, at)| flips.contains(at))
                {
                    *mark ^= WHITE ^ BLACK;
                }
            }
        }
        Ok(marks)
    };
    window.row_range().map(paint_row).collect()
}

#[cfg(test)]
mod tests;

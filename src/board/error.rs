//! What can be wrong with a square, a board, a leaper or a window.

use std::fmt::Display;

use super::{Square, Window};

/// An invalid value. The message gives the value, the rule that it breaks and how to fix it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Text that is not the name of a square. Long text is shortened.
    #[error("{0:?} is not a square; write file letters and then a rank from 1, such as D4 or AA12")]
    Name(String),
    /// A name like `Nd4` on a board that has a column ND.
    #[error(
        "the name could mean a knight on {as_move} or the square {as_name}; write one of those"
    )]
    #[non_exhaustive]
    AmbiguousName {
        /// The square if `N` is the piece.
        as_move: Square,
        /// The square if `N` begins the file.
        as_name: Square,
    },
    /// A square outside the board.
    #[error("{}", off_board(square, *bounds))]
    #[non_exhaustive]
    OffBoard {
        /// The square.
        square: Square,
        /// The board.
        bounds: Window,
    },
    /// A square whose row or column is too large, even for the infinite board.
    #[error("{},{} is out of range; keep rows and columns within +-2*10^18", .0.row, .0.column)]
    OutOfRange(Square),
    /// A board's height or width is outside 1 to 10^9.
    #[error("a side of {0} is out of range; use 1 to 1000000000, or an infinite board")]
    Side(i64),
    /// The two lengths of a jump are not from 0 to 100, or both are 0.
    #[error("({0},{1}) is not a leaper; use two numbers from 0 to 100, not both 0")]
    Legs(i32, i32),
    /// A window's height or width is outside 1 to 2^31 - 1.
    #[error(
        "a window of {0}x{1} squares is out of range; give rows and columns from 1 to 2147483647"
    )]
    WindowSize(i64, i64),
    /// A window that is not completely on the board.
    #[error(
        "the window {window} does not lie on the {}x{} board; move it or shrink it",
        bounds.rows(), bounds.columns()
    )]
    #[non_exhaustive]
    WindowOffBoard {
        /// The window.
        window: Window,
        /// The board.
        bounds: Window,
    },
    /// A grid with no square.
    #[error("the grid has no squares; give at least one row of at least one square")]
    EmptyGrid,
    /// A grid whose rows differ in length.
    #[error(
        "row {row} has {found} squares but row 0 has {expected}; make all rows the same length"
    )]
    #[non_exhaustive]
    RaggedGrid {
        /// The first row that differs, from 0.
        row: usize,
        /// Its length.
        found: usize,
        /// The length of row 0.
        expected: usize,
    },
    /// A character that means nothing in a grid.
    #[error("row {row}, column {column} is {found:?}; use {allowed}")]
    #[non_exhaustive]
    GridMark {
        /// Its row, from 0.
        row: usize,
        /// Its column, from 0.
        column: usize,
        /// The character.
        found: char,
        /// The characters that have a meaning.
        allowed: &'static str,
    },
    /// A position that is not in Forsyth-Edwards Notation, with the cause.
    #[error("{0}; write ranks from the top down, such as 8/8/8/3p4/8/8/PP6/8")]
    Fen(String),
    /// The number of costs is not the number of squares.
    #[error(
        "{found} costs do not fit the {board} board; give one for each square of a rectangle, row by row"
    )]
    #[non_exhaustive]
    CostCount {
        /// How many there are.
        found: usize,
        /// The shape of the board.
        board: String,
    },
    /// A cost outside 0 to 10^6, with its square.
    #[error("{0} costs {1}, which is out of range; use 0 to 1000000")]
    Cost(Square, i64),
    /// A piece of the attacking side is not a standard chess piece. This has its square and letter.
    #[error(
        "the moves of {1:?} on {0} are unknown, because it is not a standard chess piece; clear that square"
    )]
    UnknownMoves(Square, char),
    /// A position has too many squares to find the attacked ones.
    #[error(
        "the position has over 1000000 squares, which is too many to find the attacked ones; use a smaller one"
    )]
    TooLargeForAttacks,
}

/// The message for a square that is off a board, however the square is written.
pub(crate) fn off_board(square: impl Display, bounds: Window) -> String {
    let (rows, columns, last) = (bounds.rows(), bounds.columns(), bounds.last());
    format!(
        "{square} is off the {rows}x{columns} board; choose a square from A1 to {last}, or a larger board"
    )
}

/// The start of a user's text, short enough to quote in a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(32) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

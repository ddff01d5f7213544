//! Squares, boards, leapers and windows, with their text forms.
//!
//! Boards, leapers and windows are checked when they are made, so the solvers need not check them
//! again. Nothing here depends on the rest of the crate.

mod checked;
mod colour;
mod costs;
mod error;
mod fen;
mod grid;
mod leaper;
mod position;
mod shape;
mod square;
mod threats;
pub(crate) mod tile;
mod window;

pub use colour::Colour;
pub use costs::Costs;
pub(crate) use costs::MAX_COST;
pub use error::Error;
pub(crate) use error::{excerpt, off_board};
pub(crate) use fen::{MAX_PLACEMENT, is_chess_piece};
pub(crate) use grid::measure_grid;
pub use leaper::Leaper;
pub(crate) use leaper::{Move, Moves};
pub use position::Position;
pub use shape::Board;
pub(crate) use shape::MAX_SIDE;
pub use square::Square;
pub(crate) use square::file_name;
pub use threats::Threats;
pub use window::Window;

#[cfg(test)]
mod tests;

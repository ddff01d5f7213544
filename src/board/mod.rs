//! Squares, boards, leapers and windows, with their text forms.
//!
//! Values are checked when they are made, so the solvers never ask again. Nothing here depends on
//! the rest of the crate.

mod error;
mod fen;
mod grid;
mod leaper;
mod square;
pub(crate) mod tile;
mod window;

use std::collections::BTreeMap;
use std::fmt;

pub use error::Error;
pub(crate) use error::excerpt;
pub(crate) use grid::measure_grid;
pub use leaper::Leaper;
pub(crate) use leaper::{Move, Moves};
pub use square::Square;
pub(crate) use square::file_name;
use tile::Tile;
pub use window::Window;

/// The longest side of a rectangular board.
pub(crate) const MAX_SIDE: i64 = 1_000_000_000;

/// How far from A1 a square named on the infinite board may lie, so that differences fit an `i64`.
pub(crate) const MAX_COORDINATE: i64 = 2_000_000_000_000_000_000;

/// A rectangle or the infinite plane, with some squares blocked. The default is the open 8x8 board.
///
/// Memory follows the blocked squares, never the area.
///
/// ```
/// use knight_service::board::{Board, Square};
///
/// let mut board = Board::rectangle(3, 1_000_000_000)?;
/// board.block("B3".parse()?)?;
/// assert!(board.is_free(Square::new(0, 999_999_999)));
/// assert!(!board.is_free(Square::new(2, 1)));
/// # Ok::<(), knight_service::board::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    bounds: Option<Window>,
    /// Only tiles that hold a blocked square have an entry.
    blocked: BTreeMap<Tile, u64>,
    blocked_count: u64,
}

impl Board {
    /// An open board of `rows` by `columns` squares.
    ///
    /// # Errors
    /// If a side is outside 1 to 10^9.
    pub fn rectangle(rows: i64, columns: i64) -> Result<Self, Error> {
        match [rows, columns].into_iter().find(|side| !(1..=MAX_SIDE).contains(side)) {
            Some(side) => Err(Error::Side(side)),
            None => Ok(Self::open(Some(Window::spanning(0..=rows - 1, 0..=columns - 1)))),
        }
    }

    /// The open board with no edge in any direction.
    #[must_use]
    pub const fn infinite() -> Self {
        Self::open(None)
    }

    const fn open(bounds: Option<Window>) -> Self {
        Self { bounds, blocked: BTreeMap::new(), blocked_count: 0 }
    }

    /// Blocks a square: a jump may pass over it but not land on it.
    ///
    /// # Errors
    /// If the square is off the board.
    pub fn block(&mut self, square: Square) -> Result<(), Error> {
        self.check(square)?;
        let bits = self.blocked.entry(Tile::of(square)).or_default();
        self.blocked_count += u64::from(*bits & tile::bit(square) == 0);
        *bits |= tile::bit(square);
        Ok(())
    }

    /// The whole board as a window, or `None` if it is infinite.
    #[must_use]
    pub const fn bounds(&self) -> Option<Window> {
        self.bounds
    }

    /// Whether a square is on the board, blocked or not.
    #[inline]
    #[must_use]
    pub fn contains(&self, square: Square) -> bool {
        self.bounds.is_none_or(|bounds| bounds.contains(square))
    }

    /// Whether a jump may land on a square.
    #[must_use]
    pub fn is_free(&self, square: Square) -> bool {
        self.contains(square) && self.blocked_bits(Tile::of(square)) & tile::bit(square) == 0
    }

    /// Reads the name of a square of this board. Beside the names that [`Square`] parses, it takes
    /// the chess player's `Nd4` for D4.
    ///
    /// # Errors
    /// If the name is malformed or off the board, or is like `Nd4` on a board that has a column ND.
    pub fn locate(&self, name: &str) -> Result<Square, Error> {
        let name = name.trim();
        let mut square: Square = name.parse()?;
        if let [b'N', b'a'..=b'z', b'0'..=b'9', ..] = name.as_bytes() {
            let literal = square;
            square = name[1..].parse()?;
            if self.contains(Square::new(0, literal.column)) {
                return Err(Error::AmbiguousName { as_move: square, as_name: literal });
            }
        }
        self.check(square)?;
        Ok(square)
    }

    /// Refuses a square that a caller may not name.
    #[inline]
    pub(crate) fn check(&self, square: Square) -> Result<(), Error> {
        match self.bounds {
            Some(bounds) if !bounds.contains(square) => Err(Error::OffBoard { square, bounds }),
            None if !Window::IN_RANGE.contains(square) => Err(Error::OutOfRange(square)),
            _ => Ok(()),
        }
    }

    /// Refuses a window that does not lie on the board.
    pub(crate) fn check_window(&self, window: Window) -> Result<(), Error> {
        match self.bounds {
            Some(bounds) if !bounds.contains(window.first()) || !bounds.contains(window.last()) => {
                Err(Error::WindowOffBoard { window, bounds })
            }
            _ => Ok(()),
        }
    }

    /// The part of a window that lies on the board, which must not be empty.
    pub(crate) fn clip(&self, window: Window) -> Window {
        self.bounds.and_then(|bounds| bounds.overlap(window)).unwrap_or(window)
    }

    /// Whether no square is blocked.
    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        self.blocked.is_empty()
    }

    pub(crate) fn blocked_count(&self) -> u64 {
        self.blocked_count
    }

    /// The tiles that hold a blocked square, each with those squares.
    pub(crate) fn blocked_tiles(&self) -> impl ExactSizeIterator<Item = (Tile, u64)> {
        self.blocked.iter().map(|(&tile, &bits)| (tile, bits))
    }

    pub(crate) fn blocked(&self) -> impl Iterator<Item = Square> {
        self.blocked_tiles().flat_map(|(tile, bits)| tile.squares(bits))
    }

    pub(crate) fn blocked_in(&self, window: Window) -> impl Iterator<Item = Square> {
        let tiles = self.blocked.range(Tile::of(window.first())..=Tile::of(window.last()));
        tiles.flat_map(move |(tile, bits)| tile.squares(bits & tile.bits_in(window)))
    }

    pub(crate) fn blocked_bits(&self, tile: Tile) -> u64 {
        self.blocked.get(&tile).copied().unwrap_or(0)
    }

    /// The squares of a tile that are on the board.
    pub(crate) fn present_bits(&self, tile: Tile) -> u64 {
        self.bounds.map_or(u64::MAX, |bounds| tile.bits_in(bounds))
    }
}

impl Default for Board {
    fn default() -> Self {
        Self::open(Some(Window::spanning(0..=7, 0..=7)))
    }
}

/// The shape alone: `8x8` or `infinite`.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.bounds {
            Some(bounds) => write!(f, "{}x{}", bounds.rows(), bounds.columns()),
            None => f.write_str("infinite"),
        }
    }
}

#[cfg(test)]
mod tests;

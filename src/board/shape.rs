//! A board: its shape and its blocked squares.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;

use super::checked::parse_name;
use super::tile::{self, Tile};
use super::{Error, Leaper, Square, Window, excerpt};

/// The longest side of a rectangular board.
pub(crate) const MAX_SIDE: i64 = 1_000_000_000;

/// A rectangle or the infinite plane, with some squares blocked. A board with no blocked square is
/// called *open*. The default is the open 8x8 board.
///
/// Its memory grows with the number of blocked squares, and not with its area.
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

    /// Blocks a square. A knight can jump over it but cannot land on it.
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

    /// Frees a square. One that is not blocked stays as it is.
    ///
    /// # Errors
    /// If the square is off the board.
    pub fn unblock(&mut self, square: Square) -> Result<(), Error> {
        self.check(square)?;
        if let Entry::Occupied(mut bits) = self.blocked.entry(Tile::of(square)) {
            self.blocked_count -= u64::from(bits.get() & tile::bit(square) != 0);
            *bits.get_mut() &= !tile::bit(square);
            if *bits.get() == 0 {
                bits.remove();
            }
        }
        Ok(())
    }

    /// Blocks these squares of these tiles, and no others.
    pub(super) fn set_blocked_tiles(&mut self, tiles: Vec<(Tile, u64)>) {
        self.blocked_count = tiles.iter().map(|(_, bits)| u64::from(bits.count_ones())).sum();
        self.blocked = tiles.into_iter().collect();
    }

    /// The blocked squares, in no particular order.
    pub fn blocked(&self) -> impl Iterator<Item = Square> {
        self.blocked_tiles().flat_map(|(tile, bits)| tile.squares(bits))
    }

    /// The free squares one move from a square, in the order of [`Leaper::moves`].
    ///
    /// ```
    /// use knight_service::board::{Board, Leaper};
    ///
    /// let mut board = Board::default();
    /// board.block("C2".parse()?)?;
    /// assert!(board.neighbours("A1".parse()?, Leaper::KNIGHT).eq(["B3".parse()?]));
    /// # Ok::<(), knight_service::board::Error>(())
    /// ```
    pub fn neighbours(&self, square: Square, leaper: Leaper) -> impl Iterator<Item = Square> {
        let jump = move |(rows, columns)| {
            Some(Square::new(square.row.checked_add(rows)?, square.column.checked_add(columns)?))
        };
        leaper.moves().filter_map(jump).filter(|&next| self.is_free(next))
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

    /// Whether a square is on the board and not blocked.
    #[must_use]
    pub fn is_free(&self, square: Square) -> bool {
        self.contains(square) && self.blocked_bits(Tile::of(square)) & tile::bit(square) == 0
    }

    /// Reads the name of a square of this board, such as `D4`. It also accepts `Nd4` and `Nxd4`,
    /// which are chess notation for a knight's move to D4. On a board that has a column NXD, the
    /// second is a square of that column.
    ///
    /// # Errors
    /// If the name is malformed or off the board, or is like `Nd4` on a board that has a column ND.
    pub fn locate(&self, name: &str) -> Result<Square, Error> {
        let square = self.read_name(name)?;
        self.check(square).map(|()| square)
    }

    /// Like [`locate`](Self::locate), but the square may be off the board.
    pub(crate) fn read_name(&self, name: &str) -> Result<Square, Error> {
        let name = name.trim();
        let literal = parse_name(name).ok_or_else(|| Error::Name(excerpt(name)))?;
        let has_column = self.contains(Square::new(0, literal.column));
        match name.as_bytes() {
            [b'N', b'a'..=b'z', b'0'..=b'9', ..] if has_column => {
                Err(Error::AmbiguousName { as_move: name[1..].parse()?, as_name: literal })
            }
            [b'N', b'a'..=b'z', b'0'..=b'9', ..] => name[1..].parse(),
            [b'N', b'x', b'a'..=b'z', b'0'..=b'9', ..] if !has_column => name[2..].parse(),
            _ => Ok(literal),
        }
    }

    /// Reads where a player's move lands, which may be off the board. Other chess notation, such as
    /// `Nbd2`, is refused: taken for a far square, it would make a legal move look illegal.
    pub(crate) fn read_landing(&self, name: &str) -> Result<Square, Error> {
        let (square, name) = (self.read_name(name)?, name.trim());
        let is_like_move = matches!(name.as_bytes(), [b'N' | b'n', b'a'..=b'z', ..])
            && parse_name(name) == Some(square);
        if is_like_move && !self.contains(Square::new(0, square.column)) {
            return Err(Error::Name(excerpt(name)));
        }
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

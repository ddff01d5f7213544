//! A rectangle of squares.

use std::fmt;
use std::ops::RangeInclusive;

use super::Square;

/// How far from A1 a square named on the infinite board may lie, so that differences fit an `i64`.
const MAX_COORDINATE: i64 = 2_000_000_000_000_000_000;

/// A rectangle of at least one square. An answer that has a value for each square lists the squares
/// of a window, row by row.
///
/// ```
/// use knight_service::board::{Square, Window};
///
/// let window = Window::new(Square::new(1, 1), 2, 3)?;
/// assert_eq!(window.to_string(), "B2 to D3");
/// assert_eq!(window.squares().nth(3), Some(Square::new(2, 1)));
/// # Ok::<(), knight_service::board::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    first: Square,
    last: Square,
}

impl Window {
    /// The squares that a caller may name on the infinite board.
    pub(crate) const IN_RANGE: Self =
        Self::spanning(-MAX_COORDINATE..=MAX_COORDINATE, -MAX_COORDINATE..=MAX_COORDINATE);

    /// The window of these rows and columns, neither of which may be empty.
    pub(crate) const fn spanning(rows: RangeInclusive<i64>, columns: RangeInclusive<i64>) -> Self {
        Self {
            first: Square::new(*rows.start(), *columns.start()),
            last: Square::new(*rows.end(), *columns.end()),
        }
    }

    /// The squares at most `radius` rows and columns from `centre`.
    pub(crate) fn around(centre: Square, radius: u64) -> Self {
        // Nothing can tell a wider window from this one, whose sides still fit an `i64`.
        let radius = radius.min(2 * MAX_COORDINATE as u64 + 1_000).cast_signed();
        Self { first: centre, last: centre }.grown(radius)
    }

    /// The square in the lowest row and column.
    #[must_use]
    pub const fn first(self) -> Square {
        self.first
    }

    /// The square in the highest row and column.
    #[must_use]
    pub const fn last(self) -> Square {
        self.last
    }

    /// The height.
    #[must_use]
    pub const fn rows(self) -> i64 {
        self.last.row - self.first.row + 1
    }

    /// The width.
    #[must_use]
    pub const fn columns(self) -> i64 {
        self.last.column - self.first.column + 1
    }

    /// Whether a square lies in the window.
    #[inline]
    #[must_use]
    pub fn contains(self, square: Square) -> bool {
        self.row_range().contains(&square.row) && self.column_range().contains(&square.column)
    }

    /// The squares, row by row.
    pub fn squares(self) -> impl Iterator<Item = Square> {
        self.row_range()
            .flat_map(move |row| self.column_range().map(move |column| Square::new(row, column)))
    }

    pub(crate) const fn row_range(self) -> RangeInclusive<i64> {
        self.first.row..=self.last.row
    }

    pub(crate) const fn column_range(self) -> RangeInclusive<i64> {
        self.first.column..=self.last.column
    }

    /// The lesser of the height and the width.
    #[inline]
    pub(crate) fn short_side(self) -> i64 {
        self.rows().min(self.columns())
    }

    /// The greater of the height and the width.
    pub(crate) fn long_side(self) -> i64 {
        self.rows().max(self.columns())
    }

    /// The number of squares, or `u64::MAX` if there are more.
    pub(crate) const fn area(self) -> u64 {
        self.rows().cast_unsigned().saturating_mul(self.columns().cast_unsigned())
    }

    /// The place of one of the window's squares among [`squares`](Self::squares).
    #[inline]
    pub(crate) const fn index(self, square: Square) -> usize {
        ((square.row - self.first.row) * self.columns() + square.column - self.first.column)
            as usize
    }

    /// Like [`index`](Self::index), for a square that may lie outside.
    pub(crate) fn position(self, square: Square) -> Option<usize> {
        self.contains(square).then(|| self.index(square))
    }

    /// The squares that lie in both windows.
    pub(crate) fn overlap(self, other: Self) -> Option<Self> {
        let rows = self.first.row.max(other.first.row)..=self.last.row.min(other.last.row);
        let columns =
            self.first.column.max(other.first.column)..=self.last.column.min(other.last.column);
        (!rows.is_empty() && !columns.is_empty()).then(|| Self::spanning(rows, columns))
    }

    /// The window with `margin` more squares on every side. It is empty if that takes too many away.
    pub(crate) const fn grown(self, margin: i64) -> Self {
        let first = Square::new(self.first.row - margin, self.first.column - margin);
        Self { first, last: Square::new(self.last.row + margin, self.last.column + margin) }
    }

    /// The squares at least `margin` from every side.
    pub(crate) fn inset(self, margin: i64) -> Option<Self> {
        self.grown(-margin).overlap(self)
    }

    /// How many rows and how many columns, added up, a square lies outside the window.
    pub(crate) fn gap(self, square: Square) -> u64 {
        let row = square.row.clamp(self.first.row, self.last.row);
        row.abs_diff(square.row)
            + square.column.clamp(self.first.column, self.last.column).abs_diff(square.column)
    }

    /// The smallest window that holds this one and a square.
    pub(crate) fn including(self, square: Square) -> Self {
        Self::spanning(
            self.first.row.min(square.row)..=self.last.row.max(square.row),
            self.first.column.min(square.column)..=self.last.column.max(square.column),
        )
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", self.first, self.last)
    }
}

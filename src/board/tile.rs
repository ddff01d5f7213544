//! Squares in groups of 8x8, each group a bitboard: bit `8 * row + column`.

use std::{array, iter};

use super::{Leaper, Move, Square, Window};

/// The bits of a tile's first column.
const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;

/// The place of a tile, counted in tiles. Tiles sort row by row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Tile {
    pub(super) row: i64,
    pub(super) column: i64,
}

/// A square's bit in its tile.
#[inline]
pub(crate) const fn bit(square: Square) -> u64 {
    1 << (8 * (square.row & 7) + (square.column & 7))
}

/// The bits of the given rows and columns, as far as they lie in 0 to 7.
fn rectangle(first: Square, last: Square) -> u64 {
    let ones = |count: i64| !u64::MAX.unbounded_shl(count.clamp(0, 64) as u32);
    let rows = ones(8 * (last.row + 1).clamp(0, 8)) & !ones(8 * first.row.clamp(0, 8));
    let columns = ones((last.column + 1).min(8)) & !ones(first.column);
    rows & (columns * FIRST_COLUMN)
}

impl Tile {
    #[inline]
    pub(crate) const fn of(square: Square) -> Self {
        Self { row: square.row >> 3, column: square.column >> 3 }
    }

    pub(crate) const fn shifted(self, tiles: Move) -> Self {
        Self { row: self.row + tiles.rows, column: self.column + tiles.columns }
    }

    /// The square of one bit, given its place.
    #[inline]
    pub(crate) const fn square(self, place: i64) -> Square {
        Square::new(8 * self.row + place / 8, 8 * self.column + place % 8)
    }

    /// The squares of this tile that `bits` names.
    pub(crate) fn squares(self, mut bits: u64) -> impl Iterator<Item = Square> {
        iter::from_fn(move || {
            let place = i64::from((bits != 0).then(|| bits.trailing_zeros())?);
            bits &= bits - 1;
            Some(self.square(place))
        })
    }

    /// The fewest rows, and the fewest columns, from a square to this tile.
    #[inline]
    pub(crate) fn gaps(self, square: Square) -> (u64, u64) {
        let gap = |tile: i64, at: i64| at.clamp(8 * tile, 8 * tile + 7).abs_diff(at);
        (gap(self.row, square.row), gap(self.column, square.column))
    }

    /// The squares of this tile that lie in a window.
    pub(crate) fn bits_in(self, window: Window) -> u64 {
        let local = |at: Square| Square::new(at.row - 8 * self.row, at.column - 8 * self.column);
        rectangle(local(window.first()), local(window.last()))
    }
}

/// Everything that a leaper's moves carry from a tile to one other tile.
#[derive(Debug)]
pub(crate) struct Crossing {
    /// From the one tile to the other, in tiles.
    pub(crate) offset: Move,
    /// For each move that crosses so, the squares it takes along and how it rotates their bits.
    parts: Vec<(u64, u32)>,
}

impl Crossing {
    /// All the crossings of a leaper, row by row: nine for the knight, at most 32.
    pub(crate) fn all(leaper: Leaper) -> Vec<Self> {
        let mut crossings: Vec<Self> = Vec::new();
        for step in leaper.move_list().iter() {
            for (extra_row, extra_column) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                let offset = Move {
                    rows: (step.rows >> 3) + extra_row,
                    columns: (step.columns >> 3) + extra_column,
                };
                let (up, right) = (step.rows - 8 * offset.rows, step.columns - 8 * offset.columns);
                let taken = rectangle(Square::new(-up, -right), Square::new(7 - up, 7 - right));
                if taken == 0 {
                    continue;
                }
                let part = (taken, (8 * up + right).rem_euclid(64) as u32);
                match crossings.iter_mut().find(|crossing| crossing.offset == offset) {
                    Some(crossing) => crossing.parts.push(part),
                    None => crossings.push(Self { offset, parts: vec![part] }),
                }
            }
        }
        crossings.sort_by_key(|crossing| (crossing.offset.rows, crossing.offset.columns));
        crossings
    }

    /// Where each move lands, in the other tile, from the squares `bits`.
    #[inline]
    pub(crate) fn landings(&self, bits: u64) -> impl Iterator<Item = u64> {
        self.parts.iter().map(move |&(taken, turn)| (bits & taken).rotate_left(turn))
    }
}

/// Where the knight lands from the squares `bits`, for each of its crossings in order.
#[inline]
pub(crate) fn knight_landings(bits: u64) -> [u64; 9] {
    // Both ways along the rows, into the tiles to the left, here and to the right.
    let sideways = |by: u32| {
        let (left, right) =
            (FIRST_COLUMN * ((1 << by) - 1), FIRST_COLUMN * (0xff << (8 - by) & 0xff));
        [
            (bits & left) << (8 - by),
            (bits & !left) >> by | (bits & !right) << by,
            (bits & right) >> (8 - by),
        ]
    };
    let (one, two) = (sideways(1), sideways(2));
    array::from_fn(|way| {
        let (one, two) = (one[way % 3], two[way % 3]);
        [two << 56 | one << 48, two << 8 | two >> 8 | one << 16 | one >> 16, two >> 56 | one >> 48]
            [way / 3]
    })
}

//! A leaper and its moves.

use std::ops::{Add, Deref};

use super::{Error, Square};

/// A piece that jumps `a` squares along one axis and `b` along the other. The default is the knight.
///
/// ```
/// use knight_service::board::Leaper;
///
/// assert_eq!(Leaper::new(1, 2), Ok(Leaper::KNIGHT));
/// assert!(Leaper::new(0, 0).is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Leaper {
    long: u8,
    short: u8,
}

/// A change of row and column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Move {
    pub(crate) rows: i64,
    pub(crate) columns: i64,
}

/// A leaper's four or eight moves. The opposite of a move lies half the list away.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moves {
    list: [Move; 8],
    count: usize,
}

impl Leaper {
    /// The chess knight, (2,1).
    pub const KNIGHT: Self = Self { long: 2, short: 1 };

    /// The (a,b)-leaper. `a` and `b` are called its *legs*, and their order does not matter.
    ///
    /// # Errors
    /// If a leg is outside 0 to 100, or both are 0.
    pub fn new(a: i32, b: i32) -> Result<Self, Error> {
        match (u8::try_from(a.max(b)), u8::try_from(a.min(b))) {
            (Ok(long @ 1..=100), Ok(short)) => Ok(Self { long, short }),
            _ => Err(Error::Legs(a, b)),
        }
    }

    /// The longer leg, then the shorter.
    #[must_use]
    pub const fn legs(self) -> (i64, i64) {
        (self.long as i64, self.short as i64)
    }

    /// The most rows or columns that so many moves can cross. It saturates below `u64::MAX`, which
    /// is left to stand for no limit at all.
    pub(crate) fn reach(self, moves: u64) -> u64 {
        moves.saturating_mul(self.long.into()).min(u64::MAX - 1)
    }

    /// The four or eight moves, as changes of (row, column). When several routes are equally good,
    /// the solvers prefer the move that comes first here.
    ///
    /// ```
    /// use knight_service::board::Leaper;
    ///
    /// assert!(Leaper::new(1, 0)?.moves().eq([(0, 1), (1, 0), (0, -1), (-1, 0)]));
    /// # Ok::<(), knight_service::board::Error>(())
    /// ```
    #[must_use]
    pub fn moves(self) -> impl ExactSizeIterator<Item = (i64, i64)> + Clone {
        let Moves { list, count } = self.move_list();
        list.into_iter().take(count).map(|step| (step.rows, step.columns))
    }

    /// Whether one move leads from one square to the other.
    pub(crate) fn joins(self, from: Square, to: Square) -> bool {
        let (rows, columns) = (from.row.abs_diff(to.row), from.column.abs_diff(to.column));
        (rows.max(columns), rows.min(columns)) == (self.long.into(), self.short.into())
    }

    /// The same as [`moves`](Self::moves), in the form that the solvers index.
    pub(crate) fn move_list(self) -> Moves {
        let (a, b) = self.legs();
        let are_distinct = a != b && b != 0;
        let mut moves = Moves { list: [Move::default(); 8], count: 0 };
        for (rows, columns) in
            [(b, a), (a, b), (a, -b), (b, -a), (-b, -a), (-a, -b), (-a, b), (-b, a)]
        {
            let step = Move { rows, columns };
            if are_distinct || !moves.contains(&step) {
                moves.list[moves.count] = step;
                moves.count += 1;
            }
        }
        moves
    }

    /// The greatest common divisor of the legs. Rows and columns change only by its multiples.
    pub(crate) fn unit(self) -> i64 {
        let (a, b) = self.legs();
        num_integer::gcd(a, b)
    }

    /// The same leaper, measured in its [`unit`](Self::unit).
    pub(crate) fn reduced(self) -> Self {
        let unit = num_integer::gcd(self.long, self.short);
        Self { long: self.long / unit, short: self.short / unit }
    }

    /// Splits the squares in two so that every move changes sides. A1 is on the `false` side.
    pub(crate) fn sides(self) -> impl Fn(Square) -> bool + Copy {
        let unit = self.unit();
        let (a, b) = self.reduced().legs();
        // With both legs odd a move keeps the chequered colour, but changes the parity of the row.
        let by_column = (a + b) % 2;
        move |at| (at.row.div_euclid(unit) + by_column * at.column.div_euclid(unit)) % 2 != 0
    }
}

impl Add<Move> for Square {
    type Output = Self;

    #[inline]
    fn add(self, step: Move) -> Self {
        Self::new(self.row + step.rows, self.column + step.columns)
    }
}

impl Default for Leaper {
    fn default() -> Self {
        Self::KNIGHT
    }
}

impl Deref for Moves {
    type Target = [Move];

    #[inline]
    fn deref(&self) -> &[Move] {
        &self.list[..self.count]
    }
}

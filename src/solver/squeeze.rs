//! A huge board with its empty stretches cut out.
//!
//! In a band of empty columns, two moves take a leaper 2a columns along and back to its row, so
//! the band repeats with that period. Cutting whole periods from its middle changes neither what is
//! connected nor, if enough is kept, the cheapest cut. The same goes for rows.

use std::borrow::Cow;

use super::{Budget, Error};
use crate::board::{Board, Leaper, Moves, Square, Window};

/// A smaller board that stands for a larger one.
pub(super) struct Squeeze<'a> {
    pub(super) board: Cow<'a, Board>,
    moves: Moves,
    bounds: Window,
    rows: Axis,
    columns: Axis,
}

/// The stretches cut from one axis, in order.
#[derive(Default)]
struct Axis {
    period: i64,
    cuts: Vec<Cut>,
}

struct Cut {
    start: i64,
    length: i64,
    /// The length of the cuts before this one.
    earlier: i64,
}

impl<'a> Squeeze<'a> {
    /// The board as it is.
    pub(super) fn identity(board: &'a Board, bounds: Window, leaper: Leaper) -> Self {
        Self {
            board: Cow::Borrowed(board),
            moves: leaper.move_list(),
            bounds,
            rows: Axis::default(),
            columns: Axis::default(),
        }
    }

    /// A board on which the images of two squares are connected just when the squares are, counting
    /// the squares `exempt` as free.
    pub(super) fn for_connection(
        board: &Board,
        bounds: Window,
        leaper: Leaper,
        exempt: &[Square],
        budget: &Budget,
    ) -> Result<Self, Error> {
        budget.charge(1_000 * board.blocked_count())?;
        let moves = leaper.move_list();
        // A block whose neighbours are joined in a ring of free squares cuts nothing off.
        let is_lone = |block: Square| {
            let mut turns = moves.iter().zip(moves.iter().cycle().skip(1));
            turns.all(|(&step, &next)| {
                board.is_free(block + step) && board.is_free(block + step + next)
            })
        };
        let blocks: Vec<_> =
            board.blocked().filter(|block| !exempt.contains(block) && !is_lone(*block)).collect();
        Self::new(bounds, leaper, &blocks, &[], 0)
    }

    /// A board on which the cheapest cut between some of the `pins` and the rest is the same, provided
    /// that it has at most `cut` edges. Squares between the pins are on the side of their images.
    pub(super) fn for_cut(
        board: &Board,
        bounds: Window,
        leaper: Leaper,
        pins: &[Square],
        cut: u64,
        budget: &Budget,
    ) -> Result<Self, Error> {
        budget.charge(200 * (board.blocked_count() + pins.len() as u64))?;
        Self::new(bounds, leaper, &board.blocked().collect::<Vec<_>>(), pins, cut)
    }

    fn new(
        bounds: Window,
        leaper: Leaper,
        blocks: &[Square],
        pins: &[Square],
        cut: u64,
    ) -> Result<Self, Error> {
        let reach = leaper.legs().0;
        // A slab 3a wide holds every kind of move in a band. With more slabs than the cut has
        // edges, one is untouched, and the sides repeat from there on.
        let margin = 3 * reach * (cut as i64 + 1);
        let marks = |number: fn(&Square) -> i64| blocks.iter().chain(pins).map(number).collect();
        let rows = Axis::new(bounds.rows(), marks(|square| square.row), margin, 2 * reach);
        let columns = Axis::new(bounds.columns(), marks(|square| square.column), margin, 2 * reach);

        let mut board =
            Board::rectangle(rows.image(bounds.rows()), columns.image(bounds.columns()))?;
        for block in blocks {
            board.block(Square::new(rows.image(block.row), columns.image(block.column)))?;
        }
        Ok(Self { board: Cow::Owned(board), moves: leaper.move_list(), bounds, rows, columns })
    }

    /// The square that stands for one of the larger board. A square with no move on that board, as
    /// in the middle of a narrow strip, is connected to nothing and has none.
    #[inline]
    pub(super) fn image(&self, square: Square) -> Option<Square> {
        let can_move = self.moves.iter().any(|&step| self.bounds.contains(square + step));
        can_move
            .then(|| Square::new(self.rows.image(square.row), self.columns.image(square.column)))
    }

    pub(super) fn area(&self) -> u64 {
        self.board.bounds().map_or(u64::MAX, Window::area)
    }
}

impl Axis {
    fn new(length: i64, mut marks: Vec<i64>, margin: i64, period: i64) -> Self {
        marks.extend([-1, length]);
        marks.sort_unstable();
        let mut cuts = Vec::new();
        let mut earlier = 0;
        for pair in marks.windows(2) {
            let start = pair[0] + 1 + margin + period;
            let length = (pair[1] - margin - start) / period * period;
            if length > 0 {
                cuts.push(Cut { start, length, earlier });
                earlier += length;
            }
        }
        Self { period, cuts }
    }

    #[inline]
    fn image(&self, at: i64) -> i64 {
        let Some(cut) = self.cuts[..self.cuts.partition_point(|cut| cut.start <= at)].last() else {
            return at;
        };
        if at < cut.start + cut.length {
            cut.start - cut.earlier - self.period + (at - cut.start) % self.period
        } else {
            at - cut.earlier - cut.length
        }
    }
}

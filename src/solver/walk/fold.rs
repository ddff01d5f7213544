//! The symmetry of an open room, by which half its rows stand for all.

use super::arena::Arena;
use super::stencil::{Sheet, Stencil};

/// A mirror through the middle row, or if there is none, a half turn. Either must keep the colours.
#[derive(Clone, Copy)]
pub(super) struct Fold {
    rows: i64,
}

impl Fold {
    /// The fold of an arena whose start is in the first half, if it has one.
    pub(super) fn of(arena: &Arena) -> Option<Self> {
        let (rows, (a, b)) = (arena.bounds.rows(), arena.leaper.legs());
        let keeps_colours = rows % 2 == 1 || arena.bounds.columns() % 2 == 0 && (a + b) % 2 == 1;
        (arena.is_roomy() && keeps_colours && 2 * arena.start.row < rows).then_some(Self { rows })
    }

    /// How many rows of the whole a row stands for: 2, or 1 in the middle, or 0 beyond.
    pub(super) fn copies(self, row: i64) -> u8 {
        u8::from(2 * row < self.rows) + u8::from(2 * row + 1 < self.rows)
    }

    /// Fills in the rows beyond the middle that a step of the first half reads.
    pub(super) fn mend(self, stencil: &Stencil, sheet: &mut Sheet, step: u64) {
        let half = (self.rows + 1) / 2;
        for row in half..half + stencil.halo() {
            let (from, to) = (stencil.row_start(self.rows - 1 - row), stencil.row_start(row));
            let width = stencil.width(row, step);
            sheet.copy_within(from..from + width, to);
            if self.rows % 2 == 0 {
                sheet[to..to + width].reverse();
            }
        }
    }
}

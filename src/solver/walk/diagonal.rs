//! The symmetry of a walk from the diagonal of an open square, which saves nearly half of each step.
//!
//! Only the squares from a little left of the diagonal on are stepped. The missing ones spoil their
//! neighbours a move's width further each step, so before that reaches the diagonal, the margin is
//! copied afresh from its mirror image.

use super::arena::Arena;
use super::dense::CHECK_EVERY;
use super::kernel::BLOCK;
use super::stencil::Stencil;
use crate::board::Square;

/// How many columns left of the diagonal are stepped, if the arena has the symmetry and is large
/// enough to gain by it.
pub(super) fn margin(arena: &Arena) -> Option<i64> {
    let (a, b) = arena.leaper.legs();
    let (margin, side) = ((a + b) * CHECK_EVERY as i64, arena.bounds.rows());
    let is_symmetric = arena.board.is_open()
        && side == arena.bounds.columns()
        && arena.start.row == arena.start.column;
    (is_symmetric && side > 4 * margin).then_some(margin)
}

/// For each cell of a row from `column` up to the diagonal, its place and that of its mirror image.
pub(super) fn images(
    stencil: &Stencil,
    row: i64,
    column: i64,
    step: u64,
) -> impl Iterator<Item = (usize, usize)> {
    let first = column + (column + stencil.parity(row, step) as i64) % 2;
    let place = |row, column| stencil.place(Square::new(row, column));
    (first..row).step_by(2).map(move |column| (place(row, column), place(column, row)))
}

/// Makes the margin right again.
pub(super) fn mend(stencil: &Stencil, sheet: &mut [f64], step: u64) {
    for (row, span) in stencil.spans(step) {
        let first = 2 * span.start.saturating_sub(stencil.row_start(row)) as i64;
        for (place, image) in images(stencil, row, first, step).take(span.len()) {
            sheet[place] = sheet[image];
        }
    }
}

/// The sum of the whole layer: the diagonal, and twice what lies right of it.
pub(super) fn sum(stencil: &Stencil, sheet: &[f64], step: u64) -> f64 {
    let row_sum = |(row, span): (i64, std::ops::Range<usize>)| {
        let right = (stencil.row_start(row) + (row as usize + 2 - stencil.parity(row, step)) / 2)
            .clamp(span.start, span.end);
        let (odd_cells, blocks) = sheet[right..span.end].split_at((span.end - right) % BLOCK);
        let on_diagonal = stencil.index(Square::new(row, row), step).map_or(0.0, |at| sheet[at]);
        on_diagonal + 2.0 * (odd_cells.iter().sum::<f64>() + stencil.kernel.sum(blocks))
    };
    stencil.spans(step).map(row_sum).sum()
}

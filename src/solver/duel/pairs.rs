//! Counting the attacking pairs of a board, at a cost that follows its blocks and not its area.

use crate::board::tile::Crossing;
use crate::board::{Board, Leaper, Window};
use crate::solver::{Budget, Error};

/// The pairs of free squares that are one move apart.
pub(super) fn count(
    board: &Board,
    bounds: Window,
    leaper: Leaper,
    budget: &Budget,
) -> Result<u64, Error> {
    let room = |side: i64, step: i64| (side - step.abs()).max(0) as u64;
    // Each pair is counted from both ends until the last line.
    let open: u64 = leaper
        .move_list()
        .iter()
        .map(|step| room(bounds.rows(), step.rows) * room(bounds.columns(), step.columns))
        .sum();
    if board.is_open() {
        return Ok(open / 2);
    }

    let crossings = Crossing::all(leaper);
    let mut lost = 0;
    for (tile, blocks) in board.blocked_tiles() {
        budget.charge(80 * crossings.len() as u64)?;
        for crossing in &crossings {
            let other = tile.shifted(crossing.offset);
            let present = board.present_bits(other);
            let free = present & !board.blocked_bits(other);
            // A move from a block is lost, and so is its reverse unless another block counts that.
            let moves = crossing
                .landings(blocks)
                .map(|ends| (ends & present).count_ones() + (ends & free).count_ones());
            lost += u64::from(moves.sum::<u32>());
        }
    }
    Ok((open - lost) / 2)
}

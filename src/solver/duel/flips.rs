//! The one place that chooses how pins are met.
//!
//! If no route joins a pin that flips to one that keeps, whole components flip and no duel is lost.
//! Otherwise it takes a minimum cut. On a huge board both are done with the empty stretches cut out.

use super::cut::{self, Cut};
use crate::board::{Board, Leaper, Square, Window};
use crate::solver::flood::{Component, Flood};
use crate::solver::squeeze::Squeeze;
use crate::solver::{Budget, Error, Method};

/// The fewest squares that must differ from the unpinned board.
pub(super) struct Flips<'a> {
    squeeze: Squeeze<'a>,
    side: Side,
    /// The duels that the pins cost.
    pub(super) lost: u64,
}

enum Side {
    Components(Component),
    Cut(Cut),
}

impl<'a> Flips<'a> {
    /// `None` if nothing flips.
    pub(super) fn new(
        board: &'a Board,
        bounds: Window,
        leaper: Leaper,
        flipped: &[Square],
        kept: &[Square],
        budget: &Budget,
    ) -> Result<Option<Self>, Error> {
        if flipped.is_empty() {
            return Ok(None);
        }
        let identity = || is_compact(board).then(|| Ok(Squeeze::identity(board, bounds, leaper)));
        let images = |squeeze: &Squeeze<'_>, pins: &[Square]| -> Vec<_> {
            pins.iter().filter_map(|&pin| squeeze.image(pin)).collect()
        };

        let squeeze = identity()
            .unwrap_or_else(|| Squeeze::for_connection(board, bounds, leaper, &[], budget))?;
        let flood = Flood::new(&squeeze.board, leaper, budget)?;
        // A long leaper's lattice misses some tiles, and a compact board may be mostly blocked.
        let squares_per_tile = leaper.unit().max(8).pow(2) as u64;
        budget.foresee_memory(
            (squeeze.area() - squeeze.board.blocked_count()) / squares_per_tile
                * flood.tile_bytes(),
        )?;
        let components = flood.rooted(images(&squeeze, flipped))?.into_component()?;
        if !images(&squeeze, kept).into_iter().any(|pin| components.contains(pin)) {
            budget.note(Method::Components);
            return Ok(Some(Self { squeeze, side: Side::Components(components), lost: 0 }));
        }
        drop(components);

        // Cutting off each pin of the smaller group is always possible.
        let most = (leaper.move_list().len() * flipped.len().min(kept.len())) as u64;
        let squeeze = identity().unwrap_or_else(|| {
            Squeeze::for_cut(board, bounds, leaper, &[flipped, kept].concat(), most, budget)
        })?;
        let (sources, sinks) = (images(&squeeze, kept), images(&squeeze, flipped));
        let cut = cut::minimum(&squeeze.board, leaper, &sources, &sinks, budget)?;
        budget.note(Method::MinimumCut);
        Ok(Some(Self { squeeze, lost: cut.edges, side: Side::Cut(cut) }))
    }

    /// Whether a free square that is not a pin flips.
    pub(super) fn contains(&self, square: Square) -> bool {
        self.squeeze.image(square).is_some_and(|image| match &self.side {
            Side::Components(region) => region.contains(image),
            Side::Cut(cut) => cut.is_with_sinks(image),
        })
    }
}

/// Whether a duel may afford to look at every square of a board, and not squeeze it first.
///
/// A flood of 2^21 squares takes about 10 ms. A larger board still qualifies if one tile in four
/// holds a block, since reading its blocks has then cost about as much as flooding it will.
fn is_compact(board: &Board) -> bool {
    board.bounds().is_some_and(|bounds| {
        bounds.area() <= (1 << 21).max(4 * 64 * board.blocked_tiles().len() as u64)
    })
}

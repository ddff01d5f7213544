//! A layer whose values span more than a double's range.
//!
//! The layer is the sum of *tiers*. Each is a grid of plain doubles with its own power of two, and
//! holds the cells of one range of sizes. A step is linear, so each tier is stepped alone, on the
//! kernel, and only over the rectangle around its own cells. Nearly every walk needs just one.

use std::ops::Range;

use super::stencil::{CellGrid, Stencil};
use crate::board::{Square, Window};
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::scaled_float::{ScaledFloat, power_of_two};
use crate::solver::{Budget, Error, Lease};

/// A tier's largest value is kept just under 2^`TOP`, which leaves room to add up a layer.
pub(crate) const TOP: i64 = 950;
/// No value may be under 2^`FLOOR` at a check. It shrinks by at most 2^96 before the next.
pub(super) const FLOOR: i64 = -900;
/// The steps from one check to the next.
pub(super) const CHECK_EVERY: u64 = 32;
/// The powers of two from one tier to the next.
const GAP: i64 = 1_800;

/// The work of taking one cell out of a tier, or of putting one in.
const CELL_WORK: u64 = 5;

#[derive(Debug)]
pub(super) struct Tier {
    /// Step k is in `grids[k % 2]`.
    pub(super) grids: [CellGrid; 2],
    /// A value is its cell times 2^`scale`.
    pub(super) scale: i64,
    /// Until the next check, every cell outside this is zero. `None` if all are.
    pub(super) window: Option<Window>,
}

/// A copy of a layer with an exponent for each cell, laid out as the stencil's grids are.
#[derive(Debug)]
pub(crate) struct Snapshot {
    pub(crate) step: u64,
    pub(crate) cells: Vec<ScaledFloat>,
    _lease: Lease,
}

impl Tier {
    pub(super) fn new(stencil: &Stencil, budget: &Budget) -> Result<Self, Error> {
        Ok(Self { grids: stencil.grids(budget)?, scale: -TOP, window: None })
    }

    pub(super) fn layer(&self, step: u64) -> &CellGrid {
        &self.grids[step as usize % 2]
    }
}

/// At a check, moves each cell to the tier for its size. It gives `false`, and does nothing, if the
/// first tier holds them all and can do so until the next check.
pub(super) fn regroup(
    tiers: &mut Vec<Tier>,
    stencil: &Stencil,
    region: &WalkRegion,
    step: u64,
    budget: &Budget,
) -> Result<bool, Error> {
    let floor = power_of_two(FLOOR);
    let is_too_small = |[]: [f64; 0], [cell]: [f64; 1]| ([], f64::from(cell > 0.0 && cell < floor));
    let has_small = |(_, span): (i64, Range<usize>)| {
        stencil.kernel.update([], [&tiers[0].layer(step)[span]], is_too_small) > 0.0
    };
    if tiers[1..].iter().all(|tier| tier.window.is_none()) && !stencil.spans(step).any(has_small) {
        return Ok(false);
    }
    let layer = gather(tiers, stencil, step, budget)?;
    scatter(tiers, stencil, region, &layer, budget).map(|()| true)
}

/// Adds up the tiers.
pub(super) fn gather(
    tiers: &[Tier],
    stencil: &Stencil,
    step: u64,
    budget: &Budget,
) -> Result<Snapshot, Error> {
    let length = tiers[0].layer(step).len();
    let lease = budget.lease((length * size_of::<ScaledFloat>()) as u64)?;
    budget.charge(length as u64)?;
    let mut cells = vec![ScaledFloat::ZERO; length];
    for tier in tiers {
        for (_, span) in
            tier.window.into_iter().flat_map(|window| stencil.spans_within(step, window))
        {
            budget.charge(20 + CELL_WORK * span.len() as u64)?;
            for (sum, &cell) in cells[span.clone()].iter_mut().zip(&tier.layer(step)[span]) {
                *sum = *sum + ScaledFloat::new(cell, tier.scale);
            }
        }
    }
    Ok(Snapshot { step, cells, _lease: lease })
}

/// Replaces what the tiers hold by a layer, with each cell in the tier for its size.
pub(super) fn scatter(
    tiers: &mut Vec<Tier>,
    stencil: &Stencil,
    region: &WalkRegion,
    &Snapshot { step, ref cells, .. }: &Snapshot,
    budget: &Budget,
) -> Result<(), Error> {
    for tier in &mut *tiers {
        let Some(window) = tier.window.take() else { continue };
        for step in [step, step + 1] {
            stencil
                .spans_within(step, window)
                .for_each(|(_, span)| tier.grids[step as usize % 2][span].fill(0.0));
        }
    }
    let top = cells.iter().map(|cell| cell.exponent()).max().unwrap_or(0);
    // How many gaps each tier is below the first. Sizes that no cell has get no tier.
    let mut levels = vec![0];
    for (row, span) in stencil.spans(step) {
        budget.charge(20 + CELL_WORK * span.len() as u64)?;
        for at in span.filter(|&at| !cells[at].is_zero()) {
            let level = (top - cells[at].exponent()) / GAP;
            let number = levels.iter().position(|&known| known == level).unwrap_or_else(|| {
                levels.push(level);
                levels.len() - 1
            });
            if number == tiers.len() {
                tiers.push(Tier::new(stencil, budget)?);
            }
            let (tier, square) =
                (&mut tiers[number], Square::new(row, 2 * (at - stencil.row_start(row)) as i64));
            tier.scale = top - TOP - level * GAP;
            tier.grids[step as usize % 2][at] = cells[at].over_power_of_two(tier.scale);
            tier.window = Some(tier.window.unwrap_or(Window::around(square, 0)).including(square));
        }
    }
    // A cell stands for one of two columns, hence the one more.
    let margin = region.leaper.reach(CHECK_EVERY) as i64 + 1;
    for tier in tiers {
        tier.window = tier.window.map(|window| region.board.clip(window.grown(margin)));
    }
    Ok(())
}

//! The stencil run backward in time, which gives a chance for every start at once.
//!
//! The chance of some outcome from a square is the mean of its chances from the squares one move away.
//! That is the same sum as a step forward. No value grows, so one that is dropped as too small can
//! never matter, and the grids need no rescaling.

use super::stencil::{LATE_STEP, Stencil};
use super::sweep;
use super::tiers::{CHECK_EVERY, FLOOR, TOP};
use crate::board::{Square, Window};
use crate::solver::walk::options::EdgeRule;
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::scaled_float::power_of_two;
use crate::solver::walk::table::Table;
use crate::solver::{Budget, Error};

pub(crate) struct Backward<'a> {
    region: &'a WalkRegion,
    stencil: Stencil,
    step_work: u64,
    budget: &'a Budget,
}

impl<'a> Backward<'a> {
    pub(crate) fn new(
        region: &'a WalkRegion,
        rule: EdgeRule,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        budget.foresee_memory(Stencil::bytes(region, rule, 2))?;
        let (stencil, step_work) =
            (Stencil::new(region, rule, budget)?, Stencil::work(region, rule, region.bounds));
        Ok(Self { region, stencil, step_work, budget })
    }

    /// Fills the region's part of a table with the chance of an outcome after `steps`. The two flags
    /// say whether a walk counts if it is still going, and if it has ended on a target.
    pub(crate) fn run(
        &self,
        steps: u64,
        (going, arrived): (bool, bool),
        table: &mut Table,
    ) -> Result<(), Error> {
        let Self { region, stencil, step_work, budget } = self;
        let cell = |counts: bool| f64::from(counts) * power_of_two(TOP);
        let depth = sweep::depth(stencil, region, *step_work);
        for first in [LATE_STEP, LATE_STEP + 1] {
            let mut grids = stencil.grids(budget)?;
            let set = |grid: &mut [f64], step: u64, square: Square, value: f64| {
                stencil.index(square, step).into_iter().for_each(|at| grid[at] = value);
            };
            budget.charge(5 * region.bounds.area() + 10 * region.board.blocked_count())?;
            let grid = &mut grids[first as usize % 2];
            for row in stencil.rows(first, region.bounds) {
                grid[stencil.row_start(row)..][..stencil.width(row, first)].fill(cell(going));
            }
            region.board.blocked().for_each(|block| set(grid, first, block, 0.0));

            let mut step = first;
            while step < first + steps {
                let next =
                    (first + steps).min(step + depth).min((step + 1).next_multiple_of(CHECK_EVERY));
                budget.charge((next - step) * step_work + 3 * region.targets.len() as u64)?;
                for &target in &region.targets {
                    set(&mut grids[step as usize % 2], step, target, cell(arrived));
                }
                sweep::pass(stencil, &mut grids, step + 1..next + 1, region.bounds, budget);
                step = next;
                for (_, span) in
                    stencil.spans(step).take_while(|_| step.is_multiple_of(CHECK_EVERY))
                {
                    stencil.kernel.prune(&mut grids[0][span], power_of_two(FLOOR));
                }
            }
            for square in region.view(table.window).into_iter().flat_map(Window::squares) {
                if let Some(at) = stencil.index(square, step) {
                    let chance = grids[step as usize % 2][at] * power_of_two(-TOP);
                    table.set(region.real(square), chance.min(1.0));
                }
            }
        }
        Ok(())
    }
}

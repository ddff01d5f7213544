//! The stencil run backward in time, which gives a chance for every start at once.
//!
//! The chance of some outcome from a square is the mean of its chances from the squares one move away.
//! That is the same sum as a step forward. Every square is an answer, however small its survival is
//! compared with the others, so all are kept in [`tiers`].

use super::stencil::{LATE_STEP, Stencil};
use super::sweep;
use super::tiers::{self, CHECK_EVERY, FLOOR, TOP, Tier};
use crate::board::Window;
use crate::solver::walk::options::EdgeRule;
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::scaled_float::{ScaledFloat, power_of_two};
use crate::solver::walk::table::Table;
use crate::solver::{Budget, Error};

/// Which walks count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// Those that have not ended.
    Going,
    /// Those that have ended on a target.
    Arrived,
}

pub(crate) struct Backward<'a> {
    region: &'a WalkRegion,
    stencil: Stencil,
    rule: EdgeRule,
    budget: &'a Budget,
}

impl<'a> Backward<'a> {
    pub(crate) fn new(
        region: &'a WalkRegion,
        rule: EdgeRule,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        budget.foresee_memory(Stencil::bytes(region, rule, 2))?;
        Ok(Self { region, stencil: Stencil::new(region, rule, budget)?, rule, budget })
    }

    /// Fills the region's part of a table with the chance of an outcome after `steps`.
    pub(crate) fn run(&self, steps: u64, outcome: Outcome, table: &mut Table) -> Result<(), Error> {
        let Self { region, stencil, rule, .. } = self;
        let depth = sweep::depth(stencil, region, Stencil::work(region, *rule, region.bounds));
        for first in [LATE_STEP, LATE_STEP + 1] {
            let mut tiers = vec![self.before_any_step(first, outcome)?];
            let (mut step, last) = (first, first + steps);
            while step < last {
                let next = last.min(step + depth).min((step + 1).next_multiple_of(CHECK_EVERY));
                for tier in &mut tiers {
                    self.advance(tier, step, next, outcome)?;
                }
                step = next;
                if step.is_multiple_of(CHECK_EVERY) {
                    self.check(&mut tiers, step, outcome)?;
                }
            }
            for square in region.view(table.window).into_iter().flat_map(Window::squares) {
                if let Some(at) = stencil.index(square, last) {
                    let parts =
                        tiers.iter().map(|it| ScaledFloat::new(it.layer(last)[at], it.scale));
                    table.set_chance(region.real(square), ScaledFloat::sum(parts));
                }
            }
        }
        Ok(())
    }

    fn before_any_step(&self, step: u64, outcome: Outcome) -> Result<Tier, Error> {
        let Self { region, stencil, budget, .. } = self;
        let mut tier = Tier { window: Some(region.bounds), ..Tier::new(stencil, budget)? };
        budget.charge(5 * region.bounds.area() + 10 * region.board.blocked_count())?;
        if outcome == Outcome::Going {
            let grid = &mut tier.grids[step as usize % 2];
            for row in stencil.rows(step, region.bounds) {
                grid[stencil.row_start(row)..][..stencil.width(row, step)].fill(power_of_two(TOP));
            }
            let blocks = region.board.blocked().filter_map(|block| stencil.index(block, step));
            blocks.for_each(|at| grid[at] = 0.0);
        }
        Ok(tier)
    }

    fn advance(&self, tier: &mut Tier, from: u64, to: u64, outcome: Outcome) -> Result<(), Error> {
        let Self { region, stencil, rule, budget } = self;
        let Some(window) = tier.window else { return Ok(()) };
        let work = (to - from) * Stencil::work(region, *rule, window);
        budget.charge(work + 3 * region.targets.len() as u64)?;
        let on_target = f64::from(outcome == Outcome::Arrived) * power_of_two(TOP);
        for at in region.targets.iter().filter_map(|&target| stencil.index(target, from)) {
            tier.grids[from as usize % 2][at] = on_target;
        }
        sweep::pass(stencil, &mut tier.grids, from + 1..to + 1, window, budget);
        Ok(())
    }

    /// Keeps subnormals from the kernel. The chance of a target has no logarithm to give, and no step
    /// makes a value grow, so one that is far too small for a double can be dropped.
    fn check(&self, tiers: &mut Vec<Tier>, step: u64, outcome: Outcome) -> Result<(), Error> {
        let Self { region, stencil, budget, .. } = self;
        if outcome == Outcome::Arrived {
            for (_, span) in stencil.spans(step) {
                stencil.kernel.prune(&mut tiers[0].grids[0][span], power_of_two(FLOOR));
            }
        } else if !tiers::regroup(tiers, stencil, region, step, budget)? {
            tiers[0].window = Some(region.bounds);
        }
        Ok(())
    }
}

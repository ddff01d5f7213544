//! The walks from a window's squares, in doubles.

use crate::board::{Board, Leaper, Square, Window};
use crate::solver::walk::analysis::every_mean;
use crate::solver::walk::options::EdgeRule;
use crate::solver::walk::region::{self, WalkRegion};
use crate::solver::walk::scaled_float::ScaledFloat;
use crate::solver::walk::simd::{Backward, Outcome, Stencil};
use crate::solver::walk::table::Table;
use crate::solver::{Budget, Error};

pub(super) struct Walks<'a> {
    pub(super) board: &'a Board,
    pub(super) leaper: Leaper,
    pub(super) targets: &'a [Square],
    pub(super) rule: EdgeRule,
    pub(super) window: Window,
    pub(super) budget: &'a Budget,
}

impl Walks<'_> {
    pub(super) fn can_end(&self) -> bool {
        self.rule == EdgeRule::FallOff || !self.targets.is_empty()
    }

    /// The part of the board that so many steps from the window can reach.
    pub(super) fn reach(&self, steps: u64) -> Window {
        self.board.clip(self.window.grown(self.leaper.reach(steps).min(1 << 40) as i64))
    }

    /// A region for each set of squares that the leaper keeps to, as far as the window meets them.
    fn regions(&self, steps: u64) -> Result<Vec<WalkRegion>, Error> {
        let (unit, (a, b)) = (self.leaper.unit(), self.leaper.reduced().legs());
        let mut regions = Vec::new();
        let corner = Window::around(self.window.first(), unit as u64 - 1).overlap(self.window);
        let (&Self { board, leaper, budget, .. }, reach) = (self, self.reach(steps));
        for first in corner.into_iter().flat_map(Window::squares) {
            // With both legs odd, it also keeps to one colour of the checkerboard.
            let beside = [(0, unit), (unit, 0)]
                .map(|(up, right)| Square::new(first.row + up, first.column + right));
            let other = beside.into_iter().find(|&it| (a + b) % 2 == 0 && self.window.contains(it));
            for start in [first].into_iter().chain(other) {
                budget.charge(500 + 50 * self.targets.len() as u64)?;
                let region = WalkRegion::lattice(board, leaper, start, reach, budget)?;
                regions.push(region.with_targets(self.targets));
            }
        }
        Ok(regions)
    }

    pub(super) fn survivals(
        &self,
        steps: u64,
        survivals: &mut Table,
        mut chances: Option<&mut Table>,
    ) -> Result<(), Error> {
        let regions = self.regions(steps)?;
        let step_work: u64 = regions.iter().map(|it| Stencil::work(it, self.rule, it.bounds)).sum();
        let passes = if chances.is_some() { 4 } else { 2 };
        self.budget.foresee(step_work.saturating_mul(steps).saturating_mul(passes))?;
        for region in &regions {
            let backward = Backward::new(region, self.rule, self.budget)?;
            backward.run(steps, Outcome::Going, survivals)?;
            chances
                .as_deref_mut()
                .map_or(Ok(()), |chances| backward.run(steps, Outcome::Arrived, chances))?;
        }
        if self.rule == EdgeRule::FallOff || steps == 0 {
            return Ok(());
        }
        // A knight with no legal move stays, which counts as landing there.
        self.budget.charge(30 * self.window.area())?;
        let is_stuck =
            |&it: &Square| region::is_stuck(self.board, self.leaper, it) && self.board.is_free(it);
        let targets: foldhash::HashSet<_> = self.targets.iter().collect();
        for square in self.window.squares().filter(is_stuck) {
            let table = if targets.contains(&square) {
                chances.as_deref_mut()
            } else {
                Some(&mut *survivals)
            };
            if let Some(table) = table {
                table.set_chance(square, ScaledFloat::ONE);
            }
        }
        Ok(())
    }

    /// Gives the bound on the error.
    pub(super) fn means(
        &self,
        means: &mut Table,
        mut chances: Option<&mut Table>,
    ) -> Result<f64, Error> {
        self.budget.charge(20 * self.window.area())?;
        let free = self.window.squares().filter(|&square| self.board.is_free(square));
        free.for_each(|square| means.set(square, f64::INFINITY));
        let mut error_bound = 0.0;
        for region in if self.can_end() { self.regions(u64::MAX)? } else { Vec::new() } {
            let bound = every_mean(&region, self.rule, means, chances.as_deref_mut(), self.budget)?;
            error_bound = bound.max(error_bound);
        }
        Ok(error_bound)
    }
}

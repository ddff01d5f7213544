//! Walks from every start at once.
//!
//! A walk's chances and means are those of the squares one move away, averaged. So one pass over the
//! board takes every start a step further, and one linear system has every start's mean.

mod exact;

use super::analysis::every_mean;
use super::options::{EdgeRule, Options, check_steps};
use super::region::{self, WalkRegion};
use super::simd::{Backward, Stencil};
use super::table::Table;
use crate::board::{Board, Leaper, Square, Window};
use crate::solver::{Budget, Error};

/// What becomes of the walk from each square of a window. A blocked square has 0 in every table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WalkMap {
    /// With a number of steps, the chance that the walk has not ended by then. Up to 1,000 steps its
    /// relative error is at most 1e-12. One that is too small for a double is 0.
    pub survivals: Option<Table>,
    /// Without a number of steps, the mean number of moves. It is infinite if the walk never ends.
    pub mean_steps: Option<Table>,
    /// With targets, the chance that the walk ends on one, within the steps if they were given.
    pub target_chances: Option<Table>,
    /// With the means, a proven bound on their relative error and on the absolute error of the chances.
    pub error_bound: Option<f64>,
}

/// For each square of a window as the start, what a [`Walk`](super::Walk) gives after `steps` or,
/// without them, what [`analyze`](super::analyze) gives. So a target's own entry is about the first
/// return. Every step is taken, and `options.conditional` has no effect.
///
/// # Errors
/// If the board is infinite; a target or the window is off it; a target is blocked; the error of the
/// means cannot be brought under 1e-6; or the budget runs out.
///
/// ```
/// use knight_service::board::{Board, Leaper};
/// use knight_service::solver::Budget;
/// use knight_service::solver::walk::{self, Options};
///
/// let (board, options) = (Board::rectangle(3, 3)?, Options::default());
/// let map = walk::map(&board, Leaper::KNIGHT, &[], Some(2), board.bounds().unwrap(), options, &Budget::default())?;
/// let survivals = map.survivals.unwrap();
/// assert_eq!((survivals.get("A1".parse()?), survivals.get("B2".parse()?)), (Some(0.0625), Some(0.0)));
/// # Ok::<(), knight_service::solver::Error>(())
/// ```
pub fn map(
    board: &Board,
    leaper: Leaper,
    targets: &[Square],
    steps: Option<u64>,
    window: Window,
    options: Options,
    budget: &Budget,
) -> Result<WalkMap, Error> {
    board.bounds().ok_or(Error::InfiniteAnalysis)?;
    board.check_window(window)?;
    steps.map(check_steps).transpose()?;
    for &target in targets {
        board.check(target)?;
        if !board.is_free(target) {
            return Err(Error::BlockedTarget(target));
        }
    }
    let walks = Walks { board, leaper, targets, rule: options.edge_rule, window, budget };
    let table = || Table::zeros(window, options.exact, budget);
    let (mut values, mut target_chances) =
        (table()?, (!targets.is_empty()).then(table).transpose()?);
    let chances = target_chances.as_mut();

    let Some(steps) = steps else {
        let error_bound = Some(walks.means(&mut values, chances)?);
        return Ok(WalkMap {
            survivals: None,
            mean_steps: Some(values),
            target_chances,
            error_bound,
        });
    };
    // A walk that cannot end is the same after any number of steps.
    let steps = if walks.can_end() { steps } else { 0 };
    if options.exact {
        exact::survivals(&walks, steps, &mut values, chances)?;
    } else {
        walks.survivals(steps, &mut values, chances)?;
    }
    Ok(WalkMap { survivals: Some(values), mean_steps: None, target_chances, error_bound: None })
}

struct Walks<'a> {
    board: &'a Board,
    leaper: Leaper,
    targets: &'a [Square],
    rule: EdgeRule,
    window: Window,
    budget: &'a Budget,
}

impl Walks<'_> {
    fn can_end(&self) -> bool {
        self.rule == EdgeRule::FallOff || !self.targets.is_empty()
    }

    /// The part of the board that so many steps from the window can reach.
    fn reach(&self, steps: u64) -> Window {
        self.board.clip(self.window.grown(self.leaper.reach(steps).min(1 << 40) as i64))
    }

    /// A region for each set of squares that the leaper keeps to, as far as the window meets them.
    fn regions(&self, steps: u64) -> Result<Vec<WalkRegion>, Error> {
        let (unit, (a, b)) = (self.leaper.unit(), self.leaper.reduced().legs());
        let mut regions = Vec::new();
        for first in Window::around(self.window.first(), unit as u64 - 1)
            .overlap(self.window)
            .into_iter()
            .flat_map(Window::squares)
        {
            // With both legs odd, it also keeps to one colour of the checkerboard.
            let beside = [(0, unit), (unit, 0)]
                .map(|(up, right)| Square::new(first.row + up, first.column + right));
            let other = beside.into_iter().find(|&it| (a + b) % 2 == 0 && self.window.contains(it));
            for start in [first].into_iter().chain(other) {
                self.budget.charge(500 + 50 * self.targets.len() as u64)?;
                let region = WalkRegion::lattice(
                    self.board,
                    self.leaper,
                    start,
                    self.reach(steps),
                    self.budget,
                )?;
                regions.push(region.with_targets(self.targets));
            }
        }
        Ok(regions)
    }

    fn survivals(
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
            backward.run(steps, (true, false), survivals)?;
            chances
                .as_deref_mut()
                .map_or(Ok(()), |chances| backward.run(steps, (false, true), chances))?;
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
                table.set(square, 1.0);
            }
        }
        Ok(())
    }

    /// Gives the bound on the error.
    fn means(&self, means: &mut Table, mut chances: Option<&mut Table>) -> Result<f64, Error> {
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

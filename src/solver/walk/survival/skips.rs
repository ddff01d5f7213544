//! Stepping that skips ahead by a [Chebyshev series](super::chebyshev) wherever that is accurate.
//!
//! A skip is kept only if its error is small on every square, relative to that square. Later steps
//! cannot make such an error grow, so the errors of several skips add up. Each may have a fixed share
//! of the amount by which it lowers the survival's logarithm, and so all together have that share of
//! the logarithm itself.

use super::chebyshev::Series;
use super::tolerance::SKIP_TOLERANCE;
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::simd::SimdWalk;
use crate::solver::{Budget, Error};

/// The fewest double steps worth a skip, which then costs two thirds of what stepping does.
const SHORTEST: u64 = 320;

/// A relative error is the error of the logarithm only while it is small.
const LARGEST_ERROR: f64 = 1e-3;

pub(super) struct Skips {
    /// In double steps. A failure halves it and each call adds an eighth, so about one call in six can fail.
    longest: u64,
}

impl Skips {
    pub(super) fn new() -> Self {
        Self { longest: u64::MAX }
    }

    /// Takes the walk to `target`: by skips as far as they pay, and then by steps. Says whether it got
    /// there before the budget had spent `work_limit`. Skips can get far out and then cease to work,
    /// so the cost of reaching a step cannot be foreseen.
    pub(super) fn advance_to(
        &mut self,
        region: &WalkRegion,
        walk: &mut SimdWalk,
        target: u64,
        work_limit: u64,
        budget: &Budget,
    ) -> Result<bool, Error> {
        self.longest = self.longest.saturating_add(self.longest / 8);
        let has_work = || budget.spent() < work_limit;
        while let Some(layer) = walk.fall_off_layer().filter(|layer| layer.is_whole()) {
            let wanted = self.longest.min((target - layer.step()) / 2);
            let bytes = Series::GRIDS * layer.stencil().grid_bytes();
            if wanted < SHORTEST || !has_work() || budget.foresee_memory(bytes).is_err() {
                break;
            }
            let series = Series::new(region, layer, budget)?;
            let tolerance = SKIP_TOLERANCE * -libm::log(series.rate);
            let pairs = wanted.min(series.longest(tolerance));
            if pairs < SHORTEST {
                break;
            }
            let allowed = LARGEST_ERROR.min(pairs as f64 * tolerance);
            match series.sum(pairs, budget)?.filter(|sum| sum.error <= allowed) {
                Some(sum) => walk.skip(region, 2 * pairs, sum.cells, sum.exponent, budget)?,
                None => self.longest = pairs / 2,
            }
        }
        while !walk.has_reached(target) && has_work() {
            walk.advance(region, target, budget)?;
        }
        Ok(walk.has_reached(target))
    }
}

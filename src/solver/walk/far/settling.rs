//! Whether a walk has settled, so that every later layer is the present one scaled.
//!
//! Equal rate bounds prove that the rate is right, but not the shape. Two rooms joined by a corridor
//! may exchange chance so slowly that no change shows for a million steps, and yet look quite
//! different after 10^18. So a board that can have such a bottleneck also has to pass a [`MixingTest`].

use super::rate_bounds::{RateBounds, next_look};
use crate::solver::walk::options::EdgeRule;
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::scaled_float::ScaledFloat;
use crate::solver::walk::simd::{SimdWalk, Snapshot};
use crate::solver::{Budget, Error};

/// The most that any square may have changed since the last look, relative to the others. A change
/// that dies away as fast as the walk has settled so far has less than this still to come, which
/// leaves a factor of ten to the promised 1e-9.
const SHAPE_TOLERANCE: f64 = 1e-10;

/// The relative error allowed in the rate. It becomes that of `log10_survival` and, at most, the
/// absolute error of `target_chance`.
const RATE_TOLERANCE: f64 = 0.7e-9;

/// The most by which the second walk of a [`MixingTest`] may differ in shape from the first.
const MIXING_TOLERANCE: f64 = 1e-8;

/// About the step at which a walk settles on an open board. It must diffuse across the board some
/// twenty times over, and three times as often if the edges turn it back. Measured for the knight.
/// Blocks hold a walk in one part of a strip, so there it need not cross the whole length.
pub(crate) fn settling_step(region: &WalkRegion, rule: EdgeRule) -> u64 {
    let ((a, b), side) = (region.leaper.legs(), region.bounds.long_side() as u64);
    let crossings = if rule == EdgeRule::LegalOnly { 9 } else { 3 };
    let squares = if region.board.is_open() { side * side } else { region.bounds.area() };
    (squares / (a * a + b * b) as u64).saturating_mul(crossings)
}

/// The natural logarithm of the factor of two steps, if the bounds show that the walk has settled.
pub(crate) fn settled_rate(bounds: RateBounds, can_end: bool) -> Option<f64> {
    let is_rate_known = !can_end || bounds.error() <= RATE_TOLERANCE * -bounds.ln_factor;
    let ln_factor = if can_end { bounds.ln_factor } else { 0.0 };
    (bounds.spread <= SHAPE_TOLERANCE && is_rate_known)
        .then(|| 2.0 * ln_factor / bounds.steps as f64)
}

/// Starts a second walk on the likeliest square alone, and sees whether it takes the settled shape
/// on every square within as many steps as the first took to settle. A step can be reversed, so every
/// square then reaches that one in those steps, which bounds how slow any exchange can be (Doeblin).
/// The bound is weaker than the promised accuracy needs, so the shape remains an estimate.
#[derive(Debug)]
pub(crate) struct MixingTest {
    walk: SimdWalk,
    settled: Snapshot,
    look: u64,
}

impl MixingTest {
    /// Tests the walk's present layer, which is `settled` within `bounds`.
    pub(crate) fn new(
        region: &WalkRegion,
        walk: &mut SimdWalk,
        (mut settled, bounds): (Snapshot, RateBounds),
        budget: &Budget,
    ) -> Result<Option<Self>, Error> {
        let Some(mut single) = walk.snapshot(budget)? else { return Ok(None) };
        // Targets have cut off the fading squares, so the second walk will not reach them.
        let fading = settled.cells.iter_mut().filter(|cell| cell.exponent() < bounds.least_bits);
        fading.for_each(|cell| *cell = ScaledFloat::ZERO);
        let likeliest = (0..settled.cells.len()).max_by_key(|&at| settled.cells[at].exponent());
        single.cells.fill(ScaledFloat::ZERO);
        if let Some(at) = likeliest {
            single.cells[at] = settled.cells[at];
        }
        let (walk, look) = (walk.starting_from(region, &single, budget)?, next_look(settled.step));
        Ok(Some(Self { walk, settled, look }))
    }

    /// Does a bounded piece of the work, and in the end says whether the walk has mixed.
    pub(crate) fn advance(
        &mut self,
        region: &WalkRegion,
        budget: &Budget,
    ) -> Result<Option<bool>, Error> {
        if !self.walk.has_reached(self.look) {
            return self.walk.advance(region, self.look, budget).map(|()| None);
        }
        let layer = self.walk.snapshot(budget)?;
        let bounds = layer.and_then(|layer| RateBounds::between(&self.settled, &layer));
        let has_mixed = bounds.is_some_and(|bounds| bounds.spread <= MIXING_TOLERANCE);
        self.look = next_look(self.look);
        Ok((has_mixed || self.look > 2 * self.settled.step).then_some(has_mixed))
    }
}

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

/// A disturbance counts as gone once it is this small. One of size 1 on each of n squares gives a
/// room a share of about 1/√n, so a slow exchange hides below this only by a chance of about 1e-5.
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

/// Disturbs each square of a layer at random, and sees whether the walk brings back the shape within
/// as many steps as it took to settle. If so, no part of the board exchanges chance much more slowly
/// than that. This is a test and not a proof.
#[derive(Debug)]
pub(crate) struct MixingTest {
    walk: SimdWalk,
    look: u64,
}

impl MixingTest {
    pub(crate) fn new(
        region: &WalkRegion,
        walk: &mut SimdWalk,
        budget: &Budget,
    ) -> Result<Option<Self>, Error> {
        let Some(mut layer) = walk.snapshot(budget)? else { return Ok(None) };
        // Knuth's linear congruential generator, so that every run is the same.
        let mut random = 1_u64;
        for cell in &mut layer.cells {
            random = random
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            *cell = *cell * ScaledFloat::new(1.0 + (random >> 40) as f64 / f64::from(1 << 24), 0);
        }
        Ok(Some(Self {
            walk: walk.starting_from(region, &layer, budget)?,
            look: next_look(layer.step),
        }))
    }

    /// Does a bounded piece of the work, and in the end says whether the shape of `settled` came back.
    pub(crate) fn advance(
        &mut self,
        region: &WalkRegion,
        settled: &Snapshot,
        budget: &Budget,
    ) -> Result<Option<bool>, Error> {
        if !self.walk.has_reached(self.look) {
            return self.walk.advance(region, self.look, budget).map(|()| None);
        }
        let bounds =
            self.walk.snapshot(budget)?.and_then(|layer| RateBounds::between(settled, &layer));
        let has_mixed = bounds.is_some_and(|bounds| bounds.spread <= MIXING_TOLERANCE);
        self.look = next_look(self.look);
        Ok((has_mixed || self.look > 2 * settled.step).then_some(has_mixed))
    }
}

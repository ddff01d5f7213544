//! Stepping that stops once the rate bounds give the rest of the walk's survival.

use super::skips::Skips;
use super::tolerance::tolerance;
use crate::solver::walk::far::{RateBounds, next_look};
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::scaled_float::ScaledFloat;
use crate::solver::walk::simd::{SimdWalk, Snapshot};
use crate::solver::{Budget, Error};

pub(super) struct RateWatch {
    look: u64,
    before: Option<Snapshot>,
    skips: Skips,
}

impl RateWatch {
    pub(super) fn new(walk: &SimdWalk) -> Self {
        Self { look: walk.step, before: None, skips: Skips::new() }
    }

    /// Steps to the next look, and gives the survival after `steps` if that is now known. Once the
    /// budget has spent `limit`, it leaves the walk at any step.
    pub(super) fn advance(
        &mut self,
        region: &WalkRegion,
        walk: &mut SimdWalk,
        steps: u64,
        limit: u64,
        budget: &Budget,
    ) -> Result<Option<ScaledFloat>, Error> {
        let look = self.look.min(steps);
        if !self.skips.advance_to(region, walk, look, limit, budget)? {
            return Ok(None);
        }
        if look == steps {
            return Ok(Some(walk.survival(steps)));
        }
        let Some(layer) = walk.snapshot(budget)? else { return Ok(None) };
        if let Some(bounds) =
            self.before.as_ref().and_then(|before| RateBounds::between(before, &layer))
        {
            // The bounds hold for whole periods, so the rest is stepped. They repeat the error of
            // this period's skips in every period, which keeps it the same share of the logarithm.
            let (periods, rest) =
                (((steps - look) / bounds.steps) as f64, (steps - look) % bounds.steps);
            let ln_factor = periods * bounds.ln_factor;
            if periods * bounds.error() <= tolerance(walk.survival(look).ln() + ln_factor) {
                if !self.skips.advance_to(region, walk, look + rest, limit, budget)? {
                    return Ok(None);
                }
                return Ok(Some(walk.survival(look + rest) * ScaledFloat::from_ln(ln_factor)));
            }
        }
        (self.look, self.before) = (next_look(look), Some(layer));
        Ok(None)
    }
}

//! The walk in doubles: on the kernel for as long as that is accurate, and then square by square.

use super::graph::ScaledWalk;
use super::options::Options;
use super::region::WalkRegion;
use super::scaled_float::ScaledFloat;
use super::simd::{FallOffLayer, SimdWalk};
use crate::board::Window;
use crate::solver::{Budget, Error};

#[derive(Debug)]
pub(super) enum Stepper {
    Simd(Box<SimdWalk>),
    Scaled(Box<ScaledWalk>),
}

impl Stepper {
    /// A walk for its layers and its survival.
    pub(super) fn new(
        region: &WalkRegion,
        options: Options,
        budget: &Budget,
    ) -> Result<Self, Error> {
        Ok(Self::Simd(Box::new(SimdWalk::new(region, options, budget)?)))
    }

    pub(super) fn fall_off_layer(&self) -> Option<FallOffLayer<'_>> {
        match self {
            Self::Simd(walk) => walk.fall_off_layer(),
            Self::Scaled(_) => None,
        }
    }

    pub(super) fn step(&self) -> u64 {
        match self {
            Self::Simd(walk) => walk.step,
            Self::Scaled(walk) => walk.step,
        }
    }

    /// Does a bounded piece of the work of getting to `target`. It may start again from step 0.
    pub(super) fn advance(
        &mut self,
        region: &WalkRegion,
        target: u64,
        budget: &Budget,
    ) -> Result<(), Error> {
        match self {
            Self::Scaled(walk) => walk.advance(budget)?,
            Self::Simd(walk) if walk.is_accurate() => walk.advance(region, target, budget)?,
            Self::Simd(_) => {
                let walk = ScaledWalk::new(region, u64::MAX, budget)?;
                budget.foresee(walk.work(region, target))?;
                *self = Self::Scaled(Box::new(walk));
            }
        }
        Ok(())
    }

    /// Whether the layer of `target` is there to be read.
    pub(super) fn has_reached(&self, target: u64) -> bool {
        self.step() >= target && !matches!(self, Self::Simd(walk) if !walk.is_accurate())
    }

    pub(super) fn advance_to(
        &mut self,
        region: &WalkRegion,
        target: u64,
        budget: &Budget,
    ) -> Result<(), Error> {
        while !self.has_reached(target) {
            self.advance(region, target, budget)?;
        }
        Ok(())
    }

    /// The sum of the layer, under the fall-off rule.
    pub(super) fn survival(&self) -> ScaledFloat {
        match self {
            Self::Simd(walk) => walk.survival(),
            Self::Scaled(walk) => walk.survival(),
        }
    }

    /// The chances of the squares in reach at some step of this step's colour. Their order is
    /// fixed for each variant.
    pub(super) fn cells(&self, step: u64) -> Vec<ScaledFloat> {
        match self {
            Self::Simd(walk) => walk.cells(step).collect(),
            Self::Scaled(walk) => walk.cells(step).collect(),
        }
    }

    /// The chances in a window of the real board, each over `divisor`.
    pub(super) fn probabilities(
        &self,
        region: &WalkRegion,
        window: Window,
        divisor: ScaledFloat,
    ) -> Vec<f64> {
        let mut out = vec![0.0; window.area() as usize];
        match self {
            Self::Simd(walk) => walk.write(region, window, divisor, &mut out),
            Self::Scaled(walk) => walk.write(region, window, divisor, &mut out),
        }
        out
    }
}

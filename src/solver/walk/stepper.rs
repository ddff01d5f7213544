//! The walk in doubles: on the kernel for as long as that is sound, and then square by square.

use super::Options;
use super::arena::Arena;
use super::dense::Dense;
use super::sparse::Sparse;
use super::wide::Wide;
use crate::board::Window;
use crate::solver::{Budget, Error};

#[derive(Debug)]
pub(super) enum Stepper {
    Dense(Box<Dense>),
    Sparse(Box<Sparse>),
}

impl Stepper {
    /// A walk for its layers and its survival.
    pub(super) fn new(arena: &Arena, options: Options, budget: &Budget) -> Result<Self, Error> {
        Ok(Self::Dense(Box::new(Dense::new(arena, options, budget)?.halved(arena))))
    }

    /// A fall-off walk whose cells other methods can go on from.
    pub(super) fn whole(arena: &Arena, budget: &Budget) -> Result<Self, Error> {
        Ok(Self::Dense(Box::new(Dense::new(arena, Options::default(), budget)?)))
    }

    pub(super) fn step(&self) -> u64 {
        match self {
            Self::Dense(walk) => walk.step,
            Self::Sparse(walk) => walk.step,
        }
    }

    /// Does a bounded piece of the work of getting to `target`. It may start again from step 0.
    pub(super) fn advance(
        &mut self,
        arena: &Arena,
        target: u64,
        budget: &Budget,
    ) -> Result<(), Error> {
        match self {
            Self::Sparse(walk) => walk.advance(budget)?,
            Self::Dense(walk) if walk.is_sound() => walk.advance(arena, target, budget)?,
            Self::Dense(_) => {
                let walk = Sparse::new(arena, u64::MAX, budget)?;
                budget.foresee(walk.work(arena, target))?;
                *self = Self::Sparse(Box::new(walk));
            }
        }
        Ok(())
    }

    /// Whether the layer of `target` is there to be read.
    pub(super) fn has_reached(&self, target: u64) -> bool {
        self.step() >= target && !matches!(self, Self::Dense(walk) if !walk.is_sound())
    }

    pub(super) fn advance_to(
        &mut self,
        arena: &Arena,
        target: u64,
        budget: &Budget,
    ) -> Result<(), Error> {
        while !self.has_reached(target) {
            self.advance(arena, target, budget)?;
        }
        Ok(())
    }

    /// The sum of the layer, under the fall-off rule.
    pub(super) fn survival(&self) -> Wide {
        match self {
            Self::Dense(walk) => walk.survival(),
            Self::Sparse(walk) => walk.survival(),
        }
    }

    /// The chances of the squares in reach at some step of this step's colour. Their order is
    /// fixed for each variant.
    pub(super) fn cells(&self, step: u64) -> Vec<Wide> {
        match self {
            Self::Dense(walk) => walk.cells(step).collect(),
            Self::Sparse(walk) => walk.cells(step).collect(),
        }
    }

    /// The chances in a window of the real board, each over `divisor`.
    pub(super) fn probabilities(&self, arena: &Arena, window: Window, divisor: Wide) -> Vec<f64> {
        let mut out = vec![0.0; window.area() as usize];
        match self {
            Self::Dense(walk) => walk.write(arena, window, divisor, &mut out),
            Self::Sparse(walk) => walk.write(arena, window, divisor, &mut out),
        }
        out
    }
}

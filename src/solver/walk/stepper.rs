//! The one place that chooses how a layer in doubles is reached.
//!
//! The walk is stepped, and from time to time its layer is compared with the one before. Once it has
//! settled, later layers are scaled copies. If it has not settled when stepping has cost a good part of
//! what squaring would, squaring gives the layers that would cost more to step to.
//!
//! The walk alone fixes the steps at which these things happen, so a layer's bits do not depend on
//! which other layers were read.

use super::far::{Jump, LongFloat, MixingTest, RateBounds, next_look, settled_rate, settling_step};
use super::options::{EdgeRule, Options};
use super::region::WalkRegion;
use super::result::{Layer, Survival};
use super::scaled_float::ScaledFloat;
use super::simd::{SimdWalk, Snapshot, Stencil};
use crate::board::Window;
use crate::solver::{Budget, Error, Method};

/// Up to step 1,000 the proto promises an accuracy that only stepping gives.
const FIRST_LOOK: u64 = 1_024;

/// By this step a walk that can fall off a board small enough to square has a survival far under
/// 1e-12. So its chance of ending on a target is final, and squaring need not follow that.
const FIRST_JUMP: u64 = 1 << 16;

#[derive(Debug)]
pub(super) struct Stepper {
    walk: SimdWalk,
    options: Options,
    phase: Phase,
}

#[derive(Debug)]
enum Phase {
    /// Stepping to the next `look`. After a failed mixing test, the next must wait for `next_test`.
    Stepping {
        look: u64,
        before: Option<Snapshot>,
        next_test: u64,
    },
    Testing {
        test: Box<MixingTest>,
        ln_rate: f64,
    },
    /// Each layer after step `last` is the one two steps before it, times e to the power `ln_rate`.
    Settled {
        last: u64,
        ln_rate: f64,
    },
    /// It has stopped looking. Layers before step `jump_from` are stepped, and the others squared.
    Unsettled {
        jump_from: u64,
        arrived: f64,
        jump: Option<Box<Jump<LongFloat>>>,
    },
}

impl Stepper {
    pub(super) fn new(
        region: &WalkRegion,
        options: Options,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let phase = Phase::Stepping { look: first_look(region), before: None, next_test: 0 };
        Ok(Self { walk: SimdWalk::new(region, options, budget)?, options, phase })
    }

    /// About the work of getting to a step.
    pub(super) fn work(region: &WalkRegion, rule: EdgeRule, steps: u64) -> u64 {
        SimdWalk::work(region, rule, steps.min(settling_step(region, rule).max(first_look(region))))
    }

    /// Does a bounded piece of the work of getting to a step, unless it is there, which gives `true`.
    pub(super) fn approach(
        &mut self,
        region: &WalkRegion,
        target: u64,
        budget: &Budget,
    ) -> Result<bool, Error> {
        match &mut self.phase {
            Phase::Unsettled { jump: Some(jump), .. } if jump.has_reached(target) => {
                return Ok(true);
            }
            Phase::Unsettled { jump: Some(jump), .. } => jump.advance(target, budget)?,
            Phase::Unsettled { jump_from, jump, .. } if target >= *jump_from => {
                budget.note(Method::Squaring);
                let begun = Jump::new(region, self.options.edge_rule, budget)?;
                *jump = Some(Box::new(begun.keeping_powers()));
            }
            _ if self.walk.has_reached(target) => return Ok(true),
            Phase::Unsettled { .. } => self.walk.advance(region, target, budget)?,
            &mut Phase::Settled { last, .. } if self.walk.has_reached(last) => return Ok(true),
            &mut Phase::Stepping { look, .. } if self.walk.has_reached(look) => {
                self.look(region, budget)?;
            }
            &mut (Phase::Stepping { look: pause, .. } | Phase::Settled { last: pause, .. }) => {
                self.walk.advance(region, target.min(pause), budget)?;
            }
            Phase::Testing { test, ln_rate } => match (test.advance(region, budget)?, *ln_rate) {
                (None, _) => {}
                (Some(true), ln_rate) => self.settle(ln_rate, budget),
                (Some(false), _) => {
                    let step = self.walk.step;
                    self.phase =
                        Phase::Stepping { look: next_look(step), before: None, next_test: 4 * step }
                }
            },
        }
        Ok(false)
    }

    fn look(&mut self, region: &WalkRegion, budget: &Budget) -> Result<(), Error> {
        let Phase::Stepping { look, before, next_test } = &mut self.phase else { return Ok(()) };
        let Some(layer) = self.walk.snapshot(budget)? else { return Ok(()) };
        let (step, rule) = (layer.step, self.options.edge_rule);
        let can_end = rule == EdgeRule::FallOff || !self.walk.arrived.is_zero();
        let bounds = before.as_ref().and_then(|before| RateBounds::between(before, &layer));
        // The step that costs as much to reach by stepping as by squaring.
        let squares = (region.bounds.area() - region.board.blocked_count()).div_ceil(2);
        let break_even = Jump::<LongFloat>::work(squares, 1 << 60)
            / Stencil::work(region, rule, region.bounds).max(1);
        match bounds.and_then(|bounds| Some((bounds, settled_rate(bounds, can_end)?))) {
            Some((_, ln_rate)) if region.has_no_bottlenecks() => self.settle(ln_rate, budget),
            Some((bounds, ln_rate)) if step >= *next_test => {
                if let Some(test) =
                    MixingTest::new(region, &mut self.walk, (layer, bounds), budget)?
                {
                    self.phase = Phase::Testing { test: Box::new(test), ln_rate };
                }
            }
            _ if step >= FIRST_JUMP.max(break_even / 8) => {
                let arrived = self.walk.arrived.to_f64();
                self.phase = Phase::Unsettled { jump_from: break_even, arrived, jump: None };
            }
            _ => (*look, *before) = (next_look(step), Some(layer)),
        }
        Ok(())
    }

    /// Two more steps leave one layer of each colour in the walk.
    fn settle(&mut self, ln_rate: f64, budget: &Budget) {
        budget.note(Method::RateBounds);
        self.phase = Phase::Settled { last: self.walk.step + 2, ln_rate };
    }

    /// The layer of the step that was last approached. `is_safe` says that no walk can have fallen off.
    pub(super) fn layer(
        &self,
        region: &WalkRegion,
        step: u64,
        window: Window,
        is_safe: bool,
    ) -> Layer {
        let walk = &self.walk;
        // A layer that is at hand, and the factor that makes it the one asked for.
        let (base, factor, arrived) = match self.phase {
            Phase::Settled { last, ln_rate } if step > last => {
                let base = last - step % 2;
                // Each pair of steps brings the arrivals of the pair before it, scaled.
                let series = |base: u64| {
                    let pairs = ((step - base) / 2) as f64;
                    let sum = if ln_rate < 0.0 {
                        libm::expm1(pairs * ln_rate) / -libm::expm1(-ln_rate)
                    } else {
                        0.0
                    };
                    walk.arrivals[base as usize % 2].to_f64() * sum
                };
                let factor = ScaledFloat::from_ln(((step - base) / 2) as f64 * ln_rate);
                (base, factor, walk.arrived.to_f64() + series(last - 1) + series(last))
            }
            Phase::Unsettled { arrived, jump: Some(_), .. } => (step, ScaledFloat::ONE, arrived),
            _ => (step, ScaledFloat::ONE, walk.arrived.to_f64()),
        };
        let jump =
            if let Phase::Unsettled { jump, .. } = &self.phase { jump.as_ref() } else { None };
        let sum = match jump {
            _ if is_safe && walk.arrived.is_zero() => ScaledFloat::ONE,
            Some(jump) => jump.survival(),
            None => walk.survival(base),
        };
        let survival = Survival::new(sum * factor);
        let divisor = if self.options.conditional { sum } else { ScaledFloat::ONE / factor };
        let (probabilities, target_chance) = match jump {
            Some(jump) => (
                jump.probabilities(region, window, divisor),
                if is_safe { 1.0 - survival.value() } else { arrived },
            ),
            None => (walk.probabilities(region, base, window, divisor), arrived.min(1.0)),
        };
        Layer { window, survival, target_chance, probabilities, exact: None }
    }
}

/// No walk settles before it has had time to cross the board many times.
fn first_look(region: &WalkRegion) -> u64 {
    (16 * region.bounds.long_side() as u64).next_multiple_of(FIRST_LOOK)
}

//! The one place that chooses how a survival is found.
//!
//! The [sure methods](Question::SURE) cost what they say. The [tentative ones](Question::TENTATIVE) are
//! usually far cheaper, but cannot tell in advance whether they will succeed. So they take turns until
//! they have cost as much as the sure method would, and they always leave enough of the budget for it.
//! If no sure method fits the budget, they get all of it.

use super::lanczos;
use super::rate_watch::RateWatch;
use crate::solver::flood::Flood;
use crate::solver::walk::far::Jump;
use crate::solver::walk::options::{EdgeRule, Options};
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::scaled_float::ScaledFloat;
use crate::solver::walk::simd::{SimdWalk, Stencil};
use crate::solver::{Budget, Choice, Error, Method};

/// Up to here the proto promises a relative 1e-12, which takes stepping.
const ALWAYS_STEPPED: u64 = 1_000;
/// Work this cheap is not worth avoiding.
const CHEAP_WORK: u64 = 5_000_000;
/// Steps that let a walk out of its corner or corridor before the tentative methods begin.
const WARM_UP: u64 = 1_000;
/// The grids that a tentative method holds.
const TENTATIVE_GRIDS: u64 = 5;
/// On a larger region, it is not worth counting the squares that squaring would have.
const MOST_SQUARED: u64 = 1 << 16;

type Outcome = Result<Option<ScaledFloat>, Error>;

struct Question<'a> {
    region: &'a WalkRegion,
    steps: u64,
    budget: &'a Budget,
    /// Whether stepping costs too little for any other method to pay.
    is_short: bool,
    /// Whether the walk is long, and the memory allows a tentative method.
    can_try: bool,
    /// The squares of the start's colour that the walk can reach, if they were counted.
    squares: Option<u64>,
    /// The walk that the tentative methods share, once one has begun.
    walk: Option<(SimdWalk, RateWatch)>,
}

impl<'a> Question<'a> {
    const TENTATIVE: [Choice<Self, ScaledFloat>; 2] = [
        // Its cost follows the board's side and not the steps. It gives up if the walk has hardly
        // reached the room where it will end up, and a later layer may then do better.
        Choice {
            method: Method::Lanczos,
            applies: |it| it.can_try && (it.walk.is_none() || !it.region.has_no_bottlenecks()),
            cost: |it| lanczos::least_work(it.region, it.steps),
            run: Self::by_lanczos,
        },
        // Steps, or skips, until every square shrinks by the same factor. This copes with bottlenecks,
        // but not with equal rooms, between which the walk takes too long to spread.
        Choice {
            method: Method::RateBounds,
            applies: |it| it.can_try,
            cost: |it| stepping_work(it.region, 1),
            run: Self::by_rate_bounds,
        },
    ];

    const SURE: [Choice<Self, ScaledFloat>; 2] = [
        // Nothing is more accurate, or needs less memory.
        Choice {
            method: Method::Stepping,
            applies: |it| !it.can_try,
            cost: |it| stepping_work(it.region, it.steps),
            run: Self::by_stepping,
        },
        // It copes with any board, but costs the cube of its squares.
        Choice {
            method: Method::Squaring,
            applies: |it| it.squares.is_some(),
            cost: |it| Jump::<ScaledFloat>::work(it.squares.unwrap_or(0), it.steps),
            run: |it, _| by_squaring(it.region, it.steps, it.budget).map(Some),
        },
    ];

    fn answer(&mut self) -> Result<ScaledFloat, Error> {
        let (budget, left) = (self.budget, self.budget.work_left());
        let sure = Self::SURE.into_iter().find(|it| (it.applies)(self) && (it.cost)(self) <= left);
        let cost = sure.as_ref().map(|sure| (sure.cost)(self));
        let allowance = cost.map_or(u64::MAX, |cost| cost.max(CHEAP_WORK).min((left - cost) / 2));
        let limit = budget.spent().saturating_add(allowance);
        let is_due = |question: &Self, choice: &Choice<Self, _>| {
            (choice.applies)(question)
                && budget.spent().saturating_add((choice.cost)(question)) < limit
        };
        while Self::TENTATIVE.iter().any(|choice| is_due(self, choice)) {
            for choice in Self::TENTATIVE {
                if is_due(self, &choice)
                    && let Some(chance) = (choice.run)(self, limit - budget.spent())?
                {
                    budget.note(choice.method);
                    return Ok(chance);
                }
            }
        }
        // With no method that fits, the refusal is for what the cheapest lacks.
        if sure.is_none() && !self.is_short {
            budget.foresee_memory(tentative_bytes(self.region))?;
        }
        let [stepping, _] = Self::SURE;
        let sure = sure.unwrap_or(stepping);
        budget.foresee((sure.cost)(self))?;
        budget.note(sure.method);
        Ok((sure.run)(self, u64::MAX)?.expect("a sure method never gives up"))
    }

    fn new(region: &'a WalkRegion, steps: u64, budget: &'a Budget) -> Result<Self, Error> {
        let least = lanczos::least_work(region, steps)
            .saturating_add(stepping_work(region, warm_up(region, steps)));
        let is_short = steps <= ALWAYS_STEPPED
            || stepping_work(region, steps) <= CHEAP_WORK.max(least.saturating_mul(2));
        let mut squares = None;
        if !is_short {
            budget.foresee(least)?;
            if region.bounds.area() - region.board.blocked_count() < MOST_SQUARED {
                squares = Some(squares_of_one_colour(region, budget)?);
            }
        }
        let can_try = !is_short && budget.foresee_memory(tentative_bytes(region)).is_ok();
        Ok(Self { region, steps, budget, is_short, can_try, squares, walk: None })
    }

    fn by_stepping(&mut self, _: u64) -> Outcome {
        Ok(Some(self.walked(self.steps)?.survival(self.steps)))
    }

    fn walked(&self, steps: u64) -> Result<SimdWalk, Error> {
        let mut walk = SimdWalk::new(self.region, Options::default(), self.budget)?;
        walk.advance_to(self.region, steps, self.budget).map(|()| walk)
    }

    /// The shared walk, which is an even number of steps short of the last.
    fn walk(&mut self) -> Result<&mut (SimdWalk, RateWatch), Error> {
        if self.walk.is_none() {
            let walk = self.walked(warm_up(self.region, self.steps))?;
            let watch = RateWatch::new(&walk);
            self.walk = Some((walk, watch));
        }
        Ok(self.walk.as_mut().expect("it has begun"))
    }

    fn by_lanczos(&mut self, allowance: u64) -> Outcome {
        let Self { region, steps, budget, .. } = *self;
        let (walk, _) = self.walk()?;
        let Some(layer) = walk.fall_off_layer() else { return Ok(None) };
        // With bottlenecks it may well fail, so it leaves half for the rate bounds.
        let share = if region.has_no_bottlenecks() { u64::MAX } else { budget.work_left() / 2 };
        let allowance = allowance.min(share).min(stepping_work(region, steps));
        lanczos::survival(region, layer, (steps - walk.step) / 2, allowance, budget)
    }

    /// Each turn costs more than all before it, so that few of Lanczos's attempts are wasted.
    fn by_rate_bounds(&mut self, allowance: u64) -> Outcome {
        let Self { region, steps, budget, .. } = *self;
        let limit = budget.spent().saturating_add(allowance);
        let pause = limit.min(budget.spent().saturating_mul(5) / 2);
        let (walk, watch) = self.walk()?;
        loop {
            let chance = watch.advance(region, walk, steps, limit, budget)?;
            if chance.is_some() || budget.spent() >= pause {
                return Ok(chance);
            }
        }
    }
}

pub(super) fn on_region(
    region: &WalkRegion,
    steps: u64,
    budget: &Budget,
) -> Result<ScaledFloat, Error> {
    Question::new(region, steps, budget)?.answer()
}

/// Doubles are enough: each squaring doubles the logarithm as well as its error.
pub(super) fn by_squaring(
    region: &WalkRegion,
    steps: u64,
    budget: &Budget,
) -> Result<ScaledFloat, Error> {
    let mut jump = Jump::<ScaledFloat>::new(region, EdgeRule::FallOff, budget)?;
    while !jump.has_reached(steps) {
        jump.advance(steps, budget)?;
    }
    Ok(jump.survival())
}

fn stepping_work(region: &WalkRegion, steps: u64) -> u64 {
    SimdWalk::work(region, EdgeRule::FallOff, steps)
}

fn tentative_bytes(region: &WalkRegion) -> u64 {
    Stencil::bytes(region, EdgeRule::FallOff, TENTATIVE_GRIDS)
}

fn warm_up(region: &WalkRegion, steps: u64) -> u64 {
    steps % 2 + if region.has_no_bottlenecks() { 0 } else { WARM_UP }
}

fn squares_of_one_colour(region: &WalkRegion, budget: &Budget) -> Result<u64, Error> {
    budget.charge(5 * region.bounds.area())?;
    let flood = Flood::new(&region.board, region.leaper, budget)?.rooted([region.start])?;
    let side = region.leaper.sides();
    Ok(flood.into_component()?.squares().filter(|&at| side(at) == side(region.start)).count()
        as u64)
}

//! A walk that can be paused after any step and asked for its layer.

use super::graph::ExactWalk;
use super::options::{EdgeRule, Options, check, check_targets};
use super::region::{self, WalkRegion};
use super::result::{Fraction, Layer};
use super::simd::Stencil;
use super::stepper::Stepper;
use crate::board::{Board, Leaper, Square, Window};
use crate::solver::{Budget, Error, decimal};

/// A random walk that can be asked for its layer after any step. It holds a few layers however many
/// steps there are, and no result depends on which other steps were asked for.
///
/// In doubles, the time stops growing with the steps once the layer has stopped changing its shape.
/// From then on each chance of a conditional layer is within 1e-9 of the largest.
///
/// ```
/// use knight_service::board::{Board, Leaper};
/// use knight_service::solver::Budget;
/// use knight_service::solver::walk::{Options, Walk};
///
/// let board = Board::rectangle(3, 3)?;
/// let mut walk = Walk::new(&board, Leaper::KNIGHT, "A1".parse()?, 2, Options::default(), &Budget::default())?;
/// let layer = walk.layer(2, board.bounds().unwrap())?;
/// assert_eq!(layer.probabilities().iter().map(|chance| chance * 64.0).collect::<Vec<_>>(), [2., 0., 1., 0., 0., 0., 1., 0., 0.]);
/// assert_eq!(layer.probability("C1".parse()?), Some(1.0 / 64.0));
/// assert_eq!(layer.survival().value(), 1.0 / 16.0);
/// # Ok::<(), knight_service::solver::Error>(())
/// ```
#[derive(Debug)]
pub struct Walk {
    region: WalkRegion,
    engine: Engine,
    options: Options,
    steps: u64,
    /// No layer differs from that of this step, which is below `steps` for a knight with no move.
    last_change: u64,
    /// Whether the knight has no move, and so lands on a target by staying where it is.
    stays_on_target: bool,
    /// How far the knight can go in safety.
    clearance: u64,
    leaper: Leaper,
    /// The last step asked for.
    latest: u64,
    budget: Budget,
}

#[derive(Debug)]
enum Engine {
    Doubles(Box<Stepper>),
    Exact(Box<ExactWalk>),
}

/// What one layer takes, at most.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LayerCost {
    pub(crate) work: u64,
    /// Digits in all the exact numbers.
    pub(crate) digits: u64,
}

impl Walk {
    /// A walk of `steps` steps from `start`, which counts as free.
    ///
    /// # Errors
    /// If the start is off the board, there are over 10^18 steps, or they will not fit the budget.
    pub fn new(
        board: &Board,
        leaper: Leaper,
        start: Square,
        steps: u64,
        options: Options,
        budget: &Budget,
    ) -> Result<Self, Error> {
        Self::with_targets(board, leaper, start, &[], steps, options, budget)
    }

    /// A walk that also ends when a move lands on one of `targets`. The start is not a landing, so a
    /// target there asks about the first return.
    ///
    /// # Errors
    /// As for [`new`](Self::new), or if a target is off the board, or is blocked and not the start.
    pub fn with_targets(
        board: &Board,
        leaper: Leaper,
        start: Square,
        targets: &[Square],
        steps: u64,
        mut options: Options,
        budget: &Budget,
    ) -> Result<Self, Error> {
        check(board, start, steps)?;
        check_targets(board, Some(start), targets)?;
        let is_stuck = region::is_stuck(board, leaper, start);
        // Such a walk ends with its first step, just as one that falls off does.
        let stays_on_target =
            is_stuck && options.edge_rule == EdgeRule::LegalOnly && targets.contains(&start);
        if stays_on_target {
            options.edge_rule = EdgeRule::FallOff;
        }
        let last_change = match options.edge_rule {
            _ if !is_stuck => steps,
            EdgeRule::LegalOnly => 0,
            // The denominator goes on growing.
            EdgeRule::FallOff if options.exact && !stays_on_target => steps,
            EdgeRule::FallOff => steps.min(1),
        };
        let region = WalkRegion::new(board, leaper, start, leaper.reach(steps), budget)?
            .with_targets(targets);
        let engine = if options.exact {
            Engine::Exact(ExactWalk::new(&region, options.edge_rule, last_change, budget)?.into())
        } else {
            budget.foresee(Stepper::work(&region, options.edge_rule, last_change))?;
            Engine::Doubles(Box::new(Stepper::new(&region, options, budget)?))
        };
        let clearance = region::clearance(board, leaper, start, budget)?;
        Ok(Self {
            region,
            engine,
            options,
            steps,
            last_change,
            stays_on_target,
            clearance,
            leaper,
            latest: 0,
            budget: budget.clone(),
        })
    }

    /// Walks on to a step and gives its layer in a window. Squares off the board have chance 0.
    ///
    /// # Errors
    /// If the step is past the last or before one already given, or the budget runs out.
    pub fn layer(&mut self, step: u64, window: Window) -> Result<Layer, Error> {
        if !(self.latest..=self.steps).contains(&step) {
            return Err(Error::StepOrder { step, earliest: self.latest, last: self.steps });
        }
        self.latest = step;
        while !self.approach(step)? {}

        let cost = self.layer_cost(step, window);
        let bytes_each = if self.options.exact { 64 } else { 8 };
        self.budget
            .foresee_memory(window.area().saturating_mul(bytes_each).saturating_add(cost.digits))?;
        let mut layer = match &self.engine {
            Engine::Exact(walk) => walk.layer(&self.region, window, self.options, &self.budget)?,
            Engine::Doubles(walk) => {
                self.budget.charge(cost.work)?;
                let is_safe = self.options.edge_rule == EdgeRule::LegalOnly
                    || self.leaper.reach(step) < self.clearance;
                walk.layer(&self.region, step.min(self.last_change), window, is_safe)
            }
        };
        if self.stays_on_target && step > 0 {
            layer.target_chance = 1.0;
            if let Some(exact) = &mut layer.exact {
                exact.denominator = "1".into();
                exact.target_chance = Fraction { numerator: "1".into(), denominator: "1".into() };
            }
        }
        Ok(layer)
    }

    /// Does a bounded piece of the work of getting to a step, and says whether it is there.
    pub(crate) fn approach(&mut self, step: u64) -> Result<bool, Error> {
        let target = step.min(self.last_change);
        match &mut self.engine {
            Engine::Doubles(walk) => walk.approach(&self.region, target, &self.budget),
            Engine::Exact(walk) if walk.step < target => walk.advance(&self.budget).map(|()| false),
            Engine::Exact(_) => Ok(true),
        }
    }

    /// The work of all the steps.
    pub(crate) fn work(&self) -> u64 {
        match &self.engine {
            Engine::Doubles(_) => {
                Stepper::work(&self.region, self.options.edge_rule, self.last_change)
            }
            Engine::Exact(walk) => walk.work(&self.region, self.last_change),
        }
    }

    /// What it takes to read the layer of a step.
    pub(crate) fn layer_cost(&self, step: u64, window: Window) -> LayerCost {
        match &self.engine {
            Engine::Doubles(_) => {
                let sum =
                    Stencil::work(&self.region, EdgeRule::FallOff, self.region.reach(step)) / 2;
                LayerCost { work: window.area().saturating_add(sum), digits: 0 }
            }
            Engine::Exact(walk) => {
                let bits = walk.bits(step.min(self.last_change));
                // As well as the numerators: the denominator, and two for each fraction.
                let numbers = walk
                    .most_occupied()
                    .min(self.region.reach(step).area() / 2 + 1)
                    .min(window.area())
                    + if self.region.targets.is_empty() { 3 } else { 5 };
                LayerCost {
                    work: numbers
                        .saturating_mul(decimal::work(bits))
                        .saturating_add(window.area().saturating_mul(30)),
                    digits: numbers
                        .saturating_mul((bits as f64 * std::f64::consts::LOG10_2) as u64 + 1),
                }
            }
        }
    }
}

//! Any layer of a walk that does not settle, on a small board.
//!
//! Powers of the step's matrix take the walk to an *anchor*, one step in every 1,024, and single
//! steps take it on from there. So a layer's bits depend only on its step, and reading layers one
//! after another costs little more than stepping does.

use super::long_float::LongFloat;
use super::squaring::{Power, even_squares};
use crate::board::Window;
use crate::solver::walk::graph::Graph;
use crate::solver::walk::options::EdgeRule;
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::scaled_float::ScaledFloat;
use crate::solver::{Budget, Error};

/// The first anchor. A walk from a target has left it by then, so that the matrix applies.
const FIRST_ANCHOR: u64 = 2;
/// The squarings that make the matrix of two steps that of the steps between anchors.
const FIRST_SQUARINGS: u32 = 9;
const ANCHOR_EVERY: u64 = 2 << FIRST_SQUARINGS;

/// The work of one square in one step.
const SQUARE_WORK: u64 = 40;

#[derive(Debug)]
pub(crate) struct Jump {
    graph: Graph,
    rule: EdgeRule,
    latest: Power<LongFloat>,
    squarings: u32,
    /// The matrices for one anchor, two, four and so on.
    powers: Vec<Power<ScaledFloat>>,
    /// The squares of one colour hold `step`, and the others what they sent along each move.
    chances: Vec<ScaledFloat>,
    step: u64,
}

impl Jump {
    /// About the work of reaching any step of a region.
    pub(crate) fn work(region: &WalkRegion) -> u64 {
        Power::<LongFloat>::work(
            (region.bounds.area() - region.board.blocked_count()).div_ceil(2),
            60,
        )
    }

    pub(crate) fn new(region: &WalkRegion, rule: EdgeRule, budget: &Budget) -> Result<Self, Error> {
        let graph = Graph::new(region, u64::MAX, budget)?;
        let latest = Power::new(&graph, rule, budget)?;
        Ok(Self {
            graph,
            rule,
            latest,
            squarings: 0,
            powers: Vec::new(),
            chances: Vec::new(),
            step: 0,
        })
    }

    pub(crate) fn has_reached(&self, target: u64) -> bool {
        self.step == target
    }

    /// Does a bounded piece of the work of getting to a later step.
    pub(crate) fn advance(&mut self, target: u64, budget: &Budget) -> Result<(), Error> {
        let anchors = (target - FIRST_ANCHOR) / ANCHOR_EVERY;
        if anchors >> self.powers.len() > 0 {
            let missing = FIRST_SQUARINGS + anchors.ilog2() - self.squarings;
            budget.foresee(Power::<LongFloat>::work(
                even_squares(&self.graph).len() as u64,
                missing.into(),
            ))?;
            self.latest.square(budget)?;
            self.squarings += 1;
            if self.squarings >= FIRST_SQUARINGS {
                self.powers.push(self.latest.rounded(budget)?);
            }
        } else if self.step < FIRST_ANCHOR + anchors * ANCHOR_EVERY {
            self.go_to_anchor(anchors, budget)?;
        } else {
            self.take_step(budget)?;
        }
        Ok(())
    }

    fn go_to_anchor(&mut self, anchors: u64, budget: &Budget) -> Result<(), Error> {
        (self.chances, self.step) = (vec![ScaledFloat::ZERO; self.graph.nodes.len()], 0);
        self.chances[0] = ScaledFloat::ONE;
        (0..FIRST_ANCHOR).try_for_each(|_| self.take_step(budget))?;

        let squares = even_squares(&self.graph);
        let mut chances: Vec<_> = squares.iter().map(|&at| self.chances[at]).collect();
        for (_, power) in self.powers.iter().enumerate().filter(|(bit, _)| anchors >> bit & 1 == 1)
        {
            chances = power.apply(&chances, budget)?;
        }
        squares.into_iter().zip(chances).for_each(|(at, chance)| self.chances[at] = chance);
        self.step += anchors * ANCHOR_EVERY;
        Ok(())
    }

    fn take_step(&mut self, budget: &Budget) -> Result<(), Error> {
        budget.charge(SQUARE_WORK * self.graph.about_occupied(self.step + 1))?;
        for at in self.graph.occupied(self.step) {
            self.chances[at] =
                self.chances[at] / ScaledFloat::new(self.graph.choices(at, self.rule) as f64, 0);
        }
        self.step += 1;
        for at in self.graph.occupied(self.step) {
            let node = &self.graph.nodes[at];
            let arriving = node.neighbours().map(|from| self.chances[from]);
            self.chances[at] =
                if node.is_target { ScaledFloat::ZERO } else { ScaledFloat::sum(arriving) };
        }
        Ok(())
    }

    pub(crate) fn survival(&self) -> ScaledFloat {
        ScaledFloat::sum(self.graph.occupied(self.step).map(|at| self.chances[at]))
    }

    /// The chances in a window of the real board, each over `divisor`.
    pub(crate) fn probabilities(
        &self,
        region: &WalkRegion,
        window: Window,
        divisor: ScaledFloat,
    ) -> Vec<f64> {
        let mut out = vec![0.0; window.area() as usize];
        for at in self.graph.occupied(self.step) {
            if let Some(place) = window.position(region.real(self.graph.nodes[at].square)) {
                out[place] = (self.chances[at] / divisor).to_f64().min(1.0);
            }
        }
        out
    }
}

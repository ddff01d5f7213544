//! Any step of a walk on a small board, for its layer or its survival.
//!
//! Powers of the step's matrix take the walk to an *anchor*, one step in every 1,024, and single
//! steps take it on from there. So a layer's bits depend only on its step, and reading layers one
//! after another costs little more than stepping does.

use super::squaring::{Number, Power, even_squares};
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

/// A walk whose matrix is squared in numbers of type `N`.
#[derive(Debug)]
pub(crate) struct Jump<N> {
    graph: Graph,
    rule: EdgeRule,
    latest: Power<N>,
    squarings: u32,
    /// The matrices for one anchor, two, four and so on, if they are kept.
    powers: Option<Vec<Power<ScaledFloat>>>,
    /// The number of the anchor that it is going to or has passed, and how many of its bits are done.
    anchor: u64,
    bits: u32,
    /// The squares of one colour hold `step`, and the others what they sent along each move.
    chances: Vec<ScaledFloat>,
    step: u64,
}

impl<N: Number> Jump<N> {
    /// About the work of reaching a step, if the start's colour has so many squares.
    pub(crate) fn work(squares: u64, steps: u64) -> u64 {
        Power::<N>::work(squares, steps.max(1).ilog2().into())
    }

    /// A jump to one step.
    pub(crate) fn new(region: &WalkRegion, rule: EdgeRule, budget: &Budget) -> Result<Self, Error> {
        let graph = Graph::new(region, u64::MAX, budget)?;
        let (latest, chances) = (Power::new(&graph, rule, budget)?, at_start(&graph));
        let (squarings, powers, anchor, bits, step) = (0, None, 0, 0, 0);
        Ok(Self { graph, rule, latest, squarings, powers, anchor, bits, chances, step })
    }

    /// A jump that can go on from one step to any later one.
    pub(crate) fn keeping_powers(self) -> Self {
        Self { powers: Some(Vec::new()), ..self }
    }

    pub(crate) fn has_reached(&self, target: u64) -> bool {
        self.step == target
    }

    /// Does a bounded piece of the work of getting to a later step.
    pub(crate) fn advance(&mut self, target: u64, budget: &Budget) -> Result<(), Error> {
        let anchor = target.saturating_sub(FIRST_ANCHOR) / ANCHOR_EVERY;
        if anchor != self.anchor {
            (self.anchor, self.bits, self.chances, self.step) =
                (anchor, 0, at_start(&self.graph), 0);
            (0..FIRST_ANCHOR).try_for_each(|_| self.take_step(budget))
        } else if anchor >> self.bits == 0 {
            self.take_step(budget)
        } else if self.squarings < FIRST_SQUARINGS + self.bits {
            self.square(budget)
        } else {
            self.apply_bit(budget)
        }
    }

    fn square(&mut self, budget: &Budget) -> Result<(), Error> {
        let missing = FIRST_SQUARINGS + self.anchor.ilog2() - self.squarings;
        budget.foresee(Power::<N>::work(even_squares(&self.graph).len() as u64, missing.into()))?;
        self.latest.square(budget)?;
        self.squarings += 1;
        if let Some(powers) = self.powers.as_mut().filter(|_| self.squarings >= FIRST_SQUARINGS) {
            powers.push(self.latest.rounded(budget)?);
        }
        Ok(())
    }

    /// Takes the steps that the anchor's next bit stands for.
    fn apply_bit(&mut self, budget: &Budget) -> Result<(), Error> {
        if self.anchor >> self.bits & 1 == 1 {
            let squares = even_squares(&self.graph);
            let chances: Vec<_> = squares.iter().map(|&at| self.chances[at]).collect();
            let chances = match &self.powers {
                Some(powers) => powers[self.bits as usize].apply(&chances, budget)?,
                None => self.latest.rounded(budget)?.apply(&chances, budget)?,
            };
            squares.into_iter().zip(chances).for_each(|(at, chance)| self.chances[at] = chance);
            self.step += ANCHOR_EVERY << self.bits;
        }
        self.bits += 1;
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

fn at_start(graph: &Graph) -> Vec<ScaledFloat> {
    let mut chances = vec![ScaledFloat::ZERO; graph.nodes.len()];
    chances[0] = ScaledFloat::ONE;
    chances
}

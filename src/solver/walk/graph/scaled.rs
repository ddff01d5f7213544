//! The fall-off walk with an exponent for every square: slow, but nothing in it underflows.

use super::nodes::Graph;
use crate::board::Window;
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::scaled_float::ScaledFloat;
use crate::solver::{Budget, Error, Lease};

/// The work of one square in one step.
const SQUARE_WORK: u64 = 25;

#[derive(Debug)]
pub(in crate::solver::walk) struct ScaledWalk {
    graph: Graph,
    /// The squares of one colour hold this step, and the others the step before.
    chances: Vec<ScaledFloat>,
    pub(in crate::solver::walk) step: u64,
    _lease: Lease,
}

impl ScaledWalk {
    pub(in crate::solver::walk) fn new(
        region: &WalkRegion,
        steps: u64,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let graph = Graph::new(region, steps, budget)?;
        let lease = budget.lease(16 * graph.nodes.len() as u64)?;
        let mut chances = vec![ScaledFloat::ZERO; graph.nodes.len()];
        chances[0] = ScaledFloat::ONE;
        Ok(Self { graph, chances, step: 0, _lease: lease })
    }

    /// The work of so many steps from the start.
    pub(in crate::solver::walk) fn work(&self, region: &WalkRegion, steps: u64) -> u64 {
        region.total(steps, |step, _| SQUARE_WORK * self.graph.about_occupied(step))
    }

    pub(in crate::solver::walk) fn advance(&mut self, budget: &Budget) -> Result<(), Error> {
        let share = ScaledFloat::new(1.0 / self.graph.ways as f64, 0);
        for at in self.graph.occupied(self.step + 1) {
            budget.charge(SQUARE_WORK)?;
            self.chances[at] =
                ScaledFloat::sum(self.graph.nodes[at].neighbours().map(|node| self.chances[node]))
                    * share;
        }
        self.step += 1;
        Ok(())
    }

    /// The chances of the squares in reach at some step of this step's colour, in a fixed order.
    pub(in crate::solver::walk) fn cells(
        &self,
        step: u64,
    ) -> impl Iterator<Item = ScaledFloat> + Clone {
        self.graph.occupied(step).map(|at| self.chances[at])
    }

    pub(in crate::solver::walk) fn survival(&self) -> ScaledFloat {
        ScaledFloat::sum(self.cells(self.step))
    }

    /// Writes the chances, each over `divisor`, into the zeros of a window of the real board.
    pub(in crate::solver::walk) fn write(
        &self,
        region: &WalkRegion,
        window: Window,
        divisor: ScaledFloat,
        out: &mut [f64],
    ) {
        for at in self.graph.occupied(self.step) {
            let square = region.real(self.graph.nodes[at].square);
            if window.contains(square) {
                out[window.index(square)] = (self.chances[at] / divisor).to_f64();
            }
        }
    }
}

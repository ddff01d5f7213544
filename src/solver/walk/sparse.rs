//! The fall-off walk with an exponent for every square: slow, but nothing in it underflows.

use super::arena::Arena;
use super::graph::Graph;
use super::wide::Wide;
use crate::board::Window;
use crate::solver::{Budget, Error, Lease};

/// The work of one square in one step.
const SQUARE_WORK: u64 = 25;

#[derive(Debug)]
pub(super) struct Sparse {
    graph: Graph,
    /// The squares of one colour hold this step, and the others the step before.
    chances: Vec<Wide>,
    pub(super) step: u64,
    _lease: Lease,
}

impl Sparse {
    pub(super) fn new(arena: &Arena, steps: u64, budget: &Budget) -> Result<Self, Error> {
        let graph = Graph::new(arena, steps, budget)?;
        let lease = budget.lease(16 * graph.nodes.len() as u64)?;
        let mut chances = vec![Wide::ZERO; graph.nodes.len()];
        chances[0] = Wide::ONE;
        Ok(Self { graph, chances, step: 0, _lease: lease })
    }

    /// The work of so many steps from the start.
    pub(super) fn work(&self, arena: &Arena, steps: u64) -> u64 {
        arena.total(steps, |step, _| SQUARE_WORK * self.graph.about_occupied(step))
    }

    pub(super) fn advance(&mut self, budget: &Budget) -> Result<(), Error> {
        let share = Wide::new(1.0 / self.graph.ways as f64, 0);
        for at in self.graph.occupied(self.step + 1) {
            budget.charge(SQUARE_WORK)?;
            self.chances[at] =
                Wide::sum(self.graph.nodes[at].neighbours().map(|node| self.chances[node])) * share;
        }
        self.step += 1;
        Ok(())
    }

    /// The chances of the squares in reach at some step of this step's colour, in a fixed order.
    pub(super) fn cells(&self, step: u64) -> impl Iterator<Item = Wide> + Clone {
        self.graph.occupied(step).map(|at| self.chances[at])
    }

    pub(super) fn survival(&self) -> Wide {
        Wide::sum(self.cells(self.step))
    }

    /// Writes the chances, each over `divisor`, into the zeros of a window of the real board.
    pub(super) fn write(&self, arena: &Arena, window: Window, divisor: Wide, out: &mut [f64]) {
        for at in self.graph.occupied(self.step) {
            let square = arena.real(self.graph.nodes[at].square);
            if window.contains(square) {
                out[window.index(square)] = (self.chances[at] / divisor).to_f64();
            }
        }
    }
}

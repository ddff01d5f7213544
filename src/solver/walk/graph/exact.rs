//! The walk in big integers.

use std::mem;

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use super::nodes::Graph;
use crate::board::Window;
use crate::solver::walk::options::{EdgeRule, Options};
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::result::{ExactLayer, Fraction, Layer, Survival};
use crate::solver::walk::scaled_float::ScaledFloat;
use crate::solver::{Budget, Error, Lease, decimal};

#[derive(Debug)]
pub(crate) struct ExactWalk {
    graph: Graph,
    rule: EdgeRule,
    /// The squares of one colour hold this step, and the others what they sent along each move.
    numerators: Vec<UBig>,
    denominator: UBig,
    /// The numerator of the chance of having ended on a target.
    arrived: UBig,
    /// The most by which a step multiplies the denominator.
    growth: u64,
    pub(crate) step: u64,
    lease: Lease,
}

/// The work of one square in one step, when numbers have so many bits.
fn square_work(bits: u64) -> u64 {
    120 + bits / 10
}

impl ExactWalk {
    /// Refuses at once if the walk will not fit.
    pub(crate) fn new(
        region: &WalkRegion,
        rule: EdgeRule,
        steps: u64,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let width = region.bounds.short_side() as u64;
        if region.has_no_bottlenecks()
            || width > 4 * region.leaper.legs().0 as u64 * (region.board.blocked_count() + 2)
        {
            // With too few blocks to wall it in, the graph is known to be large before it is built.
            let bits = |step: u64| step.saturating_mul(2);
            budget.foresee(region.total(steps, |step, reach| {
                (reach.area() / 16).saturating_mul(square_work(bits(step)))
            }))?;
        }
        let graph = Graph::new(region, steps, budget)?;
        let growth = match rule {
            EdgeRule::FallOff => graph.ways as u64,
            EdgeRule::LegalOnly => common_degree(&graph, 0..graph.nodes.len()),
        };
        let mut walk = Self {
            graph,
            rule,
            numerators: Vec::new(),
            denominator: UBig::ONE,
            arrived: UBig::ZERO,
            growth,
            step: 0,
            lease: budget.lease(0)?,
        };
        budget.foresee(walk.work(region, steps))?;
        walk.lease
            .grow((walk.graph.nodes.len() as u64 + 2).saturating_mul(64 + walk.bits(steps) / 7))?;
        walk.numerators = vec![UBig::ZERO; walk.graph.nodes.len()];
        walk.numerators[0] = UBig::ONE;
        Ok(walk)
    }

    /// The work of so many steps from the start.
    pub(crate) fn work(&self, region: &WalkRegion, steps: u64) -> u64 {
        region.total(steps, |step, _| {
            self.graph.about_occupied(step).saturating_mul(square_work(self.bits(step)))
        })
    }

    /// The most bits that a number has after a step.
    pub(crate) fn bits(&self, step: u64) -> u64 {
        (step as f64 * libm::log2(self.growth as f64) + 1.0) as u64
    }

    pub(crate) fn most_occupied(&self) -> u64 {
        self.graph.most_occupied()
    }

    pub(crate) fn advance(&mut self, budget: &Budget) -> Result<(), Error> {
        let work = square_work(self.denominator.bit_len() as u64);
        budget.charge(work)?;
        let mut factor = self.growth;
        if self.rule == EdgeRule::LegalOnly {
            factor = common_degree(&self.graph, self.graph.occupied(self.step));
            for at in self.graph.occupied(self.step) {
                self.numerators[at] *= factor / self.graph.nodes[at].neighbours().len() as u64;
            }
        }
        self.arrived *= factor;
        for at in self.graph.occupied(self.step + 1) {
            budget.charge(work)?;
            let mut neighbours = self.graph.nodes[at].neighbours();
            // Reusing the number of two steps ago saves an allocation.
            let mut sum = mem::take(&mut self.numerators[at]);
            sum.clone_from(neighbours.next().map_or(&UBig::ZERO, |first| &self.numerators[first]));
            neighbours.for_each(|node| sum += &self.numerators[node]);
            if self.graph.nodes[at].is_target {
                self.arrived += mem::take(&mut sum);
            }
            self.numerators[at] = sum;
        }
        self.denominator *= factor;
        self.step += 1;
        Ok(())
    }

    fn total(&self) -> UBig {
        self.graph.occupied(self.step).fold(UBig::ZERO, |total, at| total + &self.numerators[at])
    }

    pub(crate) fn survival(&self, budget: &Budget) -> Result<(Survival, Fraction), Error> {
        let total = self.total();
        Ok((
            Survival::new(ScaledFloat::ratio(&total, &self.denominator)),
            Fraction::new(total, &self.denominator, budget)?,
        ))
    }

    pub(crate) fn layer(
        &self,
        region: &WalkRegion,
        window: Window,
        options: Options,
        budget: &Budget,
    ) -> Result<Layer, Error> {
        let denominator = if options.conditional {
            self.total().max(UBig::ONE)
        } else {
            self.denominator.clone()
        };
        let divisor = ScaledFloat::from_integer(&denominator);
        let mut probabilities = vec![0.0; window.area() as usize];
        let mut numerators = Vec::with_capacity(probabilities.len());
        for stretch in probabilities.chunks(1 << 12) {
            budget.charge(30 * stretch.len() as u64)?;
            numerators.extend(stretch.iter().map(|_| String::from("0")));
        }
        for at in self.graph.occupied(self.step) {
            let square = region.real(self.graph.nodes[at].square);
            if window.contains(square) {
                probabilities[window.index(square)] =
                    (ScaledFloat::from_integer(&self.numerators[at]) / divisor).to_f64();
                numerators[window.index(square)] = decimal::write(&self.numerators[at], budget)?;
            }
        }
        let (survival, fraction) = self.survival(budget)?;
        let exact = ExactLayer {
            numerators,
            denominator: decimal::write(&denominator, budget)?,
            survival: fraction,
            target_chance: Fraction::new(self.arrived.clone(), &self.denominator, budget)?,
        };
        let target_chance = ScaledFloat::ratio(&self.arrived, &self.denominator).to_f64();
        Ok(Layer { window, survival, target_chance, probabilities, exact: Some(exact) })
    }
}

/// The least common multiple of the squares' numbers of moves.
fn common_degree(graph: &Graph, nodes: impl Iterator<Item = usize>) -> u64 {
    let degrees = nodes.fold(0_u16, |seen, at| seen | 1 << graph.nodes[at].neighbours().len());
    (1..=8).filter(|degree| degrees >> degree & 1 == 1).fold(1, num_integer::lcm)
}

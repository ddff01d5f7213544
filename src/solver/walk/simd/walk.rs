//! The fast walk: doubles that share one power of two.
//!
//! Every 32nd step the layer is scaled back up and its smallest values are dropped, which keeps
//! subnormals out of the kernel. That happens by absolute step, so the bits do not depend on where
//! a caller pauses.

use super::stencil::{CellGrid, Stencil};
use super::sweep;
use crate::board::{Square, Window};
use crate::solver::walk::options::{EdgeRule, Options};
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::scaled_float::{ScaledFloat, power_of_two};
use crate::solver::{Budget, Error};

const CHECK_EVERY: u64 = 32;
/// The largest value is kept just under 2^`TOP`, which leaves room to add up a layer.
pub(in crate::solver::walk) const TOP: i64 = 950;
/// Values under 2^`FLOOR` are dropped. 32 steps shrink a value by at most 2^96.
const FLOOR: i64 = -900;
/// The most work in one pass, so that a cancelled walk stops within milliseconds.
const PASS_WORK: u64 = 16_000_000;

#[derive(Debug)]
pub(in crate::solver::walk) struct SimdWalk {
    pub(in crate::solver::walk) stencil: Stencil,
    /// Step k is in `grids[k % 2]`.
    grids: [CellGrid; 2],
    pub(in crate::solver::walk) step: u64,
    /// A chance is its cell times 2^`scale`.
    scale: i64,
    options: Options,
    dropped: Option<Dropped>,
    is_accurate: bool,
}

/// A layer whose cells are the true chances of a fall-off walk, so that its step is a symmetric
/// matrix. Only [`SimdWalk::fall_off_layer`] makes one, which is how Lanczos's method can rely on that.
#[derive(Clone, Copy)]
pub(in crate::solver::walk) struct FallOffLayer<'a>(&'a SimdWalk);

impl<'a> FallOffLayer<'a> {
    pub(in crate::solver::walk) fn stencil(self) -> &'a Stencil {
        &self.0.stencil
    }

    pub(in crate::solver::walk) fn step(self) -> u64 {
        self.0.step
    }

    /// A chance is its cell times two to the power of [`scale`](Self::scale).
    pub(in crate::solver::walk) fn cells(self) -> &'a CellGrid {
        self.0.layer()
    }

    pub(in crate::solver::walk) fn scale(self) -> i64 {
        self.0.scale
    }
}

/// A bound on what has been dropped and could come to matter, in powers of two.
#[derive(Clone, Copy, Debug)]
struct Dropped {
    bits: f64,
    /// The least by which it shrinks from one check to the next.
    decay: f64,
}

impl SimdWalk {
    pub(in crate::solver::walk) fn new(
        region: &WalkRegion,
        options: Options,
        budget: &Budget,
    ) -> Result<Self, Error> {
        budget.foresee_memory(Stencil::bytes(region, options.edge_rule, 2))?;
        let stencil = Stencil::new(region, options.edge_rule, budget)?;
        let mut grids = [stencil.grid(budget)?, stencil.grid(budget)?];
        let at = stencil.place(region.start);
        grids[0][at] =
            power_of_two(TOP) * Self::shares(&stencil, options, 0).map_or(1.0, |shares| shares[at]);
        Ok(Self { stencil, grids, step: 0, scale: -TOP, options, dropped: None, is_accurate: true })
    }

    /// The work of a whole walk.
    pub(in crate::solver::walk) fn work(region: &WalkRegion, rule: EdgeRule, steps: u64) -> u64 {
        region.total(steps, |_, reach| Stencil::work(region, rule, reach))
    }

    /// What part of a square's chance its cell holds, if not all.
    fn shares(stencil: &Stencil, options: Options, step: u64) -> Option<&CellGrid> {
        stencil.weights(step).filter(|_| options.edge_rule == EdgeRule::LegalOnly)
    }

    fn layer(&self) -> &CellGrid {
        &self.grids[self.step as usize % 2]
    }

    pub(in crate::solver::walk) fn fall_off_layer(&self) -> Option<FallOffLayer<'_>> {
        (self.options.edge_rule == EdgeRule::FallOff && self.is_accurate)
            .then_some(FallOffLayer(self))
    }

    /// False once the dropped values may show in the results. Behind a long corridor, a chance too
    /// small to keep can outlast all the rest.
    pub(in crate::solver::walk) fn is_accurate(&self) -> bool {
        self.is_accurate
    }

    /// Takes one pass of at least one step, and none past `target`.
    pub(in crate::solver::walk) fn advance(
        &mut self,
        region: &WalkRegion,
        target: u64,
        budget: &Budget,
    ) -> Result<(), Error> {
        debug_assert!(self.step < target);
        let work = |step| Stencil::work(region, self.options.edge_rule, region.reach(step));
        let limit = target.min((self.step + 1).next_multiple_of(CHECK_EVERY));
        let last =
            limit.min(self.step + sweep::depth(&self.stencil).min(PASS_WORK / work(limit)).max(1));
        budget.charge((last - self.step) * work((self.step + last).div_ceil(2)))?;
        sweep::pass(
            &self.stencil,
            &mut self.grids,
            self.step + 1..last + 1,
            region.reach(last),
            budget.threads(),
        );
        self.step = last;
        if last.is_multiple_of(CHECK_EVERY) {
            self.check(region, budget)?;
        }
        Ok(())
    }

    fn check(&mut self, region: &WalkRegion, budget: &Budget) -> Result<(), Error> {
        let grid = &mut self.grids[self.step as usize % 2];
        let (mut largest, mut has_dropped) = (0.0_f64, false);
        for (_, span) in self.stencil.spans(self.step) {
            let (top, lost) = self.stencil.kernel.prune(&mut grid[span], power_of_two(FLOOR));
            (largest, has_dropped) = (largest.max(top), has_dropped | lost);
        }
        let top = ScaledFloat::new(largest, 0).exponent();

        // In one open room, or where nothing is lost, what is negligible now stays so.
        let matters =
            has_dropped && !region.has_no_pockets() && self.options.edge_rule == EdgeRule::FallOff;
        if matters && self.dropped.is_none() {
            let decay = -libm::log2(region.slowest_decay(budget)?) * CHECK_EVERY as f64;
            self.dropped = Some(Dropped { bits: f64::NEG_INFINITY, decay });
        }
        if let Some(dropped) = &mut self.dropped {
            dropped.bits -= dropped.decay;
            if matters {
                // No budget allows 2^64 drops.
                dropped.bits = dropped.bits.max((FLOOR + self.scale + 64) as f64);
            }
            // A conditional layer shows chances down to 2^-1074 of the survival.
            let shown_bits = if self.options.conditional { 1_074.0 } else { 53.0 };
            let least_survival = top + self.scale - 3 * CHECK_EVERY as i64;
            self.is_accurate &= dropped.bits + shown_bits < least_survival as f64;
        }

        if largest > 0.0 && top < TOP - 64 {
            let factor = power_of_two(TOP - top);
            for (_, span) in self.stencil.spans(self.step) {
                grid[span].iter_mut().for_each(|cell| *cell *= factor);
            }
            self.scale -= TOP - top;
        }
        Ok(())
    }

    /// The sum of the layer, under [`EdgeRule::FallOff`].
    pub(in crate::solver::walk) fn survival(&self) -> ScaledFloat {
        debug_assert_eq!(self.options.edge_rule, EdgeRule::FallOff);
        let rows = self
            .stencil
            .spans(self.step)
            .map(|(_, span)| self.stencil.kernel.sum(&self.layer()[span]));
        ScaledFloat::new(rows.sum(), self.scale)
    }

    /// The cells in reach at some step of this step's colour, in a fixed order.
    pub(in crate::solver::walk) fn cells(&self, step: u64) -> impl Iterator<Item = ScaledFloat> {
        self.stencil
            .spans(step)
            .flat_map(|(_, span)| &self.layer()[span])
            .map(|&cell| ScaledFloat::new(cell, self.scale))
    }

    /// Writes the chances, each over `divisor`, into the zeros of a window of the real board.
    pub(in crate::solver::walk) fn write(
        &self,
        region: &WalkRegion,
        window: Window,
        divisor: ScaledFloat,
        out: &mut [f64],
    ) {
        let Some(view) = region.view(window).and_then(|view| view.overlap(region.reach(self.step)))
        else {
            return;
        };
        if divisor.is_zero() {
            return;
        }
        // The power of two is applied in halves, since it need not be a double itself.
        let fraction = (divisor / ScaledFloat::new(1.0, divisor.exponent())).to_f64();
        let exponent = self.scale - divisor.exponent();
        let halves = [power_of_two(exponent / 2), power_of_two(exponent - exponent / 2)];
        let shares = Self::shares(&self.stencil, self.options, self.step);

        for row in self.stencil.rows(self.step, view) {
            let skipped = (view.first().column + self.stencil.parity(row, self.step) as i64) % 2;
            let first = Square::new(row, view.first().column + skipped);
            let at = self.stencil.place(first);
            let cells = &self.layer()[at..][..(view.columns() - skipped + 1) as usize / 2];
            if cells.is_empty() {
                continue;
            }
            let places =
                out[window.index(region.real(first))..].chunks_mut(2 * region.unit()).zip(cells);
            match shares {
                None => places
                    .for_each(|(place, cell)| place[0] = cell / fraction * halves[0] * halves[1]),
                Some(shares) => {
                    for ((place, cell), share) in
                        places.zip(&shares[at..]).filter(|&(_, &share)| share > 0.0)
                    {
                        place[0] = (cell / share * halves[0] * halves[1]).min(1.0);
                    }
                }
            }
        }
    }
}

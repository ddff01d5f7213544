//! The walk in doubles, one step after another.
//!
//! Every 32nd step the layer is scaled back up, and values too small to keep are dealt with, so that
//! the kernel never meets a subnormal. That happens by absolute step, so the bits do not depend on
//! where a caller pauses.
//!
//! At first such values are dropped. Without bottlenecks they never matter. Elsewhere they can: a
//! chance that underflows in a corridor may reach a larger room and outlast all the rest. If what was
//! dropped could show, the walk starts again from step 0 and keeps everything, in [`tiers`].

use super::stencil::{CellGrid, Stencil};
use super::sweep;
use super::tiers::{self, CHECK_EVERY, FLOOR, Snapshot, TOP, Tier};
use crate::board::{Square, Window};
use crate::solver::walk::options::{EdgeRule, Options};
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::scaled_float::{ScaledFloat, power_of_two};
use crate::solver::{Budget, Error};

#[derive(Debug)]
pub(crate) struct SimdWalk {
    pub(crate) stencil: Stencil,
    tiers: Vec<Tier>,
    pub(crate) step: u64,
    options: Options,
    underflow: Underflow,
    /// The cells of the targets, by the parity of the steps that land on them.
    targets: [Vec<usize>; 2],
    /// The chance of having ended on a target.
    pub(crate) arrived: ScaledFloat,
    /// The part of that from the last even step, and from the last odd one.
    pub(crate) arrivals: [ScaledFloat; 2],
}

/// What has become of values too small to keep.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Underflow {
    /// None that could matter was dropped.
    Harmless,
    /// All that were dropped add up to less than two to this power.
    Dropped(i64),
    /// They could show in the results, so the walk must start again.
    Visible,
    /// They are kept.
    Kept,
}

/// A layer whose cells are the true chances of a fall-off walk, so that its step is a symmetric
/// matrix. Only [`SimdWalk::fall_off_layer`] makes one, which is how Lanczos's method can rely on that.
#[derive(Clone, Copy)]
pub(crate) struct FallOffLayer<'a>(&'a SimdWalk);

impl<'a> FallOffLayer<'a> {
    pub(crate) fn stencil(self) -> &'a Stencil {
        &self.0.stencil
    }

    pub(crate) fn step(self) -> u64 {
        self.0.step
    }

    /// Leaves out only what is under 2^-1700 of the largest chance.
    /// A chance is its cell times two to the power of [`scale`](Self::scale).
    pub(crate) fn cells(self) -> &'a CellGrid {
        self.0.tiers[0].layer(self.0.step)
    }

    pub(crate) fn scale(self) -> i64 {
        self.0.tiers[0].scale
    }

    /// Whether [`cells`](Self::cells) are all that the walk holds.
    pub(crate) fn is_whole(self) -> bool {
        self.0.tiers[1..].iter().all(|tier| tier.window.is_none())
    }
}

impl SimdWalk {
    pub(crate) fn new(
        region: &WalkRegion,
        options: Options,
        budget: &Budget,
    ) -> Result<Self, Error> {
        budget.foresee_memory(Stencil::bytes(region, options.edge_rule, 2))?;
        let stencil = Stencil::new(region, options.edge_rule, budget)?;
        let targets = [0, 1].map(|step| {
            region.targets.iter().filter_map(|&target| stencil.index(target, step)).collect()
        });
        let mut walk = Self {
            stencil,
            tiers: Vec::new(),
            step: 0,
            options,
            underflow: Underflow::Harmless,
            targets,
            arrived: ScaledFloat::ZERO,
            arrivals: [ScaledFloat::ZERO; 2],
        };
        walk.begin(region, budget)?;
        Ok(walk)
    }

    fn begin(&mut self, region: &WalkRegion, budget: &Budget) -> Result<(), Error> {
        self.tiers.clear();
        let (mut tier, at) = (Tier::new(&self.stencil, budget)?, self.stencil.place(region.start));
        tier.grids[0][at] = power_of_two(TOP) * self.shares(0).map_or(1.0, |shares| shares[at]);
        self.tiers.push(Tier { window: Some(region.bounds), ..tier });
        (self.step, self.arrived) = (0, ScaledFloat::ZERO);
        Ok(())
    }

    /// Another walk on the same region, which goes on from a given layer.
    pub(crate) fn starting_from(
        &self,
        region: &WalkRegion,
        layer: &Snapshot,
        budget: &Budget,
    ) -> Result<Self, Error> {
        debug_assert!(layer.step.is_multiple_of(CHECK_EVERY));
        let mut walk = Self {
            step: layer.step,
            underflow: Underflow::Kept,
            ..Self::new(region, self.options, budget)?
        };
        tiers::scatter(&mut walk.tiers, &walk.stencil, region, layer, budget)?;
        Ok(walk)
    }

    /// The work of a whole walk.
    pub(crate) fn work(region: &WalkRegion, rule: EdgeRule, steps: u64) -> u64 {
        region.total(steps, |_, reach| Stencil::work(region, rule, reach))
    }

    /// What part of a square's chance its cell holds, if not all.
    fn shares(&self, step: u64) -> Option<&CellGrid> {
        self.stencil.weights(step).filter(|_| self.options.edge_rule == EdgeRule::LegalOnly)
    }

    pub(crate) fn fall_off_layer(&self) -> Option<FallOffLayer<'_>> {
        let is_symmetric =
            self.options.edge_rule == EdgeRule::FallOff && self.targets.iter().all(Vec::is_empty);
        (is_symmetric && self.underflow != Underflow::Visible).then_some(FallOffLayer(self))
    }

    /// Whether the layer of `target` is there to be read.
    pub(crate) fn has_reached(&self, target: u64) -> bool {
        self.step >= target && self.underflow != Underflow::Visible
    }

    pub(crate) fn advance_to(
        &mut self,
        region: &WalkRegion,
        target: u64,
        budget: &Budget,
    ) -> Result<(), Error> {
        while !self.has_reached(target) {
            self.advance(region, target, budget)?;
        }
        Ok(())
    }

    /// Does a bounded piece of the work of getting to `target`. It may start again from step 0.
    pub(crate) fn advance(
        &mut self,
        region: &WalkRegion,
        target: u64,
        budget: &Budget,
    ) -> Result<(), Error> {
        if self.underflow == Underflow::Visible {
            self.underflow = Underflow::Kept;
            return self.begin(region, budget);
        }
        debug_assert!(self.step < target);
        let work = |reach| Stencil::work(region, self.options.edge_rule, reach);
        let limit = target.min((self.step + 1).next_multiple_of(CHECK_EVERY));
        let depth = sweep::depth(&self.stencil, region, work(region.reach(limit)));
        let last = limit.min(self.step + depth);
        for tier in &mut self.tiers {
            let within = |step| tier.window?.overlap(region.reach(step));
            let Some(reach) = within(last) else { continue };
            let middle = within((self.step + last).div_ceil(2)).unwrap_or(reach);
            budget.charge((last - self.step) * work(middle) + 3 * region.targets.len() as u64)?;
            sweep::pass(&self.stencil, &mut tier.grids, self.step + 1..last + 1, reach, budget);
        }
        self.step = last;
        if !region.targets.is_empty() {
            self.empty_targets();
        }
        if last.is_multiple_of(CHECK_EVERY) {
            self.check(region, budget)?;
        }
        Ok(())
    }

    /// Moves on by an even number of steps that were taken elsewhere, from a
    /// [whole](FallOffLayer::is_whole) layer. They turned its cells into `cells` times 2^`exponent`,
    /// which are on the same squares and no larger.
    pub(crate) fn skip(
        &mut self,
        region: &WalkRegion,
        steps: u64,
        cells: CellGrid,
        exponent: i64,
        budget: &Budget,
    ) -> Result<(), Error> {
        self.step += steps;
        self.tiers[0].grids[self.step as usize % 2] = cells;
        self.tiers[0].scale += exponent;
        self.check(region, budget)
    }

    fn empty_targets(&mut self) {
        let parity = self.step as usize % 2;
        let shares = self
            .stencil
            .weights(self.step)
            .filter(|_| self.options.edge_rule == EdgeRule::LegalOnly);
        let take = |tier: &mut Tier| {
            let chance = |&at: &usize| {
                std::mem::take(&mut tier.grids[parity][at])
                    / shares.map_or(1.0, |shares| shares[at])
            };
            ScaledFloat::new(self.targets[parity].iter().map(chance).sum(), tier.scale)
        };
        self.arrivals[parity] =
            self.tiers.iter_mut().map(take).fold(ScaledFloat::ZERO, |sum, part| sum + part);
        self.arrived = self.arrived + self.arrivals[parity];
    }

    fn check(&mut self, region: &WalkRegion, budget: &Budget) -> Result<(), Error> {
        let (stencil, step, floor) = (&self.stencil, self.step, power_of_two(FLOOR));
        if self.underflow == Underflow::Kept
            && tiers::regroup(&mut self.tiers, stencil, region, step, budget)?
        {
            return Ok(());
        }

        let Tier { grids, scale, window } = &mut self.tiers[0];
        *window = Some(region.bounds);
        let grid = &mut grids[step as usize % 2];
        let (mut largest, mut has_dropped) = (0.0_f64, false);
        for (_, span) in stencil.spans(step) {
            let (top, lost) = stencil.kernel.prune(&mut grid[span], floor);
            (largest, has_dropped) = (largest.max(top), has_dropped | lost);
        }
        let top = ScaledFloat::new(largest, 0).exponent();

        // Where no walk ends, what is negligible now stays so.
        let can_end = self.options.edge_rule == EdgeRule::FallOff || !region.targets.is_empty();
        if has_dropped
            && can_end
            && !region.has_no_bottlenecks()
            && self.underflow == Underflow::Harmless
        {
            // No budget allows 2^64 drops, and later ones are smaller.
            self.underflow = Underflow::Dropped(FLOOR + *scale + 64);
        }
        // A conditional layer shows chances down to 2^-1074 of the survival.
        let shown_bits = if self.options.conditional { 1_074 } else { 53 };
        let least_survival = top + *scale - 3 * CHECK_EVERY as i64;
        if matches!(self.underflow, Underflow::Dropped(bits) if bits + shown_bits >= least_survival)
        {
            self.underflow = Underflow::Visible;
        }

        if largest > 0.0 && top < TOP - 64 {
            let factor = power_of_two(TOP - top);
            for (_, span) in stencil.spans(step) {
                grid[span].iter_mut().for_each(|cell| *cell *= factor);
            }
            *scale -= TOP - top;
        }
        Ok(())
    }

    /// A copy of the layer in which nothing is missing that could ever matter. If something was
    /// dropped this gives `None`, and the walk must be taken to this step again.
    pub(crate) fn snapshot(&mut self, budget: &Budget) -> Result<Option<Snapshot>, Error> {
        if let Underflow::Dropped(_) | Underflow::Visible = self.underflow {
            self.underflow = Underflow::Visible;
            return Ok(None);
        }
        tiers::gather(&self.tiers, &self.stencil, self.step, budget).map(Some)
    }

    /// The sum of the layer of `step`, which is the present one or, unless a check came between, the
    /// one before.
    pub(crate) fn survival(&self, step: u64) -> ScaledFloat {
        let (kernel, shares) = (self.stencil.kernel, self.shares(step));
        let chance = |[]: [f64; 0], [cell, share]: [f64; 2]| {
            ([], if share > 0.0 { cell / share } else { 0.0 })
        };
        let sum = |tier: &Tier| {
            let spans = self.stencil.spans_within(step, tier.window?).map(|(_, span)| span);
            let rows = spans.map(|span| match shares {
                None => kernel.sum(&tier.layer(step)[span]),
                Some(shares) => {
                    kernel.update([], [&tier.layer(step)[span.clone()], &shares[span]], chance)
                }
            });
            Some(ScaledFloat::new(rows.sum(), tier.scale))
        };
        self.tiers.iter().filter_map(sum).fold(ScaledFloat::ZERO, |sum, part| sum + part)
    }

    /// The chances in a window of the real board, each over `divisor`. `step` is as for
    /// [`survival`](Self::survival).
    pub(crate) fn probabilities(
        &self,
        region: &WalkRegion,
        step: u64,
        window: Window,
        divisor: ScaledFloat,
    ) -> Vec<f64> {
        let mut out = vec![0.0; window.area() as usize];
        let Some(view) = region
            .view(window)
            .and_then(|view| view.overlap(region.reach(step)))
            .filter(|_| !divisor.is_zero())
        else {
            return out;
        };
        let (fraction, shares) = (divisor.over_power_of_two(divisor.exponent()), self.shares(step));
        // The other tiers are under 2^-1700 of the survival, too small to show in a double.
        let tier = &self.tiers[0];
        // The power of two is applied in halves, since it need not be a double itself.
        let exponent = tier.scale - divisor.exponent();
        let halves = [power_of_two(exponent / 2), power_of_two(exponent - exponent / 2)];
        for row in self.stencil.rows(step, view) {
            let skipped = (view.first().column + self.stencil.parity(row, step) as i64) % 2;
            let first = Square::new(row, view.first().column + skipped);
            let at = self.stencil.place(first);
            let cells = &tier.layer(step)[at..][..(view.columns() - skipped + 1) as usize / 2];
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
                        place[0] = (cell / (share * fraction) * halves[0] * halves[1]).min(1.0);
                    }
                }
            }
        }
        out
    }
}

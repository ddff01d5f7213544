//! The fast walk: doubles that share one power of two.
//!
//! Every 32nd step the layer is scaled back up and its smallest values are dropped, which keeps
//! subnormals out of the kernel. That happens by absolute step, so the bits do not depend on where
//! a caller pauses.

use super::arena::Arena;
use super::stencil::{Sheet, Stencil};
use super::wide::{Wide, power_of_two};
use super::{EdgeRule, Options, diagonal, sweep};
use crate::board::{Square, Window};
use crate::solver::{Budget, Error};

pub(super) const CHECK_EVERY: u64 = 32;
/// The largest value is kept just under 2^`TOP`, which leaves room to add up a layer.
pub(super) const TOP: i64 = 950;
/// Values under 2^`FLOOR` are dropped. 32 steps shrink a value by at most 2^96.
const FLOOR: i64 = -900;
/// The most work in one pass, so that a cancelled walk stops within milliseconds.
const PASS_WORK: u64 = 16_000_000;

#[derive(Debug)]
pub(super) struct Dense {
    pub(super) stencil: Stencil,
    /// Step k is in `sheets[k % 2]`.
    sheets: [Sheet; 2],
    pub(super) step: u64,
    /// A chance is its cell times 2^`scale`.
    pub(super) scale: i64,
    options: Options,
    dropped: Option<Dropped>,
    is_sound: bool,
}

/// A bound on what has been dropped and could come to matter, in powers of two.
#[derive(Clone, Copy, Debug)]
struct Dropped {
    bits: f64,
    /// The least by which it shrinks from one check to the next.
    decay: f64,
}

impl Dense {
    pub(super) fn new(arena: &Arena, options: Options, budget: &Budget) -> Result<Self, Error> {
        budget.foresee_memory(Stencil::bytes(arena, options.edge_rule, 2))?;
        let stencil = Stencil::new(arena, options.edge_rule, budget)?;
        let mut sheets = [stencil.sheet(budget)?, stencil.sheet(budget)?];
        let at = stencil.place(arena.start);
        sheets[0][at] =
            power_of_two(TOP) * Self::shares(&stencil, options, 0).map_or(1.0, |shares| shares[at]);
        Ok(Self { stencil, sheets, step: 0, scale: -TOP, options, dropped: None, is_sound: true })
    }

    /// Steps only half the arena, if it has the symmetry. The cells are then for this type alone to read.
    pub(super) fn halved(mut self, arena: &Arena) -> Self {
        self.stencil.diagonal_margin = diagonal::margin(arena);
        self
    }

    /// The work of a whole walk.
    pub(super) fn work(arena: &Arena, rule: EdgeRule, steps: u64) -> u64 {
        arena.total(steps, |_, reach| Stencil::work(arena, rule, reach))
    }

    /// What part of a square's chance its cell holds, if not all.
    fn shares(stencil: &Stencil, options: Options, step: u64) -> Option<&Sheet> {
        stencil.weights(step).filter(|_| options.edge_rule == EdgeRule::LegalOnly)
    }

    pub(super) fn layer(&self) -> &Sheet {
        &self.sheets[self.step as usize % 2]
    }

    /// False once the dropped values may show in the results. Behind a long corridor, a chance too
    /// small to keep can outlast all the rest.
    pub(super) fn is_sound(&self) -> bool {
        self.is_sound
    }

    /// Takes one pass of at least one step, and none past `target`.
    pub(super) fn advance(
        &mut self,
        arena: &Arena,
        target: u64,
        budget: &Budget,
    ) -> Result<(), Error> {
        let work = |step| Stencil::work(arena, self.options.edge_rule, arena.reach(step));
        let limit = target.min((self.step + 1).next_multiple_of(CHECK_EVERY));
        let last =
            limit.min(self.step + sweep::depth(&self.stencil).min(PASS_WORK / work(limit)).max(1));
        budget.charge((last - self.step) * work((self.step + last).div_ceil(2)))?;
        sweep::pass(
            &self.stencil,
            &mut self.sheets,
            self.step + 1..last + 1,
            arena.reach(last),
            budget.threads(),
        );
        self.step = last;
        if last.is_multiple_of(CHECK_EVERY) {
            self.check(arena, budget)?;
        }
        Ok(())
    }

    fn check(&mut self, arena: &Arena, budget: &Budget) -> Result<(), Error> {
        let sheet = &mut self.sheets[self.step as usize % 2];
        if self.stencil.diagonal_margin.is_some() {
            diagonal::mend(&self.stencil, sheet, self.step);
        }
        let (mut largest, mut has_dropped) = (0.0_f64, false);
        for (_, span) in self.stencil.spans(self.step) {
            let (top, lost) = self.stencil.kernel.prune(&mut sheet[span], power_of_two(FLOOR));
            (largest, has_dropped) = (largest.max(top), has_dropped | lost);
        }
        let top = Wide::new(largest, 0).exponent();

        // In one open room, or where nothing is lost, what is negligible now stays so.
        let matters =
            has_dropped && !arena.is_plain() && self.options.edge_rule == EdgeRule::FallOff;
        if matters && self.dropped.is_none() {
            let decay = -libm::log2(arena.slowest_decay(budget)?) * CHECK_EVERY as f64;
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
            self.is_sound &= dropped.bits + shown_bits < least_survival as f64;
        }

        if largest > 0.0 && top < TOP - 64 {
            let factor = power_of_two(TOP - top);
            for (_, span) in self.stencil.spans(self.step) {
                sheet[span].iter_mut().for_each(|cell| *cell *= factor);
            }
            self.scale -= TOP - top;
        }
        Ok(())
    }

    /// The sum of the layer, under [`EdgeRule::FallOff`].
    pub(super) fn survival(&self) -> Wide {
        if self.stencil.diagonal_margin.is_some() {
            return Wide::new(diagonal::sum(&self.stencil, self.layer(), self.step), self.scale);
        }
        let rows = self
            .stencil
            .spans(self.step)
            .map(|(_, span)| self.stencil.kernel.sum(&self.layer()[span]));
        Wide::new(rows.sum(), self.scale)
    }

    /// The cells in reach at some step of this step's colour, in a fixed order.
    pub(super) fn cells(&self, step: u64) -> impl Iterator<Item = Wide> {
        self.stencil
            .spans(step)
            .flat_map(|(_, span)| &self.layer()[span])
            .map(|&cell| Wide::new(cell, self.scale))
    }

    /// Writes the chances, each over `divisor`, into the zeros of a window of the real board.
    pub(super) fn write(&self, arena: &Arena, window: Window, divisor: Wide, out: &mut [f64]) {
        let Some(view) = arena.view(window).and_then(|view| view.overlap(arena.reach(self.step)))
        else {
            return;
        };
        if divisor.is_zero() {
            return;
        }
        // The power of two is applied in halves, since it need not be a double itself.
        let fraction = (divisor / Wide::new(1.0, divisor.exponent())).to_f64();
        let exponent = self.scale - divisor.exponent();
        let halves = [power_of_two(exponent / 2), power_of_two(exponent - exponent / 2)];
        let shares = Self::shares(&self.stencil, self.options, self.step);

        let mut whole_row = Vec::new();
        for row in self.stencil.rows(self.step, view) {
            let skipped = (view.first().column + self.stencil.parity(row, self.step) as i64) % 2;
            let first = Square::new(row, view.first().column + skipped);
            let at = self.stencil.place(first);
            let mut cells = &self.layer()[at..][..(view.columns() - skipped + 1) as usize / 2];
            if cells.is_empty() {
                continue;
            }
            if self.stencil.diagonal_margin.is_some() {
                cells.clone_into(&mut whole_row);
                for (cell, (_, image)) in whole_row.iter_mut().zip(diagonal::images(
                    &self.stencil,
                    row,
                    first.column,
                    self.step,
                )) {
                    *cell = self.layer()[image];
                }
                cells = &whole_row;
            }
            let places =
                out[window.index(arena.real(first))..].chunks_mut(2 * arena.unit()).zip(cells);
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

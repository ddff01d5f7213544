//! How a layer lies in memory, and one step of one row.
//!
//! After each step a walk can be on only every other square of a row, so a grid holds just those.
//! Zeros all round the board stand for the squares that a walk falls to.
#![allow(clippy::inline_always, reason = "a call for each row costs the kernel a twentieth")]

use std::array;
use std::ops::{Deref, DerefMut, Range};

use super::kernel::{BLOCK, Kernel, Pattern, Run, Weight};
use crate::board::{Leaper, Move, Square, Window};
use crate::solver::walk::options::EdgeRule;
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::scaled_float::power_of_two;
use crate::solver::{Budget, Error, Lease};

/// An even step at which all of any region is in reach. With the next, it names the two colours.
pub(crate) const LATE_STEP: u64 = 1 << 40;

/// One number for each square of one colour, row by row, starting on a cache line.
#[derive(Debug)]
pub(crate) struct CellGrid {
    cells: Vec<f64>,
    skipped: usize,
    _lease: Lease,
}

impl Deref for CellGrid {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        &self.cells[self.skipped..]
    }
}

impl DerefMut for CellGrid {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.cells[self.skipped..]
    }
}

/// The step of a walk on a region, as a linear map from one grid to the next.
#[derive(Debug)]
pub(crate) struct Stencil {
    pub(crate) kernel: Kernel,
    start: Square,
    bounds: Window,
    legs: (i64, i64),
    /// The cells from one row to the next.
    stride: usize,
    /// The zeros before each row, which also follow the row before.
    margin: usize,
    /// By the parity of a cell's column, how far away its neighbours are in the other grid.
    offsets: [Vec<isize>; 2],
    /// The same, as the kernel takes it.
    patterns: [Pattern; 2],
    /// By the parity of the step; `None` if every square has the same weight.
    weights: Option<[CellGrid; 2]>,
}

impl Stencil {
    pub(crate) fn new(region: &WalkRegion, rule: EdgeRule, budget: &Budget) -> Result<Self, Error> {
        let mut stencil = Self::unweighted(region);
        if Self::is_weighted(region, rule) {
            stencil.weights = Some(stencil.weigh(region, rule, budget)?);
        }
        Ok(stencil)
    }

    pub(crate) fn unweighted(region: &WalkRegion) -> Self {
        let legs = region.leaper.legs();
        let margin = (legs.0 as usize).div_ceil(2).next_multiple_of(BLOCK);
        // An odd number of blocks keeps nearby rows out of each other's cache sets.
        let stride =
            BLOCK * ((margin + (region.bounds.columns() as usize).div_ceil(2)).div_ceil(BLOCK) | 1);
        let mut moves = region.leaper.move_list().to_vec();
        moves.sort_by_key(|step| (step.rows.abs(), step.columns, step.rows));
        let offset = |parity: i64, step: &Move| {
            (step.rows * stride as i64 + ((parity + step.columns) >> 1)) as isize
        };
        let offsets =
            [0, 1].map(|parity| moves.iter().map(|step| offset(parity, step)).collect::<Vec<_>>());
        let patterns = [0, 1].map(|parity| match moves.len() {
            _ if region.leaper == Leaper::KNIGHT => Pattern::Knight { stride, is_odd: parity == 1 },
            4 => Pattern::Four(array::from_fn(|way| offsets[parity][way])),
            _ => Pattern::Eight(array::from_fn(|way| offsets[parity][way])),
        });
        Self {
            kernel: Kernel::detect(),
            start: region.start,
            bounds: region.bounds,
            legs,
            stride,
            margin,
            offsets,
            patterns,
            weights: None,
        }
    }

    /// The memory of a stencil and so many grids.
    pub(crate) fn bytes(region: &WalkRegion, rule: EdgeRule, grids: u64) -> u64 {
        Self::unweighted(region)
            .grid_bytes()
            .saturating_mul(grids + 2 * u64::from(Self::is_weighted(region, rule)))
    }

    fn is_weighted(region: &WalkRegion, rule: EdgeRule) -> bool {
        rule == EdgeRule::LegalOnly || !region.board.is_open()
    }

    /// The work of one step over a rectangle.
    pub(crate) fn work(region: &WalkRegion, rule: EdgeRule, reach: Window) -> u64 {
        let quarters = if Self::is_weighted(region, rule) { 3 } else { 2 };
        40 + reach.rows() as u64 * (20 + reach.columns() as u64 * quarters / 8)
    }

    /// A blocked square weighs 0. Under [`EdgeRule::LegalOnly`] a free one weighs one over its number
    /// of moves, so that a grid holds the chance of leaving by each move and the step is the same sum.
    fn weigh(
        &self,
        region: &WalkRegion,
        rule: EdgeRule,
        budget: &Budget,
    ) -> Result<[CellGrid; 2], Error> {
        let mut free = [self.grid(budget)?, self.grid(budget)?];
        for (step, grid) in (0..).zip(&mut free) {
            for row in self.rows(step, self.bounds) {
                budget.charge(20 + self.bounds.columns() as u64)?;
                grid[self.row_start(row)..][..self.width(row, step)].fill(1.0);
            }
        }
        for block in region.board.blocked() {
            budget.charge(15)?;
            for (step, grid) in (0..).zip(&mut free) {
                if let Some(at) = self.index(block, step) {
                    grid[at] = 0.0;
                }
            }
        }

        let mut degrees = vec![self.offsets[0].len() as f64; self.stride - self.margin];
        for step in [0, 1] {
            let [even, odd] = &mut free;
            let (grid, other) = if step == 0 { (even, odd) } else { (odd, even) };
            for row in self.rows(step, self.bounds) {
                budget.charge(20 + 2 * self.bounds.columns() as u64)?;
                let at = self.row_start(row);
                if rule == EdgeRule::LegalOnly {
                    degrees.fill(0.0);
                    for &offset in &self.offsets[self.parity(row, step)] {
                        for (degree, &neighbour) in
                            degrees.iter_mut().zip(&other[at.wrapping_add_signed(offset)..])
                        {
                            *degree += f64::from(neighbour > 0.0);
                        }
                    }
                }
                for (weight, degree) in grid[at..].iter_mut().zip(&degrees) {
                    *weight /= degree.max(1.0);
                }
            }
        }
        Ok(free)
    }

    pub(crate) fn weights(&self, step: u64) -> Option<&CellGrid> {
        self.weights.as_ref().map(|weights| &weights[step as usize % 2])
    }

    pub(crate) fn grid_bytes(&self) -> u64 {
        ((self.bounds.rows() + 2 * self.legs.0 + 2) as u64).saturating_mul(8 * self.stride as u64)
    }

    /// A grid of zeros.
    pub(crate) fn grid(&self, budget: &Budget) -> Result<CellGrid, Error> {
        let lease = budget.lease(self.grid_bytes())?;
        budget.charge(self.grid_bytes() / 4)?;
        let cells = vec![0.0; self.grid_bytes() as usize / 8];
        Ok(CellGrid {
            skipped: cells.as_ptr().align_offset(8 * BLOCK).min(BLOCK),
            cells,
            _lease: lease,
        })
    }

    /// Two grids of zeros, for steps from each to the other.
    ///
    /// A load waits for a recent store whose address is the same modulo 4 KiB ("4K aliasing"). So the
    /// second grid uses a spare row to start where its cells are least like their neighbours in the first.
    pub(super) fn grids(&self, budget: &Budget) -> Result<[CellGrid; 2], Error> {
        const PAGE: usize = 512;
        let (first, mut second) = (self.grid(budget)?, self.grid(budget)?);
        let apart = second.as_ptr().addr().wrapping_sub(first.as_ptr().addr()) / 8;
        let clearance = |shift: &usize| {
            let gaps =
                self.offsets[0].iter().map(|&to| (apart + shift).wrapping_add_signed(to) % PAGE);
            gaps.map(|gap| gap.min(PAGE - gap)).min()
        };
        second.skipped +=
            (0..self.stride.min(PAGE)).step_by(BLOCK).max_by_key(clearance).unwrap_or(0);
        Ok([first, second])
    }

    /// How many rows a step reads above and below the one it writes.
    pub(crate) fn halo(&self) -> i64 {
        self.legs.0
    }

    pub(crate) fn row_bytes(&self) -> usize {
        8 * self.stride
    }

    /// Where a grid can be split so that `row` and all that is read beside it come second.
    pub(crate) fn row_boundary(&self, row: i64) -> usize {
        (row + self.legs.0) as usize * self.stride
    }

    #[inline]
    pub(crate) fn row_start(&self, row: i64) -> usize {
        self.row_boundary(row) + self.margin
    }

    /// The first column of a row that a walk can be on after a step.
    #[inline]
    pub(crate) fn parity(&self, row: i64, step: u64) -> usize {
        ((row - self.start.row
            + self.start.column
            + (step % 2) as i64 * (self.legs.0 + self.legs.1))
            & 1) as usize
    }

    /// With both legs odd, a walk can be on only every other row too.
    #[inline]
    fn is_live(&self, row: i64, step: u64) -> bool {
        (self.legs.0 + self.legs.1) % 2 == 1 || (row - self.start.row + (step % 2) as i64) & 1 == 0
    }

    #[inline]
    pub(crate) fn width(&self, row: i64, step: u64) -> usize {
        (self.bounds.columns() as usize + 1 - self.parity(row, step)) / 2
    }

    /// The rows of a window that a walk can be on after a step.
    pub(crate) fn rows(&self, step: u64, window: Window) -> impl Iterator<Item = i64> {
        window.row_range().filter(move |&row| self.is_live(row, step))
    }

    /// A square's place in a grid of its colour.
    #[inline]
    pub(crate) fn place(&self, square: Square) -> usize {
        self.row_start(square.row) + square.column as usize / 2
    }

    /// A square's place in the grid of a step, if it has the colour of that step.
    #[inline]
    pub(crate) fn index(&self, square: Square, step: u64) -> Option<usize> {
        let column = square.column as usize;
        (self.is_live(square.row, step) && column % 2 == self.parity(square.row, step))
            .then(|| self.place(square))
    }

    /// The whole blocks of a row that hold its squares in reach after a step, within the columns of
    /// a window. Reach is an octagon.
    #[inline(always)]
    pub(super) fn span(&self, row: i64, step: u64, within: Window) -> Range<usize> {
        let ((a, b), at) = (self.legs, self.row_start(row));
        let (steps, climb) = (step.min(LATE_STEP) as i64, (row - self.start.row).abs());
        if climb > a * steps || !self.is_live(row, step) {
            return at..at;
        }
        let sideways = (a * steps).min((a + b) * steps - climb);
        let first = (self.start.column - sideways).max(within.first().column);
        let last = (self.start.column + sideways).min(within.last().column);
        if first > last {
            return at..at;
        }
        at + first as usize / 2 / BLOCK * BLOCK
            ..at + (last as usize / 2 + 1).next_multiple_of(BLOCK)
    }

    /// The spans of all the rows in reach after a step.
    pub(crate) fn spans(&self, step: u64) -> impl Iterator<Item = (i64, Range<usize>)> {
        self.spans_within(step, self.bounds)
    }

    /// The same as [`spans`](Self::spans), as far as they meet a window of the region.
    pub(super) fn spans_within(
        &self,
        step: u64,
        within: Window,
    ) -> impl Iterator<Item = (i64, Range<usize>)> {
        let reach = Window::around(self.start, step.saturating_mul(self.legs.0 as u64));
        self.rows(step, reach.overlap(within).unwrap_or(within))
            .map(move |row| (row, self.span(row, step, within)))
    }

    /// Sets `out` to the plain sums of the neighbours of the cells `span` of a row, which has the
    /// colour of `step`. Cells past the edge get sums too.
    #[inline]
    pub(crate) fn sum_neighbours(
        &self,
        row: i64,
        step: u64,
        span: &Range<usize>,
        source: &[f64],
        out: &mut Vec<f64>,
    ) {
        out.resize(span.len(), 0.0);
        let run = self.run(row, step, span.clone(), Weight::One);
        self.spread(out, source, &Run { on_board: span.len(), weight: Weight::One, ..run });
    }

    /// Computes the cells `span` of a row after `step` into `out`, from the grid of the step before.
    #[inline]
    pub(crate) fn apply(
        &self,
        row: i64,
        step: u64,
        span: Range<usize>,
        source: &[f64],
        out: &mut [f64],
    ) {
        self.spread(out, source, &self.run(row, step, span, self.share(1)));
    }

    fn spread(&self, out: &mut [f64], source: &[f64], run: &Run<'_>) {
        let cells = 0..out.len();
        debug_assert_eq!(cells.len(), run.cells.len());
        self.kernel.spread(out, source, 0..1, |_| Run { cells: cells.clone(), ..*run });
    }

    /// The chance of so many given moves in a row, on an open board.
    pub(super) fn share(&self, moves: i64) -> Weight<'static> {
        match moves {
            0 => Weight::One,
            _ => Weight::Same(power_of_two(-moves * i64::from(self.offsets[0].len().ilog2()))),
        }
    }

    /// The cells `span` of a row after `step`, for the kernel. `share` counts only if all squares
    /// have the same weight.
    #[inline(always)]
    pub(super) fn run<'a>(
        &'a self,
        row: i64,
        step: u64,
        span: Range<usize>,
        share: Weight<'a>,
    ) -> Run<'a> {
        debug_assert!(span.len().is_multiple_of(BLOCK));
        Run {
            on_board: self.row_start(row) + self.width(row, step) - span.start,
            at: span.start,
            pattern: &self.patterns[self.parity(row, step)],
            weight: self
                .weights(step)
                .map_or(share, |weights| Weight::Each(&weights[span.clone()])),
            cells: span,
        }
    }
}

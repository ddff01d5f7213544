//! The arithmetic on rows of doubles, written once for every vector width.
//!
//! Sums have a fixed order and no fused multiply-add, so every CPU gives the same bits.
#![allow(
    clippy::inline_always,
    reason = "a function takes on the CPU's features only by being inlined"
)]

use std::array;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

/// Rows are handled in whole blocks of this many doubles: one cache line.
pub(crate) const BLOCK: usize = 8;

type Block = [f64; BLOCK];

/// Where the neighbours of a run of cells are, counted from the place of its first cell.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pattern {
    Four([isize; 4]),
    Eight([isize; 8]),
    /// In the rows one and two strides away, for cells in odd or in even columns. The same sum as
    /// [`Eight`](Self::Eight) in the same order, from half the loads.
    Knight {
        stride: usize,
        is_odd: bool,
    },
}

/// What each sum of neighbours is multiplied by.
#[derive(Clone, Copy)]
pub(crate) enum Weight<'a> {
    One,
    Same(f64),
    Each(&'a [f64]),
}

/// Whole blocks of a row, to be computed.
pub(crate) struct Run<'a> {
    /// Their places in the output.
    pub(crate) cells: Range<usize>,
    /// The cells after so many are past the edge, and are set to zero.
    pub(crate) on_board: usize,
    /// The place of the first cell in the source.
    pub(crate) at: usize,
    pub(crate) pattern: &'a Pattern,
    pub(crate) weight: Weight<'a>,
}

/// The instruction set in use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel(Level);

impl Kernel {
    /// The best that this CPU offers.
    pub(crate) fn detect() -> Self {
        Self(Level::new())
    }

    /// Every instruction set that this CPU offers.
    #[cfg(test)]
    pub(crate) fn all() -> Vec<Self> {
        let best = Level::new();
        let mut levels = vec![best, Level::baseline()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(
            [best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)]
                .into_iter()
                .flatten(),
        );
        levels.into_iter().map(Self).collect()
    }

    pub(crate) fn name(self) -> String {
        format!("{:?}", self.0).chars().take_while(|&letter| letter != '(').collect()
    }

    /// Sets the cells of each row's run to the weighted sums of their neighbours in `source`.
    #[inline]
    pub(crate) fn spread<'a>(
        self,
        out: &mut [f64],
        source: &[f64],
        rows: Range<i64>,
        run: impl Fn(i64) -> Run<'a>,
    ) {
        dispatch!(self.0, simd => for row in rows {
            let Run { cells, on_board, at, pattern, weight } = run(row);
            let cells = &mut out[cells];
            let out = cells.as_chunks_mut().0;
            match weight {
                _ if out.is_empty() => {}
                Weight::One => spread(simd, out, source, at, pattern, #[inline(always)] |sum, _| sum),
                Weight::Same(weight) => spread(simd, out, source, at, pattern, #[inline(always)] |sum, _| sum * weight),
                Weight::Each(weights) => {
                    let weights = &blocks(weights)[..out.len()];
                    spread(simd, out, source, at, pattern, #[inline(always)] |sum, place| sum * load(simd, &weights[place]));
                }
            }
            cells.get_mut(on_board..).unwrap_or_default().fill(0.0);
        });
    }

    pub(crate) fn sum(self, row: &[f64]) -> f64 {
        dispatch!(self.0, simd => {
            let mut lanes = f64x8::splat(simd, 0.0);
            for block in blocks(row) {
                lanes += load(simd, block);
            }
            Block::from(lanes).iter().sum()
        })
    }

    pub(crate) fn dot(self, one: &[f64], other: &[f64]) -> f64 {
        dispatch!(self.0, simd => {
            let mut lanes = f64x8::splat(simd, 0.0);
            for (one, other) in blocks(one).iter().zip(blocks(other)) {
                lanes += load(simd, one) * load(simd, other);
            }
            Block::from(lanes).iter().sum()
        })
    }

    /// Sets `out` to `factors[0] * out + factors[1] * one + factors[2] * other`, and gives the sum of
    /// its squares.
    pub(crate) fn blend(
        self,
        out: &mut [f64],
        one: &[f64],
        other: &[f64],
        factors: [f64; 3],
    ) -> f64 {
        dispatch!(self.0, simd => {
            let mut lanes = f64x8::splat(simd, 0.0);
            for ((out, one), other) in out.as_chunks_mut().0.iter_mut().zip(blocks(one)).zip(blocks(other)) {
                let blend = load(simd, out) * factors[0] + (load(simd, one) * factors[1] + load(simd, other) * factors[2]);
                lanes += blend * blend;
                *out = blend.into();
            }
            Block::from(lanes).iter().sum()
        })
    }

    /// Replaces each column of `outs` by what `change` makes of it and of that column of `ins`, and
    /// adds up the terms that `change` also gives. The compiler vectorises the closure.
    #[inline]
    pub(crate) fn update<const M: usize, const N: usize>(
        self,
        outs: [&mut [f64]; M],
        ins: [&[f64]; N],
        change: impl Fn([f64; M], [f64; N]) -> ([f64; M], f64),
    ) -> f64 {
        let count = ins[0].len() / BLOCK;
        let mut outs = outs.map(|row| &mut row.as_chunks_mut::<BLOCK>().0[..count]);
        let ins = ins.map(|row| &blocks(row)[..count]);
        dispatch!(self.0, _simd => {
            let mut lanes = [0.0; BLOCK];
            for place in 0..count {
                let mut changed: [Block; M] = array::from_fn(|row| outs[row][place]);
                let given: [Block; N] = array::from_fn(|row| ins[row][place]);
                for (lane, sum) in lanes.iter_mut().enumerate() {
                    let (new, term) = change(array::from_fn(|row| changed[row][lane]), array::from_fn(|row| given[row][lane]));
                    changed.iter_mut().zip(new).for_each(|(block, value)| block[lane] = value);
                    *sum += term;
                }
                outs.iter_mut().zip(changed).for_each(|(row, block)| row[place] = block);
            }
            lanes.iter().sum()
        })
    }

    /// The largest size of a value over that of its `unit`. Zero over zero counts as zero.
    pub(crate) fn largest_ratio(self, values: &[f64], units: &[f64]) -> f64 {
        dispatch!(self.0, simd => {
            let mut largest = f64x8::splat(simd, 0.0);
            for (values, units) in blocks(values).iter().zip(blocks(units)) {
                let ratios = (load(simd, values) / load(simd, units)).abs();
                largest = ratios.simd_gt(largest).select(ratios, largest);
            }
            Block::from(largest).into_iter().fold(0.0, f64::max)
        })
    }

    /// Sets the values under `floor` to zero. Gives the largest value, and whether any was lost.
    pub(crate) fn prune(self, row: &mut [f64], floor: f64) -> (f64, bool) {
        dispatch!(self.0, simd => {
            let zero = f64x8::splat(simd, 0.0);
            let (mut largest, mut lost) = (zero, zero);
            for block in blocks(row) {
                let values = load(simd, block);
                (largest, lost) = (largest.max(values), lost.max(values.simd_lt(floor).select(values, zero)));
            }
            // Most rows lose nothing, and are only read.
            let has_lost = Block::from(lost).iter().any(|&lane| lane > 0.0);
            if has_lost {
                row.iter_mut().filter(|value| **value < floor).for_each(|value| *value = 0.0);
            }
            (Block::from(largest).into_iter().fold(0.0, f64::max), has_lost)
        })
    }
}

#[inline(always)]
fn blocks(row: &[f64]) -> &[Block] {
    row.as_chunks().0
}

#[inline(always)]
fn load<S: Simd>(simd: S, block: &Block) -> f64x8<S> {
    f64x8::from_slice(simd, block)
}

/// Neighbours are added as a tree, which keeps the rounding of a step to three last bits.
#[inline(always)]
fn spread<S: Simd>(
    simd: S,
    out: &mut [Block],
    source: &[f64],
    at: usize,
    pattern: &Pattern,
    weigh: impl Fn(f64x8<S>, usize) -> f64x8<S>,
) {
    let count = out.len();
    let run = |offset: isize| &blocks(&source[at.wrapping_add_signed(offset)..])[..count];
    match *pattern {
        Pattern::Four([a, b, c, d]) => {
            let runs = [run(a), run(b), run(c), run(d)];
            for (place, out) in (0..count).zip(out) {
                *out = weigh(four(simd, runs, place), place).into();
            }
        }
        Pattern::Eight(offsets) => {
            let near = [run(offsets[0]), run(offsets[1]), run(offsets[2]), run(offsets[3])];
            let far = [run(offsets[4]), run(offsets[5]), run(offsets[6]), run(offsets[7])];
            for (place, out) in (0..count).zip(out) {
                *out = weigh(four(simd, near, place) + four(simd, far, place), place).into();
            }
        }
        Pattern::Knight { stride, is_odd: false } => {
            knight::<S, false>(simd, out, source, at, stride, weigh);
        }
        Pattern::Knight { stride, is_odd: true } => {
            knight::<S, true>(simd, out, source, at, stride, weigh);
        }
    }
}

#[inline(always)]
fn pair<S: Simd>(simd: S, runs: [&[Block]; 2], place: usize) -> f64x8<S> {
    load(simd, &runs[0][place]) + load(simd, &runs[1][place])
}

#[inline(always)]
fn four<S: Simd>(simd: S, [a, b, c, d]: [&[Block]; 4], place: usize) -> f64x8<S> {
    pair(simd, [a, b], place) + pair(simd, [c, d], place)
}

/// Adds the rows above and below once, and shifts the sums sideways in registers. The near rows are
/// loaded one cell early, since AVX2 shifts by two cells in one instruction and by one cell in two.
#[inline(always)]
fn knight<S: Simd, const IS_ODD: bool>(
    simd: S,
    out: &mut [Block],
    source: &[f64],
    at: usize,
    stride: usize,
    weigh: impl Fn(f64x8<S>, usize) -> f64x8<S>,
) {
    let count = out.len();
    let run = |start: usize| &blocks(&source[start..])[..count];
    let rows = |at: usize, apart: usize| [run(at - apart), run(at + apart)];
    let ahead = if IS_ODD { at + BLOCK } else { at };
    let (near_rows, far_rows) = (rows(at + BLOCK - 1, stride), rows(ahead, 2 * stride));

    let mut near = pair(simd, rows(at - 1, stride), 0);
    let mut far = pair(simd, rows(ahead - BLOCK, 2 * stride), 0);
    for (place, out) in (0..count).zip(out) {
        let (near_next, far_next) = (pair(simd, near_rows, place), pair(simd, far_rows, place));
        let wide = near + near.slide::<2>(near_next);
        let tall = if IS_ODD {
            far + far.slide::<1>(far_next)
        } else {
            far.slide::<7>(far_next) + far_next
        };
        *out = weigh(wide + tall, place).into();
        (near, far) = (near_next, far_next);
    }
}

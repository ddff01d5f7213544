//! The arithmetic on rows of doubles, written once for every vector width.
//!
//! Sums have a fixed order and no fused multiply-add, so every CPU gives the same bits.
#![allow(
    clippy::inline_always,
    reason = "a function takes on the CPU's features only by being inlined"
)]

use std::array;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

/// Rows are handled in whole blocks of this many doubles.
pub(super) const BLOCK: usize = 8;

/// What each sum of neighbours is multiplied by.
#[derive(Clone, Copy)]
pub(super) enum Weight<'a> {
    Same(f64),
    Each(&'a [f64]),
}

/// The instruction set in use.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kernel(Level);

impl Kernel {
    /// The best that this CPU offers.
    pub(super) fn detect() -> Self {
        Self(Level::new())
    }

    /// Every instruction set that this CPU offers.
    #[cfg(test)]
    pub(super) fn all() -> Vec<Self> {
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

    pub(super) fn name(self) -> String {
        format!("{:?}", self.0).chars().take_while(|&letter| letter != '(').collect()
    }

    /// Sets each of `out` to the weighted sum of its four or eight neighbours in `source`. `starts`
    /// says where the neighbours of `out[0]` are.
    pub(super) fn spread(
        self,
        out: &mut [f64],
        source: &[f64],
        starts: &[usize],
        weight: Weight<'_>,
    ) {
        dispatch!(self.0, simd => match <&[usize; 8]>::try_from(starts) {
            Ok(starts) => spread(simd, out, source, starts, weight),
            Err(_) => spread::<_, 4>(simd, out, source, &array::from_fn(|way| starts[way]), weight),
        });
    }

    pub(super) fn sum(self, row: &[f64]) -> f64 {
        dispatch!(self.0, simd => total(simd, blocks(row).map(#[inline(always)] |block| f64x8::from_slice(simd, block))))
    }

    pub(super) fn dot(self, one: &[f64], other: &[f64]) -> f64 {
        dispatch!(self.0, simd => total(simd, blocks(one).zip(blocks(other)).map(
            #[inline(always)] |(x, y)| f64x8::from_slice(simd, x) * f64x8::from_slice(simd, y)
        )))
    }

    /// Sets `out` to `factors[0] * out + factors[1] * one + factors[2] * other`.
    pub(super) fn blend(self, out: &mut [f64], one: &[f64], other: &[f64], factors: [f64; 3]) {
        dispatch!(self.0, _simd => for ((out, one), other) in out.iter_mut().zip(one).zip(other) {
            *out = factors[0] * *out + (factors[1] * one + factors[2] * other);
        });
    }

    /// Sets the values under `floor` to zero. Gives the largest value, and whether any was lost.
    pub(super) fn prune(self, row: &mut [f64], floor: f64) -> (f64, bool) {
        dispatch!(self.0, simd => {
            let zero = f64x8::splat(simd, 0.0);
            let (mut largest, mut lost) = (zero, zero);
            for block in row.as_chunks_mut::<BLOCK>().0 {
                let values = f64x8::from_slice(simd, block);
                let kept = values.simd_lt(floor).select(zero, values);
                (largest, lost) = (largest.max(values), lost + (values - kept));
                kept.store_slice(block);
            }
            (<[f64; BLOCK]>::from(largest).into_iter().fold(0.0, f64::max), <[f64; BLOCK]>::from(lost) != [0.0; BLOCK])
        })
    }
}

#[inline(always)]
fn blocks(row: &[f64]) -> impl Iterator<Item = &[f64; BLOCK]> {
    row.as_chunks().0.iter()
}

#[inline(always)]
fn total<S: Simd>(simd: S, terms: impl Iterator<Item = f64x8<S>>) -> f64 {
    let mut lanes = f64x8::splat(simd, 0.0);
    for term in terms {
        lanes += term;
    }
    <[f64; BLOCK]>::from(lanes).into_iter().sum()
}

#[inline(always)]
fn spread<S: Simd, const WAYS: usize>(
    simd: S,
    out: &mut [f64],
    source: &[f64],
    starts: &[usize; WAYS],
    weight: Weight<'_>,
) {
    let out = out.as_chunks_mut::<BLOCK>().0;
    let count = out.len();
    let mut rows: [&[[f64; BLOCK]]; WAYS] = [&[]; WAYS];
    for (row, &start) in rows.iter_mut().zip(starts) {
        *row = &source[start..].as_chunks().0[..count];
    }
    match weight {
        Weight::Same(weight) => {
            for at in 0..count {
                (neighbours(simd, &rows, at) * weight).store_slice(&mut out[at]);
            }
        }
        Weight::Each(weights) => {
            let weights = &weights.as_chunks::<BLOCK>().0[..count];
            for at in 0..count {
                (neighbours(simd, &rows, at) * f64x8::from_slice(simd, &weights[at]))
                    .store_slice(&mut out[at]);
            }
        }
    }
}

/// Added as a tree, which keeps the rounding of a step to three last bits.
#[inline(always)]
fn neighbours<S: Simd, const WAYS: usize>(
    simd: S,
    rows: &[&[[f64; BLOCK]]; WAYS],
    at: usize,
) -> f64x8<S> {
    let first = four(simd, &rows[..4], at);
    if WAYS == 4 { first } else { first + four(simd, &rows[4..], at) }
}

#[inline(always)]
fn four<S: Simd>(simd: S, rows: &[&[[f64; BLOCK]]], at: usize) -> f64x8<S> {
    (f64x8::from_slice(simd, &rows[0][at]) + f64x8::from_slice(simd, &rows[1][at]))
        + (f64x8::from_slice(simd, &rows[2][at]) + f64x8::from_slice(simd, &rows[3][at]))
}

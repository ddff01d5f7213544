//! Powers of the matrix of two steps, by repeated squaring. It costs the cube of the squares, but
//! every sum is of nonnegative terms with their own exponents, so no shape of board can mislead it.
//!
//! Let D hold each square's number of choices. Two steps take the chances x to S D⁻¹ x, where S is
//! symmetric. So is the S of four steps, S D⁻¹ S, and only half of it needs to be computed.

use crate::solver::walk::graph::Graph;
use crate::solver::walk::options::EdgeRule;
use crate::solver::walk::scaled_float::ScaledFloat;
use crate::solver::{Budget, Error, Lease};

/// What a matrix can be made of.
pub(crate) trait Number: Copy {
    const ZERO: Self;
    /// The work of one term of a product.
    const TERM_WORK: u64;

    /// For a numerator under 2^14.
    fn ratio(numerator: u32, denominator: u32) -> Self;
    fn dot(one: &[Self], other: &[Self]) -> Self;
    fn rounded(self) -> ScaledFloat;
}

impl Number for ScaledFloat {
    const ZERO: Self = Self::ZERO;
    const TERM_WORK: u64 = 3;

    fn ratio(numerator: u32, denominator: u32) -> Self {
        Self::new(f64::from(numerator) / f64::from(denominator), 0)
    }

    #[inline]
    fn dot(one: &[Self], other: &[Self]) -> Self {
        Self::dot(one.iter().copied().zip(other.iter().copied()))
    }

    fn rounded(self) -> Self {
        self
    }
}

/// The S of some power of two steps, over the squares of the start's colour.
#[derive(Debug)]
pub(super) struct Power<N> {
    entries: Vec<N>,
    /// D⁻¹.
    shares: Vec<N>,
    _lease: Lease,
}

/// The squares of the start's colour, in the order of a matrix's rows.
pub(super) fn even_squares(graph: &Graph) -> Vec<usize> {
    graph.occupied(u64::MAX - 1).collect()
}

impl<N: Number> Power<N> {
    /// The work of so many squarings, for a colour of so many squares.
    pub(super) fn work(squares: u64, squarings: u64) -> u64 {
        (squares.saturating_pow(3) / 2).saturating_mul(N::TERM_WORK * squarings)
    }

    /// The matrix of two steps. A walk that lands on a target is lost to it.
    pub(super) fn new(graph: &Graph, rule: EdgeRule, budget: &Budget) -> Result<Self, Error> {
        /// A multiple of every number of choices.
        const WHOLE: u32 = 840;

        let squares = even_squares(graph);
        let size = squares.len();
        // Squaring needs room for two.
        let lease = budget.lease((2 * size * size * size_of::<N>()) as u64)?;
        budget.charge(20 * (size * size) as u64)?;
        let onward =
            |at: usize| graph.nodes[at].neighbours().filter(|&next| !graph.nodes[next].is_target);
        let mut entries = Vec::with_capacity(size * size);
        for &from in &squares {
            let mut row = vec![0; size];
            for between in onward(from).filter(|_| !graph.nodes[from].is_target) {
                for to in onward(between) {
                    row[squares.partition_point(|&square| square < to)] +=
                        WHOLE / graph.choices(between, rule) as u32;
                }
            }
            entries.extend(row.into_iter().map(|part| N::ratio(part, WHOLE)));
        }
        let shares =
            squares.iter().map(|&at| N::ratio(1, graph.choices(at, rule) as u32)).collect();
        Ok(Self { entries, shares, _lease: lease })
    }

    /// Doubles the number of steps.
    pub(super) fn square(&mut self, budget: &Budget) -> Result<(), Error> {
        let size = self.shares.len();
        let mut square = vec![N::ZERO; size * size];
        for (i, row) in self.entries.chunks(size).enumerate() {
            budget.charge(N::TERM_WORK * ((i + 4) * size) as u64)?;
            let row = self.shared(row);
            // The matrix is symmetric, so its rows are its columns too.
            for (j, column) in self.entries.chunks(size).enumerate().take(i + 1) {
                square[i * size + j] = N::dot(&row, column);
                square[j * size + i] = square[i * size + j];
            }
        }
        self.entries = square;
        Ok(())
    }

    fn shared(&self, vector: &[N]) -> Vec<N> {
        vector.iter().zip(&self.shares).map(|(&entry, &share)| N::dot(&[entry], &[share])).collect()
    }

    /// A copy that is precise enough to apply, though not to square again.
    pub(super) fn rounded(&self, budget: &Budget) -> Result<Power<ScaledFloat>, Error> {
        let lease = budget.lease((self.entries.len() * size_of::<ScaledFloat>()) as u64)?;
        let round = |numbers: &[N]| numbers.iter().map(|number| number.rounded()).collect();
        Ok(Power { entries: round(&self.entries), shares: round(&self.shares), _lease: lease })
    }

    /// Takes chances on by this matrix's number of steps.
    pub(super) fn apply(&self, chances: &[N], budget: &Budget) -> Result<Vec<N>, Error> {
        budget.charge(N::TERM_WORK * self.entries.len() as u64)?;
        let shared = self.shared(chances);
        Ok(self.entries.chunks(shared.len()).map(|row| N::dot(row, &shared)).collect())
    }
}

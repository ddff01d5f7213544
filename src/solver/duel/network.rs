//! A leaper's graph with a flow on it, where every edge carries at most one unit either way.
//!
//! The graph is never built: a square's edges are eight bits, and its neighbours lie at fixed offsets.

use std::{array, iter, mem};

use crate::board::{Board, Leaper, Move, Moves, Square, Window};
use crate::solver::{Budget, Error};

/// The work of looking along one square's edges.
pub(super) const SQUARE_WORK: u64 = 25;

/// Squares are numbered as in [`Window::index`], and the ways out of each as in [`Leaper::moves`].
pub(super) struct Network {
    pub(super) moves: Moves,
    nodes: Vec<Node>,
    offsets: [isize; 8],
    columns: usize,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// A bit for each move that lands on a free square.
    edges: u8,
    /// The edges that carry flow away from here.
    sent: u8,
    /// The edges that carry flow to here.
    received: u8,
}

/// The numbers of the set bits.
#[inline]
fn ways(mut bits: u8) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}

impl Network {
    pub(super) fn new(
        board: &Board,
        bounds: Window,
        leaper: Leaper,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let moves = leaper.move_list();
        let fitting = |at: i64, side: i64, leg: fn(&Move) -> i64| -> u8 {
            (0..)
                .zip(moves.iter())
                .map(|(way, step)| u8::from((0..side).contains(&(at + leg(step)))) << way)
                .sum()
        };
        let by_column: Vec<_> = bounds
            .column_range()
            .map(|column| fitting(column, bounds.columns(), |step| step.columns))
            .collect();
        let mut nodes = Vec::with_capacity(bounds.area() as usize);
        for row in bounds.row_range() {
            budget.charge(20 + 3 * bounds.columns() as u64)?;
            let by_row = fitting(row, bounds.rows(), |step| step.rows);
            nodes.extend(
                by_column.iter().map(|edges| Node { edges: edges & by_row, ..Node::default() }),
            );
        }

        let offsets = array::from_fn(|way| {
            moves.get(way).map_or(0, |step| (step.rows * bounds.columns() + step.columns) as isize)
        });
        let mut network = Self { moves, nodes, offsets, columns: by_column.len() };
        for block in board.blocked() {
            budget.charge(SQUARE_WORK)?;
            network.remove(bounds.index(block));
        }
        Ok(network)
    }

    /// Takes a square and its edges out of the graph.
    fn remove(&mut self, at: usize) {
        for way in ways(mem::take(&mut self.nodes[at]).edges) {
            let (next, back) = (self.neighbour(at, way), self.opposite(way));
            self.nodes[next].edges &= !back;
        }
    }

    /// Fills every edge that leaves a source and takes the source out of the graph. Flow that
    /// cannot reach a sink need never come back, since only the cut is wanted.
    pub(super) fn saturate(&mut self, source: usize, fed: &mut impl Extend<u32>) {
        for way in ways(self.nodes[source].edges) {
            self.send(source, way);
            fed.extend([self.neighbour(source, way) as u32]);
        }
        self.remove(source);
    }

    /// Sends one unit along an edge, which first undoes any flow the other way.
    #[inline]
    pub(super) fn send(&mut self, at: usize, way: usize) {
        let (next, out, back) = (self.neighbour(at, way), 1 << way, self.opposite(way));
        if self.nodes[at].received & out == 0 {
            self.nodes[at].sent |= out;
            self.nodes[next].received |= back;
        } else {
            self.nodes[at].received &= !out;
            self.nodes[next].sent &= !back;
        }
    }

    /// How much more came in than went out.
    #[inline]
    pub(super) fn excess(&self, at: usize) -> u32 {
        self.nodes[at].received.count_ones() - self.nodes[at].sent.count_ones()
    }

    /// The ways along which a square can send another unit.
    #[inline]
    pub(super) fn exits(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        ways(self.nodes[at].edges & !self.nodes[at].sent)
    }

    /// The ways from which a square can take another unit.
    #[inline]
    pub(super) fn entries(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        ways(self.nodes[at].edges & !self.nodes[at].received)
    }

    #[inline]
    pub(super) fn neighbour(&self, at: usize, way: usize) -> usize {
        at.wrapping_add_signed(self.offsets[way % 8])
    }

    pub(super) fn square(&self, at: usize) -> Square {
        Square::new((at / self.columns) as i64, (at % self.columns) as i64)
    }

    /// The bit of the move that undoes this one.
    #[inline]
    fn opposite(&self, way: usize) -> u8 {
        1 << (way ^ (self.moves.len() / 2))
    }
}

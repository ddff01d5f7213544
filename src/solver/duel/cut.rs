//! The minimum cut of a leaper's graph, by push and relabel with unit capacities.
//!
//! The graph is never built: a square's edges are eight bits, and its neighbours lie at fixed
//! offsets.

use std::collections::VecDeque;

use crate::board::{Board, Leaper, Move, Square, Window};
use crate::solver::{Budget, Error, Lease};

/// The height of a square from which no more flow can reach a sink.
const STRANDED: u32 = u32::MAX;

/// The work of looking along one square's edges.
const SQUARE_WORK: u64 = 25;
/// Squares between charges.
const STRETCH: usize = 1 << 12;

/// A minimum cut, the one that leaves the fewest squares with the sinks.
pub(super) struct Cut {
    pub(super) edges: u64,
    bounds: Window,
    heights: Vec<u32>,
    _lease: Lease,
}

impl Cut {
    pub(super) fn is_with_sinks(&self, square: Square) -> bool {
        self.heights[self.bounds.index(square)] != STRANDED
    }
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

impl Node {
    /// More came in than went out.
    fn has_excess(self) -> bool {
        self.received.count_ones() > self.sent.count_ones()
    }
}

struct Network<'a> {
    nodes: Vec<Node>,
    /// A lower bound on each square's distance to a sink, along edges with room.
    heights: Vec<u32>,
    offsets: [isize; 8],
    /// Added to a move's number, gives the opposite move.
    half: u32,
    sinks: Vec<u32>,
    active: VecDeque<u32>,
    budget: &'a Budget,
}

/// Separates the `sources` from the `sinks`, all free squares of a bounded board, by the fewest edges.
pub(super) fn minimum(
    board: &Board,
    leaper: Leaper,
    sources: &[Square],
    sinks: &[Square],
    budget: &Budget,
) -> Result<Cut, Error> {
    let bounds = board.bounds().ok_or(Error::InfiniteDuel)?;
    // Squares are numbered in 32 bits.
    let area = if bounds.area() < STRANDED.into() { bounds.area() } else { u64::MAX };
    budget.foresee(area.saturating_mul(3 * SQUARE_WORK))?;
    let lease = budget.lease(area.saturating_mul(16))?;

    let number = |squares: &[Square]| {
        let mut numbers: Vec<_> =
            squares.iter().map(|&square| bounds.index(square) as u32).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    };
    let mut network = Network::new(board, bounds, leaper, number(sinks), budget)?;
    network.saturate(&number(sources));
    let mut queue = Vec::with_capacity(network.nodes.len());
    loop {
        network.measure_heights(&mut queue)?;
        if network.active.is_empty() {
            break;
        }
        network.discharge()?;
    }
    let edges = network
        .sinks
        .iter()
        .map(|&sink| u64::from(network.nodes[sink as usize].received.count_ones()))
        .sum();
    Ok(Cut { edges, bounds, heights: network.heights, _lease: lease })
}

/// The numbers of the set bits.
fn ones(mut bits: u8) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(lowest)
    })
}

impl<'a> Network<'a> {
    fn new(
        board: &Board,
        bounds: Window,
        leaper: Leaper,
        sinks: Vec<u32>,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        let moves = leaper.moves();
        let mut offsets = [0; 8];
        for (offset, step) in offsets.iter_mut().zip(moves.iter()) {
            *offset = (step.rows * bounds.columns() + step.columns) as isize;
        }
        let fitting = |fits: &dyn Fn(Move) -> bool| -> u8 {
            moves.iter().enumerate().map(|(way, &step)| u8::from(fits(step)) << way).sum()
        };
        let by_column: Vec<_> = bounds
            .column_range()
            .map(|column| fitting(&|step| bounds.column_range().contains(&(column + step.columns))))
            .collect();
        let mut nodes = Vec::with_capacity(bounds.area() as usize);
        for row in bounds.row_range() {
            budget.charge(20 + 3 * bounds.columns() as u64)?;
            let by_row = fitting(&|step| bounds.row_range().contains(&(row + step.rows)));
            nodes.extend(
                by_column.iter().map(|edges| Node { edges: edges & by_row, ..Node::default() }),
            );
        }

        let heights = vec![STRANDED; nodes.len()];
        let mut network = Self {
            nodes,
            heights,
            offsets,
            half: moves.len() as u32 / 2,
            sinks,
            active: VecDeque::new(),
            budget,
        };
        for block in board.blocked() {
            budget.charge(SQUARE_WORK)?;
            let at = bounds.index(block);
            for way in ones(std::mem::take(&mut network.nodes[at].edges)) {
                let (next, back) = (network.neighbour(at, way), network.opposite(way));
                network.nodes[next].edges &= !back;
            }
        }
        Ok(network)
    }

    #[inline]
    fn neighbour(&self, at: usize, way: u32) -> usize {
        at.wrapping_add_signed(self.offsets[way as usize % 8])
    }

    /// The bit of the move that undoes this one.
    #[inline]
    fn opposite(&self, way: u32) -> u8 {
        1 << (way ^ self.half)
    }

    /// Fills every edge that leaves a source, then takes the sources out of the graph: flow that
    /// cannot reach a sink may stay where it is, since only the cut is wanted.
    fn saturate(&mut self, sources: &[u32]) {
        for &source in sources {
            let at = source as usize;
            for way in ones(self.nodes[at].edges) {
                let (next, back) = (self.neighbour(at, way), self.opposite(way));
                self.nodes[next].edges &= !back;
                self.nodes[next].received |= back;
                self.active.push_back(next as u32);
            }
            self.nodes[at] = Node::default();
        }
    }

    /// Sets every height to the true distance, and drops the active squares that have none.
    fn measure_heights(&mut self, queue: &mut Vec<u32>) -> Result<(), Error> {
        self.heights.fill(STRANDED);
        queue.clear();
        queue.extend(&self.sinks);
        for &sink in &self.sinks {
            self.heights[sink as usize] = 0;
        }
        let mut done = 0;
        while let Some(&at) = queue.get(done) {
            if done % STRETCH == 0 {
                self.budget.charge(SQUARE_WORK * STRETCH.min(self.nodes.len()) as u64)?;
            }
            done += 1;
            let (node, height) = (self.nodes[at as usize], self.heights[at as usize]);
            for way in ones(node.edges & !node.received) {
                let next = self.neighbour(at as usize, way);
                if self.heights[next] == STRANDED {
                    self.heights[next] = height + 1;
                    queue.push(next as u32);
                }
            }
        }
        let (nodes, heights) = (&self.nodes, &self.heights);
        self.active.retain(|&at| {
            nodes[at as usize].has_excess() && !matches!(heights[at as usize], 0 | STRANDED)
        });
        Ok(())
    }

    /// Pushes excess downhill until none is left, or the heights are stale enough to measure again.
    fn discharge(&mut self) -> Result<(), Error> {
        let mut relabels_left = self.nodes.len() / 4 + 16;
        while relabels_left > 0
            && let Some(at) = self.active.pop_front()
        {
            let at = at as usize;
            while self.nodes[at].has_excess() {
                self.budget.charge(SQUARE_WORK)?;
                let node = self.nodes[at];
                let lowest = ones(node.edges & !node.sent)
                    .map(|way| (self.heights[self.neighbour(at, way)], way))
                    .min();
                let Some((height, way)) = lowest.filter(|&(height, _)| height != STRANDED) else {
                    self.heights[at] = STRANDED;
                    break;
                };
                if self.heights[at] <= height {
                    self.heights[at] = height + 1;
                    relabels_left = relabels_left.saturating_sub(1);
                }
                self.push(at, way);
            }
        }
        Ok(())
    }

    /// Sends one unit along an edge, which first undoes any flow the other way.
    #[inline]
    fn push(&mut self, at: usize, way: u32) {
        let (next, out, back) = (self.neighbour(at, way), 1 << way, self.opposite(way));
        let was_idle = !self.nodes[next].has_excess();
        if self.nodes[at].received & out == 0 {
            self.nodes[at].sent |= out;
            self.nodes[next].received |= back;
        } else {
            self.nodes[at].received &= !out;
            self.nodes[next].sent &= !back;
        }
        if was_idle && self.heights[next] != 0 {
            self.active.push_back(next as u32);
        }
    }
}

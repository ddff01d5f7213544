//! The minimum cut between two sets of squares, by the push-relabel method (Goldberg and Tarjan).
//!
//! Every move is an edge that carries one unit of flow. The fewest edges that separate the sources
//! from the sinks are as many as the most units that can flow between them.
//!
//! The sources first fill all their edges, which leaves *excess* on their neighbours: more has come
//! in than gone out. Each square has a *height*, a lower bound on its distance to a sink along edges
//! with room left. Three steps then repeat until no excess can reach a sink:
//!
//! 1. `pair_off` sends excess straight towards sinks nearby. It only saves time: any flow is a valid
//!    start, because the next step sets the heights afresh.
//! 2. `global_relabel` sets every height to the true distance, by a breadth-first search from the sinks.
//! 3. `discharge` pushes excess to the lowest neighbour, and raises (*relabels*) a square that has no
//!    lower one.
//!
//! At the end, the squares that can still reach a sink are the sinks' side of the cut. Every minimum
//! cut has at least these on that side, so the result does not depend on the order of the work.

use std::collections::VecDeque;

use super::network::{Network, SQUARE_WORK};
use crate::board::{Board, Leaper, Square, Window};
use crate::solver::{Budget, Error, Lease};

/// The height of the sinks, and of no other square.
const SINK: u32 = 0;
/// The height of a square from which no more flow can reach a sink.
const UNREACHABLE: u32 = u32::MAX;

/// A minimum cut: the one that leaves the fewest squares with the sinks.
pub(super) struct Cut {
    pub(super) edges: u64,
    bounds: Window,
    heights: Vec<u32>,
    _lease: Lease,
}

impl Cut {
    pub(super) fn is_with_sinks(&self, square: Square) -> bool {
        self.heights[self.bounds.index(square)] != UNREACHABLE
    }
}

struct Preflow<'a> {
    network: Network,
    /// A lower bound on each square's distance to a sink, along edges with room.
    heights: Vec<u32>,
    sinks: Vec<u32>,
    /// Every square with excess that may yet reach a sink, and perhaps some more.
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
    let area = bounds.area();
    if area >= UNREACHABLE.into() {
        return Err(budget.out_of_memory());
    }
    budget.foresee(area * 3 * SQUARE_WORK)?;
    let lease = budget.lease(12 * area + 256 * (sources.len() + sinks.len()) as u64)?;

    let network = Network::new(board, bounds, leaper, budget)?;
    let mut flow = Preflow {
        network,
        heights: vec![1; area as usize],
        sinks: Vec::new(),
        active: VecDeque::new(),
        budget,
    };
    for at in sinks.iter().map(|&sink| bounds.index(sink)) {
        if std::mem::replace(&mut flow.heights[at], SINK) != SINK {
            flow.sinks.push(at as u32);
        }
    }
    for &source in sources {
        flow.network.saturate(bounds.index(source), &mut flow.active);
    }

    let mut queue = Vec::with_capacity(area as usize);
    let mut last_pairs = Some(u64::MAX);
    loop {
        // Pairing goes on while it leaves clearly less to pair each time.
        if let Some(before) = last_pairs {
            last_pairs = Some(flow.pair_off()?).filter(|&pairs| pairs < before / 10 * 9);
        }
        flow.global_relabel(&mut queue)?;
        if flow.active.is_empty() {
            break;
        }
        flow.discharge()?;
    }
    let edges = flow.sinks.iter().map(|&sink| u64::from(flow.network.excess(sink as usize))).sum();
    Ok(Cut { edges, bounds, heights: flow.heights, _lease: lease })
}

impl Preflow<'_> {
    /// Pairs units of excess with room at sinks nearby, sends each towards its own sink, and gives
    /// the number of pairs. By heights alone they would all crowd to the nearest sink, and then to
    /// the next: five times the work with 10,000 random pins on 1000x1000.
    fn pair_off(&mut self) -> Result<u64, Error> {
        let mut ends = Vec::new();
        for &at in self.active.iter().chain(&self.sinks) {
            self.budget.charge(100)?;
            ends.push((z_order(self.network.square(at as usize)), at as usize));
        }
        ends.sort_unstable();
        ends.dedup();
        let units = |at: usize| {
            if self.heights[at] == SINK {
                self.network
                    .entries(at)
                    .filter(|&way| self.heights[self.network.neighbour(at, way)] != SINK)
                    .count()
            } else {
                self.network.excess(at) as usize
            }
        };
        let ends: Vec<_> = ends.into_iter().map(|(_, at)| (at, units(at))).collect();

        let (mut unpaired, mut pairs) = (Vec::new(), 0);
        for at in ends.into_iter().flat_map(|(at, units)| std::iter::repeat_n(at, units)) {
            let is_sink = self.heights[at] == SINK;
            match unpaired.pop_if(|&mut other: &mut usize| (self.heights[other] == SINK) != is_sink)
            {
                Some(other) if is_sink => self.steer(other, at)?,
                Some(other) => self.steer(at, other)?,
                None => {
                    unpaired.push(at);
                    continue;
                }
            }
            pairs += 1;
        }
        Ok(pairs)
    }

    /// Moves a unit of excess for as long as some edge takes it closer to a sink as the crow flies.
    /// It never enters a square that cannot reach a sink, since that would open a way out of it.
    fn steer(&mut self, mut at: usize, sink: usize) -> Result<(), Error> {
        let (mut here, goal, moves) =
            (self.network.square(at), self.network.square(sink), self.network.moves);
        let gap =
            |square: Square| (square.row - goal.row).pow(2) + (square.column - goal.column).pow(2);
        while self.heights[at] != SINK
            && let Some(way) = self.network.exits(at).min_by_key(|&way| gap(here + moves[way]))
            && self.heights[self.network.neighbour(at, way)] != UNREACHABLE
            && gap(here + moves[way]) < gap(here)
        {
            self.budget.charge(SQUARE_WORK)?;
            self.network.send(at, way);
            (at, here) = (self.network.neighbour(at, way), here + moves[way]);
        }
        self.active.push_back(at as u32);
        Ok(())
    }

    /// Sets every height to the true distance, and drops the active squares that have none.
    fn global_relabel(&mut self, queue: &mut Vec<u32>) -> Result<(), Error> {
        self.budget.charge(self.heights.len() as u64)?;
        self.heights
            .iter_mut()
            .for_each(|height| *height = if *height == SINK { SINK } else { UNREACHABLE });
        queue.clone_from(&self.sinks);
        let mut level = 0..queue.len();
        while !level.is_empty() {
            self.budget.charge(SQUARE_WORK * level.len() as u64)?;
            for place in level.clone() {
                let at = queue[place] as usize;
                for next in self.network.entries(at).map(|way| self.network.neighbour(at, way)) {
                    if self.heights[next] == UNREACHABLE {
                        self.heights[next] = self.heights[at] + 1;
                        queue.push(next as u32);
                    }
                }
            }
            level = level.end..queue.len();
        }
        self.active.retain(|&at| {
            !matches!(self.heights[at as usize], SINK | UNREACHABLE)
                && self.network.excess(at as usize) > 0
        });
        Ok(())
    }

    /// Pushes excess downhill until none is left, or the heights are stale enough for a global relabel.
    fn discharge(&mut self) -> Result<(), Error> {
        let mut relabels_left = self.heights.len() / 12 + 16;
        while relabels_left > 0
            && let Some(at) = self.active.pop_front()
        {
            let at = at as usize;
            for _ in 0..self.network.excess(at) {
                self.budget.charge(SQUARE_WORK)?;
                let lowest = self
                    .network
                    .exits(at)
                    .map(|way| (self.heights[self.network.neighbour(at, way)], way))
                    .min();
                let Some((height, way)) = lowest.filter(|&(height, _)| height != UNREACHABLE)
                else {
                    self.heights[at] = UNREACHABLE;
                    break;
                };
                if self.heights[at] <= height {
                    self.heights[at] = height + 1;
                    relabels_left = relabels_left.saturating_sub(1);
                }
                let next = self.network.neighbour(at, way);
                if height != SINK && self.network.excess(next) == 0 {
                    self.active.push_back(next as u32);
                }
                self.network.send(at, way);
            }
        }
        Ok(())
    }
}

/// A square's place along a curve that keeps most neighbours close.
fn z_order(square: Square) -> i64 {
    (0..30)
        .map(|bit| {
            (square.row >> bit & 1) << (2 * bit + 1) | (square.column >> bit & 1) << (2 * bit)
        })
        .sum()
}

//! Dijkstra's algorithm over every square of a window: the one fast search that knows of costs.
//!
//! A move costs what its landing square does, whichever square it comes from. So the first move
//! that finds a square is a best one, and each square enters the queue once. The queue has a bucket
//! for each cost, and a bucket is taken in the order of moves.
//!
//! With no costs this is breadth-first search. It then serves the questions that need a value on
//! every square: counts of routes, and many routes with one end in common.

use std::array;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use foldhash::HashMap;

use super::context::{DistanceOracle, State};
use super::length::Length;
use crate::board::{Board, Costs, Leaper, Square, Window};
use crate::solver::{Budget, Error, Lease, Method};

/// The work of laying out one square, and of searching from one.
const LAYOUT_WORK: u64 = 3;
const SQUARE_WORK: u64 = 25;
/// The work of opening and closing a bucket.
const BUCKET_WORK: u64 = 150;

/// A cell holds these flags, and the cost of its square until that is found, and afterwards its place
/// in the list of those found. Only the cells are read in a scattered order, so they are kept small.
const FOUND: u32 = 1 << 31;
const BLOCKED: u32 = 1 << 30;
const VALUE: u32 = BLOCKED - 1;
/// The cells around the window, which spare each move a test of the edges.
const MARGIN: u32 = u32::MAX;

/// The best routes from a root to the squares of a window, within that window.
///
/// A blocked square is found like any other, but no route goes on from it. So it can be a captured
/// target, or the start of a route to the root.
pub(super) struct ShortestPaths<'a> {
    window: Window,
    /// The window with its margin.
    padded: Window,
    root: usize,
    offsets: Vec<isize>,
    costs: Option<&'a Costs>,
    cells: Vec<u32>,
    /// The length of the best route to each cell, in the order in which they were found.
    found: Vec<Length>,
    budget: &'a Budget,
    lease: Lease,
}

/// Cells by their cost, each with its moves.
#[derive(Default)]
struct BucketQueue {
    buckets: HashMap<u64, Vec<(u32, u32)>>,
    costs: BinaryHeap<Reverse<u64>>,
    /// The cost of the bucket that was last taken.
    open: u64,
    /// The cells pushed since then that cost only a little more, by how much. They go to their buckets
    /// together, which spares a lookup for each and about a sixth of the time.
    near: [Vec<(u32, u32)>; 16],
}

impl BucketQueue {
    #[inline]
    fn push(&mut self, cost: u64, moves: u32, cell: u32) {
        match self.near.get_mut((cost - self.open) as usize) {
            Some(near) => near.push((moves, cell)),
            None => self.bucket(cost).push((moves, cell)),
        }
    }

    fn bucket(&mut self, cost: u64) -> &mut Vec<(u32, u32)> {
        self.buckets.entry(cost).or_insert_with(|| {
            self.costs.push(Reverse(cost));
            Vec::new()
        })
    }

    /// The cheapest bucket, with its fewest moves last.
    fn pop(&mut self) -> Option<(u64, Vec<(u32, u32)>)> {
        for more in 0..self.near.len() {
            if !self.near[more].is_empty() {
                let mut near = std::mem::take(&mut self.near[more]);
                self.bucket(self.open + more as u64).append(&mut near);
                self.near[more] = near;
            }
        }
        let Reverse(cost) = self.costs.pop()?;
        let mut bucket = self.buckets.remove(&cost)?;
        self.open = cost;
        // It is a few sorted runs, one from each earlier bucket, which the stable sort merges.
        bucket.sort_by_key(|&(moves, _)| moves);
        bucket.reverse();
        Some((cost, bucket))
    }
}

impl<'a> ShortestPaths<'a> {
    /// About how much work a search of a whole window takes, or `u64::MAX` if it would not fit.
    pub(super) fn work(window: Window, leaper: Leaper, budget: &Budget) -> u64 {
        let cells = pad(window, leaper).area();
        let fits = cells < VALUE.into() && budget.foresee_memory(32 * cells).is_ok();
        if fits { 1_000 + LAYOUT_WORK * cells + SQUARE_WORK * window.area() } else { u64::MAX }
    }

    /// Searches from `root`, which counts as free, until `destination` is found or nothing is left.
    /// With costs, the window must be the whole board.
    pub(super) fn new(
        board: &Board,
        leaper: Leaper,
        costs: Option<&'a Costs>,
        window: Window,
        (root, destination): (Square, Option<Square>),
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        debug_assert!(window.contains(root) && (costs.is_none() || board.bounds() == Some(window)));
        let padded = pad(window, leaper);
        let lease = budget.lease(padded.area().saturating_mul(20))?;
        if padded.area() >= VALUE.into() {
            return Err(budget.out_of_memory());
        }
        budget.charge(
            1_000 + LAYOUT_WORK * (padded.area() + board.blocked_count().min(window.area())),
        )?;

        let (mut cells, width) = (vec![MARGIN; padded.area() as usize], window.columns() as usize);
        for (number, row) in window.row_range().enumerate() {
            let cells =
                &mut cells[padded.index(Square::new(row, window.first().column))..][..width];
            match costs {
                Some(costs) => cells.copy_from_slice(&costs.values()[number * width..][..width]),
                None => cells.fill(0),
            }
        }
        board.blocked_in(window).for_each(|block| cells[padded.index(block)] |= BLOCKED);
        let mut paths = Self {
            window,
            padded,
            root: padded.index(root),
            offsets: leaper
                .moves()
                .map(|(rows, columns)| (rows * padded.columns() + columns) as isize)
                .collect(),
            costs,
            cells,
            found: Vec::with_capacity(window.area() as usize),
            budget,
            lease,
        };
        paths.search(destination.map(|destination| padded.index(destination)))?;
        budget.note(Method::Dijkstra);
        Ok(paths)
    }

    fn search(&mut self, destination: Option<usize>) -> Result<(), Error> {
        self.cells[self.root] = FOUND;
        self.found.push(Length::default());
        // Eight, so that the loop over them is unrolled. A move of 0 finds nothing new.
        let offsets: [isize; 8] = array::from_fn(|way| self.offsets.get(way).copied().unwrap_or(0));
        let mut queue = BucketQueue::default();
        queue.push(0, 0, self.root as u32);
        // The cells that cost nothing more than the open bucket. They come in the order of moves too.
        let mut free_moves = VecDeque::new();
        while let Some((total, mut bucket)) = queue.pop() {
            self.budget.charge(BUCKET_WORK)?;
            let mut searched = 0;
            while let Some((moves, at)) = free_moves
                .pop_front_if(|next: &mut (u32, u32)| {
                    bucket.last().is_none_or(|other| next.0 < other.0)
                })
                .or_else(|| bucket.pop())
            {
                // Whether a neighbour is new is too random to predict, so this looks at all first.
                let mut ways = 0_u32;
                for (way, offset) in offsets.into_iter().enumerate() {
                    ways |=
                        u32::from(self.cells[(at as usize).wrapping_add_signed(offset)] < FOUND)
                            << way;
                }
                while ways != 0 {
                    let next = (at as usize)
                        .wrapping_add_signed(offsets[ways.trailing_zeros() as usize % 8]);
                    ways &= ways - 1;
                    let cell = self.cells[next];
                    let cost = u64::from(cell & VALUE);
                    self.cells[next] = FOUND | (cell & BLOCKED) | self.found.len() as u32;
                    self.found.push(Length { cost: total + cost, moves: u64::from(moves) + 1 });
                    match cell {
                        0 => free_moves.push_back((moves + 1, next as u32)),
                        1..BLOCKED => queue.push(total + cost, moves + 1, next as u32),
                        _ => {}
                    }
                }
                searched += 1;
                if searched == 1 << 10 {
                    self.budget.charge(SQUARE_WORK * std::mem::take(&mut searched))?;
                }
                // Every square on a best route to the destination was found before it.
                if destination.is_some_and(|destination| self.cells[destination] >= FOUND) {
                    return self.budget.charge(SQUARE_WORK * searched);
                }
            }
            self.budget.charge(SQUARE_WORK * searched)?;
        }
        Ok(())
    }

    fn square(&self, at: usize) -> Square {
        let (first, width) = (self.padded.first(), self.padded.columns() as usize);
        Square::new(first.row + (at / width) as i64, first.column + (at % width) as i64)
    }

    fn cost(&self, square: Square) -> u64 {
        self.costs.and_then(|costs| costs.get(square)).map_or(0, u64::from)
    }

    #[inline]
    fn length(&self, at: usize) -> Option<Length> {
        // The margin's place is past the end of the list.
        self.found.get((self.cells[at].checked_sub(FOUND)? & VALUE) as usize).copied()
    }

    /// The length of the best route from the root to a square.
    pub(super) fn to(&self, square: Square) -> Option<Length> {
        self.window.contains(square).then(|| self.length(self.padded.index(square)))?
    }

    /// The length of the best route from a square to the root. It is the same route reversed, which
    /// pays for the root and not for the square.
    pub(super) fn back_from(&self, square: Square) -> Option<Length> {
        let Length { cost, moves } = self.to(square)?;
        Some(Length { cost: cost + self.cost(self.square(self.root)) - self.cost(square), moves })
    }

    /// Whether a best route from the root to `far` can end with a move from its neighbour `near`.
    #[inline]
    fn leads_to(&self, near: usize, far: usize) -> bool {
        let lengths =
            self.length(near).filter(|_| self.cells[near] & BLOCKED == 0).zip(self.length(far));
        lengths.is_some_and(|(before, after)| {
            before.moves + 1 == after.moves
                && (self.costs.is_none() || before.cost + self.cost(self.square(far)) == after.cost)
        })
    }

    fn neighbours(&self, at: usize) -> impl DoubleEndedIterator<Item = usize> {
        self.offsets.iter().map(move |&offset| at.wrapping_add_signed(offset))
    }

    /// The first `length` squares of the first best route from a square that was found to the root.
    pub(super) fn route_from(&self, start: Square, length: usize) -> Result<Vec<Square>, Error> {
        self.budget.charge(2 * SQUARE_WORK * length as u64)?;
        let next = |&at: &usize| self.neighbours(at).find(|&near| self.leads_to(near, at));
        let cells = std::iter::successors(Some(self.padded.index(start)), next);
        Ok(cells.take(length).map(|at| self.square(at)).collect())
    }

    /// For each cell, the one before it on the first best route from the root. A depth-first search
    /// that tries the moves in order reaches each cell by that route first.
    pub(super) fn parents(&mut self) -> Result<Vec<u32>, Error> {
        self.lease.grow(12 * self.cells.len() as u64)?;
        let mut parents = vec![MARGIN; self.cells.len()];
        let mut stack = vec![(self.root as u32, self.root as u32)];
        while let Some((at, parent)) = stack.pop() {
            if parents[at as usize] == MARGIN {
                self.budget.charge(3 * SQUARE_WORK)?;
                parents[at as usize] = parent;
                let next = self.neighbours(at as usize).rev();
                let next =
                    next.filter(|&far| parents[far] == MARGIN && self.leads_to(at as usize, far));
                stack.extend(next.map(|far| (far as u32, at)));
            }
        }
        Ok(parents)
    }

    /// The first `length` squares of the first best route from the root to a square that was found.
    pub(super) fn route_to(
        &self,
        target: Square,
        length: usize,
        parents: &[u32],
    ) -> Result<Vec<Square>, Error> {
        let squares = self.to(target).map_or(0, |whole| whole.moves as usize + 1);
        self.budget.charge((5 * squares + 20 * length) as u64)?;
        let back = std::iter::successors(Some(self.padded.index(target)), |&at| {
            Some(parents[at] as usize)
        });
        let mut route: Vec<_> =
            back.take(squares).skip(squares - length).map(|at| self.square(at)).collect();
        route.reverse();
        Ok(route)
    }
}

fn pad(window: Window, leaper: Leaper) -> Window {
    window.grown(leaper.legs().0)
}

impl DistanceOracle for ShortestPaths<'_> {
    fn is_at(&mut self, square: Square, moves: u64) -> Result<bool, Error> {
        let at = self.padded.index(square);
        Ok(self.cells[at] & BLOCKED == 0
            && self.length(at).is_some_and(|length| length.moves == moves))
    }

    fn follow(&self, from: State, to: Square) -> Option<State> {
        self.leads_to(self.padded.index(to), self.padded.index(from.square))
            .then(|| State::first(to))
    }
}

/// The same search, for the routes that begin at its root.
pub(super) struct Outward<'a>(pub(super) ShortestPaths<'a>);

impl DistanceOracle for Outward<'_> {
    fn is_at(&mut self, _: Square, _: u64) -> Result<bool, Error> {
        Ok(true)
    }

    fn follow(&self, from: State, to: Square) -> Option<State> {
        let Self(paths) = self;
        paths
            .leads_to(paths.padded.index(from.square), paths.padded.index(to))
            .then(|| State::first(to))
    }

    fn cost(&self, state: State) -> u64 {
        self.0.to(state.square).map_or(0, |length| length.cost)
    }
}

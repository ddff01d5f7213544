//! The squares that a walk can reach, as a list with neighbours, for the methods that cannot use
//! the kernel.

use std::ops::Range;

use crate::board::Square;
use crate::solver::walk::options::EdgeRule;
use crate::solver::walk::region::WalkRegion;
use crate::solver::{Budget, Error, Lease};

const UNSEEN: u32 = u32::MAX;
const BLOCKED: u32 = u32::MAX - 1;

/// Squares in order of their distance from the start, which is the first.
#[derive(Debug)]
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    /// The squares at each distance.
    levels: Vec<Range<usize>>,
    /// The leaper's number of moves.
    pub(crate) ways: usize,
    _lease: Lease,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) square: Square,
    pub(crate) is_target: bool,
    neighbours: [u32; 8],
    degree: u8,
}

impl Node {
    pub(crate) fn neighbours(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.neighbours[..self.degree.into()].iter().map(|&node| node as usize)
    }
}

impl Graph {
    /// The squares at most `steps` moves from the start.
    pub(crate) fn new(region: &WalkRegion, steps: u64, budget: &Budget) -> Result<Self, Error> {
        // Squares are numbered in 32 bits.
        let squares = region.bounds.area();
        if squares >= BLOCKED.into() {
            return Err(budget.out_of_memory());
        }
        let _numbers_lease = budget.lease(squares.saturating_mul(4))?;
        budget.charge(squares + 10 * region.board.blocked_count())?;
        let mut numbers = vec![UNSEEN; squares as usize];
        region.board.blocked().for_each(|block| numbers[region.bounds.index(block)] = BLOCKED);
        numbers[region.bounds.index(region.start)] = 0;

        let moves = region.leaper.move_list();
        let unlinked = |square| Node {
            square,
            is_target: region.is_target(square),
            neighbours: [0; 8],
            degree: 0,
        };
        let mut lease = budget.lease(0)?;
        let (mut nodes, mut levels) = (vec![unlinked(region.start)], Vec::new());
        let mut level = 0..1;
        while !level.is_empty() {
            budget.charge(100 * level.len() as u64)?;
            lease.grow(16 + 96 * level.len() as u64)?;
            for at in level.clone() {
                let square = nodes[at].square;
                for next in moves
                    .iter()
                    .map(|&step| square + step)
                    .filter(|&next| region.bounds.contains(next))
                {
                    let number = &mut numbers[region.bounds.index(next)];
                    if *number == UNSEEN && (levels.len() as u64) < steps {
                        *number = nodes.len() as u32;
                        nodes.push(unlinked(next));
                    }
                    if *number < BLOCKED {
                        let Node { neighbours, degree, .. } = &mut nodes[at];
                        neighbours[usize::from(*degree)] = *number;
                        *degree += 1;
                    }
                }
            }
            levels.push(level.clone());
            level = level.end..nodes.len();
        }
        Ok(Self { nodes, levels, ways: moves.len(), _lease: lease })
    }

    /// How many moves a walk picks among on a square.
    pub(crate) fn choices(&self, at: usize, rule: EdgeRule) -> usize {
        if rule == EdgeRule::LegalOnly { self.nodes[at].degree.into() } else { self.ways }
    }

    /// The squares that a walk can be on after a step.
    pub(crate) fn occupied(&self, step: u64) -> impl Iterator<Item = usize> + Clone {
        let in_reach = &self.levels[..self.levels.len().min(step.saturating_add(1) as usize)];
        in_reach.iter().skip(step as usize % 2).step_by(2).flat_map(Range::clone)
    }

    /// At least as many squares as a walk can be on after a step.
    pub(crate) fn most_occupied(&self) -> u64 {
        let even = self.levels.iter().step_by(2).map(Range::len).sum::<usize>();
        even.max(self.nodes.len() - even) as u64
    }

    /// About how many squares a walk can be on after a step.
    pub(crate) fn about_occupied(&self, step: u64) -> u64 {
        self.levels[(step as usize).min(self.levels.len() - 1)].end.div_ceil(2) as u64
    }
}

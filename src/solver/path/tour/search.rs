//! The search for a tour.
//!
//! It finds a 2-factor, and joins two of its loops wherever an edge of each can be swapped for two edges
//! between them (Karp's patching). Mostly one loop is left, which is a tour. Otherwise it [prunes](prune),
//! and looks for a 2-factor with an edge out of every loop. Once that leaves no fewer loops, it picks an edge
//! out of the loop that has the fewest such edges, and tries it forced and then forbidden. So when no case is
//! left, there is no tour.

use super::factor::{Factor, Status, VISIT_WORK};
use super::graph::{Graph, Link, NONE};
use super::pruning::prune;
use crate::board::Square;
use crate::solver::{Budget, Error};

/// The squares of a tour in order, if there is one. A closed tour ends on its first square.
pub(super) fn find(graph: &Graph, budget: &Budget) -> Result<Option<Vec<Square>>, Error> {
    if graph.squares.len() == 1 {
        return Ok(Some(graph.squares.clone()));
    }
    let mut factor = Factor::new(graph, budget)?;
    // The edges that are forced in the open branches, each with the number of decisions before it.
    let mut branches: Vec<(usize, u32, Link)> = Vec::new();
    let mut fewest = usize::MAX;
    loop {
        if factor.complete()? {
            let mut loops = Loops::of(&factor)?;
            loops.patch(&mut factor)?;
            if loops.count == 1 {
                return Ok(Some(read_tour(&factor)));
            }
            let ways = if prune(&mut factor)? { loops.ways_out(&factor)? } else { Vec::new() };
            if let Some(&(node, link)) = ways.first() {
                let decisions = factor.decisions();
                if loops.count < fewest {
                    // Opening every loop at once decides nothing, but mostly leaves far fewer.
                    fewest = loops.count;
                    for (node, link) in ways {
                        factor.prefer(node, link);
                    }
                    factor.complete()?;
                    factor.undo(decisions);
                } else {
                    branches.push((decisions, node, link));
                    factor.force(node, link);
                }
                continue;
            }
        }
        let Some((decisions, node, link)) = branches.pop() else { return Ok(None) };
        factor.undo(decisions);
        factor.forbid(node, link);
    }
}

fn read_tour(factor: &Factor<'_>) -> Vec<Square> {
    let (graph, entry) = (factor.graph, factor.graph.squares.len() as u32);
    let beside_entry = || factor.chosen(entry).map(|it| it.node).into_iter().min();
    let first = graph.first.or_else(beside_entry).unwrap_or_default();
    let nodes = factor.around(first, entry).filter(|&node| !graph.is_hub(node));
    nodes
        .chain(graph.is_closed().then_some(first))
        .map(|node| graph.squares[node as usize])
        .collect()
}

/// The loops of a complete factor, as disjoint sets.
struct Loops {
    /// The loop that each node was on at first.
    numbers: Vec<u32>,
    /// For each of those loops, one that it was joined to, or itself.
    joined: Vec<u32>,
    count: usize,
}

impl Loops {
    fn of(factor: &Factor<'_>) -> Result<Self, Error> {
        let (mut numbers, mut count) = (vec![NONE; factor.graph.nodes().len()], 0);
        factor.budget.charge(10 * numbers.len() as u64)?;
        for first in factor.graph.nodes() {
            if numbers[first as usize] == NONE {
                factor.around(first, NONE).for_each(|node| numbers[node as usize] = count);
                count += 1;
            }
        }
        Ok(Self { numbers, joined: (0..count).collect(), count: count as usize })
    }

    #[inline]
    fn number(&mut self, node: u32) -> u32 {
        let mut number = self.numbers[node as usize] as usize;
        while self.joined[number] as usize != number {
            self.joined[number] = self.joined[self.joined[number] as usize];
            number = self.joined[number] as usize;
        }
        number as u32
    }

    /// Joins loops until no swap joins any more.
    fn patch(&mut self, factor: &mut Factor<'_>) -> Result<(), Error> {
        let (graph, mut before) = (factor.graph, 0);
        while self.count > 1 && self.count != std::mem::replace(&mut before, self.count) {
            for node in graph.near_nodes() {
                factor.budget.charge(2 * VISIT_WORK)?;
                for &link in graph.links(node) {
                    let (one, other) = (self.number(node), self.number(link.node));
                    if one != other
                        && factor.status(link) == Status::Open
                        && swap(factor, node, link)
                    {
                        self.joined[one.max(other) as usize] = one.min(other);
                        self.count -= 1;
                    }
                }
            }
        }
        Ok(())
    }

    /// An open edge out of each loop, beginning with the loop that has the fewest.
    fn ways_out(&mut self, factor: &Factor<'_>) -> Result<Vec<(u32, Link)>, Error> {
        let graph = factor.graph;
        let mut ways = vec![(0_u32, None); self.joined.len()];
        for node in graph.near_nodes() {
            factor.budget.charge(VISIT_WORK)?;
            for &link in graph.links(node).iter().filter(|&&it| factor.status(it) == Status::Open) {
                let ends = [self.number(node), self.number(link.node)];
                for end in ends.into_iter().filter(|_| ends[0] != ends[1]) {
                    let (count, way) = &mut ways[end as usize];
                    *count += 1;
                    way.get_or_insert((node, link));
                }
            }
        }
        ways.sort_by_key(|it| it.0);
        Ok(ways.into_iter().filter_map(|it| it.1).collect())
    }
}

/// Puts in an edge between two loops, if a loose edge can go from each and their other ends be joined.
fn swap(factor: &mut Factor<'_>, node: u32, link: Link) -> bool {
    let mut pairs =
        factor.loose(node).flat_map(|one| factor.loose(link.node).map(move |other| (one, other)));
    let found = pairs.find_map(|(one, other)| {
        let closing = factor.graph.link(one.node, other.node)?;
        (factor.status(closing) == Status::Open).then_some((one, other, closing))
    });
    drop(pairs);
    let Some((one, other, closing)) = found else { return false };
    factor.remove(node, one);
    factor.remove(link.node, other);
    factor.add(node, link);
    factor.add(one.node, closing);
    true
}

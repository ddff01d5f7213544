//! Counting tours by backtracking.
//!
//! A square needs one neighbour to come from and one to go on to. A move is dropped if it leaves the squares
//! ahead short of neighbours, beyond the one that the last square of an open tour can do without.

use super::graph::Graph;
use crate::solver::{Budget, Error};

/// The work of making one move and taking it back.
const MOVE_WORK: u64 = 70;

struct Backtracking<'a> {
    graph: &'a Graph,
    is_visited: Vec<bool>,
    /// For each square ahead, how many of its neighbours the tour can still use.
    usable: Vec<u32>,
    /// How many neighbours the squares ahead lack in all.
    lacking: u32,
}

/// The graph is that of a whole tour, so it has no last square but that of a closed one.
pub(super) fn tours(graph: &Graph, budget: &Budget) -> Result<u64, Error> {
    let (squares, is_closed) = (0..graph.squares.len() as u32, graph.is_closed());
    let usable: Vec<_> =
        squares.clone().map(|node| neighbours(graph, node).count() as u32).collect();
    let lacking = usable.iter().map(|&count| lack(count)).sum();
    let mut state = Backtracking { graph, is_visited: vec![false; squares.len()], usable, lacking };
    let mut count = 0;
    for first in squares.clone().filter(|&node| graph.first.is_none_or(|first| first == node)) {
        // Each square so far, with its moves that are still to be tried.
        let mut route = Vec::new();
        let mut next = Some(first);
        loop {
            if let Some(node) = next {
                budget.charge(MOVE_WORK)?;
                state.arrive(node);
                let is_whole = route.len() + 1 == squares.len();
                count += u64::from(is_whole && (!is_closed || graph.link(node, first).is_some()));
                // A closed tour comes back to its first square, so that one stays usable.
                if !is_closed || node != first {
                    state.withdraw(node);
                }
                route.push((node, neighbours(graph, node)));
            }
            let Some((node, moves)) = route.last_mut() else { break };
            let (node, has_left) = (*node, !is_closed || *node != first);
            next = moves.find(|&to| {
                // What the next square lacks does not count, since it is reached from here.
                !state.is_visited[to as usize]
                    && state.lacking - lack(state.usable[to as usize]) <= u32::from(!is_closed)
            });
            if next.is_none() {
                if has_left {
                    state.restore(node);
                }
                state.go_back(node);
                route.pop();
            }
        }
    }
    Ok(count)
}

fn neighbours(graph: &Graph, node: u32) -> impl Iterator<Item = u32> {
    graph.links(node).iter().map(|link| link.node).filter(|&node| !graph.is_hub(node))
}

fn lack(usable: u32) -> u32 {
    2_u32.saturating_sub(usable)
}

impl Backtracking<'_> {
    fn arrive(&mut self, node: u32) {
        self.is_visited[node as usize] = true;
        self.lacking -= lack(self.usable[node as usize]);
    }

    fn go_back(&mut self, node: u32) {
        self.is_visited[node as usize] = false;
        self.lacking += lack(self.usable[node as usize]);
    }

    /// Takes a square away from its neighbours ahead.
    fn withdraw(&mut self, node: u32) {
        for other in neighbours(self.graph, node).filter(|&it| !self.is_visited[it as usize]) {
            self.usable[other as usize] -= 1;
            self.lacking += u32::from(self.usable[other as usize] < 2);
        }
    }

    fn restore(&mut self, node: u32) {
        for other in neighbours(self.graph, node).filter(|&it| !self.is_visited[it as usize]) {
            self.lacking -= u32::from(self.usable[other as usize] < 2);
            self.usable[other as usize] += 1;
        }
    }
}

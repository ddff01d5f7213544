//! What a 2-factor shows about all the others.
//!
//! Two 2-factors differ by cycles that take spare and loose edges in turn. Point each spare edge from near to
//! far, and each loose one back. An edge between two strongly connected components is then on no such cycle,
//! so it is in every 2-factor or in none (Régin's filtering).
//!
//! A tour also stays connected when any one node is removed. So the edges that are left must too.

use super::factor::{Factor, Status, VISIT_WORK};
use super::graph::{Link, NONE};
use crate::solver::Error;

/// Decides the edges that every 2-factor agrees on, and says whether a tour is still possible.
pub(super) fn prune(factor: &mut Factor<'_>) -> Result<bool, Error> {
    let graph = factor.graph;
    let is_residual = |node: u32, link| {
        factor.status(link) == Status::Open
            && factor.has(node, link) != graph.is_near[node as usize]
    };
    let (components, _) = tarjan(factor, is_residual)?;
    for node in graph.near_nodes() {
        for &link in graph.links(node) {
            if components[node as usize] != components[link.node as usize]
                && factor.status(link) == Status::Open
            {
                if factor.has(node, link) {
                    factor.force(node, link);
                } else {
                    factor.forbid(node, link);
                }
            }
        }
    }
    let (_, is_biconnected) = tarjan(factor, |_, link| factor.status(link) != Status::Forbidden)?;
    Ok(is_biconnected)
}

/// Tarjan's depth-first search along some links. It gives a number for each node's strongly connected
/// component and, if each link is followed both ways, whether no one node separates the others.
fn tarjan(
    factor: &Factor<'_>,
    follows: impl Fn(u32, Link) -> bool,
) -> Result<(Vec<u32>, bool), Error> {
    let (graph, count) = (factor.graph, factor.graph.nodes().len());
    // A node's place in the order of the search, until its component is known.
    let (mut places, mut components) = (vec![NONE; count], vec![NONE; count]);
    let (mut unplaced, mut met, mut is_biconnected) = (Vec::new(), 0, true);
    // The path of the search: each node, how many of its links were tried, and the least place in its reach.
    let mut path: Vec<(u32, u32, u32)> = Vec::new();
    for root in graph.nodes() {
        let mut next = Some(root).filter(|&root| places[root as usize] == NONE);
        loop {
            if let Some(node) = next.take() {
                factor.budget.charge(2 * VISIT_WORK)?;
                places[node as usize] = met;
                path.push((node, 0, met));
                unplaced.push(node);
                met += 1;
            }
            let Some((node, tried, low)) = path.last_mut() else { break };
            for &link in &graph.links(*node)[*tried as usize..] {
                *tried += 1;
                if components[link.node as usize] == NONE && follows(*node, link) {
                    if places[link.node as usize] == NONE {
                        next = Some(link.node);
                        break;
                    }
                    *low = places[link.node as usize].min(*low);
                }
            }
            if next.is_some() {
                continue;
            }
            let (node, low, place) = (*node, *low, places[*node as usize]);
            path.pop();
            if let Some((parent, _, parents_low)) = path.last_mut() {
                *parents_low = low.min(*parents_low);
                let is_cut_off = low >= places[*parent as usize];
                is_biconnected &= !is_cut_off || (met - place) as usize == count - 1;
            }
            if low == place {
                let first = unplaced.partition_point(|&it| places[it as usize] < place);
                unplaced.drain(first..).for_each(|member| components[member as usize] = node);
            }
        }
    }
    Ok((components, is_biconnected))
}

//! A 2-factor: a set of edges with exactly two at each node, and so a set of loops that covers the graph.
//! Every tour is one. In a bipartite graph, finding one is a matching problem, which augmenting paths solve.

use std::cmp::Reverse;

use super::graph::{Graph, Link, NONE};
use crate::solver::{Budget, Error};

/// The work of looking at all the links of one square.
pub(super) const VISIT_WORK: u64 = 40;

const NO_LINK: Link = Link { node: NONE, edge: NONE };

/// What the search has decided about an edge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Open,
    Forced,
    Forbidden,
}

/// Some edges, at most two at each node. They include all that are forced, and none that is forbidden.
pub(super) struct Factor<'a> {
    pub(super) graph: &'a Graph,
    status: Vec<Status>,
    /// The edges that were decided, in order.
    trail: Vec<u32>,
    /// The first is filled first.
    chosen: Vec<[Link; 2]>,
    /// For each node that the present augmenting search has met, the link back towards its root.
    parents: Vec<Link>,
    met: Vec<u32>,
    pub(super) budget: &'a Budget,
}

impl<'a> Factor<'a> {
    pub(super) fn new(graph: &'a Graph, budget: &'a Budget) -> Result<Self, Error> {
        let mut factor = Self {
            graph,
            status: vec![Status::Open; graph.edge_count()],
            trail: Vec::new(),
            chosen: vec![[NO_LINK; 2]; graph.nodes().len()],
            parents: vec![NO_LINK; graph.nodes().len()],
            met: Vec::new(),
            budget,
        };
        for &(from, to) in &graph.forced {
            factor.force(from, graph.link(from, to).expect("a forced pair is joined"));
        }
        factor.fill_greedily()?;
        Ok(factor)
    }

    #[inline]
    pub(super) fn status(&self, link: Link) -> Status {
        self.status[link.edge as usize]
    }

    #[inline]
    pub(super) fn chosen(&self, node: u32) -> [Link; 2] {
        self.chosen[node as usize]
    }

    #[inline]
    pub(super) fn has(&self, node: u32, link: Link) -> bool {
        self.chosen(node).iter().any(|it| it.edge == link.edge)
    }

    /// Whether an edge may be added.
    #[inline]
    pub(super) fn is_spare(&self, node: u32, link: Link) -> bool {
        self.status(link) == Status::Open && !self.has(node, link)
    }

    /// The edges of a node that may be removed.
    #[inline]
    pub(super) fn loose(&self, node: u32) -> impl Iterator<Item = Link> {
        self.chosen(node).into_iter().filter(|&it| it != NO_LINK && self.status(it) == Status::Open)
    }

    /// How many more edges a node needs.
    #[inline]
    fn need(&self, node: u32) -> u32 {
        self.chosen(node).iter().map(|&it| u32::from(it == NO_LINK)).sum()
    }

    pub(super) fn add(&mut self, node: u32, link: Link) {
        for (from, node) in [(node, link.node), (link.node, node)] {
            let slots = &mut self.chosen[from as usize];
            slots[usize::from(slots[0] != NO_LINK)] = Link { node, edge: link.edge };
        }
    }

    pub(super) fn remove(&mut self, node: u32, link: Link) {
        for from in [node, link.node] {
            let slots = &mut self.chosen[from as usize];
            *slots = [slots[usize::from(slots[0].edge == link.edge)], NO_LINK];
        }
    }

    /// Puts an open edge in for good. Each of its nodes must have room, or a loose edge to give up.
    pub(super) fn force(&mut self, node: u32, link: Link) {
        if !self.has(node, link) {
            for end in [node, link.node] {
                let loose = self.loose(end).next().filter(|_| self.need(end) == 0);
                if let Some(loose) = loose {
                    self.remove(end, loose);
                }
            }
            self.add(node, link);
        }
        self.decide(link, Status::Forced);
    }

    /// Forces an edge, unless it is in already or the forced edges leave it no room.
    pub(super) fn prefer(&mut self, node: u32, link: Link) {
        let has_room = |end| self.need(end) > 0 || self.loose(end).next().is_some();
        if self.is_spare(node, link) && has_room(node) && has_room(link.node) {
            self.force(node, link);
        }
    }

    pub(super) fn forbid(&mut self, node: u32, link: Link) {
        if self.has(node, link) {
            self.remove(node, link);
        }
        self.decide(link, Status::Forbidden);
    }

    fn decide(&mut self, link: Link, status: Status) {
        self.status[link.edge as usize] = status;
        self.trail.push(link.edge);
    }

    pub(super) fn decisions(&self) -> usize {
        self.trail.len()
    }

    /// Opens again all but the first so many edges that were decided.
    pub(super) fn undo(&mut self, kept: usize) {
        for edge in self.trail.drain(kept..) {
            self.status[edge as usize] = Status::Open;
        }
    }

    /// Gives most nodes their edges, so that few augmenting paths are needed. A node with no choice left goes
    /// first (Karp and Sipser's rule). Any other takes the neighbour with the least choice (Warnsdorff's),
    /// and of those the latest, which leaves its gaps close together and so makes those paths short.
    fn fill_greedily(&mut self) -> Result<(), Error> {
        let graph = self.graph;
        // How many more edges each node could take than it needs.
        let slack = |node| {
            let is_usable = |&&it: &&Link| self.is_spare(node, it) && self.need(it.node) > 0;
            graph.links(node).iter().filter(is_usable).count() as i32 - self.need(node) as i32
        };
        let mut slack: Vec<_> = graph.nodes().map(slack).collect();
        let mut urgent: Vec<_> = graph.nodes().filter(|&node| slack[node as usize] <= 0).collect();
        let mut others = graph.nodes();
        while let Some(node) = urgent.pop().or_else(|| others.next()) {
            self.budget.charge(2 * VISIT_WORK)?;
            while self.need(node) > 0 {
                let links = graph.links(node).iter().copied();
                let usable = links.filter(|&it| self.is_spare(node, it) && self.need(it.node) > 0);
                let rank = |it: &Link| (slack[it.node as usize], Reverse(it.node));
                let Some(link) = usable.min_by_key(rank) else { break };
                self.add(node, link);
                for full in [node, link.node].into_iter().filter(|&end| self.need(end) == 0) {
                    for other in graph.links(full).iter().filter(|&&it| self.is_spare(full, it)) {
                        slack[other.node as usize] -= 1;
                        urgent.extend((slack[other.node as usize] == 0).then_some(other.node));
                    }
                }
            }
        }
        Ok(())
    }

    /// Gives every node two edges, or says that the decisions so far allow no 2-factor.
    pub(super) fn complete(&mut self) -> Result<bool, Error> {
        let graph = self.graph;
        self.budget.charge(2 * graph.nodes().len() as u64)?;
        // There are as many far nodes, so those are then full too.
        for node in graph.near_nodes() {
            while self.need(node) > 0 {
                let end = self.search_from(node)?;
                if let Some(end) = end {
                    self.augment(node, end);
                }
                for met in self.met.drain(..) {
                    self.parents[met as usize] = NO_LINK;
                }
                if end.is_none() {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The nearest far node with room, along a path that takes spare and loose edges in turn.
    fn search_from(&mut self, root: u32) -> Result<Option<u32>, Error> {
        let graph = self.graph;
        self.meet(root, Link { node: root, edge: NONE });
        let mut done = 0;
        while let Some(&near) = self.met.get(done) {
            done += 1;
            if !graph.is_near[near as usize] {
                continue;
            }
            self.budget.charge(VISIT_WORK * graph.links(near).len() as u64 * 3 / 4)?;
            for &link in graph.links(near) {
                let far = link.node;
                if !self.is_spare(near, link) || !self.meet(far, Link { node: near, ..link }) {
                    continue;
                }
                if self.need(far) > 0 {
                    return Ok(Some(far));
                }
                for link in self.chosen(far) {
                    if self.status(link) == Status::Open {
                        self.meet(link.node, Link { node: far, ..link });
                    }
                }
            }
        }
        Ok(None)
    }

    /// Says whether the node is new to this search.
    #[inline]
    fn meet(&mut self, node: u32, parent: Link) -> bool {
        let is_new = self.parents[node as usize] == NO_LINK;
        if is_new {
            self.parents[node as usize] = parent;
            self.met.push(node);
        }
        is_new
    }

    /// Swaps the edges of the path from `root` to `far`, which gives both one more.
    fn augment(&mut self, root: u32, mut far: u32) {
        loop {
            let to_near = self.parents[far as usize];
            if to_near.node == root {
                return self.add(far, to_near);
            }
            let to_far = self.parents[to_near.node as usize];
            self.remove(to_near.node, to_far);
            self.add(far, to_near);
            far = to_far.node;
        }
    }

    /// The nodes of a loop of a complete factor, from `first`, and not by way of `before`.
    pub(super) fn around(&self, first: u32, before: u32) -> impl Iterator<Item = u32> {
        let steps = std::iter::successors(Some((before, first)), move |&(before, node)| {
            let [one, other] = self.chosen(node).map(|link| link.node);
            Some((node, if one == before { other } else { one })).filter(|it| it.1 != first)
        });
        steps.map(|(_, node)| node)
    }
}

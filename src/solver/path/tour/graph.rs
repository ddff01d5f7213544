//! The squares that a tour must visit, and the moves between them, as a graph in which a tour is a cycle.
//!
//! Every move changes the colour of the square, so the graph is bipartite, and a cycle has as many *near*
//! nodes as *far* ones. The near colour is that of the first square.
//!
//! A tour with two ends becomes a cycle through one or two extra nodes, the *hubs*. The entry is joined to
//! each square on which the tour may begin, and the exit to each on which it may end. If both ends have
//! the same colour, one hub is both. Otherwise the two are joined to each other.

use crate::board::{Leaper, Square, Window};
use crate::solver::{Budget, Error, Lease};

/// For each square of the board, and for each one of a tour, with all that the search will need.
const SQUARE_WORK: u64 = 25;
const SQUARE_BYTES: u64 = 4;
const NODE_WORK: u64 = 80;
const NODE_BYTES: u64 = 170;

pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Course {
    pub(super) bounds: Window,
    pub(super) leaper: Leaper,
    /// The ends, if they are given. The same square twice asks for a closed tour, and there is no `last`
    /// without a `first`.
    pub(super) first: Option<Square>,
    pub(super) last: Option<Square>,
}

/// An edge, seen from one of its nodes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Link {
    /// The other node.
    pub(super) node: u32,
    pub(super) edge: u32,
}

pub(super) struct Graph {
    /// Those of the first nodes, row by row. The hubs come after them.
    pub(super) squares: Vec<Square>,
    pub(super) is_near: Vec<bool>,
    /// Where the links of each node begin, and where the last one's end.
    offsets: Vec<u32>,
    links: Vec<Link>,
    /// The node of the first square, if that is given.
    pub(super) first: Option<u32>,
    /// The pairs of nodes that every tour joins.
    pub(super) forced: Vec<(u32, u32)>,
    _lease: Lease,
}

impl Graph {
    /// The graph of the ends and of the squares that `is_left`, which are about `count`. `None` if their
    /// colours rule out a tour.
    pub(super) fn new(
        course: Course,
        is_left: impl Fn(Square) -> bool,
        count: u64,
        budget: &Budget,
    ) -> Result<Option<Self>, Error> {
        let Course { bounds, leaper, first, last } = course;
        let lease =
            budget.lease(SQUARE_BYTES * bounds.area() + NODE_BYTES.saturating_mul(count + 4))?;
        if count >= u64::from(NONE) / 16 {
            return Err(budget.out_of_memory());
        }
        budget.foresee(SQUARE_WORK * bounds.area() + NODE_WORK * count)?;
        let (mut squares, mut nodes) = (Vec::new(), Vec::with_capacity(bounds.area() as usize));
        for square in bounds.squares() {
            if nodes.len() % 64 == 0 {
                budget.charge(64 * SQUARE_WORK)?;
            }
            let is_node = is_left(square) || [first, last].contains(&Some(square));
            nodes.push(if is_node { squares.len() as u32 } else { NONE });
            squares.extend(is_node.then_some(square));
        }

        let side = leaper.sides();
        let mut is_near: Vec<_> = squares.iter().map(|&square| side(square)).collect();
        let on_side = is_near.iter().filter(|&&it| it).count();
        let near_side = first.map_or(2 * on_side > squares.len(), side);
        for is_near in &mut is_near {
            *is_near = *is_near == near_side;
        }
        let near = if near_side { on_side } else { squares.len() - on_side };
        let is_closed = first.is_some() && first == last;
        let hubs = match near.checked_sub(squares.len() - near) {
            Some(0) if is_closed => 0,
            Some(0) if near > 0 && last.is_none_or(|last| side(last) != near_side) => 2,
            Some(1) if !is_closed && last.is_none_or(|last| side(last) == near_side) => 1,
            _ => return Ok(None),
        };

        let node = |square| bounds.position(square).map(|it| nodes[it]).filter(|&it| it != NONE);
        let (first, last, moves) = (first.and_then(node), last.and_then(node), leaper.move_list());
        let (entry, exit) = (squares.len() as u32, (squares.len() + hubs) as u32 - 1);
        let mut edges = Vec::with_capacity(squares.len() * moves.len() / 2 + squares.len() + 2);
        for (from, (&square, &is_near)) in (0..).zip(squares.iter().zip(&is_near)) {
            budget.charge(NODE_WORK)?;
            if is_near {
                edges.extend(moves.iter().filter_map(|&step| Some((from, node(square + step)?))));
            }
            let may_begin = hubs > 0 && is_near && first.is_none_or(|it| it == from);
            let may_end = hubs > 0 && is_near == (hubs == 1) && last.is_none_or(|it| it == from);
            edges.extend(
                (may_begin || may_end).then_some((from, if may_begin { entry } else { exit })),
            );
        }
        edges.extend((hubs == 2).then_some((exit, entry)));
        let forced = [
            first.map(|it| (it, entry)),
            last.map(|it| (it, exit)),
            (hubs == 2).then_some((exit, entry)),
        ];
        let forced = forced.into_iter().flatten().filter(|_| hubs > 0).collect();
        is_near.extend(&[false, true][..hubs]);

        let (offsets, links) = adjacency(is_near.len(), &edges);
        Ok(Some(Self { squares, is_near, offsets, links, first, forced, _lease: lease }))
    }

    pub(super) fn nodes(&self) -> std::ops::Range<u32> {
        0..self.is_near.len() as u32
    }

    pub(super) fn near_nodes(&self) -> impl Iterator<Item = u32> {
        self.nodes().filter(|&node| self.is_near[node as usize])
    }

    pub(super) fn edge_count(&self) -> usize {
        self.links.len() / 2
    }

    pub(super) fn is_hub(&self, node: u32) -> bool {
        node as usize >= self.squares.len()
    }

    pub(super) fn is_closed(&self) -> bool {
        self.is_near.len() == self.squares.len()
    }

    #[inline]
    pub(super) fn links(&self, node: u32) -> &[Link] {
        &self.links[self.offsets[node as usize] as usize..self.offsets[node as usize + 1] as usize]
    }

    /// The link from one node to another, if they are joined.
    pub(super) fn link(&self, from: u32, to: u32) -> Option<Link> {
        // A hub has very many links, and comes after every square.
        let link = self.links(from.min(to)).iter().rev().find(|link| link.node == from.max(to))?;
        Some(Link { node: to, edge: link.edge })
    }
}

/// The links of each node, by a counting sort of the edges.
fn adjacency(nodes: usize, edges: &[(u32, u32)]) -> (Vec<u32>, Vec<Link>) {
    let mut offsets = vec![0_u32; nodes + 1];
    for &(one, other) in edges {
        offsets[one as usize] += 1;
        offsets[other as usize] += 1;
    }
    for node in 1..=nodes {
        offsets[node] += offsets[node - 1];
    }
    let mut links = vec![Link { node: NONE, edge: NONE }; 2 * edges.len()];
    for (edge, &(one, other)) in edges.iter().enumerate().rev() {
        for (from, node) in [(one, other), (other, one)] {
            offsets[from as usize] -= 1;
            links[offsets[from as usize] as usize] = Link { node, edge: edge as u32 };
        }
    }
    (offsets, links)
}

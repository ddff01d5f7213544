//! Distances around a few blocks, at a cost that does not depend on how far apart things are.
//!
//! Terms: the *zone* is the squares within [`RADIUS`] moves of a block, and its outermost squares are
//! the *portals*. A *shortcut* joins two portals at the distance that the formula gives for the open
//! board. It is allowed only if no block lies on any shortest open-board route between them.
//!
//! ```text
//!             o o o                     o o o          # a block
//!           o . . . o                 o . . . o        . its zone
//!   S ----> o . # . o --------------> o . # . o --> T  o a portal
//!           o . . . o    shortcut     o . . . o
//!             o o o                     o o o
//! ```
//!
//! The method is Dijkstra's algorithm over single moves inside the zone and shortcuts outside it.
//! Every such route is real, so it remains to show that one of them is shortest.
//!
//! 1. On an open board, any route can be turned into any shortest route with the same ends by a
//!    series of local changes. Each replaces a few moves by as many or fewer, and lands only within
//!    `RADIUS` moves of the squares that it replaces. A test checks this on small boards and strips.
//! 2. Among the shortest real routes, take one with the most squares in the zone. Look at a part of
//!    it that runs outside the zone, from one portal to the next.
//! 3. A local change to that part cannot land on a block, because the part is outside the zone. So
//!    it gives another real route. It cannot shorten the route, which is shortest. It cannot enter
//!    the zone, because then the new route would have more squares there.
//! 4. So step 3 holds again after the change, and by step 1 the part can become any shortest
//!    open-board route between its ends without meeting a block. That is an allowed shortcut.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::context::{DistanceOracle, SearchContext};
use crate::board::Square;
use crate::solver::{Error, Lease};

/// How many moves a local change can shift a route by. A test derives it from the formula.
pub(super) const RADIUS: u32 = 3;

/// Every two portals make a shortcut, so more than this take seconds.
pub(super) const MAX_PORTALS: usize = 16_384;
pub(super) const MAX_BLOCKS: u64 = 4_096;

const UNREACHED: u64 = u64::MAX;

/// The distance to the root from every square of the zone.
pub(super) struct Portals<'a> {
    context: SearchContext<'a>,
    blocks: Vec<Square>,
    zone: HashMap<Square, u64>,
    /// The root and the outermost squares of the zone, where shortcuts end, with their distances.
    settled: Vec<(Square, u64)>,
    _lease: Lease,
}

impl<'a> Portals<'a> {
    /// `None` if the blocks are too many, or the leaper is one that [`RADIUS`] does not hold for.
    pub(super) fn new(context: SearchContext<'a>) -> Result<Option<Self>, Error> {
        if !context.formula.is_short() || context.board.blocked_count() > MAX_BLOCKS {
            return Ok(None);
        }
        let mut blocks: Vec<_> = context.board.blocked().collect();
        blocks.retain(|&block| !context.is_free(block) && context.lower_bound(block).is_some());

        let moves = context.leaper.move_list();
        let mut lease = context.budget.lease(0)?;
        let mut zone: HashMap<_, _> = blocks.iter().map(|&block| (block, UNREACHED)).collect();
        let mut boundary = blocks.clone();
        for _ in 0..RADIUS {
            context.budget.charge(300 * boundary.len() as u64)?;
            lease.grow(1_024 * boundary.len() as u64)?;
            let reached =
                boundary.iter().flat_map(|&square| moves.iter().map(move |&step| square + step));
            boundary = reached
                .filter(|&next| {
                    context.board.contains(next) && zone.insert(next, UNREACHED).is_none()
                })
                .collect();
            if boundary.len() > MAX_PORTALS {
                return Ok(None);
            }
        }
        for block in &blocks {
            zone.remove(block);
        }
        zone.insert(context.root, 0);

        let mut solved = Self { context, blocks, zone, settled: Vec::new(), _lease: lease };
        solved.settle(boundary)?;
        Ok(Some(solved))
    }

    /// Dijkstra's algorithm from the root.
    fn settle(&mut self, boundary: Vec<Square>) -> Result<(), Error> {
        let SearchContext { root, formula, leaper, budget, .. } = self.context;
        let moves = leaper.move_list();
        // Each portal that is not settled yet, with the best shortcut to it so far.
        let mut waiting: Vec<_> = boundary
            .into_iter()
            .filter(|&portal| portal != root)
            .chain([root])
            .map(|portal| (portal, UNREACHED))
            .collect();
        let mut queue = BinaryHeap::from([Reverse((0, root))]);
        while let Some(Reverse((distance, square))) = queue.pop() {
            if self.zone[&square] < distance {
                continue;
            }
            budget.charge(300 + waiting.len() as u64)?;
            let mut offers: Vec<_> =
                moves.iter().map(|&step| (square + step, distance + 1)).collect();
            if let Some(place) = waiting.iter().position(|&(portal, _)| portal == square) {
                waiting.swap_remove(place);
                self.settled.push((square, distance));
                budget.charge(formula.work() * waiting.len() as u64)?;
                for (portal, best) in &mut waiting {
                    let Some(open_distance) = formula.distance(square, *portal) else { continue };
                    if distance + open_distance < *best
                        && self.context.is_clear(
                            &mut self.blocks,
                            square,
                            *portal,
                            open_distance,
                        )?
                    {
                        *best = distance + open_distance;
                        offers.push((*portal, *best));
                    }
                }
            }
            for (next, offer) in offers {
                if let Some(known) = self.zone.get_mut(&next).filter(|known| offer < **known) {
                    *known = offer;
                    queue.push(Reverse((offer, next)));
                }
            }
        }
        Ok(())
    }

    /// The distance from a free square to the root.
    pub(super) fn distance(&mut self, square: Square) -> Result<Option<u64>, Error> {
        let least = self.context.lower_bound(square).unwrap_or(UNREACHED);
        let distance = self.search(square, least, UNREACHED)?;
        Ok((distance != UNREACHED).then_some(distance))
    }

    /// The distance from a free square, which is at least `least`. If it is `limit` or more, any
    /// such number.
    fn search(&mut self, square: Square, least: u64, limit: u64) -> Result<u64, Error> {
        if let Some(&distance) = self.zone.get(&square) {
            return Ok(distance);
        }
        let formula = self.context.formula;
        let mut best = limit;
        for place in 0..self.settled.len() {
            let (portal, onward) = self.settled[place];
            if let Some(open_distance) = formula.distance(square, portal)
                && open_distance + onward < best
                && self.context.is_clear(&mut self.blocks, square, portal, open_distance)?
            {
                best = open_distance + onward;
                if best == least {
                    // The next square of a route usually leaves by the same portal.
                    self.settled.swap(0, place);
                    self.context.budget.charge(formula.work() * place as u64)?;
                    return Ok(best);
                }
            }
        }
        self.context.budget.charge(formula.work() * self.settled.len() as u64)?;
        Ok(best)
    }
}

impl DistanceOracle for Portals<'_> {
    fn is_at(&mut self, square: Square, moves: u64) -> Result<bool, Error> {
        let may_be = self.context.is_free(square)
            && self.context.lower_bound(square).is_some_and(|least| least <= moves);
        Ok(may_be && self.search(square, moves, moves + 1)? == moves)
    }
}

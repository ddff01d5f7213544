//! Distances around a few blocks, at a cost that does not depend on how far apart things are.
//!
//! Call the squares within [`RADIUS`] moves of a block its zone. Take a shortest route that visits
//! the zone as often as any, and a stretch of it between two visits. Any route on the open board
//! can be turned into any shortest one by small changes, none of which can touch a block from
//! outside the zone, shorten the route or add a visit. So the stretch is a shortest route of the
//! open board, and so are all that it could be turned into: no block lies on any of them. Dijkstra's
//! algorithm over the zone, with a flight between every two such squares, is therefore exact.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::terrain::{Slope, Terrain};
use crate::board::Square;
use crate::solver::{Error, Lease};

/// How many moves a small change can shift a route by. A test derives it from the formula.
pub(super) const RADIUS: u32 = 3;

/// Every two portals make a flight, so more than this take seconds.
const MAX_PORTALS: usize = 16_384;
const MAX_BLOCKS: u64 = 4_096;

const UNREACHED: u64 = u64::MAX;

/// The distance to the root from every square of the zone.
pub(super) struct Portals<'a> {
    terrain: Terrain<'a>,
    blocks: Vec<Square>,
    zone: HashMap<Square, u64>,
    /// The root and the outermost squares of the zone, where flights end, with their distances.
    settled: Vec<(Square, u64)>,
    _lease: Lease,
}

impl<'a> Portals<'a> {
    /// `None` if the blocks are too many, or the leaper is one that [`RADIUS`] does not hold for.
    pub(super) fn new(terrain: Terrain<'a>) -> Result<Option<Self>, Error> {
        if !terrain.formula.is_short() || terrain.board.blocked_count() > MAX_BLOCKS {
            return Ok(None);
        }
        let mut blocks: Vec<_> = terrain.board.blocked().collect();
        blocks.retain(|&block| !terrain.is_free(block) && terrain.at_least(block).is_some());

        let moves = terrain.leaper.moves();
        let mut lease = terrain.budget.lease(0)?;
        let mut zone: HashMap<_, _> = blocks.iter().map(|&block| (block, UNREACHED)).collect();
        let mut rim = blocks.clone();
        for _ in 0..RADIUS {
            terrain.budget.charge(300 * rim.len() as u64)?;
            lease.grow(1_024 * rim.len() as u64)?;
            let reached =
                rim.iter().flat_map(|&square| moves.iter().map(move |&step| square + step));
            rim = reached
                .filter(|&next| {
                    terrain.board.contains(next) && zone.insert(next, UNREACHED).is_none()
                })
                .collect();
            if rim.len() > MAX_PORTALS {
                return Ok(None);
            }
        }
        for block in &blocks {
            zone.remove(block);
        }
        zone.insert(terrain.root, 0);

        let mut solved = Self { terrain, blocks, zone, settled: Vec::new(), _lease: lease };
        solved.settle(rim)?;
        Ok(Some(solved))
    }

    /// Dijkstra's algorithm from the root.
    fn settle(&mut self, rim: Vec<Square>) -> Result<(), Error> {
        let Terrain { root, formula, leaper, budget, .. } = self.terrain;
        let moves = leaper.moves();
        // Each portal that is not settled yet, with the best flight to it so far.
        let mut waiting: Vec<_> = rim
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
                    let Some(flight) = formula.distance(square, *portal) else { continue };
                    if distance + flight < *best
                        && self.terrain.is_clear(&mut self.blocks, square, *portal, flight)?
                    {
                        *best = distance + flight;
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
        let least = self.terrain.at_least(square).unwrap_or(UNREACHED);
        let distance = self.search(square, least, UNREACHED)?;
        Ok((distance != UNREACHED).then_some(distance))
    }

    /// The distance from a free square, which is at least `least`. If it is `limit` or more, any
    /// such number.
    fn search(&mut self, square: Square, least: u64, limit: u64) -> Result<u64, Error> {
        if let Some(&distance) = self.zone.get(&square) {
            return Ok(distance);
        }
        let formula = self.terrain.formula;
        let mut best = limit;
        for place in 0..self.settled.len() {
            let (portal, onward) = self.settled[place];
            if let Some(flight) = formula.distance(square, portal)
                && flight + onward < best
                && self.terrain.is_clear(&mut self.blocks, square, portal, flight)?
            {
                best = flight + onward;
                if best == least {
                    // The next square of a route usually leaves by the same portal.
                    self.settled.swap(0, place);
                    self.terrain.budget.charge(formula.work() * place as u64)?;
                    return Ok(best);
                }
            }
        }
        self.terrain.budget.charge(formula.work() * self.settled.len() as u64)?;
        Ok(best)
    }
}

impl Slope for Portals<'_> {
    fn is_at(&mut self, square: Square, moves: u64) -> Result<bool, Error> {
        let may_be = self.terrain.is_free(square)
            && self.terrain.at_least(square).is_some_and(|least| least <= moves);
        Ok(may_be && self.search(square, moves, moves + 1)? == moves)
    }
}

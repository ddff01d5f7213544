//! Depth-first search that the formula steers, for long routes among few blocks: iterative deepening with a memory.
//!
//! A detour near the start costs little to discover. One near the root would cost all the squares of
//! the shortest open routes, so the search aims instead at the gates: the squares that a flood finds
//! a few moves from the root. Once nothing lies between a square and a gate, the formula gives
//! the rest of the distance.

use foldhash::HashMap;

use super::context::SearchContext;
use crate::board::{Move, Square, Window};
use crate::solver::{Error, Lease};

/// How far the gates are from the root.
pub(super) const GATE_DEPTH: u64 = 12;
/// The work of trying one move, on top of the formula's.
const VISIT_WORK: u64 = 60;
/// The bytes held for each square, counting spare room and the stack.
const SQUARE_BYTES: u64 = 112;

/// What is known of distances to the root, kept from one question to the next.
pub(super) struct Guided<'a> {
    context: SearchContext<'a>,
    moves: Vec<Move>,
    known: HashMap<Square, Bound>,
    all_gates: Vec<Square>,
    /// The gates and the blocks that a route of the length being tried could touch.
    gates: Vec<Square>,
    blocks: Vec<Square>,
    /// The squares 4a from every edge. The moves of an open-board route between two of them can be ordered so
    /// as to stay that close to the straight line (Steinitz), and so on the board.
    interior: Option<Window>,
    /// The search gives up when the budget has spent this much.
    work_limit: u64,
    lease: Lease,
}

#[derive(Clone, Copy)]
enum Bound {
    Exactly(u64),
    AtLeast(u64),
}

/// What the formula says about getting from a square to the root in so many moves.
enum Outlook {
    Hopeless,
    Possible,
    Certain,
}

impl<'a> Guided<'a> {
    /// A search that gives up after about `work` operations.
    pub(super) fn new(context: SearchContext<'a>, work: u64) -> Result<Self, Error> {
        let mut flood = context.flood()?;
        while flood.depth() < GATE_DEPTH && flood.advance()? {}
        let everywhere = Window::around(Square::new(0, 0), u64::MAX);
        Ok(Self {
            context,
            moves: context.leaper.move_list().to_vec(),
            known: [(context.root, Bound::Exactly(0))].into_iter().collect(),
            all_gates: flood.frontier().flat_map(|(tile, bits)| tile.squares(bits)).collect(),
            gates: Vec::new(),
            blocks: Vec::new(),
            interior: context
                .board
                .bounds()
                .unwrap_or(everywhere)
                .inset(4 * context.leaper.legs().0),
            work_limit: context.budget.spent().saturating_add(work),
            lease: context.budget.lease(0)?,
        })
    }

    /// The distance from a free square that is at least `least` from the root. `None` means that
    /// the search gave up, and is of no more use.
    pub(super) fn distance(&mut self, start: Square, least: u64) -> Result<Option<u64>, Error> {
        let SearchContext { board, formula, budget, .. } = self.context;
        if self.interior.is_none() && least.saturating_mul(VISIT_WORK) > self.work_limit {
            return Ok(None);
        }
        // Every move changes sides, so distances go up in twos.
        for moves in (least..).step_by(2) {
            let is_near = |square: Square, onward: Option<u64>| -> Result<bool, Error> {
                budget.charge(2 * formula.work())?;
                Ok(formula
                    .distance(start, square)
                    .zip(onward)
                    .is_some_and(|(to, onward)| to + onward <= moves))
            };
            self.gates.clear();
            for &gate in &self.all_gates {
                self.gates.extend(is_near(gate, Some(GATE_DEPTH))?.then_some(gate));
            }
            self.blocks.clear();
            for block in board.blocked() {
                self.blocks
                    .extend(is_near(block, self.context.lower_bound(block))?.then_some(block));
            }
            match self.reaches(start, moves)? {
                Some(true) => return Ok(Some(moves)),
                Some(false) => {}
                None => break,
            }
        }
        Ok(None)
    }

    /// Allows about `work` more operations, for the routes from the last start.
    pub(super) fn allow(&mut self, work: u64) {
        self.work_limit = self.context.budget.spent().saturating_add(work);
    }

    /// Whether a square that is at least `moves` from the root is exactly that far. `None` means
    /// that the search gave up.
    pub(super) fn reaches(&mut self, from: Square, moves: u64) -> Result<Option<bool>, Error> {
        // Each square so far, with a bit for each move that has been tried from it.
        let mut route: Vec<(Square, u8)> = Vec::new();
        let mut square = from;
        loop {
            self.context.budget.charge(VISIT_WORK)?;
            if self.context.budget.spent() > self.work_limit {
                return Ok(None);
            }
            let left = moves - route.len() as u64;
            match self.outlook(square, left)? {
                Outlook::Certain => break,
                Outlook::Hopeless => {}
                Outlook::Possible => {
                    self.lease
                        .cover((self.known.len() as u64).next_multiple_of(256) * SQUARE_BYTES)?;
                    // True if the search from here fails, and overwritten if it does not.
                    self.known.insert(square, Bound::AtLeast(left + 2));
                    route.push((square, 0));
                }
            }
            square = loop {
                let Some((parent, tried)) = route.last_mut() else { return Ok(Some(false)) };
                // Away from the edges first, where the formula is exact.
                let to_interior = |way: &usize| {
                    self.interior.map(|interior| interior.gap(*parent + self.moves[*way]))
                };
                if let Some(way) = (0..self.moves.len())
                    .filter(|way| *tried >> way & 1 == 0)
                    .min_by_key(to_interior)
                {
                    *tried |= 1 << way;
                    break *parent + self.moves[way];
                }
                route.pop();
            };
        }
        let distances = route.into_iter().zip((0..=moves).rev());
        self.known.extend(distances.map(|((square, _), left)| (square, Bound::Exactly(left))));
        Ok(Some(true))
    }

    fn outlook(&mut self, square: Square, left: u64) -> Result<Outlook, Error> {
        let SearchContext { formula, budget, .. } = self.context;
        match self.known.get(&square) {
            Some(&Bound::Exactly(distance)) if distance == left => return Ok(Outlook::Certain),
            Some(&Bound::AtLeast(least)) if least <= left => {}
            None if self.context.is_free(square) => {}
            _ => return Ok(Outlook::Hopeless),
        }
        budget.charge(formula.work())?;
        if self.context.lower_bound(square).is_none_or(|least| least > left) {
            return Ok(Outlook::Hopeless);
        }
        let Some(open_distance) = left.checked_sub(GATE_DEPTH) else {
            return Ok(Outlook::Possible);
        };

        let is_interior =
            |square: Square| self.interior.is_some_and(|interior| interior.contains(square));
        let mut outlook = Outlook::Hopeless;
        for place in 0..self.gates.len() {
            budget.charge(formula.work())?;
            let gate = self.gates[place];
            let Some(distance) =
                formula.distance(square, gate).filter(|&distance| distance <= open_distance)
            else {
                continue;
            };
            outlook = Outlook::Possible;
            if is_interior(gate) {
                // The same gate usually serves the next square too.
                self.gates.swap(0, place);
                if is_interior(square)
                    && self.context.is_clear(&mut self.blocks, square, gate, distance)?
                {
                    outlook = Outlook::Certain;
                }
                break;
            }
        }
        Ok(outlook)
    }
}

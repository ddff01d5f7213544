//! Depth-first search that the formula steers, for huge boards: iterative deepening with a memory.
//!
//! A detour near the start costs little to discover. One near the root would cost all the squares of
//! the shortest open routes, so the search aims instead at the gates: the squares that a flood finds
//! a few moves from the root. Once nothing lies between a square and a gate, the rest is a flight
//! whose length the formula gives.

use foldhash::HashMap;

use super::terrain::{Slope, Terrain};
use crate::board::{Move, Square, Window};
use crate::solver::{Error, Lease};

/// How far the gates are from the root.
const GATE_DEPTH: u64 = 12;
/// The work of trying one move, beside the formula's.
const VISIT_WORK: u64 = 60;
/// The bytes held for each square, counting spare room and the stack.
const SQUARE_BYTES: u64 = 112;

/// What is known of distances to the root, kept from one question to the next.
pub(super) struct Guided<'a> {
    terrain: Terrain<'a>,
    moves: Vec<Move>,
    known: HashMap<Square, Bound>,
    all_gates: Vec<Square>,
    /// The gates and the blocks that a route of the length being tried could touch.
    gates: Vec<Square>,
    blocks: Vec<Square>,
    /// The squares 4a from every edge. The moves of a flight between two of them can be ordered so
    /// as to stay that close to the straight line (Steinitz), and so on the board.
    inland: Option<Window>,
    /// The search gives up when the budget has spent this much.
    patience: u64,
    lease: Lease,
}

#[derive(Clone, Copy)]
enum Bound {
    Exactly(u64),
    AtLeast(u64),
}

/// What the formula says about getting from a square to the root in so many moves.
enum Prospect {
    Hopeless,
    Possible,
    Certain,
}

impl<'a> Guided<'a> {
    /// A search that gives up after about `work` operations.
    pub(super) fn new(terrain: Terrain<'a>, work: u64) -> Result<Self, Error> {
        let mut flood = terrain.flood()?;
        while flood.depth() < GATE_DEPTH && flood.advance()? {}
        let everywhere = Window::around(Square::new(0, 0), u64::MAX);
        Ok(Self {
            terrain,
            moves: terrain.leaper.moves().to_vec(),
            known: [(terrain.root, Bound::Exactly(0))].into_iter().collect(),
            all_gates: flood.frontier().flat_map(|(tile, bits)| tile.squares(bits)).collect(),
            gates: Vec::new(),
            blocks: Vec::new(),
            inland: terrain.board.bounds().unwrap_or(everywhere).inset(4 * terrain.leaper.legs().0),
            patience: terrain.budget.spent().saturating_add(work),
            lease: terrain.budget.lease(0)?,
        })
    }

    /// The distance from a free square that is at least `least` from the root. `None` means that
    /// the search gave up, and is of no more use.
    pub(super) fn distance(&mut self, start: Square, least: u64) -> Result<Option<u64>, Error> {
        let Terrain { board, formula, budget, .. } = self.terrain;
        if self.inland.is_none() && least.saturating_mul(VISIT_WORK) > self.patience {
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
                self.blocks.extend(is_near(block, self.terrain.at_least(block))?.then_some(block));
            }
            match self.reaches(start, moves)? {
                Some(true) => return Ok(Some(moves)),
                Some(false) => {}
                None => break,
            }
        }
        Ok(None)
    }

    /// Leaves only the budget to stop the search, for the routes from the last start.
    pub(super) fn committed(self) -> Self {
        Self { patience: u64::MAX, ..self }
    }

    /// Whether a square that is at least `moves` from the root is exactly that far.
    fn reaches(&mut self, from: Square, moves: u64) -> Result<Option<bool>, Error> {
        // Each square so far, with a bit for each move that has been tried from it.
        let mut route: Vec<(Square, u8)> = Vec::new();
        let mut square = from;
        loop {
            self.terrain.budget.charge(VISIT_WORK)?;
            if self.terrain.budget.spent() > self.patience {
                return Ok(None);
            }
            let left = moves - route.len() as u64;
            match self.prospect(square, left)? {
                Prospect::Certain => break,
                Prospect::Hopeless => {}
                Prospect::Possible => {
                    self.lease
                        .cover((self.known.len() as u64).next_multiple_of(256) * SQUARE_BYTES)?;
                    // True if the search from here fails, and overwritten if it does not.
                    self.known.insert(square, Bound::AtLeast(left + 2));
                    route.push((square, 0));
                }
            }
            square = loop {
                let Some((parent, tried)) = route.last_mut() else { return Ok(Some(false)) };
                // Away from the edges first, where a flight can begin.
                let to_inland =
                    |way: &usize| self.inland.map(|inland| inland.gap(*parent + self.moves[*way]));
                if let Some(way) =
                    (0..self.moves.len()).filter(|way| *tried >> way & 1 == 0).min_by_key(to_inland)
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

    fn prospect(&mut self, square: Square, left: u64) -> Result<Prospect, Error> {
        let Terrain { formula, budget, .. } = self.terrain;
        match self.known.get(&square) {
            Some(&Bound::Exactly(distance)) if distance == left => return Ok(Prospect::Certain),
            Some(&Bound::AtLeast(least)) if least <= left => {}
            None if self.terrain.is_free(square) => {}
            _ => return Ok(Prospect::Hopeless),
        }
        budget.charge(formula.work())?;
        if self.terrain.at_least(square).is_none_or(|least| least > left) {
            return Ok(Prospect::Hopeless);
        }
        let Some(flight) = left.checked_sub(GATE_DEPTH) else { return Ok(Prospect::Possible) };

        let is_inland = |square: Square| self.inland.is_some_and(|inland| inland.contains(square));
        let mut prospect = Prospect::Hopeless;
        for place in 0..self.gates.len() {
            budget.charge(formula.work())?;
            let gate = self.gates[place];
            let Some(distance) =
                formula.distance(square, gate).filter(|&distance| distance <= flight)
            else {
                continue;
            };
            prospect = Prospect::Possible;
            if is_inland(gate) {
                // The same gate usually serves the next square too.
                self.gates.swap(0, place);
                if is_inland(square)
                    && self.terrain.is_clear(&mut self.blocks, square, gate, distance)?
                {
                    prospect = Prospect::Certain;
                }
                break;
            }
        }
        Ok(prospect)
    }
}

impl Slope for Guided<'_> {
    fn is_at(&mut self, square: Square, moves: u64) -> Result<bool, Error> {
        Ok(self.reaches(square, moves)? == Some(true))
    }
}

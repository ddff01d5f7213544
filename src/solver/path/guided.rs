//! Depth-first search that the formula steers, for huge boards: iterative deepening with a memory.
//!
//! It visits little more than the route itself when nothing forces a detour.

use foldhash::HashMap;

use super::terrain::{Slope, Terrain};
use crate::board::{Moves, Square};
use crate::solver::{Error, Lease};

/// The work of trying one move, beside the formula's.
const VISIT_WORK: u64 = 60;
/// The bytes held for each square, counting spare room and the stack.
const SQUARE_BYTES: u64 = 112;

/// What is known of distances to the root, kept from one question to the next.
pub(super) struct Guided<'a> {
    terrain: Terrain<'a>,
    moves: Moves,
    known: HashMap<Square, Bound>,
    /// How many more squares may be entered before the search gives up.
    patience: u64,
    lease: Lease,
}

#[derive(Clone, Copy)]
enum Bound {
    Exactly(u64),
    AtLeast(u64),
}

impl<'a> Guided<'a> {
    pub(super) fn new(terrain: Terrain<'a>, patience: u64) -> Result<Self, Error> {
        let known = [(terrain.root, Bound::Exactly(0))].into_iter().collect();
        Ok(Self {
            terrain,
            moves: terrain.leaper.moves(),
            known,
            patience,
            lease: terrain.budget.lease(0)?,
        })
    }

    /// The distance from a free square that is at least `least` from the root. `None` means that
    /// the search gave up, and is of no more use.
    pub(super) fn distance(&mut self, square: Square, least: u64) -> Result<Option<u64>, Error> {
        // Every move changes sides, so distances go up in twos.
        for moves in (least..=self.patience).step_by(2) {
            match self.reaches(square, moves)? {
                Some(true) => return Ok(Some(moves)),
                Some(false) => {}
                None => break,
            }
        }
        Ok(None)
    }

    /// Leaves only the budget to stop the search.
    pub(super) fn committed(self) -> Self {
        Self { patience: u64::MAX, ..self }
    }

    /// Whether a square that is at least `moves` from the root is exactly that far.
    fn reaches(&mut self, from: Square, moves: u64) -> Result<Option<bool>, Error> {
        let mut route: Vec<(Square, usize)> = Vec::new();
        let mut square = from;
        loop {
            self.terrain.budget.charge(VISIT_WORK + self.terrain.formula.work())?;
            let left = moves - route.len() as u64;
            match self.known.get(&square) {
                Some(&Bound::Exactly(distance)) if distance == left => break,
                Some(&Bound::Exactly(_)) => {}
                Some(&Bound::AtLeast(least)) if least > left => {}
                _ if self.terrain.at_least(square).is_some_and(|least| least <= left)
                    && self.terrain.is_free(square) =>
                {
                    let Some(patience) = self.patience.checked_sub(1) else { return Ok(None) };
                    self.patience = patience;
                    self.lease
                        .cover((self.known.len() as u64).next_multiple_of(256) * SQUARE_BYTES)?;
                    // True if the search from here fails, and overwritten if it does not.
                    self.known.insert(square, Bound::AtLeast(left + 2));
                    route.push((square, 0));
                }
                _ => {}
            }
            square = loop {
                let Some((parent, tried)) = route.last_mut() else { return Ok(Some(false)) };
                if let Some(&step) = self.moves.get(*tried) {
                    *tried += 1;
                    break *parent + step;
                }
                route.pop();
            };
        }
        self.known.extend(
            route
                .into_iter()
                .zip((0..=moves).rev())
                .map(|((square, _), left)| (square, Bound::Exactly(left))),
        );
        Ok(Some(true))
    }
}

impl Slope for Guided<'_> {
    fn is_at(&mut self, square: Square, moves: u64) -> Result<bool, Error> {
        Ok(self.reaches(square, moves)? == Some(true))
    }
}

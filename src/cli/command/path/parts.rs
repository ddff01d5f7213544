//! A route through several squares, whose parts are asked for and printed one at a time.

use std::rc::Rc;

use crate::api::pb;
use crate::board::Square;
use crate::cli::Error;
use crate::cli::setup::{Setup, from_numbered};

/// What the parts so far have done.
pub(super) struct Parts {
    /// The board as they left it.
    pub setup: Rc<Setup>,
    /// Whether the best way to one square can spoil the way to the next, so that the route must be asked for
    /// as a whole.
    pub are_linked: bool,
    /// Its squares to visit, until that is done.
    pub unplanned: Option<Vec<Square>>,
    /// What is left of it. If there is no such route, each part is the best alone, and one is unreachable.
    planned: Vec<pb::Square>,
    /// The first square, until the knight has left it.
    start: Option<Square>,
}

impl Parts {
    pub fn new(setup: Setup, squares: &[Square]) -> Self {
        let are_linked = squares.len() > 2 && setup.message.has_capturable_attackers();
        let (unplanned, start) = (are_linked.then(|| squares.into()), squares.first().copied());
        Self { setup: Rc::new(setup), are_linked, unplanned, planned: Vec::new(), start }
    }

    pub fn plan(&mut self, whole: pb::VisitSquaresResponse) {
        (self.planned, self.unplanned) = (whole.path, None);
    }

    /// The next part of the whole route, which ends where it first lands on `target`.
    pub fn next_planned(&mut self, target: Square) -> Option<pb::FindPathResponse> {
        let moves = self.planned.iter().position(|square| from_numbered(square) == target)?;
        let path = self.planned[..=moves].to_vec();
        self.planned.drain(..moves);
        let (bounds, costs) = (self.setup.board.bounds()?, &self.setup.message.costs);
        let cost = |square| {
            costs.get(bounds.position(from_numbered(square))?).map(|&cost| i64::from(cost))
        };
        Some(pb::FindPathResponse {
            reachable: Some(true),
            moves: Some(moves as i64),
            cost: (!costs.is_empty()).then(|| path[1..].iter().filter_map(cost).sum()),
            truncated: Some(false),
            path,
            ..Default::default()
        })
    }

    /// Records a part: whatever was on the squares that the knight has stood on is gone.
    pub fn leave(&mut self, squares: impl Iterator<Item = Square>) -> Result<(), Error> {
        let squares = squares.chain(self.start.take());
        let occupied: Vec<_> = squares.filter(|&square| self.setup.is_occupied(square)).collect();
        if occupied.is_empty() { Ok(()) } else { Rc::make_mut(&mut self.setup).clear(&occupied) }
    }
}

//! What every picture of a board shows under its answer: walls, pieces, attacks, targets and costs.

use std::collections::BTreeMap;

use super::mark::Mark;
use crate::api::pb;
use crate::board::{Colour, Square, Window};
use crate::cli::setup::Setup;

pub(crate) struct Scenery<'a> {
    pub(super) setup: &'a Setup,
    /// The pieces, the attacked squares and the targets.
    marks: BTreeMap<Square, Mark<'static>>,
}

impl<'a> Scenery<'a> {
    /// The piece on `start` is the one that moves, so it attacks nothing and stops no attack.
    pub fn new(setup: &'a Setup, start: Option<Square>, targets: &[Square]) -> Self {
        let mut marks = BTreeMap::new();
        if let Some(position) = &setup.position {
            // If the attacks cannot be found, the back end refuses the request and says why.
            let side = setup.message.attacked_by().colour();
            if let Some(Ok(threats)) = side.map(|side| position.threats(side, start)) {
                let attacked = threats.board().blocked().filter(|&it| setup.board.is_free(it));
                marks.extend(attacked.map(|square| (square, Mark::Attacked)));
            }
            let piece = |square| Some((square, Mark::Piece(position.piece(square)?)));
            marks.extend(position.board().blocked().filter_map(piece));
        }
        marks.extend(targets.iter().map(|&square| (square, Mark::Exit)));
        Self { setup, marks }
    }

    pub(super) fn mark(&self, square: Square) -> Option<Mark<'static>> {
        let mark = self.marks.get(&square).copied();
        mark.or_else(|| self.setup.is_occupied(square).then_some(Mark::Blocked))
    }

    /// Whether a square is occupied or attacked.
    pub(super) fn is_blocked(&self, square: Square) -> bool {
        !matches!(self.mark(square), None | Some(Mark::Exit))
    }

    /// The squares that may have a mark. Unless the board is a grid, they do not grow with the window.
    pub(super) fn marked_squares(&self, window: Window) -> impl Iterator<Item = Square> {
        let grid = (!self.setup.message.grid.is_empty()).then(|| window.squares());
        let listed = self.setup.board.blocked_in(window).chain(self.marks.keys().copied());
        grid.into_iter().flatten().chain(listed)
    }

    /// The piece and the board, as in "knight on 8x8".
    pub(super) fn describe(&self) -> String {
        let piece = match self.setup.leaper {
            Some(pb::Leaper { a, b }) if (a.max(b), a.min(b)) != (2, 1) => {
                format!("({a},{b}) leaper")
            }
            _ => "knight".into(),
        };
        match self.setup.board.bounds() {
            Some(_) => format!("{piece} on {}", self.setup.board),
            None => format!("{piece} on the infinite board"),
        }
    }

    pub(super) fn key(&self) -> Option<String> {
        let attacker = self.setup.message.attacked_by().colour()?;
        let side = if attacker == Colour::White { "white" } else { "black" };
        let when = if self.setup.has_prey() { " before any capture" } else { "" };
        Some(format!("x is attacked by {side}{when}"))
    }
}

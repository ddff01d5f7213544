//! What every picture of a board shows under its answer: walls, pieces, attacks and the targets of a walk.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::symbol::Symbol;
use crate::api::pb;
use crate::board::{Colour, Position, Square, Window};
use crate::cli::setup::Setup;
use crate::solver::Budget;
use crate::solver::path::Description;

pub(crate) struct Background<'a> {
    pub(super) setup: &'a Setup,
    /// The squares that the travelling piece has stood on. It is on the last.
    pub(super) played: Vec<Square>,
    /// Whether another layer draws that piece.
    is_lifted: bool,
    exits: &'a [Square],
    /// Whatever is not as the board has it. Most commands draw nothing, so it is made on demand.
    symbols: OnceCell<BTreeMap<Square, Option<Symbol<'static>>>>,
}

impl<'a> Background<'a> {
    /// The piece on `start` is the one that moves, so it attacks nothing and stops no attack. A walk ends on
    /// the `exits`.
    pub fn new(setup: &'a Setup, start: Option<Square>, exits: &'a [Square]) -> Self {
        Self {
            setup,
            played: Vec::from_iter(start),
            is_lifted: false,
            exits,
            symbols: OnceCell::new(),
        }
    }

    /// The position after a legal route, for a picture of routes.
    pub fn after(setup: &'a Setup, played: &[Square]) -> Self {
        Self { played: played.into(), is_lifted: true, ..Self::new(setup, None, &[]) }
    }

    fn symbols(&self) -> &BTreeMap<Square, Option<Symbol<'static>>> {
        self.symbols.get_or_init(|| {
            let pieces = self.setup.position.iter().flat_map(Position::pieces);
            let mut symbols: BTreeMap<_, _> =
                pieces.map(|(square, letter)| (square, Some(Symbol::Piece(letter)))).collect();
            symbols.extend(
                self.played.iter().filter(|_| self.is_lifted).map(|&square| (square, None)),
            );
            for square in self.attacked() {
                if symbols.get(&square).map_or(!self.setup.is_occupied(square), Option::is_none) {
                    symbols.insert(square, Some(Symbol::Attacked));
                }
            }
            symbols.extend(self.exits.iter().map(|&square| (square, Some(Symbol::Exit))));
            symbols
        })
    }

    /// As `DescribeBoard` and `CheckPath` give them, but with no limit on their number.
    fn attacked(&self) -> Vec<Square> {
        let Some(position) = &self.setup.position else { return Vec::new() };
        let described =
            Description::after(position, self.attacker(), &self.played, None, &Budget::unlimited());
        // If they cannot be found, the back end has refused the request and said why.
        described.map(|described| described.attacked).unwrap_or_default()
    }

    pub(super) fn symbol(&self, square: Square) -> Option<Symbol<'static>> {
        let symbol = self.symbols().get(&square).copied();
        symbol.unwrap_or_else(|| self.setup.is_occupied(square).then_some(Symbol::Blocked))
    }

    /// Whether a square is occupied or attacked.
    pub(super) fn is_blocked(&self, square: Square) -> bool {
        !matches!(self.symbol(square), None | Some(Symbol::Exit))
    }

    /// The squares that may have a symbol. Unless the board is a grid, they do not grow with the window.
    pub(super) fn squares_with_symbols(&self, window: Window) -> impl Iterator<Item = Square> {
        let grid = (!self.setup.message.grid.is_empty()).then(|| window.squares());
        let listed = self.setup.board.blocked_in(window).chain(self.symbols().keys().copied());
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

    fn attacker(&self) -> Option<Colour> {
        self.setup.message.attacked_by().colour()
    }

    pub(super) fn key(&self) -> Option<String> {
        let side = if self.attacker()? == Colour::White { "white" } else { "black" };
        let when = match self.played.len() {
            _ if !self.setup.has_prey() => "",
            ..=1 => " before any capture",
            _ => " after these moves",
        };
        Some(format!("x is attacked by {side}{when}"))
    }
}

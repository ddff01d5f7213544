//! The board of a command: as a message for its requests, and as a value to place squares on.

use std::cell::Cell;

use super::Error;
use super::backend::{Backend, Rpc};
use super::error::warn;
use super::input::Squares;
use super::notation::Notation;
use super::square_arguments::SquareArguments;
use super::terms::Terms;
use crate::api::pb;
use crate::board::{Board, Position, Square};

#[derive(Clone, Default)]
pub(super) struct Setup {
    pub message: pb::Board,
    pub leaper: Option<pb::Leaper>,
    /// The shape, the pieces and the listed blocks. A grid's walls are only in the message, since a
    /// second copy of them could take hundreds of megabytes.
    pub board: Board,
    /// The pieces of `--fen`.
    pub position: Option<Position>,
    pub notation: Notation,
    /// As in [`Terms`].
    pub sources: Vec<(&'static str, &'static str)>,
    /// What the grid marks.
    pub start: Option<Square>,
    pub targets: Vec<Square>,
    /// Whether any square was typed in numbers.
    pub has_numbers: Cell<bool>,
    pub has_noted_wall: Cell<bool>,
}

impl Setup {
    /// The one square of the arguments, or else the grid's start.
    pub fn start(&self, arguments: &SquareArguments) -> Result<Square, Error> {
        // With a start in the grid, the argument is not needed.
        let squares =
            arguments.read(|flag| usize::from(flag != "targets" || self.start.is_none()))?;
        match (&self.locate(&squares)?[..], self.start) {
            (&[start], _) | (&[], Some(start)) => {
                self.note_wall(start);
                Ok(start)
            }
            ([], None) => Err(Error::Invalid(
                "the start is missing; give a square such as D4, or a --grid with a K".into(),
            )),
            _ => {
                Err(Error::Invalid(format!("there are {} squares; give one start", squares.len())))
            }
        }
    }

    /// Says, once in a run, that a start is on a grid's wall, which suggests that its marks were misread.
    pub fn note_wall(&self, start: Square) {
        if self.is_wall(start) && !self.has_noted_wall.replace(true) {
            warn(format_args!(
                "the start {} is blocked in the grid; if its marks mean something else, name them with --marks",
                self.typed_notation().show(start)
            ));
        }
    }

    /// Says that a tour does not end on the target that a grid marks.
    pub fn note_tour(&self) {
        if !self.targets.is_empty() {
            warn("a tour has no target, so one that the grid marks counts as a free square");
        }
    }

    /// The same on a smaller board.
    pub fn cut_to(&self, mut board: Board) -> Result<Self, Error> {
        let mut blocked = self.message.blocked.iter().map(from_numbered);
        blocked.try_for_each(|it| board.block(it)).map_err(|it| Error::invalid("--blocked", it))?;
        let (rows, columns) = board.bounds().map(|it| (it.rows(), it.columns())).unzip();
        Ok(Self {
            message: pb::Board { rows, columns, ..self.message.clone() },
            board,
            ..self.clone()
        })
    }

    pub fn locate(&self, squares: &Squares) -> Result<Vec<Square>, Error> {
        self.note_form(squares);
        squares.on(&self.board, self.notation).map_err(Error::Invalid)
    }

    /// Places the squares and rectangles of some lists, each of which follows `starts` other squares.
    pub fn list(&self, lists: &[Squares], starts: usize) -> Result<Vec<Square>, String> {
        let mut squares = Vec::new();
        for list in lists {
            self.note_form(list);
            list.check_list(starts)?;
            list.add_to(&mut squares, &self.board, self.notation)?;
        }
        Ok(squares)
    }

    /// Places the squares of a flag that may be given several times.
    pub fn listed(&self, flag: &str, lists: &[Squares]) -> Result<Vec<Square>, Error> {
        self.list(lists, 0).map_err(|problem| Error::invalid(flag, problem))
    }

    /// Like [`listed`](Self::listed), with each square once: rectangles may overlap.
    pub fn distinct(&self, flag: &str, lists: &[Squares]) -> Result<Vec<Square>, Error> {
        let mut squares = self.listed(flag, lists)?;
        squares.sort_unstable();
        squares.dedup();
        Ok(squares)
    }

    fn note_form(&self, squares: &Squares) {
        self.has_numbers.set(self.has_numbers.get() || squares.has_numbers());
    }

    /// Whether a wall, a piece or a listed block is on a square of the board.
    pub fn is_occupied(&self, square: Square) -> bool {
        self.is_wall(square) || !self.board.is_free(square)
    }

    fn is_wall(&self, square: Square) -> bool {
        let row = self.message.grid.get(square.row as usize);
        row.is_some_and(|row| row.as_bytes()[square.column as usize] == b'#')
    }

    /// Whether `--capturable` was given.
    pub fn has_prey(&self) -> bool {
        self.message.capturable() != pb::Side::Unspecified
    }

    /// The letter of the piece of `--fen` on a square.
    pub fn piece(&self, square: Square) -> Option<char> {
        self.position.as_ref()?.piece(square)
    }

    /// Empties squares of the board, whatever blocks them.
    pub fn clear(&mut self, squares: &[Square]) -> Result<(), Error> {
        for &square in squares {
            self.board.unblock(square)?;
            if let Some(row) = self.message.grid.get_mut(square.row as usize) {
                row.replace_range(square.column as usize..=square.column as usize, ".");
            } else if let Some(position) = &mut self.position {
                position.clear(square)?;
                self.message.cleared.push(numbered(square));
            }
        }
        self.message.blocked.retain(|block| !self.board.is_free(from_numbered(block)));
        Ok(())
    }

    pub fn call<R: Rpc>(&self, backend: &Backend, request: &R) -> Result<R::Response, Error> {
        backend.call(request).map_err(|error| self.explain(error))
    }

    /// How a message should write squares.
    pub fn typed_notation(&self) -> Notation {
        if self.has_numbers.get() { self.notation.in_numbers() } else { self.notation }
    }

    /// Words a back end's refusal as the command was typed.
    pub fn explain(&self, error: Error) -> Error {
        Terms { notation: self.typed_notation(), sources: self.sources.clone() }.explain(error)
    }
}

/// A square for a request. It goes without its name, which the numbers make needless.
pub(super) fn numbered(square: Square) -> pb::Square {
    pb::Square { name: String::new(), row: Some(square.row), column: Some(square.column) }
}

pub(super) fn all_numbered(squares: &[Square]) -> Vec<pb::Square> {
    squares.iter().copied().map(numbered).collect()
}

pub(super) fn from_numbered(square: &pb::Square) -> Square {
    Square::new(square.row(), square.column())
}

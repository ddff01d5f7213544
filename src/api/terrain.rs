//! The board of a walk.

use super::request::Reader;
use super::{Error, Limits, pb};
use crate::board::{Board, Square};
use crate::solver::Budget;

pub(super) struct Terrain<'a> {
    pub(super) board: Board,
    message: Option<&'a pb::Board>,
    reader: Reader<'a>,
}

impl<'a> Terrain<'a> {
    pub(super) fn read_plain(
        message: Option<&'a pb::Board>,
        limits: &'a Limits,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        let reader = Reader { limits, budget };
        Ok(Self { board: reader.safe_board(message, |_| Ok(None))?.0, message, reader })
    }

    pub(super) fn made_safe(self, start: Option<Square>) -> Result<Self, Error> {
        Ok(Self { board: self.reader.safe_board(self.message, |_| Ok(start))?.0, ..self })
    }

    pub(super) fn squares(&self, field: &str, list: &[pb::Square]) -> Result<Vec<Square>, Error> {
        self.reader.squares(field, list, &self.board)
    }
}

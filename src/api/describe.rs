//! `DescribeBoard`, and the position that `CheckPath` gives too.

use super::Change::Shrink;
use super::request::Reader;
use super::response::{LEAST_SQUARE_BYTES, SizeLimit, square_list};
use super::{Error, Limit, Limits, Remedy, Unary, pb, request};
use crate::solver::Budget;
use crate::solver::path::{Description, Goal, Puzzle};

impl Unary for pb::DescribeBoardRequest {
    type Response = pb::DescribeBoardResponse;

    fn remedies(&self, _: Limit) -> Vec<Remedy> {
        vec![Shrink.of("board")]
    }

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let terrain = Reader { limits, budget }.terrain(self.board.as_ref(), None, false)?;
        let described = match request::optional_start(self.start.as_ref(), terrain.board())? {
            Some(start) => Puzzle::new(&terrain, start, Goal::None, budget)?.describe(&[])?,
            None => terrain.describe(budget)?,
        };
        let size = SizeLimit::always(Shrink, "board", limits);
        let position = Some(position(&described, self.board.as_ref(), size, budget)?);
        size.admit(pb::DescribeBoardResponse { position }, budget)
    }
}

pub(super) fn position(
    Description { position, attacked, .. }: &Description,
    board: Option<&pb::Board>,
    size: SizeLimit,
    budget: &Budget,
) -> Result<pb::Position, Error> {
    size.check(LEAST_SQUARE_BYTES * attacked.len() as u64)?;
    let (rows, columns) = position.board().bounds().map(|it| (it.rows(), it.columns())).unzip();
    let mut message = pb::Position {
        rows,
        columns,
        attacked: square_list(attacked, budget)?,
        ..Default::default()
    };
    if board.is_some_and(|board| !board.fen.is_empty()) {
        let (squares, letters): (Vec<_>, Vec<_>) = position.pieces().unzip();
        let piece =
            |(square, letter): (_, char)| pb::Piece { square: Some(square), letter: letter.into() };
        message.pieces =
            square_list(&squares, budget)?.into_iter().zip(letters).map(piece).collect();
        message.fen = position.to_string();
    }
    Ok(message)
}

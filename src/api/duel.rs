//! `BuildDuelBoard` and `ScoreDuelBoard`.

use super::Change::{Shorten, Shrink};
use super::request::Reader;
use super::response::SizeLimit;
use super::{Error, Limit, Limits, Remedy, Unary, pb, request};
use crate::board::Square;
use crate::solver::{self, Budget, duel};

/// A window of up to this many squares costs little compared with the search that fixed colours need.
const SMALL_WINDOW: i64 = 10_000;

impl Unary for pb::BuildDuelBoardRequest {
    type Response = pb::BuildDuelBoardResponse;

    fn remedies(&self, _: Limit) -> Vec<Remedy> {
        let has_fixed_colours = !self.white.is_empty() || !self.black.is_empty();
        let has_small_window = self.window.is_some_and(|window| {
            i64::from(window.rows) * i64::from(window.columns) <= SMALL_WINDOW
        });
        Remedy::those([
            (!(has_fixed_colours && has_small_window), Shrink.of("window")),
            (!self.white.is_empty(), Shorten.of("white")),
            (!self.black.is_empty(), Shorten.of("black")),
            (has_fixed_colours, Shrink.of("board")),
        ])
    }

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let reader = Reader { limits, budget };
        let (board, _) = &reader.safe_board(self.board.as_ref(), |_| Ok(None))?;
        let bounds = board.bounds().ok_or(solver::Error::InfiniteDuel)?;
        let leaper = request::leaper(self.leaper.as_ref())?;
        let white = reader.squares("white", &self.white, board)?;
        let black = reader.squares("black", &self.black, board)?;
        let window = request::window(self.window.as_ref(), board)?.unwrap_or(bounds);

        let size = SizeLimit::by_window(self.window.is_some(), limits);
        size.check(window.area() + 2 * window.rows() as u64)?;
        let built = duel::build(board, leaper, &white, &black, window, budget);
        let built = built.map_err(|error| blame(error, &white, &black))?;
        budget.hold(window.area() + 48 * window.rows() as u64)?;
        let response = pb::BuildDuelBoardResponse {
            window: Some(window.into()),
            duels: Some(built.duels().cast_signed()),
            attacking_pairs: Some(built.attacking_pairs().cast_signed()),
            grid: built.into_grid(),
        };
        size.admit(response, budget)
    }
}

/// Names the entry that fixes a wrong colour. If both lists have its square, that is in `black`.
fn blame(error: solver::Error, white: &[Square], black: &[Square]) -> Error {
    let (solver::Error::BlockedPin(square) | solver::Error::DoublePin(square)) = error else {
        return error.into();
    };
    let (field, list) = if black.contains(&square) { ("black", black) } else { ("white", white) };
    Error::from(error).at_index(field, list.iter().position(|&other| other == square))
}

impl Unary for pb::ScoreDuelBoardRequest {
    type Response = pb::ScoreDuelBoardResponse;

    fn remedies(&self, _: Limit) -> Vec<Remedy> {
        vec![Shrink.of("grid")]
    }

    fn solve(&self, _: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let leaper = request::leaper(self.leaper.as_ref())?;
        let score = duel::score(&self.grid, leaper, budget).map_err(|error| match error {
            solver::Error::Board(error) => Error::invalid("grid", error),
            _ => error.into(),
        })?;
        Ok(pb::ScoreDuelBoardResponse {
            duels: Some(score.duels().cast_signed()),
            attacking_pairs: Some(score.attacking_pairs().cast_signed()),
            rows: Some(self.grid.len() as i64),
            columns: self.grid.first().map(|row| row.len() as i64),
            knights: Some(score.knights().cast_signed()),
        })
    }
}

//! `MakePuzzles`.

use prost::Message;

use super::Change::{Lower, Omit, Raise, Replace, Set, Shorten, Shrink};
use super::request::Reader;
use super::response::{SizeLimit, square_list};
use super::{Error, Fault, Limit, Limits, Remedy, Unary, pb, request};
use crate::solver::path::{PuzzleMaker, Wish};
use crate::solver::{self, Budget, UnmetWish};

/// No puzzle is encoded in fewer bytes.
const LEAST_PUZZLE_BYTES: u64 = 64;

impl Unary for pb::MakePuzzlesRequest {
    type Response = pb::MakePuzzlesResponse;

    fn remedies(&self, limit: Limit) -> Vec<Remedy> {
        Remedy::those([
            (self.count > 1, Lower.of("count")),
            (self.unique && limit == Limit::Work, Omit.of("unique")),
            (self.target_count > 1, Lower.of("target_count")),
            (self.pieces.len() > 1, Shorten.of("pieces")),
        ])
    }

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let board = self.board.clone().unwrap_or_default();
        if !board.grid.is_empty() {
            let problem = "a puzzle is a chess position, which has no grid";
            return Err(Error::invalid("board.grid", problem).or(Replace, "board.fen"));
        }
        let reader = Reader { limits, budget };
        let terrain = reader.terrain_for_any_pieces(Some(&board), self.leaper.as_ref(), false)?;
        let most = Some(request::count("max_moves", self.max_moves)?).filter(|&most| most > 0);
        let wish = Wish {
            pieces: self.pieces.clone(),
            target_count: request::count("target_count", self.target_count)? as usize,
            in_order: self.in_order,
            moves: request::count("min_moves", self.min_moves)?.max(1)..=most.unwrap_or(u64::MAX),
            unique: self.unique,
            seed: self.seed.cast_unsigned(),
        };
        let count = request::count("count", self.count)?.max(1);
        let size = SizeLimit::always(Lower, "count", limits);
        size.check(count * LEAST_PUZZLE_BYTES)?;

        let explain = |error| self.explain(error);
        let mut maker = PuzzleMaker::new(&terrain, wish, budget).map_err(explain)?;
        let pb::Board { blocked, attacked_by, costs, capturable, .. } = board;
        let rules = pb::Board { blocked, attacked_by, costs, capturable, ..Default::default() };
        let (mut puzzles, mut bytes) = (Vec::new(), 0);
        for _ in 0..count {
            let made = maker.make().map_err(explain)?;
            let request = pb::VisitSquaresRequest {
                board: Some(pb::Board {
                    fen: made.terrain.position().to_string(),
                    ..rules.clone()
                }),
                leaper: self.leaper,
                start: Some(made.start.into()),
                targets: square_list(made.goal.targets(), budget)?,
                in_order: self.in_order,
                count_paths: true,
                ..Default::default()
            };
            let puzzle = pb::Puzzle {
                solution: Some(request.solve(limits, budget)?),
                request: Some(request),
            };
            bytes += puzzle.encoded_len() as u64;
            size.check(bytes)?;
            budget.hold(8 * puzzle.encoded_len() as u64)?;
            puzzles.push(puzzle);
        }
        size.admit(pb::MakePuzzlesResponse { puzzles }, budget)
    }
}

impl pb::MakePuzzlesRequest {
    /// Says which field to relax.
    fn explain(&self, error: solver::Error) -> Error {
        let fewer_targets = (self.target_count > 1, Lower.of("target_count"));
        let fewer_pieces = (!self.pieces.is_empty(), Shorten.of("pieces"));
        let unmet = |field: &str, remedies| {
            let fault = Fault {
                field: field.into(),
                problem: error.to_string(),
                remedies,
                ..Fault::default()
            };
            Error::NoPuzzle(Box::new(fault))
        };
        let invalid = |field, remedies: Vec<Remedy>| {
            remedies
                .iter()
                .fold(Error::invalid(field, &error), |error, it| error.or(it.change, &it.field))
        };
        match error {
            solver::Error::Wish(wish) => match wish {
                UnmetWish::LargeBoard => invalid("board", vec![Shrink.of("board")]),
                UnmetWish::UnknownPiece(_) => invalid("pieces", Vec::new()),
                UnmetWish::NoRoom => invalid("board", Remedy::those([fewer_pieces, fewer_targets])),
                UnmetWish::NothingToTake => {
                    invalid("board.capturable", vec![Set.of("pieces"), Set.of("target_count")])
                }
                UnmetWish::EmptyRange => invalid("max_moves", vec![Raise.of("max_moves")]),
                UnmetWish::Unsolvable => {
                    let other_leaper = (self.leaper.is_some(), Omit.of("leaper"));
                    let has_attacks = self.board.as_ref().is_some_and(|it| it.attacked_by != 0);
                    let no_attacks = (has_attacks, Omit.of("board.attacked_by"));
                    unmet(
                        "board",
                        Remedy::those([fewer_pieces, fewer_targets, no_attacks, other_leaper]),
                    )
                }
                UnmetWish::TooShort(_) => {
                    unmet("min_moves", vec![Lower.of("min_moves"), Raise.of("target_count")])
                }
                UnmetWish::TooLong(_) => unmet(
                    "max_moves",
                    Remedy::those([(true, Raise.of("max_moves")), fewer_targets]),
                ),
                UnmetWish::NotUnique => {
                    let shorter = (self.min_moves > 1, Lower.of("min_moves"));
                    unmet(
                        "unique",
                        Remedy::those([(true, Omit.of("unique")), shorter, fewer_targets]),
                    )
                }
                UnmetWish::Exhausted(_) => unmet("count", vec![Lower.of("count")]),
            },
            solver::Error::TooManyTargets { .. } => {
                let cause = if self.target_count > 0 {
                    Lower.of("target_count")
                } else {
                    Shorten.of("pieces")
                };
                Error::from(error).because_of(cause.change, &cause.field)
            }
            _ => error.into(),
        }
    }
}

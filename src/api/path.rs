//! `FindPath` and `BatchFindPaths`.

use super::Change::{Approach, Lower, Omit, Shorten};
use super::board::search_remedies;
use super::request::Reader;
use super::route_writer::{DEFAULT_MAX_SQUARES, RouteWriter};
use super::{Error, Limit, Limits, Remedy, Unary, pb, request};
use crate::board::Square;
use crate::solver::Budget;
use crate::solver::path::{Goal, Puzzle, Terrain};

fn ends(
    start: Option<&pb::Square>,
    target: Option<&pb::Square>,
    terrain: &Terrain,
    budget: &Budget,
) -> Result<(Square, Square), Error> {
    let board = terrain.board();
    budget.charge(2 * request::SQUARE_WORK)?;
    Ok((request::square("start", start, board)?, request::square("target", target, board)?))
}

impl Unary for pb::FindPathRequest {
    type Response = pb::FindPathResponse;

    fn remedies(&self, _: Limit) -> Vec<Remedy> {
        let others = Remedy::those([
            (self.count_paths, Omit.of("count_paths")),
            (self.max_alternatives > 0, Lower.of("max_alternatives")),
            (self.max_squares() > DEFAULT_MAX_SQUARES, Lower.of("max_squares")),
        ]);
        search_remedies(self.board.as_ref(), others, vec![Approach.of("target")])
    }

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let alternatives = request::count("max_alternatives", self.max_alternatives)?;
        limits.check(Limit::Alternatives, "max_alternatives", alternatives)?;
        let reader = Reader { limits, budget };
        let terrain =
            reader.terrain(self.board.as_ref(), self.leaper.as_ref(), self.allow_capture)?;
        let mut writer = RouteWriter::new(self.max_squares, DEFAULT_MAX_SQUARES, &terrain, reader)?;
        let (start, target) = ends(self.start.as_ref(), self.target.as_ref(), &terrain, budget)?;

        let puzzle = Puzzle::new(&terrain, start, Goal::target(target), budget)?;
        let response =
            writer.with_alternatives(puzzle.solve()?.as_mut(), self.count_paths, alternatives)?;
        writer.size.admit(response, budget)
    }
}

impl Unary for pb::BatchFindPathsRequest {
    type Response = pb::BatchFindPathsResponse;

    fn remedies(&self, _: Limit) -> Vec<Remedy> {
        let others = Remedy::those([
            (self.queries.len() > 1, Shorten.of("queries")),
            (self.max_squares() > 0, Lower.of("max_squares")),
        ]);
        search_remedies(self.board.as_ref(), others, vec![Approach.of("queries.target")])
    }

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let count = self.queries.len() as u64;
        limits.check(Limit::Queries, "queries", count)?;
        let reader = Reader { limits, budget };
        let terrain =
            reader.terrain(self.board.as_ref(), self.leaper.as_ref(), self.allow_capture)?;
        let mut writer = RouteWriter::new(self.max_squares, 0, &terrain, reader)?;
        budget.foresee(count * 2 * request::SQUARE_WORK)?;
        budget
            .hold(count * (size_of::<pb::FindPathResponse>() + 3 * size_of::<Square>()) as u64)?;

        // Every query is read before any is solved, so that a bad one fails the batch at once.
        let read = |(index, query): (usize, &pb::Query)| {
            ends(query.start.as_ref(), query.target.as_ref(), &terrain, budget)
                .map_err(|error| error.at(|end| format!("queries[{index}].{end}")))
        };
        let queries = self.queries.iter().enumerate().map(read).collect::<Result<Vec<_>, _>>()?;
        let mut results = vec![writer.answer(None, &[])?; queries.len()];
        terrain.find_each(&queries, writer.most_squares(), budget, |index, route| {
            writer.foresee(route.length)?;
            results[index] = writer.answer(Some(route.length), &route.squares)?;
            Ok::<_, Error>(())
        })?;
        writer.size.admit(pb::BatchFindPathsResponse { results }, budget)
    }
}

//! `FindPath` and `BatchFindPaths`, and the writing of routes.

use std::collections::BTreeMap;

use prost::Message;

use super::Change::{Approach, Lower, Omit, Shorten};
use super::response::SizeLimit;
use super::terrain::{Terrain, search_remedies};
use super::{Error, Limit, Limits, Remedy, Unary, pb, request};
use crate::board::Square;
use crate::solver::Budget;
use crate::solver::path::Length;

pub(super) const DEFAULT_MAX_SQUARES: i32 = 10_000;

/// No square of a route is encoded in fewer bytes.
const LEAST_SQUARE_BYTES: u64 = 6;
/// The memory of one square of a response, with its name, and the work of making it.
const SQUARE_MEMORY: u64 = 96;
const SQUARE_WORK: u64 = 100;

/// Turns the routes of one response into messages, and stops as soon as they are too large.
pub(super) struct RouteWriter<'a> {
    max_squares: u64,
    has_costs: bool,
    pub(super) size: SizeLimit,
    /// The bytes of the routes written so far.
    bytes: u64,
    budget: &'a Budget,
}

impl<'a> RouteWriter<'a> {
    pub(super) fn new(
        max_squares: Option<i32>,
        default: i32,
        terrain: &Terrain<'a>,
    ) -> Result<Self, Error> {
        Ok(Self {
            max_squares: request::count("max_squares", max_squares.unwrap_or(default))?,
            has_costs: terrain.costs.is_some(),
            size: SizeLimit::by_max_squares(max_squares.is_some(), terrain.limits),
            bytes: 0,
            budget: terrain.budget,
        })
    }

    /// How many squares of a route to list, unless they cannot fit.
    pub(super) fn foresee(&self, length: Length) -> Result<u64, Error> {
        let squares = self.max_squares.min(length.moves + 1);
        self.size.check(self.bytes + squares * LEAST_SQUARE_BYTES)?;
        self.budget.foresee_memory(squares * (SQUARE_MEMORY + 3 * size_of::<Square>() as u64))?;
        Ok(squares)
    }

    /// The most squares worth listing when the length is not known yet: one more than can fit.
    pub(super) fn most_squares(&self) -> usize {
        self.max_squares.min(self.size.bytes() / LEAST_SQUARE_BYTES + 1) as usize
    }

    fn squares(&mut self, route: &[Square]) -> Result<Vec<pb::Square>, Error> {
        let mut squares = Vec::new();
        for stretch in route.chunks(1 << 12) {
            self.budget.charge(SQUARE_WORK * stretch.len() as u64)?;
            self.budget.hold(SQUARE_MEMORY * stretch.len() as u64)?;
            squares.extend(stretch.iter().copied().map(pb::Square::from));
            let added = &squares[squares.len() - stretch.len()..];
            self.bytes += added.iter().map(|square| square.encoded_len() as u64 + 2).sum::<u64>();
            self.size.check(self.bytes)?;
        }
        Ok(squares)
    }

    /// The answer for a route and the squares listed of it, or for no route.
    pub(super) fn answer(
        &mut self,
        length: Option<Length>,
        route: &[Square],
    ) -> Result<pb::FindPathResponse, Error> {
        let (moves, cost) = numbers(length, self.has_costs);
        Ok(pb::FindPathResponse {
            reachable: Some(length.is_some()),
            moves,
            cost,
            truncated: Some(length.is_some_and(|length| route.len() as u64 <= length.moves)),
            path: self.squares(route)?,
            ..Default::default()
        })
    }
}

/// The fields for the moves and the cost of a route: -1 for no route, and no cost without costs.
pub(super) fn numbers(length: Option<Length>, has_costs: bool) -> (Option<i64>, Option<i64>) {
    let (moves, cost) = length.map_or((-1, -1), |length| (length.moves as i64, length.cost as i64));
    (Some(moves), has_costs.then_some(cost))
}

fn ends(
    start: Option<&pb::Square>,
    target: Option<&pb::Square>,
    Terrain { board, budget, .. }: &Terrain,
) -> Result<(Square, Square), Error> {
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
        let terrain = Terrain::read(self.board.as_ref(), limits, budget)?;
        let rules = (request::leaper(self.leaper.as_ref())?, self.allow_capture);
        let mut writer = RouteWriter::new(self.max_squares, DEFAULT_MAX_SQUARES, &terrain)?;
        let (start, target) = ends(self.start.as_ref(), self.target.as_ref(), &terrain)?;

        let response = terrain.with_router(rules, Some(start), |router| {
            let Some(mut routes) = router.find(start, target)? else {
                let path_count = if self.count_paths { "0".to_owned() } else { String::new() };
                return Ok(pb::FindPathResponse { path_count, ..writer.answer(None, &[])? });
            };
            let squares = writer.foresee(routes.length())?;
            let path_count = if self.count_paths { routes.count()? } else { String::new() };
            // One route more than can fit is enough to refuse.
            let fitting = writer.size.bytes() / (squares * LEAST_SQUARE_BYTES).max(1) + 1;
            let mut listed =
                routes.list(fitting.min(1 + alternatives) as usize, squares as usize)?.into_iter();
            let first = writer.answer(Some(routes.length()), &listed.next().unwrap_or_default())?;
            let others = listed.map(|route| Ok(pb::Path { squares: writer.squares(&route)? }));
            Ok(pb::FindPathResponse {
                path_count,
                alternatives: others.collect::<Result<_, Error>>()?,
                ..first
            })
        })?;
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
        let terrain = Terrain::read(self.board.as_ref(), limits, budget)?;
        let rules = (request::leaper(self.leaper.as_ref())?, self.allow_capture);
        let mut writer = RouteWriter::new(self.max_squares, 0, &terrain)?;
        budget.foresee(count * 2 * request::SQUARE_WORK)?;
        budget
            .hold(count * (size_of::<pb::FindPathResponse>() + 3 * size_of::<Square>()) as u64)?;

        // Every query is read before any is solved, so that a bad one fails the batch at once.
        // Those that lift the same piece, or none, meet the same attacks.
        let mut groups: BTreeMap<_, (Vec<_>, Vec<_>)> = BTreeMap::new();
        for (index, query) in self.queries.iter().enumerate() {
            let (start, target) = ends(query.start.as_ref(), query.target.as_ref(), &terrain)
                .map_err(|error| error.at(|end| format!("queries[{index}].{end}")))?;
            groups.entry(terrain.lifted(start)).or_default().extend([(index, (start, target))]);
        }
        let mut results = vec![writer.answer(None, &[])?; self.queries.len()];
        for (lifted, (indices, queries)) in groups {
            terrain.with_router(rules, lifted, |router| {
                router.find_each(&queries, writer.most_squares(), |place, route| {
                    writer.foresee(route.length)?;
                    results[indices[place]] = writer.answer(Some(route.length), &route.squares)?;
                    Ok(())
                })
            })?;
        }
        writer.size.admit(pb::BatchFindPathsResponse { results }, budget)
    }
}

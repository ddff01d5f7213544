//! The routes of a response, as messages.

use prost::Message;

use super::request::Reader;
use super::response::{LEAST_SQUARE_BYTES, SQUARE_MEMORY, SizeLimit, square_list};
use super::{Error, pb, request};
use crate::board::Square;
use crate::solver::Budget;
use crate::solver::path::{Length, Routes, Terrain};

pub(super) const DEFAULT_MAX_SQUARES: i32 = 10_000;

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
        terrain: &Terrain,
        Reader { limits, budget }: Reader<'a>,
    ) -> Result<Self, Error> {
        Ok(Self {
            max_squares: request::count("max_squares", max_squares.unwrap_or(default))?,
            has_costs: terrain.rules().costs.is_some(),
            size: SizeLimit::by_max_squares(max_squares.is_some(), limits),
            bytes: 0,
            budget,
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
            squares.extend(square_list(stretch, self.budget)?);
            let added = &squares[squares.len() - stretch.len()..];
            self.bytes += added.iter().map(|square| square.encoded_len() as u64 + 2).sum::<u64>();
            self.size.check(self.bytes)?;
        }
        Ok(squares)
    }

    /// The answer for the first of some routes, or for no route, with their number if that is wanted.
    pub(super) fn first(
        &mut self,
        routes: Option<&mut Routes<'_>>,
        counts: bool,
    ) -> Result<pb::FindPathResponse, Error> {
        self.with_alternatives(routes, counts, 0)
    }

    pub(super) fn with_alternatives(
        &mut self,
        routes: Option<&mut Routes<'_>>,
        counts: bool,
        alternatives: u64,
    ) -> Result<pb::FindPathResponse, Error> {
        let Some(routes) = routes else {
            let path_count = if counts { "0".to_owned() } else { String::new() };
            return Ok(pb::FindPathResponse { path_count, ..self.answer(None, &[])? });
        };
        let squares = self.foresee(routes.length())?;
        let path_count = if counts { routes.count()? } else { String::new() };
        // One route more than can fit is enough to refuse.
        let fitting = self.size.bytes() / (squares * LEAST_SQUARE_BYTES).max(1) + 1;
        let mut listed =
            routes.list(fitting.min(1 + alternatives) as usize, squares as usize)?.into_iter();
        let first = self.answer(Some(routes.length()), &listed.next().unwrap_or_default())?;
        let others = listed.map(|route| Ok(pb::Path { squares: self.squares(&route)? }));
        Ok(pb::FindPathResponse {
            path_count,
            alternatives: others.collect::<Result<_, Error>>()?,
            ..first
        })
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

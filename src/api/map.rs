//! `MapDistances`.

use super::Change::{Approach, Omit, Shrink};
use super::board::search_remedies;
use super::request::Reader;
use super::response::SizeLimit;
use super::{Error, Limit, Limits, Remedy, Unary, pb, request};
use crate::board::{Board, Leaper, Square, Window};
use crate::solver::Budget;

impl Unary for pb::MapDistancesRequest {
    type Response = pb::MapDistancesResponse;

    fn remedies(&self, _: Limit) -> Vec<Remedy> {
        let nearer = Remedy::those([
            (true, Shrink.of("window")),
            (self.window.is_some(), Approach.of("window")),
        ]);
        let others = Remedy::those([(self.count_paths, Omit.of("count_paths"))]);
        search_remedies(self.board.as_ref(), others, nearer)
    }

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let terrain = Reader { limits, budget }.terrain(
            self.board.as_ref(),
            self.leaper.as_ref(),
            self.allow_capture,
        )?;
        let (board, leaper) = (terrain.board(), terrain.rules().leaper);
        let start = request::square("start", self.start.as_ref(), board)?;
        let window =
            request::window(self.window.as_ref(), board)?.or(board.bounds()).ok_or_else(|| {
                Error::invalid("window", "missing; a map of the infinite board needs one")
            })?;

        let size = SizeLimit::by_window(self.window.is_some(), limits);
        // A count takes at least three bytes, and a cost one.
        let more = 3 * u64::from(self.count_paths) + u64::from(terrain.rules().costs.is_some());
        size.check(
            least_map_bytes(board, leaper, start, window)
                .saturating_add(window.area().saturating_mul(more)),
        )?;
        let map = terrain.map(start, window, self.count_paths, budget)?;
        let digits: usize = map.counts.iter().map(|count| 56 + count.len()).sum();
        budget.hold((8 * (map.moves.len() + map.costs.len()) + digits) as u64)?;
        budget.charge(4 * window.area())?;
        let response = pb::MapDistancesResponse {
            window: Some(window.into()),
            moves: map.moves,
            path_counts: map.counts,
            costs: map.costs,
        };
        size.admit(response, budget)
    }
}

/// A distance takes a byte for each seven bits, and -1 takes one. Without a search, more than that is
/// known only of a knight on a board where it can reach every square.
fn least_map_bytes(board: &Board, leaper: Leaper, start: Square, window: Window) -> u64 {
    let is_connected =
        board.is_open() && board.bounds().is_none_or(|bounds| bounds.short_side() > 3);
    if leaper != Leaper::KNIGHT || !is_connected {
        return window.area();
    }
    let beyond = |moves: u64| {
        window.area() - window.overlap(Window::around(start, 2 * moves)).map_or(0, Window::area)
    };
    (1..9).map(|bytes| beyond((1 << (7 * bytes - 1)) - 1)).fold(window.area(), u64::saturating_add)
}

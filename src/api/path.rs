//! `FindPath`, `BatchFindPaths` and `MapDistances`.

use prost::Message;

use super::response::SizeLimit;
use super::{Error, Limit, Limits, Unary, pb, request};
use crate::board::{Board, Leaper, Square, Window};
use crate::solver::{Budget, path};

const DEFAULT_MAX_SQUARES: u64 = 10_000;

/// No square of a route is encoded in fewer bytes.
const LEAST_SQUARE_BYTES: u64 = 6;
/// The memory of one square of a response, with its name, and the work of making it.
const SQUARE_MEMORY: u64 = 96;
const SQUARE_WORK: u64 = 100;

/// What the queries of one request share.
struct Finder<'a> {
    board: Board,
    leaper: Leaper,
    allow_capture: bool,
    max_squares: u64,
    max_routes: u64,
    count_paths: bool,
    size: SizeLimit,
    /// The bytes of the routes listed so far.
    bytes: u64,
    budget: &'a Budget,
}

impl Finder<'_> {
    fn ends(
        &self,
        start: Option<&pb::Square>,
        target: Option<&pb::Square>,
    ) -> Result<(Square, Square), Error> {
        self.budget.charge(2 * request::SQUARE_WORK)?;
        Ok((
            request::square("start", start, &self.board)?,
            request::square("target", target, &self.board)?,
        ))
    }

    fn find(&mut self, (start, target): (Square, Square)) -> Result<pb::FindPathResponse, Error> {
        let find = if self.allow_capture { path::find_capture } else { path::find };
        let Some(mut routes) = find(&self.board, self.leaper, start, target, self.budget)? else {
            let path_count = if self.count_paths { "0".to_owned() } else { String::new() };
            return Ok(pb::FindPathResponse {
                reachable: Some(false),
                moves: Some(-1),
                truncated: Some(false),
                path_count,
                ..Default::default()
            });
        };
        let length = self.max_squares.min(routes.moves() + 1);
        self.size.check(self.bytes + length * LEAST_SQUARE_BYTES)?;
        self.budget.foresee_memory(length * (SQUARE_MEMORY + 3 * size_of::<Square>() as u64))?;
        let path_count = if self.count_paths { routes.count()? } else { String::new() };

        // One route more than can fit is enough to refuse.
        let fitting = self.size.bytes() / (length * LEAST_SQUARE_BYTES).max(1) + 1;
        let mut listed = Vec::new();
        for route in routes.list(self.max_routes.min(fitting) as usize, length as usize)? {
            let mut squares = Vec::new();
            for stretch in route.chunks(1 << 12) {
                self.budget.charge(SQUARE_WORK * stretch.len() as u64)?;
                self.budget.hold(SQUARE_MEMORY * stretch.len() as u64)?;
                squares.extend(stretch.iter().copied().map(pb::Square::from));
                self.bytes += squares[squares.len() - stretch.len()..]
                    .iter()
                    .map(|square| square.encoded_len() as u64 + 2)
                    .sum::<u64>();
                self.size.check(self.bytes)?;
            }
            listed.push(squares);
        }
        let mut listed = listed.into_iter();
        Ok(pb::FindPathResponse {
            reachable: Some(true),
            moves: Some(routes.moves().cast_signed()),
            path: listed.next().unwrap_or_default(),
            truncated: Some(length <= routes.moves()),
            path_count,
            alternatives: listed.map(|squares| pb::Path { squares }).collect(),
        })
    }
}

impl Unary for pb::FindPathRequest {
    type Response = pb::FindPathResponse;

    fn ways_out(&self) -> Vec<(bool, &'static str)> {
        vec![
            (self.count_paths, "ask without count_paths"),
            (self.max_alternatives > 0, "lower max_alternatives"),
            (self.max_squares.is_some_and(|most| most > 10_000), "lower max_squares"),
            (true, "choose a nearer target"),
        ]
    }

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let alternatives = request::count("max_alternatives", self.max_alternatives)?;
        limits.check(Limit::Alternatives, "max_alternatives", alternatives)?;
        let mut finder = Finder {
            board: request::board(self.board.as_ref(), limits, budget)?,
            leaper: request::leaper(self.leaper.as_ref())?,
            allow_capture: self.allow_capture,
            max_squares: self
                .max_squares
                .map_or(Ok(DEFAULT_MAX_SQUARES), |most| request::count("max_squares", most))?,
            max_routes: 1 + alternatives,
            count_paths: self.count_paths,
            size: SizeLimit::new("max_squares", self.max_squares.is_some(), limits),
            bytes: 0,
            budget,
        };
        let response = finder.find(finder.ends(self.start.as_ref(), self.target.as_ref())?)?;
        finder.size.admit(response, budget)
    }
}

impl Unary for pb::BatchFindPathsRequest {
    type Response = pb::BatchFindPathsResponse;

    fn ways_out(&self) -> Vec<(bool, &'static str)> {
        vec![
            (self.queries.len() > 1, "send fewer queries"),
            (self.max_squares() > 0, "lower max_squares"),
            (true, "choose nearer targets"),
        ]
    }

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let count = self.queries.len() as u64;
        limits.check(Limit::Queries, "queries", count)?;
        let mut finder = Finder {
            board: request::board(self.board.as_ref(), limits, budget)?,
            leaper: request::leaper(self.leaper.as_ref())?,
            allow_capture: self.allow_capture,
            max_squares: request::count("max_squares", self.max_squares())?,
            max_routes: 1,
            count_paths: false,
            size: SizeLimit::new("max_squares", self.max_squares.is_some(), limits),
            bytes: 0,
            budget,
        };
        budget.foresee(count * 2 * request::SQUARE_WORK)?;
        budget
            .hold(count * (size_of::<pb::FindPathResponse>() + 2 * size_of::<Square>()) as u64)?;
        // Every query is read before any is solved, so that a bad one fails the batch at once.
        let read = |(index, query): (usize, &pb::Query)| {
            finder
                .ends(query.start.as_ref(), query.target.as_ref())
                .map_err(|error| error.within(format_args!("queries[{index}]")))
        };
        let queries: Vec<_> =
            self.queries.iter().enumerate().map(read).collect::<Result<_, _>>()?;
        let results =
            queries.into_iter().map(|ends| finder.find(ends)).collect::<Result<_, _>>()?;
        finder.size.admit(pb::BatchFindPathsResponse { results }, budget)
    }
}

impl Unary for pb::MapDistancesRequest {
    type Response = pb::MapDistancesResponse;

    fn ways_out(&self) -> Vec<(bool, &'static str)> {
        vec![(true, "choose a window that is smaller or nearer the start")]
    }

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let board = request::board(self.board.as_ref(), limits, budget)?;
        let leaper = request::leaper(self.leaper.as_ref())?;
        let start = request::square("start", self.start.as_ref(), &board)?;
        let window =
            request::window(self.window.as_ref(), &board)?.or(board.bounds()).ok_or_else(|| {
                Error::invalid("window", "missing; a map of the infinite board needs one")
            })?;

        let size = SizeLimit::new("window", self.window.is_some(), limits);
        size.check(least_map_bytes(&board, leaper, start, window))?;
        let moves = path::map(&board, leaper, start, window, budget)?.into_table();
        budget.hold(8 * window.area())?;
        budget.charge(4 * window.area())?;
        size.admit(pb::MapDistancesResponse { window: Some(window.into()), moves }, budget)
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

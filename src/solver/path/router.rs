//! The rules under which routes are found, and the route between two squares.

use super::choice;
use super::context::SearchContext;
use super::dijkstra::ShortestPaths;
use super::distance_map::NO_ROUTE;
use super::length::Length;
use super::routes::Routes;
use crate::board::{Board, Costs, Leaper, Square, Threats, Window};
use crate::solver::{Budget, Error};

/// Answers questions about routes on one board, with costs, captures or attacked squares if asked.
///
/// ```
/// use knight_service::board::{Colour, Leaper, Position};
/// use knight_service::solver::{Budget, path::Router};
///
/// // Take the black queen without stepping on a square that she attacks.
/// let (start, queen, budget) = ("G1".parse()?, "D5".parse()?, Budget::default());
/// let threats = Position::from_fen("8/8/8/3q4/8/8/8/6N1")?.threats(Colour::Black, Some(start))?;
/// let router = Router::avoiding(&threats, Leaper::KNIGHT, &budget).with_captures(true);
/// assert_eq!(router.find(start, queen)?.map(|routes| routes.moves()), Some(3));
/// # Ok::<(), knight_service::solver::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Router<'a> {
    pub(super) board: &'a Board,
    pub(super) leaper: Leaper,
    pub(super) costs: Option<&'a Costs>,
    pub(super) threats: Option<&'a Threats>,
    pub(super) allows_captures: bool,
    pub(super) budget: &'a Budget,
}

impl<'a> Router<'a> {
    /// A router with no costs and no captures.
    #[must_use]
    pub fn new(board: &'a Board, leaper: Leaper, budget: &'a Budget) -> Self {
        Self { board, leaper, costs: None, threats: None, allows_captures: false, budget }
    }

    /// A router that keeps off attacked squares. The threats must be those for the routes' start.
    #[must_use]
    pub fn avoiding(threats: &'a Threats, leaper: Leaper, budget: &'a Budget) -> Self {
        Self { threats: Some(threats), ..Self::new(threats.board(), leaper, budget) }
    }

    /// Makes a best route the cheapest, and among those the shortest.
    ///
    /// # Errors
    /// If the costs are for a board of another shape.
    pub fn with_costs(self, costs: &'a Costs) -> Result<Self, Error> {
        costs.check(self.board)?;
        Ok(Self { costs: Some(costs), ..self })
    }

    /// Sets whether the last move may land on a blocked square. Among threats, it may then take
    /// only an undefended piece of the attacking side.
    #[must_use]
    pub fn with_captures(self, allows_captures: bool) -> Self {
        Self { allows_captures, ..self }
    }

    /// The best routes from `start` to `target`, if there are any.
    ///
    /// # Errors
    /// If a square is off the board, or the budget runs out.
    pub fn find(&self, start: Square, target: Square) -> Result<Option<Routes<'a>>, Error> {
        self.board.check(start)?;
        self.board.check(target)?;
        if !self.may_end(start, target) {
            return Ok(None);
        }
        // Measured from the target, so that each step of a route can see which moves get closer.
        let context = SearchContext::new(self.board, self.leaper, target, start, self.budget);
        if let Some(bounds) = self.costs.and(self.board.bounds()) {
            let paths = self.search(bounds, target, Some(start))?;
            let length = paths.back_from(start);
            return Ok(length.map(|length| Routes {
                context,
                oracle: Box::new(paths),
                length,
                has_costs: true,
            }));
        }
        let mut distance = [NO_ROUTE];
        let oracle = choice::measure(context, Window::around(start, 0), &mut distance)?;
        let length = u64::try_from(distance[0]).ok().map(Length::of_moves);
        Ok(length.map(|length| Routes { context, oracle, length, has_costs: false }))
    }

    /// Whether a route from `start` may end on a square of the board.
    pub(super) fn may_end(&self, start: Square, target: Square) -> bool {
        let is_undefended =
            |threats: &Threats| threats.holds_attacker(target) && !threats.is_attacked(target);
        target == start
            || self.board.is_free(target)
            || self.allows_captures && self.threats.is_none_or(is_undefended)
    }

    /// The cost of landing on a square.
    pub(super) fn cost(&self, square: Square) -> u64 {
        self.costs.and_then(|costs| costs.get(square)).map_or(0, u64::from)
    }

    pub(super) fn search(
        &self,
        window: Window,
        root: Square,
        goal: Option<Square>,
    ) -> Result<ShortestPaths<'a>, Error> {
        ShortestPaths::new(self.board, self.leaper, self.costs, window, (root, goal), self.budget)
    }

    /// The part of the board that no route of so many moves from `root` leaves. Its size is capped
    /// far above what any search can hold.
    pub(super) fn within_reach(&self, root: Square, moves: u64) -> Window {
        self.board.clip(Window::around(root, self.leaper.reach(moves).min(1 << 40)))
    }
}

//! The rules under which routes are found, and the route between two squares.

use std::rc::Rc;

use super::choice;
use super::context::SearchContext;
use super::dijkstra::ShortestPaths;
use super::distance_map::NO_ROUTE;
use super::length::Length;
use super::routes::Routes;
use super::rules::{Captures, Rules, Setting};
use super::states::{States, check_states};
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
    pub(super) setting: Setting<'a>,
    pub(super) budget: &'a Budget,
}

impl<'a> Router<'a> {
    /// A router with no costs and no captures.
    #[must_use]
    pub fn new(board: &'a Board, leaper: Leaper, budget: &'a Budget) -> Self {
        let setting =
            Setting { board, leaper, costs: None, threats: None, captures: Captures::None };
        Self { setting, budget }
    }

    /// A router that keeps off attacked squares. The threats must be those for the routes' start.
    #[must_use]
    pub fn avoiding(threats: &'a Threats, leaper: Leaper, budget: &'a Budget) -> Self {
        let mut router = Self::new(threats.board(), leaper, budget);
        router.setting.threats = Some(threats);
        router
    }

    /// Like [`avoiding`](Self::avoiding), but any move may take an undefended piece of the attacking
    /// side. That ends the piece's attacks and opens the lines through its square. The start may be
    /// attacked, but a later landing on it must be safe. Each such piece doubles the work.
    ///
    /// For captures without attacks, use [`Position::board_without`](crate::board::Position::board_without).
    #[must_use]
    pub fn capturing(threats: &'a Threats, leaper: Leaper, budget: &'a Budget) -> Self {
        let mut router = Self::avoiding(threats, leaper, budget);
        router.setting.captures = Captures::Attackers;
        router
    }

    /// Makes a best route the cheapest, and among those the shortest.
    ///
    /// # Errors
    /// If the costs are for a board of another shape.
    pub fn with_costs(mut self, costs: &'a Costs) -> Result<Self, Error> {
        costs.check(self.setting.board)?;
        self.setting.costs = Some(costs);
        Ok(self)
    }

    /// Sets whether the last move may land on a blocked square. Among threats, it may then take
    /// only an undefended piece of the attacking side. It leaves a [capturing](Self::capturing) router
    /// as it is.
    #[must_use]
    pub fn with_captures(mut self, allows_captures: bool) -> Self {
        if self.setting.captures != Captures::Attackers {
            self.setting.captures =
                if allows_captures { Captures::Targets } else { Captures::None };
        }
        self
    }

    /// The best routes from `start` to `target`, if there are any.
    ///
    /// # Errors
    /// If a square is off the board, or the budget runs out.
    pub fn find(&self, start: Square, target: Square) -> Result<Option<Routes<'a>>, Error> {
        let Setting { board, costs, .. } = self.setting;
        board.check(start)?;
        board.check(target)?;
        if self.setting.changing_threats().is_some() {
            return self.by_states(start, &[target], u64::MAX);
        }
        if !self.setting.may_end(start, target) {
            return Ok(None);
        }
        // Measured from the target, so that each step of a route can see which moves get closer.
        let context = self.context(target, start);
        if let Some(bounds) = costs.and(board.bounds()) {
            let oracle = Box::new(self.search(bounds, target, Some(start))?);
            let length = oracle.back_from(start);
            return Ok(length.map(|length| Routes { context, oracle, length, is_plain: false }));
        }
        let mut distance = [NO_ROUTE];
        let oracle = choice::measure(context, Window::around(start, 0), &mut distance)?;
        let length = u64::try_from(distance[0]).ok().map(Length::of_moves);
        Ok(length.map(|length| Routes { context, oracle, length, is_plain: true }))
    }

    /// The best routes through some targets, which are known to take at most so many moves.
    pub(super) fn by_states(
        &self,
        start: Square,
        targets: &[Square],
        moves: u64,
    ) -> Result<Option<Routes<'a>>, Error> {
        let (rules, window) = (self.rules(start, targets)?, self.within_reach(start, moves));
        check_states(window, self.setting.marked(targets).len(), self.budget)?;
        if targets.iter().any(|&target| rules.is_closed(target)) {
            return Ok(None);
        }
        let found = States::finish(&rules, window, rules.beginning(), self.budget)?;
        let Some((length, states)) = found else { return Ok(None) };
        let (context, oracle) = (self.context(start, start), Box::new(states));
        Ok(Some(Routes { context, oracle, length, is_plain: false }))
    }

    pub(super) fn context(&self, root: Square, start: Square) -> SearchContext<'a> {
        SearchContext::new(self.setting.board, self.setting.leaper, root, start, self.budget)
    }

    /// The rules of a game. If captures change the attacks, its states must fit the budget.
    pub(super) fn rules(&self, start: Square, targets: &[Square]) -> Result<Rc<Rules<'a>>, Error> {
        if self.setting.changing_threats().is_some() {
            let marks = self.setting.marked(targets).len();
            check_states(self.within_reach(start, u64::MAX), marks, self.budget)?;
        }
        Ok(Rc::new(Rules::new(self.setting, start, targets, self.budget)?))
    }

    /// A router with the same costs on another board, where nothing is attacked or taken.
    pub(super) fn on(&self, board: &'a Board) -> Self {
        Self {
            setting: Setting { board, threats: None, captures: Captures::None, ..self.setting },
            ..*self
        }
    }

    pub(super) fn search(
        &self,
        window: Window,
        root: Square,
        goal: Option<Square>,
    ) -> Result<ShortestPaths<'a>, Error> {
        let Setting { board, leaper, costs, .. } = self.setting;
        ShortestPaths::new(board, leaper, costs, window, (root, goal), self.budget)
    }

    /// The part of the board that no route of so many moves from `root` leaves. Its size is capped
    /// far above what any search can hold.
    pub(super) fn within_reach(&self, root: Square, moves: u64) -> Window {
        self.setting.board.clip(Window::around(root, self.setting.leaper.reach(moves).min(1 << 40)))
    }
}

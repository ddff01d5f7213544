//! Judging a route that someone else chose.

use super::length::Length;
use super::router::Router;
use crate::board::{Square, Threats};
use crate::solver::Error;

/// Why a move is illegal. If several reasons apply, the first in this list is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MoveFault {
    /// The leaper does not move that way.
    NotAJump,
    /// It lands off the board.
    OffTheBoard,
    /// It lands on a blocked square, or on a piece that it may not take.
    Blocked,
    /// It lands on an attacked square, as when it takes a defended piece.
    Attacked,
}

/// What is right and wrong with a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Judgement {
    /// The route as far as it is legal.
    pub legal: Length,
    /// What is wrong with the move after that, unless the whole route is legal.
    pub fault: Option<MoveFault>,
    /// A best route between its ends, if there is one.
    pub best: Option<Length>,
}

impl Judgement {
    /// Whether the route is legal and none between its ends is better.
    #[must_use]
    pub fn is_optimal(&self) -> bool {
        self.fault.is_none() && self.best == Some(self.legal)
    }
}

impl Router<'_> {
    /// Judges a route, whose first square is its start.
    ///
    /// # Errors
    /// If the route is empty or starts off the board, or the budget runs out.
    ///
    /// ```
    /// use knight_service::board::{Board, Leaper};
    /// use knight_service::solver::Budget;
    /// use knight_service::solver::path::{MoveFault, Router};
    ///
    /// let (board, budget) = (Board::default(), Budget::default());
    /// let judged = Router::new(&board, Leaper::KNIGHT, &budget).check(&["A1".parse()?, "B3".parse()?, "B5".parse()?])?;
    /// assert_eq!((judged.legal.moves, judged.fault), (1, Some(MoveFault::NotAJump)));
    /// # Ok::<(), knight_service::solver::Error>(())
    /// ```
    pub fn check(&self, route: &[Square]) -> Result<Judgement, Error> {
        let (Some(&start), Some(&end)) = (route.first(), route.last()) else {
            return Err(Error::EmptyRoute);
        };
        self.board.check(start)?;
        self.budget.charge(100 * route.len() as u64)?;
        let (mut legal, mut fault) = (Length::default(), None);
        for (number, &[from, to]) in (2..).zip(route.array_windows()) {
            fault = self.fault(start, from, to, number == route.len());
            if fault.is_some() {
                break;
            }
            legal = legal + Length { cost: self.cost(to), moves: 1 };
        }
        let best = if self.board.contains(end) { self.find(start, end)? } else { None };
        Ok(Judgement { legal, fault, best: best.map(|routes| routes.length()) })
    }

    fn fault(&self, start: Square, from: Square, to: Square, is_last: bool) -> Option<MoveFault> {
        let (rows, columns) = (from.row.abs_diff(to.row), from.column.abs_diff(to.column));
        let (a, b) = self.leaper.legs();
        // Whether nothing but an attack keeps the knight off the square.
        let is_only_attacked = |threats: &Threats| {
            threats.is_empty(to) || is_last && self.allows_captures && threats.holds_attacker(to)
        };
        if (rows.max(columns), rows.min(columns)) != (a as u64, b as u64) {
            Some(MoveFault::NotAJump)
        } else if !self.board.contains(to) {
            Some(MoveFault::OffTheBoard)
        } else if self.with_captures(is_last && self.allows_captures).may_end(start, to) {
            None
        } else if self.threats.is_some_and(is_only_attacked) {
            Some(MoveFault::Attacked)
        } else {
            Some(MoveFault::Blocked)
        }
    }
}

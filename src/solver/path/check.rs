//! Judging a route that someone else chose, and hinting at its next move.

use super::context::DistanceOracle;
use super::held_karp::HeldKarp;
use super::length::Length;
use super::router::Router;
use super::rules::{MoveFault, Rules, State};
use super::states::States;
use crate::board::Square;
use crate::solver::Error;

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

/// An attempt to visit some targets, and how it can go on after its legal moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// The attempt as far as it is legal.
    pub legal: Length,
    /// What is wrong with the move after that, unless the whole attempt is legal.
    pub fault: Option<MoveFault>,
    /// A best route from the start through all the targets, if there is one.
    pub best: Option<Length>,
    /// A best way to finish, if there is one. It has no moves once every target has been visited.
    pub rest: Option<Length>,
    /// Where each legal next move lands, in the order of [`Leaper::moves`](crate::board::Leaper::moves).
    pub next: Vec<Square>,
    /// Those of them that begin a best way to finish.
    pub best_next: Vec<Square>,
}

impl Attempt {
    /// Whether the legal moves have visited every target.
    #[must_use]
    pub fn is_solved(&self) -> bool {
        self.rest == Some(Length::default())
    }

    /// Whether it is legal and solved, and no solution is better.
    #[must_use]
    pub fn is_optimal(&self) -> bool {
        self.fault.is_none() && self.is_solved() && self.best == Some(self.legal)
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
        self.setting.board.check(start)?;
        // Only the last move has a target, so only it can take what blocks one.
        let (before, last) = (self.rules(start, &[])?, self.rules(start, &[end])?);
        let (legal, fault, _) = self.play(route, &before, &last)?;
        let best = if self.setting.board.contains(end) { self.find(start, end)? } else { None };
        Ok(Judgement { legal, fault, best: best.map(|routes| routes.length()) })
    }

    /// Judges an attempt at the puzzle that [`visit`](Self::visit) solves from the route's first
    /// square. One call is one turn of a game, and a route of one square asks for the first hint.
    ///
    /// # Errors
    /// If the route is empty, or as for [`visit`](Self::visit).
    ///
    /// ```
    /// use knight_service::board::{Colour, Leaper, Position};
    /// use knight_service::solver::{Budget, path::Router};
    ///
    /// // Take all four black pieces, and never stand where one of them attacks.
    /// let (start, budget) = ("F4".parse()?, Budget::default());
    /// let threats = Position::from_fen("8/3b4/2p2q2/8/3p1N2/8/8/8")?.threats(Colour::Black, Some(start))?;
    /// let pieces = ["D7".parse()?, "C6".parse()?, "F6".parse()?, "D4".parse()?];
    /// let attempt = Router::capturing(&threats, Leaper::KNIGHT, &budget).check_attempt(&[start], &pieces)?;
    /// assert_eq!((attempt.rest.map(|rest| rest.moves), attempt.best_next), (Some(6), vec!["H5".parse()?]));
    /// # Ok::<(), knight_service::solver::Error>(())
    /// ```
    pub fn check_attempt(&self, route: &[Square], targets: &[Square]) -> Result<Attempt, Error> {
        let &start = route.first().ok_or(Error::EmptyRoute)?;
        self.check_targets(start, targets)?;
        let is_fixed = self.setting.changing_threats().is_none();
        let board = is_fixed.then(|| self.board_for(start, targets)).transpose()?;
        let rules = self.rules(start, targets)?;
        let (legal, fault, here) = self.play(route, &rules, &rules)?;
        let mut next = rules.next(here);
        let squares = |states: &[State]| states.iter().map(|state| state.square).collect();
        let mut attempt = Attempt {
            legal,
            fault,
            best: None,
            rest: None,
            next: squares(&next),
            best_next: Vec::new(),
        };

        if let Some(board) = board {
            let router = self.on(&board);
            if router.lengths(start, targets)?.is_none() {
                return Ok(attempt);
            }
            let Some(table) = HeldKarp::new(router, targets)? else { return Ok(attempt) };
            let rest = |state: State| {
                let is_left = |&index: &usize| state.marks & rules.mark(targets[index]) == 0;
                table.length(
                    state.square,
                    (0..targets.len()).filter(is_left).map(|index| 1 << index).sum(),
                )
            };
            (attempt.best, attempt.rest) = (rest(rules.beginning())?, rest(here)?);
            for state in next {
                if rest(state)?.map(|rest| self.setting.move_onto(state.square) + rest)
                    == attempt.rest
                {
                    attempt.best_next.push(state.square);
                }
            }
        } else {
            let finish = |from| {
                States::finish(&rules, self.within_reach(start, u64::MAX), from, self.budget)
            };
            if let Some((rest, routes)) = finish(here)? {
                next.retain(|&state| routes.is_best(here, state));
                (attempt.rest, attempt.best_next) = (Some(rest), squares(&next));
            }
            let is_first_turn = here == rules.beginning();
            attempt.best = if is_first_turn {
                attempt.rest
            } else {
                finish(rules.beginning())?.map(|best| best.0)
            };
        }
        Ok(attempt)
    }

    /// Plays the moves as far as they are legal. The last may have other targets than those before it.
    fn play(
        &self,
        route: &[Square],
        before: &Rules<'_>,
        last: &Rules<'_>,
    ) -> Result<(Length, Option<MoveFault>, State), Error> {
        self.budget.charge(100 * route.len() as u64)?;
        let (mut legal, mut here) = (Length::default(), before.beginning());
        for (number, &to) in (2..).zip(&route[1..]) {
            match (if number == route.len() { last } else { before }).play(here, to) {
                Ok(next) => (legal, here) = (legal + self.setting.move_onto(to), next),
                Err(fault) => return Ok((legal, Some(fault), here)),
            }
        }
        Ok((legal, None, here))
    }
}

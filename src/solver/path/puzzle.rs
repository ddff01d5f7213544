//! The one checked form of a question about a route.

use std::borrow::Cow;
use std::fmt;

use super::goal::Goal;
use super::referee::{Referee, Turn};
use super::router::Router;
use super::terrain::{Captures, Terrain};
use crate::board::{Board, Square};
use crate::solver::{Budget, Error};

/// A [`Terrain`] with a start and a [`Goal`]. It [solves](Self::solve) itself, [judges](Self::judge) an
/// attempt and [describes](Self::describe) the position after it, all by the same rules:
///
/// 1. The piece on the start is lifted, and the start is not blocked.
/// 2. A move may take what the terrain's [`Captures`] allow, which is then gone.
/// 3. A move never lands on a square that is attacked once the move is made.
///
/// ```
/// use knight_service::board::{Colour, Position};
/// use knight_service::solver::Budget;
/// use knight_service::solver::path::{Captures, Goal, Puzzle, Rules, Terrain};
///
/// // Take the black queen and go on to B8, without landing on a square that she attacks.
/// let rules = Rules { attacked_by: Some(Colour::Black), captures: Captures::Targets, ..Rules::default() };
/// let terrain = Terrain::new(Position::from_fen("8/8/8/3q4/8/8/8/6N1")?, rules)?;
/// let (goal, budget) = (Goal::InOrder(vec!["D5".parse()?, "B8".parse()?]), Budget::default());
/// let puzzle = Puzzle::new(&terrain, "G1".parse()?, goal, &budget)?;
///
/// let route = puzzle.solve()?.unwrap().first(100)?;
/// assert_eq!(route.len(), 7);
/// assert!(puzzle.judge(&route[1..])?.is_optimal());
/// assert_eq!(puzzle.describe(&route[1..4])?.position.to_string(), "8/8/8/3N4/8/8/8/8");
/// # Ok::<(), knight_service::solver::Error>(())
/// ```
pub struct Puzzle<'a> {
    pub(super) referee: Referee<'a>,
    pub(super) beginning: Turn,
    /// The referee's board at the beginning.
    pub(super) board: Cow<'a, Board>,
}

/// The ways to solve a puzzle. The solver and the judge take the same one.
pub(super) enum Plan<'p> {
    /// One fast search for each target, since nothing changes between one and the next.
    Legs(&'p [Square]),
    /// The fast searches between the targets, and then the best order.
    HeldKarp(&'p [Square]),
    /// The search over states, since the choice of captures changes the attacks.
    States,
    Tour,
}

impl<'a> Puzzle<'a> {
    /// All that the puzzle does is charged to `budget`.
    ///
    /// # Errors
    /// If a square is off the board, the goal does not suit the terrain or has no target, the attacks
    /// [cannot be found](crate::board::Position::threats), or the budget runs out.
    pub fn new(
        terrain: &'a Terrain,
        start: Square,
        goal: Goal,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        let referee = Referee::new(terrain, Some(start), goal, budget)?;
        let beginning = referee.turn(start, &[]);
        Ok(Self { board: referee.board(&beginning.progress)?, referee, beginning })
    }

    pub(super) fn plan(&self) -> Plan<'_> {
        let terrain = self.referee.terrain;
        let rules = terrain.rules();
        match &self.referee.goal {
            Goal::Tour(_) => Plan::Tour,
            _ if terrain.has_capturable_attackers() => Plan::States,
            Goal::AnyOrder(targets) if targets.len() > 1 => {
                if rules.attacked_by.is_some() && rules.captures == Captures::Targets {
                    Plan::States
                } else {
                    Plan::HeldKarp(targets)
                }
            }
            goal => Plan::Legs(goal.targets()),
        }
    }

    pub(super) fn router<'r>(&'r self, board: &'r Board) -> Router<'r> {
        Router::on(board, self.referee.terrain, self.referee.budget)
    }
}

impl fmt::Debug for Puzzle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (start, goal) = (&self.beginning.square, &self.referee.goal);
        f.debug_struct("Puzzle").field("start", start).field("goal", goal).finish_non_exhaustive()
    }
}

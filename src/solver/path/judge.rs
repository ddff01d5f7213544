//! Judging the moves that someone else chose, and hinting at the next one.

use super::goal::Goal;
use super::guide::Guide;
use super::length::Length;
use super::puzzle::Puzzle;
use super::referee::{LANDING_WORK, MoveFault, Turn};
use crate::board::Square;
use crate::solver::Error;

/// What is right and wrong with an attempt, and how it can go on after its legal moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Judgement {
    /// The attempt as far as it is legal.
    pub legal: Length,
    /// What is wrong with the move after that, unless the whole attempt is legal.
    pub fault: Option<MoveFault>,
    /// A best solution, if there is one. Without a goal, a best route between the attempt's ends.
    pub best: Option<Length>,
    /// The most moves that the attempt shares, from its start, with some best solution. The move after
    /// those is the first mistake. Without a goal it is 0.
    pub good_moves: u64,
    /// A best way to finish, if there is one. Without a goal, a legal attempt is finished.
    pub rest: Option<Length>,
    /// Where each legal next move lands, in the order of [`Leaper::moves`](crate::board::Leaper::moves).
    pub next: Vec<Square>,
    /// Those of them that begin a best way to finish.
    pub best_next: Vec<Square>,
}

impl Judgement {
    /// Whether the legal moves have met the goal.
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

impl<'a> Puzzle<'a> {
    /// Judges an attempt, given where each of its moves lands. One call is one turn of a game, and with no
    /// moves it gives the first hint.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    ///
    /// ```
    /// use knight_service::board::Board;
    /// use knight_service::solver::Budget;
    /// use knight_service::solver::path::{Goal, MoveFault, Puzzle, Rules, Terrain};
    ///
    /// let (terrain, budget) = (Terrain::new(Board::default(), Rules::default())?, Budget::default());
    /// let puzzle = Puzzle::new(&terrain, "A1".parse()?, Goal::target("C5".parse()?), &budget)?;
    /// let judged = puzzle.judge(&["B3".parse()?, "B5".parse()?])?;
    /// assert_eq!((judged.legal.moves, judged.fault), (1, Some(MoveFault::NotAJump)));
    /// assert_eq!(judged.best_next, ["C5".parse()?]);
    /// # Ok::<(), knight_service::solver::Error>(())
    /// ```
    pub fn judge(&self, moves: &[Square]) -> Result<Judgement, Error> {
        let to_end = self.to_end(moves)?;
        let (mut judged, here) = to_end.as_ref().unwrap_or(self).play(moves, to_end.is_some())?;
        if self.referee.goal == Goal::None {
            let best = to_end.as_ref().map(Self::solve).transpose()?.flatten();
            judged.best = best.map(|routes| routes.length());
            judged.rest = judged.fault.is_none().then(Length::default);
            return Ok(judged);
        }

        let mut guide = Guide::new(self)?;
        judged.rest = guide.finish(&here)?;
        for &square in &judged.next {
            let mut after = Turn { square, ..here.clone() };
            self.referee.land(&mut after.progress, square);
            if guide.is_best(&after, self.referee.terrain.move_onto(square))? {
                judged.best_next.push(square);
            }
        }
        judged.best =
            if here == self.beginning { judged.rest } else { guide.finish(&self.beginning)? };
        judged.good_moves =
            if judged.best.is_some() && judged.rest.map(|it| judged.legal + it) == judged.best {
                judged.legal.moves
            } else {
                self.good_moves(&mut guide, &moves[..judged.legal.moves as usize])?
            };
        Ok(judged)
    }

    /// The puzzle by which moves are judged if this one has no goal, unless they end off the board.
    pub(super) fn to_end(&self, moves: &[Square]) -> Result<Option<Puzzle<'a>>, Error> {
        let (referee, start) = (&self.referee, self.beginning.square);
        let end = moves.last().copied().unwrap_or(start);
        let applies = referee.goal == Goal::None && referee.terrain.board().contains(end);
        applies
            .then(|| Puzzle::new(referee.terrain, start, Goal::target(end), referee.budget))
            .transpose()
    }

    /// Plays the moves as far as they are legal. If `is_last_target`, only the last one has a target.
    pub(super) fn play(
        &self,
        moves: &[Square],
        is_last_target: bool,
    ) -> Result<(Judgement, Turn), Error> {
        let (referee, terrain) = (&self.referee, self.referee.terrain);
        let leaper = terrain.rules().leaper;
        referee.budget.charge(2 * LANDING_WORK * (moves.len() as u64 + 8))?;
        let (mut legal, mut fault, mut here) = (Length::default(), None, self.beginning.clone());
        for (number, &to) in (1..).zip(moves) {
            let is_target = || {
                (!is_last_target || number == moves.len()) && referee.is_target(&here.progress, to)
            };
            fault = if leaper.joins(here.square, to) {
                referee.fault_as(&here.progress, to, is_target)
            } else {
                Some(MoveFault::NotAJump)
            };
            if fault.is_some() {
                break;
            }
            referee.land(&mut here.progress, to);
            (legal, here.square) = (legal + terrain.move_onto(to), to);
        }
        let jumps = leaper.move_list();
        let next = jumps.iter().map(|&step| here.square + step);
        let next = next.filter(|&to| referee.fault(&here.progress, to).is_none()).collect();
        let (best, good_moves, rest, best_next) = Default::default();
        Ok((Judgement { legal, fault, best, good_moves, rest, next, best_next }, here))
    }

    /// Finds by bisection how many of some legal moves a best solution shares, given that it is not all.
    /// The guide was last asked about the beginning.
    fn good_moves(&self, guide: &mut Guide<'_>, moves: &[Square]) -> Result<u64, Error> {
        let (mut good, mut bad) = (0, moves.len());
        while good + 1 < bad {
            let some = &moves[..good.midpoint(bad)];
            self.referee.budget.charge(LANDING_WORK * some.len() as u64)?;
            let length = some.iter().map(|&to| self.referee.terrain.move_onto(to)).sum();
            let is_good = guide.is_best(&self.referee.turn(self.beginning.square, some), length)?;
            *(if is_good { &mut good } else { &mut bad }) = some.len();
        }
        Ok(good as u64)
    }
}

//! How a puzzle can be finished from any turn, by the method that solves it from the start.

use super::held_karp::HeldKarp;
use super::length::Length;
use super::puzzle::{Plan, Puzzle};
use super::referee::Turn;
use super::states::States;
use super::tour;
use crate::board::Square;
use crate::solver::Error;

pub(super) struct Guide<'a> {
    puzzle: &'a Puzzle<'a>,
    knowledge: Knowledge<'a>,
    /// The length of the way to finish that was last asked for.
    total: Option<Length>,
}

enum Knowledge<'a> {
    /// No turn can lead to a solution.
    Hopeless,
    /// The targets, each with the length of the legs after it.
    Legs(&'a [Square], Vec<Length>),
    HeldKarp(HeldKarp<'a>),
    /// The last search.
    States(Option<Box<States<'a>>>),
    Tour,
}

impl<'a> Guide<'a> {
    pub(super) fn new(puzzle: &'a Puzzle<'a>) -> Result<Self, Error> {
        let knowledge = match puzzle.plan() {
            Plan::Legs(targets) => puzzle.leg_lengths(targets)?.map(|mut legs| {
                let mut after = Length::default();
                for leg in legs.iter_mut().rev() {
                    (*leg, after) = (after, after + *leg);
                }
                Knowledge::Legs(targets, legs)
            }),
            Plan::HeldKarp(targets) => HeldKarp::new(puzzle, targets)?.map(Knowledge::HeldKarp),
            Plan::States => Some(Knowledge::States(None)),
            Plan::Tour => Some(Knowledge::Tour),
        };
        Ok(Self { puzzle, knowledge: knowledge.unwrap_or(Knowledge::Hopeless), total: None })
    }

    /// The length of a best way to finish from a turn.
    pub(super) fn finish(&mut self, turn: &Turn) -> Result<Option<Length>, Error> {
        self.total = self.rest(turn)?.map(Length::checked).transpose()?;
        Ok(self.total)
    }

    /// Whether one of the best ways that [`finish`](Self::finish) last found comes to a turn with
    /// this length.
    pub(super) fn is_best(&mut self, turn: &Turn, length: Length) -> Result<bool, Error> {
        Ok(match &self.knowledge {
            _ if self.total.is_none_or(|total| total < length) => false,
            Knowledge::States(states) => states.as_ref().is_some_and(|it| it.is_best(turn, length)),
            _ => self.rest(turn)?.map(|rest| length + rest) == self.total,
        })
    }

    fn rest(&mut self, turn: &Turn) -> Result<Option<Length>, Error> {
        let (puzzle, referee) = (self.puzzle, &self.puzzle.referee);
        Ok(match &mut self.knowledge {
            Knowledge::Hopeless => None,
            Knowledge::States(last) => {
                // Its memory is free before the next search begins.
                *last = None;
                let (length, states) = States::finish(referee, turn)?.unzip();
                *last = states.map(Box::new);
                length
            }
            _ if referee.is_solved(&turn.progress) => Some(Length::default()),
            Knowledge::Legs(targets, after) => {
                let (next, board) = (turn.progress.reached, referee.board(&turn.progress)?);
                let leg = puzzle.router(&board).find(turn.square, targets[next])?;
                leg.map(|leg| leg.length + after[next])
            }
            Knowledge::HeldKarp(table) => table.finish(turn)?.map(|(length, _)| length),
            Knowledge::Tour => {
                tour::moves_left(referee, &puzzle.board, puzzle.beginning.square, turn)?
                    .map(Length::of_moves)
            }
        })
    }
}

//! Which moves are legal from a state of a game. The search over states, the count of its routes, the
//! judge and the hints all ask here.
//!
//! A state is the knight's square and a set of *marks*: one bit for each target, and for each piece
//! that can be taken, which is set once the knight has landed there.

use foldhash::HashMap;

use super::length::Length;
use crate::board::{Board, Costs, Leaper, Square, Threats};
use crate::solver::{Budget, Error};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub(super) square: Square,
    pub(super) marks: u64,
}

/// What a move may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Captures {
    None,
    /// Whatever blocks a target. Among threats, only an undefended piece of the attacking side.
    Targets,
    /// Any piece of the attacking side, which then attacks no more.
    Attackers,
}

/// What the knight moves among.
#[derive(Clone, Copy, Debug)]
pub(super) struct Setting<'a> {
    /// Among threats, the attacked squares are blocked too.
    pub(super) board: &'a Board,
    pub(super) leaper: Leaper,
    pub(super) costs: Option<&'a Costs>,
    pub(super) threats: Option<&'a Threats>,
    pub(super) captures: Captures,
}

impl Setting<'_> {
    /// Whether a route from `start` may end on a square of the board, while the attacks stay as they are.
    pub(super) fn may_end(&self, start: Square, target: Square) -> bool {
        let is_undefended =
            |threats: &Threats| threats.holds_attacker(target) && !threats.is_attacked(target);
        target == start
            || self.board.is_free(target)
            || self.captures == Captures::Targets && self.threats.is_none_or(is_undefended)
    }

    /// The length of one move onto a square.
    pub(super) fn move_onto(&self, square: Square) -> Length {
        Length {
            cost: self.costs.and_then(|costs| costs.get(square)).map_or(0, u64::from),
            moves: 1,
        }
    }

    /// The threats, if captures change them.
    pub(super) fn changing_threats(&self) -> Option<&Threats> {
        self.threats.filter(|_| self.captures == Captures::Attackers)
    }

    /// The squares that have a mark, given targets that all differ. The pieces come first, so they
    /// have the same marks whatever the targets.
    pub(super) fn marked(&self, targets: &[Square]) -> Vec<Square> {
        let Some(threats) = self.changing_threats() else { return targets.into() };
        threats.prey().chain(targets.iter().copied().filter(|&it| !threats.is_prey(it))).collect()
    }
}

/// One piece's attack on one square. It holds until the `attacker` is taken, once all the `shields`
/// between them have been.
#[derive(Clone, Copy)]
struct Line {
    attacker: u64,
    shields: u64,
}

pub(super) struct Rules<'a> {
    pub(super) setting: Setting<'a>,
    start: Square,
    marks: HashMap<Square, u64>,
    /// The marks of the targets.
    pub(super) goal: u64,
    /// The attacks on each square, if captures change them.
    lines: HashMap<Square, Vec<Line>>,
}

/// All that decides whether a move may land on one square.
#[derive(Clone, Copy)]
pub(super) struct Landing<'a> {
    obstacle: Option<MoveFault>,
    mark: u64,
    lines: &'a [Line],
}

impl Landing<'_> {
    /// The marks after the move, given those before it.
    #[inline]
    pub(super) fn after(self, marks: u64) -> Result<u64, MoveFault> {
        let holds =
            |line: &Line| marks & line.attacker == 0 && marks & line.shields == line.shields;
        match self.obstacle {
            Some(fault) => Err(fault),
            None if self.lines.iter().any(holds) => Err(MoveFault::Attacked),
            None => Ok(marks | self.mark),
        }
    }
}

impl<'a> Rules<'a> {
    /// There must be at most 64 [marked](Setting::marked) squares.
    pub(super) fn new(
        setting: Setting<'a>,
        start: Square,
        targets: &[Square],
        budget: &Budget,
    ) -> Result<Self, Error> {
        let marks = setting.marked(targets).into_iter().zip((0..64).map(|bit| 1 << bit)).collect();
        let mut rules = Self { setting, start, marks, goal: 0, lines: HashMap::default() };
        rules.goal = targets.iter().fold(0, |goal, &target| goal | rules.mark(target));
        let Some(threats) = setting.changing_threats() else { return Ok(rules) };

        let mark_of_prey =
            |rules: &Self, square| if threats.is_prey(square) { rules.mark(square) } else { 0 };
        for (attacker, ray) in threats.rays() {
            let mut line = Line { attacker: mark_of_prey(&rules, attacker), shields: 0 };
            for square in ray {
                budget.charge(100)?;
                budget.hold(128)?;
                rules.lines.entry(square).or_default().push(line);
                match mark_of_prey(&rules, square) {
                    0 if threats.position().piece(square).is_some() => break,
                    mark => line.shields |= mark,
                }
            }
        }
        Ok(rules)
    }

    pub(super) fn mark(&self, square: Square) -> u64 {
        self.marks.get(&square).copied().unwrap_or(0)
    }

    /// A target on the start counts as visited.
    pub(super) fn beginning(&self) -> State {
        State { square: self.start, marks: self.mark(self.start) }
    }

    pub(super) fn is_solved(&self, marks: u64) -> bool {
        marks & self.goal == self.goal
    }

    /// Whether a square can never be landed on, whatever is taken.
    pub(super) fn is_closed(&self, square: Square) -> bool {
        self.landing(square).obstacle.is_some()
    }

    pub(super) fn landing(&self, square: Square) -> Landing<'_> {
        let (setting, mark) = (&self.setting, self.mark(square));
        let is_capture = setting.captures == Captures::Targets && mark & self.goal != 0;
        let obstacle = match setting.threats {
            _ if !setting.board.contains(square) => Some(MoveFault::OffTheBoard),
            _ if square == self.start || setting.board.is_free(square) => None,
            _ if is_capture && setting.may_end(self.start, square) => None,
            Some(threats) if setting.captures == Captures::Attackers => (!threats.is_empty(square)
                && !threats.is_prey(square))
            .then_some(MoveFault::Blocked),
            Some(threats)
                if threats.is_empty(square) || is_capture && threats.holds_attacker(square) =>
            {
                Some(MoveFault::Attacked)
            }
            _ => Some(MoveFault::Blocked),
        };
        Landing { obstacle, mark, lines: self.lines.get(&square).map_or(&[], Vec::as_slice) }
    }

    /// The state after a move to any square.
    pub(super) fn play(&self, from: State, to: Square) -> Result<State, MoveFault> {
        let (rows, columns) =
            (from.square.row.abs_diff(to.row), from.square.column.abs_diff(to.column));
        let (a, b) = self.setting.leaper.legs();
        if (rows.max(columns), rows.min(columns)) != (a as u64, b as u64) {
            return Err(MoveFault::NotAJump);
        }
        Ok(State { square: to, marks: self.landing(to).after(from.marks)? })
    }

    /// The states after each legal move, in the order of [`Leaper::moves`].
    pub(super) fn next(&self, from: State) -> Vec<State> {
        let moves = self.setting.leaper.move_list();
        moves.iter().filter_map(|&step| self.play(from, from.square + step).ok()).collect()
    }
}

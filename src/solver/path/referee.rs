//! The rules of a route. The judge and the search over states ask here about each move, and the fast
//! searches get from here a board whose free squares are those that a move may land on.
//!
//! 1. The piece on the start is lifted, and the start is not blocked.
//! 2. A move may take what the [`Captures`] allow, which is then gone.
//! 3. A move never lands on a square that is attacked once the move is made.
//! 4. A tour lands on no square twice, except to close.

use std::borrow::Cow;

use dashu_int::UBig;
use dashu_int::ops::BitTest;
use foldhash::HashMap;

use super::attacks::Attacks;
use super::goal::{Goal, TourKind};
use super::terrain::{Captures, Terrain};
use crate::board::{Board, Colour, Square, Window};
use crate::solver::{Budget, Error, Lease};

/// The work of asking about one square.
pub(super) const LANDING_WORK: u64 = 40;
/// The memory of one tile of a board, and of one square that has a bit.
const ENTRY_BYTES: u64 = 64;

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
    /// In a tour, it lands on a square that the knight has been on.
    Visited,
}

/// All that the rules need to know of the moves so far, apart from where they ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Progress {
    /// The [bits](Referee::bit) of the squares that the knight has been on.
    pub(super) landed: UBig,
    /// How many targets, or squares of a tour, it has reached.
    pub(super) reached: usize,
}

/// Where a game stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Turn {
    pub(super) square: Square,
    pub(super) progress: Progress,
}

pub(super) struct Referee<'a> {
    pub(super) terrain: &'a Terrain,
    /// Without one, no piece is lifted.
    start: Option<Square>,
    pub(super) goal: Goal,
    /// What [`Progress::reached`] is at the end.
    pub(super) needed: usize,
    /// Targets in any order come first.
    bits: HashMap<Square, usize>,
    attacks: Option<Attacks>,
    pub(super) budget: &'a Budget,
    _lease: Lease,
}

impl<'a> Referee<'a> {
    pub(super) fn new(
        terrain: &'a Terrain,
        start: Option<Square>,
        goal: Goal,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        start.map_or(Ok(()), |start| terrain.board().check(start))?;
        goal.check(terrain)?;
        if let (Goal::Tour(_), Some(bounds)) = (&goal, terrain.board().bounds()) {
            // Each square has a bit.
            budget.foresee_memory(bounds.area())?;
        }
        let (position, rules) = (terrain.position(), terrain.rules());
        let entries = (goal.targets().len() + position.pieces().len()) as u64;
        budget.charge(LANDING_WORK * entries)?;
        let mut referee = Self {
            terrain,
            start,
            needed: goal.targets().len(),
            goal,
            bits: HashMap::default(),
            attacks: None,
            budget,
            _lease: budget.lease(ENTRY_BYTES * entries)?,
        };
        referee.bits = referee.number_squares();
        if let Some(side) = rules.attacked_by {
            let bit = |at| referee.bits.get(&at).copied().filter(|_| referee.can_be_taken(at));
            referee.attacks = Some(Attacks::new(position, side, start, bit, budget)?);
        }
        if let Goal::Tour(kind) = referee.goal {
            let board = referee.board(&Progress::default())?;
            let free = board.bounds().map_or(0, Window::area) - board.blocked_count();
            let is_start_left_out = start.is_some_and(|start| !board.is_free(start));
            referee.needed = free as usize
                + usize::from(is_start_left_out)
                + usize::from(kind == TourKind::Closed);
        }
        Ok(referee)
    }

    /// Gives a bit to each square on which a landing can change what happens later. A piece that any
    /// move may take and that attacks nothing needs none: its square is as good as free.
    fn number_squares(&self) -> HashMap<Square, usize> {
        let (targets, is_any_order) = (self.goal.targets(), matches!(self.goal, Goal::AnyOrder(_)));
        let takes_targets = self.terrain.rules().captures == Captures::Targets;
        let targets = targets.iter().copied();
        let targets = targets.filter(|&it| is_any_order || takes_targets && self.can_be_taken(it));
        let pieces = self.terrain.position().pieces().map(|(square, _)| square);
        let pieces =
            pieces.filter(|&it| self.terrain.has_capturable_attackers() && self.can_be_taken(it));
        let mut bits = HashMap::default();
        for square in targets.chain(pieces) {
            let bit = bits.len();
            bits.entry(square).or_insert(bit);
        }
        bits
    }

    /// The bit that records a landing on a square of the board.
    #[inline]
    fn bit(&self, square: Square) -> Option<usize> {
        match self.goal {
            Goal::Tour(_) => self.terrain.board().bounds().map(|bounds| bounds.index(square)),
            _ => self.bits.get(&square).copied(),
        }
    }

    #[inline]
    pub(super) fn has_landed(&self, progress: &Progress, square: Square) -> bool {
        self.bit(square).is_some_and(|bit| progress.landed.bit(bit))
    }

    /// Whether a piece or a block is on a square before the first move.
    #[inline]
    fn is_occupied(&self, square: Square) -> bool {
        !self.terrain.board().is_free(square) && Some(square) != self.start
    }

    /// Whether a move may take what occupies a square.
    fn may_take(&self, square: Square, is_target: bool) -> bool {
        let (position, rules) = (self.terrain.position(), self.terrain.rules());
        let is_of = |side| position.piece(square).map(Colour::of) == Some(side);
        match rules.captures {
            Captures::None => false,
            Captures::Targets => is_target && rules.attacked_by.is_none_or(is_of),
            Captures::Side(side) => is_of(side) && !position.is_walled(square),
        }
    }

    /// Whether something is on a square that a move could take, if it were a target.
    pub(super) fn can_be_taken(&self, square: Square) -> bool {
        self.is_occupied(square) && self.may_take(square, true)
    }

    /// Whether no move can ever land on a square of the board, even as a target.
    pub(super) fn is_closed(&self, square: Square) -> bool {
        self.is_occupied(square) && !self.may_take(square, true)
    }

    /// Whether a square is a target that counts now.
    #[inline]
    pub(super) fn is_target(&self, progress: &Progress, square: Square) -> bool {
        match &self.goal {
            Goal::InOrder(targets) => targets.get(progress.reached) == Some(&square),
            Goal::AnyOrder(targets) => self.bit(square).is_some_and(|bit| bit < targets.len()),
            Goal::None | Goal::Tour(_) => false,
        }
    }

    /// Why a move may not land on a square.
    #[inline]
    pub(super) fn fault(&self, progress: &Progress, square: Square) -> Option<MoveFault> {
        self.fault_as(progress, square, || self.is_target(progress, square))
    }

    /// The same, for a caller that says itself whether the square is a target.
    #[inline]
    pub(super) fn fault_as(
        &self,
        progress: &Progress,
        square: Square,
        is_target: impl Fn() -> bool,
    ) -> Option<MoveFault> {
        if !self.terrain.board().contains(square) {
            Some(MoveFault::OffTheBoard)
        } else if self.is_occupied(square)
            && !self.has_landed(progress, square)
            && !self.may_take(square, is_target())
        {
            Some(MoveFault::Blocked)
        } else if self.attacks.as_ref().is_some_and(|it| it.reach(square, &progress.landed)) {
            // What is taken by this very move neither attacks nor shields its own square.
            Some(MoveFault::Attacked)
        } else if let Goal::Tour(kind) = self.goal
            && self.has_landed(progress, square)
        {
            let is_last = Some(square) == self.start && progress.reached + 1 == self.needed;
            let closes = kind == TourKind::Closed && is_last && self.may_close(square);
            (!closes).then_some(MoveFault::Visited)
        } else {
            None
        }
    }

    /// Whether a closed tour may end on its start. It needs four squares, and so five landings.
    pub(super) fn may_close(&self, start: Square) -> bool {
        self.needed > 4 && self.fault(&Progress::default(), start).is_none()
    }

    /// Whether a route from `start` that takes nothing on its way may end on a square.
    pub(super) fn may_end(&self, start: Square, target: Square) -> bool {
        target == start || self.fault_as(&Progress::default(), target, || true).is_none()
    }

    /// Records a legal landing, and says whether that changed anything.
    #[inline]
    pub(super) fn land(&self, progress: &mut Progress, square: Square) -> bool {
        let new_bit = self.bit(square).filter(|&bit| !progress.landed.bit(bit));
        if let Some(bit) = new_bit {
            progress.landed.set_bit(bit);
        }
        let reached = match &self.goal {
            Goal::None => 0,
            Goal::InOrder(targets) => {
                targets[progress.reached..].iter().take_while(|&&target| target == square).count()
            }
            Goal::AnyOrder(targets) => usize::from(new_bit.is_some_and(|bit| bit < targets.len())),
            Goal::Tour(_) => 1,
        };
        progress.reached += reached;
        new_bit.is_some() || reached > 0
    }

    /// The turn after the knight has been on the start, and has then made some legal moves.
    pub(super) fn turn(&self, start: Square, moves: &[Square]) -> Turn {
        let mut progress = Progress::default();
        for &square in [start].iter().chain(moves) {
            self.land(&mut progress, square);
        }
        Turn { square: moves.last().copied().unwrap_or(start), progress }
    }

    pub(super) fn is_solved(&self, progress: &Progress) -> bool {
        progress.reached == self.needed
    }

    /// The board whose free squares are those that a move may land on now. In a tour, the squares that
    /// were visited are still free on it.
    pub(super) fn board(&self, progress: &Progress) -> Result<Cow<'a, Board>, Error> {
        let mut board = Cow::Borrowed(self.terrain.board());
        let pieces = self.terrain.position().pieces().map(|(square, _)| square);
        let attacked = self.attacks.iter().flat_map(|it| it.fixed().chain(it.changing()));
        let squares = self.start.into_iter().chain(pieces).chain(self.bits.keys().copied());
        self.update(&mut board, progress, squares.chain(attacked))?;
        Ok(board)
    }

    /// Brings such a board up to date after a landing on a square.
    pub(super) fn update_after(
        &self,
        board: &mut Cow<'_, Board>,
        progress: &Progress,
        square: Square,
    ) -> Result<(), Error> {
        let attacks = self.attacks.iter().filter(|_| self.is_occupied(square));
        self.update(board, progress, attacks.flat_map(Attacks::changing).chain([square]))
    }

    fn update(
        &self,
        board: &mut Cow<'_, Board>,
        progress: &Progress,
        squares: impl Iterator<Item = Square>,
    ) -> Result<(), Error> {
        for square in squares {
            self.budget.charge(2 * LANDING_WORK)?;
            let is_open = matches!(self.fault(progress, square), None | Some(MoveFault::Visited));
            if is_open == board.is_free(square) {
                continue;
            }
            if let Cow::Borrowed(board) = board {
                let tiles = board.blocked_tiles().len() as u64;
                self.budget.charge(30 * tiles)?;
                self.budget.foresee_memory(ENTRY_BYTES * tiles)?;
            }
            let board = board.to_mut();
            if is_open { board.unblock(square) } else { board.block(square) }?;
        }
        Ok(())
    }
}

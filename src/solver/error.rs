//! Why a solver gave no answer.

use crate::board::{self, Square};

/// The question is invalid, or it cannot be answered within the [`Budget`](super::Budget) or to the
/// required accuracy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A square, a window or a grid does not fit the board.
    #[error(transparent)]
    Board(#[from] board::Error),
    /// A duel board cannot be infinite.
    #[error("an infinite board has no best duel board; give it a size")]
    InfiniteDuel,
    /// A blocked square was given a fixed colour.
    #[error("{0} {problem}", problem = Self::BLOCKED_PIN)]
    BlockedPin(Square),
    /// A square was given both fixed colours, white and black.
    #[error("{0} {problem}", problem = Self::DOUBLE_PIN)]
    DoublePin(Square),
    /// The list of targets to visit is empty.
    #[error("there is no target; give at least one")]
    NoTargets,
    /// The list of targets to visit has this square twice.
    #[error("{0} {problem}", problem = Self::DOUBLE_TARGET)]
    DoubleTarget(Square),
    /// A route through several targets has more moves than an `i64` can count.
    #[error("the route has over 9*10^18 moves; choose targets that are closer together")]
    RouteTooLong,
    /// One side attacks, and the other can be taken.
    #[error("the side that attacks must be the side that can be taken")]
    TwoEnemies,
    /// The infinite board has no tour.
    #[error("an infinite board has no tour; give it a size")]
    InfiniteTour,
    /// A tour was asked for among costs.
    #[error("a tour visits every square, so it has no use for costs")]
    TourWithCosts,
    /// A tour was asked for with captures.
    #[error("a tour takes nothing")]
    TourWithCaptures,
    /// No puzzle could be made.
    #[error(transparent)]
    Wish(#[from] UnmetWish),
    /// A target of a walk lies on a blocked square other than the start.
    #[error("{0} {problem}", problem = Self::BLOCKED_TARGET)]
    BlockedTarget(Square),
    /// A walk on the infinite board cannot be analysed.
    #[error("a walk on the infinite board cannot be analysed; give the board a size")]
    InfiniteAnalysis,
    /// Floating-point numbers cannot give the required accuracy on this board.
    #[error("the answer cannot be computed accurately enough on this board; use a smaller board")]
    Inaccurate,
    /// A walk has more than 10^18 steps.
    #[error("{0} is out of range; use 0 to 10^18 steps")]
    Steps(u64),
    /// A walk was asked for a step that is before the previous request or after its last step.
    #[error("step {step} is out of order; ask for a step from {earliest} to {last}")]
    #[non_exhaustive]
    StepOrder {
        /// The step asked for.
        step: u64,
        /// The step of the previous request.
        earliest: u64,
        /// The last step of the walk.
        last: u64,
    },
    /// The answer needs more operations than this limit.
    #[error("the answer needs more than {0} operations")]
    Work(u64),
    /// The answer needs more bytes of memory than this limit.
    #[error("the answer needs more than {0} bytes of memory")]
    Memory(u64),
    /// A goal has too many targets in any order for the budget, since each doubles the work.
    #[error("{cause}, and {}", Self::fitting(*fitting))]
    #[non_exhaustive]
    TooManyTargets {
        /// How many would fit.
        fitting: usize,
        /// The refusal for the limit.
        cause: Box<Self>,
    },
    /// The budget was cancelled.
    #[error("the work was cancelled")]
    Cancelled,
    /// The server put the work aside. No budget that a caller can make gives this.
    #[doc(hidden)]
    #[error("the work was put aside")]
    PutAside(PutAside),
}

/// Why the server put work aside. Other crates cannot name this type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PutAside {
    /// Other work is using the memory that this work needs.
    Busy,
    /// The short trial of a call ran out.
    TrialEnded,
}

/// Why no puzzle, or no further one, was made for a [`Wish`](super::path::Wish). The last five come after a
/// search, and describe the try that came nearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UnmetWish {
    /// The board is infinite or has over 10,000 squares.
    #[error("puzzles are made on boards of at most 10000 squares")]
    LargeBoard,
    /// A letter of the pieces is not that of a chess piece.
    #[error("{0:?} is not a chess piece; use the letters pnbrqk, with capitals for White")]
    UnknownPiece(char),
    /// The pieces, the start and the targets do not fit on the empty squares.
    #[error(
        "the pieces, the start and the targets do not fit on the empty squares, with no pawn on the first or last rank"
    )]
    NoRoom,
    /// The targets are to be the pieces that can be taken, and there is none.
    #[error("there is no piece to take, and so no target")]
    NothingToTake,
    /// The most moves are fewer than the fewest.
    #[error("the most moves are fewer than the fewest")]
    EmptyRange,
    /// No try had a solution.
    #[error("no puzzle that was tried has a solution, so the board is too small or too full")]
    Unsolvable,
    /// Solutions were too short. The longest had so many moves.
    #[error("no puzzle that was tried is long enough; the most moves that one takes is {0}")]
    TooShort(u64),
    /// Solutions were too long. The shortest had so many moves.
    #[error("no puzzle that was tried is short enough; the fewest moves that one takes is {0}")]
    TooLong(u64),
    /// Each try of the right length had several best solutions.
    #[error("no puzzle of the right length that was tried has just one best solution")]
    NotUnique,
    /// So many puzzles were made, and then no other was found.
    #[error("the search found no more than {0} different puzzles")]
    Exhausted(usize),
}

/// Parts of messages, for a caller that puts them together in its own way.
impl Error {
    pub(crate) const BLOCKED_PIN: &str =
        "is blocked, so it cannot hold a knight; remove its fixed colour or unblock it";
    pub(crate) const DOUBLE_PIN: &str = "is fixed as both white and black; keep one colour";
    pub(crate) const DOUBLE_TARGET: &str = "is a target twice; list it once";
    pub(crate) const BLOCKED_TARGET: &str =
        "is blocked or attacked, so no move can land on it; choose another target";

    pub(crate) fn fitting(count: usize) -> String {
        format!("at most {count} targets fit")
    }
}

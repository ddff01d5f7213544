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
    /// A route through several targets cannot both capture pieces and avoid attacked squares.
    #[error(
        "each capture would change the attacks; turn captures off, or ask for one target at a time"
    )]
    CapturesUnderAttack,
    /// A route to be checked has no square.
    #[error("the route is empty; give at least its start")]
    EmptyRoute,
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
    /// A puzzle has too many states for the budget. Each target doubles them, and so does each piece
    /// whose capture changes the attacks.
    #[error("{cause}, and {}", Self::fitting(*fitting))]
    #[non_exhaustive]
    TooManyStates {
        /// How many such targets and pieces would fit.
        fitting: usize,
        /// The refusal for the limit.
        cause: Box<Self>,
    },
    /// Other work is using the memory that this work needs.
    #[error("other calls are using the memory that this one needs")]
    Busy,
    /// The budget was cancelled.
    #[error("the work was cancelled")]
    Cancelled,
    /// The server's short trial of a call ran out. No budget that a caller can make gives this.
    #[doc(hidden)]
    #[error("the work is too much for a trial")]
    TrialEnded,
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
        format!("at most {count} targets and capturable pieces fit")
    }
}

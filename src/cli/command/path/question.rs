//! The routes that one instruction asks for.

use std::cell::RefCell;
use std::rc::Rc;

use super::parts::Parts;
use crate::board::Square;
use crate::cli::Error;
use crate::cli::input::Squares;
use crate::cli::setup::Setup;

/// A start and a target.
pub(super) type Ends = [Square; 2];

pub(super) enum Question {
    /// The way from one square to the next. The legs of one route share its `parts`, unless none of them
    /// changes the board, and that is the command's own.
    Leg { ends: Ends, parts: Option<Rc<RefCell<Parts>>> },
    /// Several targets, in any order.
    Visit { start: Square, targets: Vec<Square> },
}

impl Question {
    /// One question for each leg. The start and the target that a grid marks stand in for missing ones.
    pub fn legs(
        squares: &Squares,
        setup: &Setup,
        own_board: Option<&Setup>,
    ) -> Result<Vec<Self>, Error> {
        let setup = own_board.unwrap_or(setup);
        squares.check_route(setup.start.is_some()).map_err(Error::Invalid)?;
        let squares = match (&setup.locate(squares)?[..], setup.start, &setup.targets[..]) {
            (&[target], Some(start), _)
            | (&[], Some(start), &[target])
            | (&[start], None, &[target]) => {
                vec![start, target]
            }
            ([], Some(_), [_, ..]) | ([_], None, [_, ..]) => {
                let problem =
                    "the grid has several targets; choose one, or visit all with --any-order";
                return Err(Error::Invalid(problem.into()));
            }
            ([] | [_], ..) => return Err(missing_squares()),
            (squares, ..) => squares.to_vec(),
        };
        setup.note_wall(squares[0]);
        let may_change = squares.len() > 2
            && (setup.has_prey() || squares.iter().any(|&it| setup.is_occupied(it)));
        let parts = (may_change || own_board.is_some())
            .then(|| Rc::new(Parts::new(setup.clone(), &squares).into()));
        Ok(squares.array_windows().map(|&ends| Self::Leg { ends, parts: parts.clone() }).collect())
    }

    /// The first square is the start and the rest are the targets. A grid's marks stand in as for legs.
    pub fn visit(squares: &Squares, setup: &Setup) -> Result<Self, Error> {
        let squares = setup.list(std::slice::from_ref(squares), 1).map_err(Error::Invalid)?;
        let (start, targets) = match (&squares[..], setup.start, &setup.targets[..]) {
            (&[], Some(start), targets @ [_, ..])
            | (targets @ [_], Some(start), _)
            | (&[start], None, targets @ [_, ..]) => (start, targets),
            (&[start, ref targets @ ..], ..) if !targets.is_empty() => (start, targets),
            _ => return Err(missing_squares()),
        };
        setup.note_wall(start);
        Ok(Self::Visit { start, targets: targets.to_vec() })
    }

    pub fn start(&self) -> Square {
        match *self {
            Self::Leg { ends: [start, _], .. } | Self::Visit { start, .. } => start,
        }
    }

    pub fn targets(&self) -> &[Square] {
        match self {
            Self::Leg { ends, .. } => &ends[1..],
            Self::Visit { targets, .. } => targets,
        }
    }

    /// The ends of a leg on the board as it was given, which can go in a batch.
    pub fn plain_ends(&self) -> Option<Ends> {
        match self {
            Self::Leg { ends, parts: None } => Some(*ends),
            _ => None,
        }
    }
}

pub(super) fn missing_squares() -> Error {
    Error::Invalid("a route needs a start and a target, such as D4 G7".into())
}

//! The routes that one instruction asks for.

use std::borrow::Cow;
use std::rc::Rc;

use crate::board::Square;
use crate::cli::Error;
use crate::cli::input::Squares;
use crate::cli::setup::Setup;

/// A start and a target.
pub(super) type Ends = [Square; 2];

pub(super) enum Question {
    /// The way from one waypoint to the next. `vacated` is an occupied first square that the knight has left.
    Leg { ends: Ends, vacated: Option<Square>, own_board: Option<Rc<Setup>> },
    /// Several targets, in any order.
    Visit { start: Square, targets: Vec<Square> },
}

impl Question {
    /// One question for each leg. The start and the target that a grid marks stand in for missing ones.
    pub fn legs(
        squares: &Squares,
        setup: &Setup,
        own_board: Option<&Rc<Setup>>,
    ) -> Result<Vec<Self>, Error> {
        let setup = own_board.map_or(setup, |own| own);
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
        let first = squares[0];
        setup.note_wall(first);
        let is_vacated = squares.len() > 2 && setup.is_occupied(first);
        let leg = |(index, &ends)| Self::Leg {
            ends,
            vacated: (is_vacated && index > 0).then_some(first),
            own_board: own_board.cloned(),
        };
        Ok(squares.array_windows().enumerate().map(leg).collect())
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

    /// Whether a square is free because the knight starts on it or has left it.
    pub fn frees(&self, square: Square) -> bool {
        square == self.start()
            || matches!(self, Self::Leg { vacated, .. } if *vacated == Some(square))
    }

    /// The ends of a leg on the board as it was given, which can go in a batch.
    pub fn plain_ends(&self) -> Option<Ends> {
        match self {
            Self::Leg { ends, vacated: None, own_board: None } => Some(*ends),
            _ => None,
        }
    }

    /// The board as it is when this route begins.
    pub fn setup<'a>(&'a self, given: &'a Setup) -> Result<Cow<'a, Setup>, Error> {
        let mut setup = Cow::Borrowed(match self {
            Self::Leg { own_board: Some(own), .. } => &**own,
            _ => given,
        });
        if let Self::Leg { vacated: Some(first), .. } = *self {
            setup.to_mut().clear(&[first])?;
        }
        Ok(setup)
    }
}

pub(super) fn missing_squares() -> Error {
    Error::Invalid("a route needs a start and a target, such as D4 G7".into())
}

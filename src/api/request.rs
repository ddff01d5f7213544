//! The fields that requests share, turned into checked values.

use super::{Error, Limit, Limits, pb};
use crate::board::{self, Board, Leaper, Square, Window, excerpt};
use crate::solver::Budget;

/// The work of reading one square of a request.
pub(super) const SQUARE_WORK: u64 = 150;

/// Reads the `leaper` field.
pub(crate) fn leaper(message: Option<&pb::Leaper>) -> Result<Leaper, Error> {
    message.map_or(Ok(Leaper::KNIGHT), |legs| {
        Leaper::new(legs.a, legs.b).map_err(|error| Error::invalid("leaper", error))
    })
}

/// Reads a required square of the board.
pub(super) fn square(
    field: &str,
    message: Option<&pb::Square>,
    board: &Board,
) -> Result<Square, Error> {
    let unset = pb::Square::default();
    locate(message.unwrap_or(&unset), board).map_err(|problem| Error::invalid(field, problem))
}

/// Reads the `start` of a request that may leave it out.
pub(super) fn optional_start(
    message: Option<&pb::Square>,
    board: &Board,
) -> Result<Option<Square>, Error> {
    message.map(|message| square("start", Some(message), board)).transpose()
}

fn locate(message: &pb::Square, board: &Board) -> Result<Square, String> {
    let square = read(message, |name| board.read_name(name))?;
    // A square is quoted as it was given: large numbers have a name that nobody would know.
    board.check(square).map(|()| square).map_err(|error| match error {
        board::Error::OffBoard { bounds, .. } if message.name.is_empty() => {
            board::off_board(format_args!("{},{}", square.row, square.column), bounds)
        }
        _ => error.to_string(),
    })
}

/// Reads a square that may be off the board.
fn read(
    message: &pb::Square,
    read_name: impl Fn(&str) -> Result<Square, board::Error>,
) -> Result<Square, String> {
    let numbers = match (message.row, message.column) {
        (Some(row), Some(column)) => Some(Square::new(row, column)),
        (None, None) => None,
        (Some(row), None) => {
            return Err(format!("row {row} has no column; give both numbers, or a name alone"));
        }
        (None, Some(column)) => {
            return Err(format!("column {column} has no row; give both numbers, or a name alone"));
        }
    };
    if message.name.is_empty() {
        return numbers
            .ok_or_else(|| "missing; give a name such as D4, or a row and a column".into());
    }
    let named = read_name(&message.name).map_err(|error| error.to_string())?;
    match numbers {
        Some(Square { row, column }) if numbers != Some(named) => Err(format!(
            "{:?} is row {}, column {}, not row {row}, column {column}; give the name or the numbers alone",
            excerpt(&message.name),
            named.row,
            named.column
        )),
        _ => Ok(named),
    }
}

/// What the fields of one request are read under.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub(super) limits: &'a Limits,
    pub(super) budget: &'a Budget,
}

impl Reader<'_> {
    /// Reads a list of squares of the board.
    pub(super) fn squares(
        self,
        field: &str,
        messages: &[pb::Square],
        board: &Board,
    ) -> Result<Vec<Square>, Error> {
        self.list(field, messages, |_, message| locate(message, board))
    }

    /// Reads a player's route, in which any square but the first may be off the board.
    pub(super) fn route(
        self,
        messages: &[pb::Square],
        board: &Board,
    ) -> Result<Vec<Square>, Error> {
        self.list("path", messages, |index, message| {
            if index == 0 || board.bounds().is_none() {
                locate(message, board)
            } else {
                read(message, |name| board.read_landing(name))
            }
        })
    }

    fn list(
        self,
        field: &str,
        messages: &[pb::Square],
        read: impl Fn(usize, &pb::Square) -> Result<Square, String>,
    ) -> Result<Vec<Square>, Error> {
        let count = messages.len() as u64;
        self.limits.check(Limit::Squares, field, count)?;
        self.budget.charge(count * SQUARE_WORK)?;
        let read = |(index, message)| {
            read(index, message)
                .map_err(|problem| Error::invalid(format!("{field}[{index}]"), problem))
        };
        messages.iter().enumerate().map(read).collect()
    }
}

/// Reads the `window` field, if it is there.
pub(super) fn window(message: Option<&pb::Window>, board: &Board) -> Result<Option<Window>, Error> {
    let read = |message: &pb::Window| {
        let first = Square::new(message.row(), message.column());
        let window = Window::new(first, message.rows.into(), message.columns.into())?;
        board.check_window(window).map(|()| window)
    };
    message.map(read).transpose().map_err(|error| Error::invalid("window", error))
}

/// Reads a number that cannot be negative.
pub(super) fn count(field: &str, value: impl Into<i64>) -> Result<u64, Error> {
    let value = value.into();
    u64::try_from(value)
        .map_err(|_| Error::invalid(field, format!("{value} is negative; use 0 or more")))
}

//! The fields that requests share, turned into checked values.

use super::{Error, Limit, Limits, pb};
use crate::board::{self, Board, Leaper, Square, Window, excerpt};
use crate::solver::Budget;

/// The work of reading one square of a request.
pub(super) const SQUARE_WORK: u64 = 150;

/// Reads the `board` field.
pub(crate) fn board(
    message: Option<&pb::Board>,
    limits: &Limits,
    budget: &Budget,
) -> Result<Board, Error> {
    let Some(message) = message else { return Ok(Board::default()) };
    let tiles = (message.grid.len().div_ceil(8)
        * message.grid.first().map_or(0, String::len).div_ceil(8)
        + message.fen.len().min(65_536)
        + message.blocked.len()) as u64;
    let text: usize = message.grid.iter().map(|row| row.len() + 16).sum();
    budget.charge(text as u64 + 50 * message.fen.len() as u64)?;
    // A ragged grid is refused before any tile is made, so its text bounds them too.
    budget.hold(64 * tiles.min((text + message.fen.len() + message.blocked.len()) as u64))?;

    let mut board = shape(message)?;
    for square in squares("board.blocked", &message.blocked, &board, limits, budget)? {
        board.block(square).map_err(|error| Error::invalid("board.blocked", error))?;
    }
    Ok(board)
}

fn shape(message: &pb::Board) -> Result<Board, Error> {
    let given = [
        ("size", message.size.is_some()),
        ("rows with columns", message.rows.or(message.columns).is_some()),
        ("infinite", message.infinite),
        ("grid", !message.grid.is_empty()),
        ("fen", !message.fen.is_empty()),
    ];
    let mut given = given.into_iter().filter_map(|(name, is_set)| is_set.then_some(name));
    if let (Some(one), Some(other)) = (given.next(), given.next()) {
        return Err(Error::invalid(
            "board",
            format!("both {one} and {other} give its shape; keep one"),
        ));
    }
    let at = |field: &'static str| move |error: board::Error| Error::invalid(field, error);
    let missing =
        |field| Err(Error::invalid(field, "missing; a rectangle needs both rows and columns"));
    match (message.size, message.rows, message.columns) {
        (Some(side), ..) => Board::rectangle(side, side).map_err(at("board.size")),
        (_, Some(rows), Some(columns)) => {
            Board::rectangle(rows, 1).map_err(at("board.rows"))?;
            Board::rectangle(rows, columns).map_err(at("board.columns"))
        }
        (_, Some(_), None) => missing("board.columns"),
        (_, None, Some(_)) => missing("board.rows"),
        _ if message.infinite => Ok(Board::infinite()),
        _ if !message.grid.is_empty() => Board::from_grid(&message.grid).map_err(at("board.grid")),
        _ if !message.fen.is_empty() => Board::from_fen(&message.fen).map_err(at("board.fen")),
        _ => Ok(Board::default()),
    }
}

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

fn locate(message: &pb::Square, board: &Board) -> Result<Square, String> {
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
        let square = numbers.ok_or("missing; give a name such as D4, or a row and a column")?;
        // A square is quoted as it was given, and these numbers may have a name that nobody would know.
        board.check(square).map_err(|error| {
            let numbers = format!("{},{} is", square.row, square.column);
            error.to_string().replacen(&format!("{square} is"), &numbers, 1)
        })?;
        return Ok(square);
    }
    let named = board.locate(&message.name).map_err(|error| error.to_string())?;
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

/// Reads a list of squares of the board.
pub(super) fn squares(
    field: &str,
    messages: &[pb::Square],
    board: &Board,
    limits: &Limits,
    budget: &Budget,
) -> Result<Vec<Square>, Error> {
    let count = messages.len() as u64;
    limits.check(Limit::Squares, field, count)?;
    budget.charge(count * SQUARE_WORK)?;
    let read = |(index, message)| {
        locate(message, board)
            .map_err(|problem| Error::invalid(format!("{field}[{index}]"), problem))
    };
    messages.iter().enumerate().map(read).collect()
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

//! The `board` field of a request, turned into checked values.

use super::request::Reader;
use super::{Change, Error, Remedy, pb, request};
use crate::board::{self, Board, Colour, Costs, Position, Square};
use crate::solver;
use crate::solver::path::{Captures, Rules, Terrain};

/// The remedies for a search that is too large. Some searches need memory for the whole board, however
/// near their targets are.
pub(super) fn search_remedies(
    message: Option<&pb::Board>,
    others: Vec<Remedy>,
    nearer: Vec<Remedy>,
) -> Vec<Remedy> {
    let last = match message {
        Some(board) if board.has_capturable_attackers() => {
            vec![Change::Omit.of("board.attacked_by"), Change::Omit.of("board.capturable")]
        }
        Some(board) if !board.costs.is_empty() => vec![Change::Shrink.of("board")],
        _ => nearer,
    };
    [others, last].concat()
}

impl Reader<'_> {
    /// Reads what a route moves among. The two fields for captures become one rule here.
    pub(super) fn terrain(
        self,
        board: Option<&pb::Board>,
        leaper: Option<&pb::Leaper>,
        allow_capture: bool,
    ) -> Result<Terrain, Error> {
        need_pieces(board)?;
        self.terrain_for_any_pieces(board, leaper, allow_capture)
    }

    /// The same, for a request that brings pieces of its own.
    pub(super) fn terrain_for_any_pieces(
        self,
        board: Option<&pb::Board>,
        leaper: Option<&pb::Leaper>,
        allow_capture: bool,
    ) -> Result<Terrain, Error> {
        let unset = pb::Board::default();
        let (position, message) = (self.position(board)?, board.unwrap_or(&unset));
        let attacked_by = side("board.attacked_by", message.attacked_by)?;
        let captures = match (side("board.capturable", message.capturable)?, allow_capture) {
            (None, false) => Captures::None,
            (None, true) => Captures::Targets,
            (Some(side), false) => Captures::Side(side),
            (Some(_), true) => {
                let problem = "these are two different rules of capture";
                return Err(Error::conflict("allow_capture", "board.capturable", problem));
            }
        };
        let (costs, leaper) = (costs(&message.costs, position.board())?, request::leaper(leaper)?);
        Ok(Terrain::new(position, Rules { leaper, attacked_by, captures, costs })?)
    }

    /// Reads the board of a walk or a duel, and the start if there is one. The squares that are attacked
    /// once the piece on the start is lifted are blocked.
    pub(super) fn safe_board<S: Into<Option<Square>> + Copy>(
        self,
        message: Option<&pb::Board>,
        start: impl FnOnce(&Board) -> Result<S, Error>,
    ) -> Result<(Board, S), Error> {
        let unused = match message {
            Some(board) if !board.costs.is_empty() => {
                Some(("board.costs", "costs apply only to routes"))
            }
            Some(board) if board.capturable != 0 => {
                Some(("board.capturable", "only routes take pieces"))
            }
            _ => None,
        };
        if let Some((field, problem)) = unused {
            return Err(Error::invalid(field, problem).or(Change::Omit, field));
        }
        need_pieces(message)?;
        let position = self.position(message)?;
        let start = start(position.board())?;
        let Some(side) = side("board.attacked_by", message.map_or(0, |it| it.attacked_by))? else {
            return Ok((position.into_board(), start));
        };
        // Attacked squares fill tiles too, in the threats and in their copy.
        let (attacks, bounds) = (position.most_attacks(side), position.board().bounds());
        self.budget.hold(8 * attacks.min(bounds.map_or(0, |it| it.area().saturating_mul(2))))?;
        self.budget.charge(100 * attacks)?;
        let threats = position.threats(side, start.into()).map_err(solver::Error::from)?;
        Ok((threats.board().clone(), start))
    }

    /// Reads the shape, the pieces and the blocks.
    fn position(self, message: Option<&pb::Board>) -> Result<Position, Error> {
        let Some(message) = message else { return Ok(Board::default().into()) };
        let tiles = (message.grid.len().div_ceil(8)
            * message.grid.first().map_or(0, String::len).div_ceil(8)
            + message.fen.len().min(board::MAX_PLACEMENT)
            + message.blocked.len()) as u64;
        let text: usize = message.grid.iter().map(|row| row.len() + 16).sum();
        self.budget.charge((text + 50 * message.fen.len() + message.costs.len()) as u64)?;
        // A ragged grid is refused before any tile is made, so its text bounds them too.
        let tiles = tiles.min((text + message.fen.len() + message.blocked.len()) as u64);
        self.budget.hold(64 * tiles + 4 * message.costs.len() as u64)?;

        let mut position = shape(message)?;
        let cleared = self.squares("board.cleared", &message.cleared, position.board())?;
        let blocked = self.squares("board.blocked", &message.blocked, position.board())?;
        cleared
            .iter()
            .try_for_each(|&square| position.clear(square))
            .map_err(solver::Error::from)?;
        blocked
            .iter()
            .try_for_each(|&square| position.block(square))
            .map_err(solver::Error::from)?;
        Ok(position)
    }
}

/// Refuses a rule about pieces on a board that has none.
fn need_pieces(message: Option<&pb::Board>) -> Result<(), Error> {
    let Some(board) = message.filter(|board| board.fen.is_empty()) else { return Ok(()) };
    for (field, number) in
        [("board.attacked_by", board.attacked_by), ("board.capturable", board.capturable)]
    {
        if side(field, number)?.is_some() {
            return Err(Error::invalid(field, "there are no pieces").or(Change::Set, "board.fen"));
        }
    }
    Ok(())
}

fn side(field: &str, number: i32) -> Result<Option<Colour>, Error> {
    let unknown = || format!("{number} is not a side; use SIDE_WHITE or SIDE_BLACK");
    Ok(pb::Side::try_from(number).map_err(|_| Error::invalid(field, unknown()))?.colour())
}

impl pb::Board {
    /// Whether what a route takes on its way changes the attacks.
    pub(crate) fn has_capturable_attackers(&self) -> bool {
        self.capturable != 0 && self.attacked_by != 0
    }
}

impl pb::Side {
    pub(crate) fn colour(self) -> Option<Colour> {
        match self {
            Self::Unspecified => None,
            Self::White => Some(Colour::White),
            Self::Black => Some(Colour::Black),
        }
    }
}

fn costs(values: &[i32], board: &Board) -> Result<Option<Costs>, Error> {
    if values.is_empty() {
        return Ok(None);
    }
    // A negative cost becomes one that is too high, and gets its sign back in the message.
    match Costs::new(board, values.iter().map(|cost| cost.cast_unsigned()).collect()) {
        Ok(costs) => Ok(Some(costs)),
        Err(board::Error::Cost(square, cost)) => {
            Err(Error::invalid("board.costs", board::Error::Cost(square, (cost as i32).into())))
        }
        Err(error) => Err(Error::invalid("board.costs", error)),
    }
}

/// The position as the field for its shape gives it.
fn shape(message: &pb::Board) -> Result<Position, Error> {
    let given = [
        ("size", message.size.is_some()),
        ("rows with columns", message.rows.or(message.columns).is_some()),
        ("infinite", message.infinite),
        ("grid", !message.grid.is_empty()),
        ("fen", !message.fen.is_empty()),
    ];
    let mut given = given.into_iter().filter_map(|(name, is_set)| is_set.then_some(name));
    if let (Some(one), Some(other)) = (given.next(), given.next()) {
        let problem = format!("both {one} and {other} give its shape; keep one");
        return Err(Error::invalid("board", problem));
    }
    let at = |field: &'static str| move |error: board::Error| Error::invalid(field, error);
    let missing =
        |field| Err(Error::invalid(field, "missing; a rectangle needs both rows and columns"));
    if !message.fen.is_empty() {
        return Position::from_fen(&message.fen).map_err(at("board.fen"));
    }
    let board = match (message.size, message.rows, message.columns) {
        (Some(side), ..) => Board::rectangle(side, side).map_err(at("board.size")),
        (_, Some(rows), Some(columns)) => {
            Board::rectangle(rows, 1).map_err(at("board.rows"))?;
            Board::rectangle(rows, columns).map_err(at("board.columns"))
        }
        (_, Some(_), None) => missing("board.columns"),
        (_, None, Some(_)) => missing("board.rows"),
        _ if message.infinite => Ok(Board::infinite()),
        _ if !message.grid.is_empty() => Board::from_grid(&message.grid).map_err(at("board.grid")),
        _ => Ok(Board::default()),
    };
    board.map(Position::from)
}

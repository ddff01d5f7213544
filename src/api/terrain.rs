//! The `board` field of a request, turned into checked values.

use super::{Change, Error, Limits, Remedy, pb, request};
use crate::board::{self, Board, Colour, Costs, Leaper, Position, Square, Threats};
use crate::solver::path::Router;
use crate::solver::{self, Budget};

/// A board with its costs and its pieces. What they attack depends on where the knight starts.
/// The rest of the request is read against it, under the same limits and budget.
pub(super) struct Terrain<'a> {
    /// Without the attacked squares.
    pub(super) board: Board,
    pub(super) costs: Option<Costs>,
    attackers: Option<(Position, Colour)>,
    is_capturable: bool,
    pub(super) limits: &'a Limits,
    pub(super) budget: &'a Budget,
}

/// The remedies for a search that is too large. Some searches need memory for the whole board, however
/// near their targets are.
pub(super) fn search_remedies(
    message: Option<&pb::Board>,
    others: Vec<Remedy>,
    nearer: Vec<Remedy>,
) -> Vec<Remedy> {
    let last = match message {
        _ if has_changing_attacks(message) => {
            vec![Change::Omit.of("board.attacked_by"), Change::Omit.of("board.capturable")]
        }
        Some(board) if !board.costs.is_empty() => vec![Change::Shrink.of("board")],
        _ => nearer,
    };
    [others, last].concat()
}

pub(super) fn has_changing_attacks(message: Option<&pb::Board>) -> bool {
    message.is_some_and(|board| board.capturable != 0 && board.attacked_by != 0)
}

impl<'a> Terrain<'a> {
    pub(super) fn read(
        message: Option<&pb::Board>,
        limits: &'a Limits,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        let Some(message) = message else {
            let (board, costs, attackers, is_capturable) = Default::default();
            return Ok(Self { board, costs, attackers, is_capturable, limits, budget });
        };
        let tiles = (message.grid.len().div_ceil(8)
            * message.grid.first().map_or(0, String::len).div_ceil(8)
            + message.fen.len().min(board::MAX_PLACEMENT)
            + message.blocked.len()) as u64;
        let text: usize = message.grid.iter().map(|row| row.len() + 16).sum();
        budget.charge((text + 50 * message.fen.len() + message.costs.len()) as u64)?;
        // A ragged grid is refused before any tile is made, so its text bounds them too.
        let tiles = tiles.min((text + message.fen.len() + message.blocked.len()) as u64);
        budget.hold(64 * tiles + 4 * message.costs.len() as u64)?;

        let (mut board, mut position) = shape(message)?;
        let cleared = request::squares("board.cleared", &message.cleared, &board, limits, budget)?;
        let blocked = request::squares("board.blocked", &message.blocked, &board, limits, budget)?;
        let mut edit = || {
            cleared.iter().try_for_each(|&square| board.unblock(square))?;
            blocked.iter().try_for_each(|&square| board.block(square))?;
            let Some(position) = &mut position else { return Ok(()) };
            cleared.iter().try_for_each(|&square| position.clear(square))?;
            blocked.iter().try_for_each(|&square| position.block(square))
        };
        edit().map_err(|error| Error::invalid("board", error))?;

        let attacker = side("board.attacked_by", message.attacked_by, position.is_some())?;
        let prey = side("board.capturable", message.capturable, position.is_some())?;
        match (attacker, prey.zip(position.as_ref())) {
            (Some(attacker), Some((prey, _))) if attacker != prey => {
                let problem = "the side that attacks must be the side that can be taken";
                return Err(conflict("board.capturable", "board.attacked_by", problem));
            }
            (None, Some((prey, position))) => board = position.board_without(prey),
            _ => {}
        }
        let (costs, attackers) = (costs(&message.costs, &board)?, position.zip(attacker));
        if let Some((position, side)) = &attackers {
            // Attacked squares fill tiles too, in the threats and in their copy.
            let area = position.board().bounds().map_or(0, board::Window::area);
            budget.hold(8 * position.most_attacks(*side).min(area.saturating_mul(2)))?;
        }
        Ok(Self { board, costs, attackers, is_capturable: prey.is_some(), limits, budget })
    }

    /// Reads the board of an RPC that is not about routes.
    pub(super) fn read_plain(
        message: Option<&pb::Board>,
        limits: &'a Limits,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        let (field, problem) = match message {
            Some(board) if !board.costs.is_empty() => ("board.costs", "costs apply only to routes"),
            Some(board) if board.capturable != 0 => ("board.capturable", "only routes take pieces"),
            _ => return Self::read(message, limits, budget),
        };
        Err(Error::invalid(field, problem).or(Change::Omit, field))
    }

    /// The square of the piece that a start lifts, if that changes the attacks.
    pub(super) fn lifted(&self, start: Square) -> Option<Square> {
        let (position, _) = self.attackers.as_ref()?;
        position.piece(start).map(|_| start)
    }

    fn threats(&self, start: Option<Square>) -> Result<Option<Threats>, Error> {
        let Some((position, side)) = &self.attackers else { return Ok(None) };
        self.budget.charge(100 * position.most_attacks(*side))?;
        Ok(Some(position.threats(*side, start).map_err(solver::Error::from)?))
    }

    /// Blocks the squares that are attacked, for a knight that starts on a square.
    pub(super) fn made_safe(self, start: Option<Square>) -> Result<Self, Error> {
        let board = self.threats(start)?.map_or(self.board, |threats| threats.board().clone());
        Ok(Self { board, ..self })
    }

    /// Reads a list of squares of the board.
    pub(super) fn squares(&self, field: &str, list: &[pb::Square]) -> Result<Vec<Square>, Error> {
        request::squares(field, list, &self.board, self.limits, self.budget)
    }

    /// Does some work with the router for a knight that starts on a square.
    pub(super) fn with_router<T>(
        &self,
        (leaper, allow_capture): (Leaper, bool),
        start: Option<Square>,
        work: impl FnOnce(Router<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if allow_capture && self.is_capturable {
            let problem = "these are two different rules of capture";
            return Err(conflict("allow_capture", "board.capturable", problem));
        }
        let (threats, budget) = (self.threats(start)?, self.budget);
        let router = match &threats {
            Some(threats) if self.is_capturable => Router::capturing(threats, leaper, budget),
            Some(threats) => Router::avoiding(threats, leaper, budget),
            None => Router::new(&self.board, leaper, budget),
        };
        let router = self.costs.as_ref().map_or(Ok(router), |costs| router.with_costs(costs))?;
        work(router.with_captures(allow_capture))
    }
}

/// The refusal of two fields, either of which would do alone.
fn conflict(field: &str, other: &str, problem: &str) -> Error {
    Error::invalid(field, problem).or(Change::Omit, field).or(Change::Omit, other)
}

fn side(field: &str, number: i32, has_position: bool) -> Result<Option<Colour>, Error> {
    let unknown = || format!("{number} is not a side; use SIDE_WHITE or SIDE_BLACK");
    let side = pb::Side::try_from(number).map_err(|_| Error::invalid(field, unknown()))?;
    if side.colour().is_some() && !has_position {
        return Err(Error::invalid(field, "there are no pieces").or(Change::Set, "board.fen"));
    }
    Ok(side.colour())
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

/// The board as its shape gives it, and the position if that is a FEN.
fn shape(message: &pb::Board) -> Result<(Board, Option<Position>), Error> {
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
        let position = Position::from_fen(&message.fen).map_err(at("board.fen"))?;
        return Ok((position.board().clone(), Some(position)));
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
    Ok((board?, None))
}

//! The `board` field of a request, turned into checked values.

use super::{Change, Error, Limits, Remedy, pb, request};
use crate::board::{self, Board, Colour, Costs, Leaper, Position, Square, Threats};
use crate::solver::path::Router;
use crate::solver::{self, Budget};

/// A board with its costs and its pieces. What they attack depends on where the knight starts.
pub(super) struct Terrain {
    /// Without the attacked squares.
    pub(super) board: Board,
    pub(super) costs: Option<Costs>,
    attackers: Option<(Position, Colour)>,
    is_capturable: bool,
}

/// The remedies for a search that is too large. Some searches need memory for the whole board, however
/// near their targets are.
pub(super) fn search_remedies(
    message: Option<&pb::Board>,
    others: Vec<Remedy>,
    nearer: Vec<Remedy>,
) -> Vec<Remedy> {
    let last = match message {
        Some(board) if board.has_changing_attacks() => {
            vec![Change::Omit.of("board.attacked_by"), Change::Omit.of("board.capturable")]
        }
        Some(board) if !board.costs.is_empty() => vec![Change::Shrink.of("board")],
        _ => nearer,
    };
    [others, last].concat()
}

impl pb::Board {
    pub(super) fn has_changing_attacks(&self) -> bool {
        self.capturable != 0 && self.attacked_by != 0
    }
}

impl Terrain {
    pub(super) fn read(
        message: Option<&pb::Board>,
        limits: &Limits,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let Some(message) = message else {
            return Ok(Self {
                board: Board::default(),
                costs: None,
                attackers: None,
                is_capturable: false,
            });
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
                let refusal = Error::invalid(
                    "board.capturable",
                    "the side that attacks must be the side that can be taken",
                );
                return Err(refusal
                    .or(Change::Omit, "board.capturable")
                    .or(Change::Omit, "board.attacked_by"));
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
        Ok(Self { board, costs, attackers, is_capturable: prey.is_some() })
    }

    /// Reads the board of an RPC that is not about routes.
    pub(super) fn read_plain(
        message: Option<&pb::Board>,
        limits: &Limits,
        budget: &Budget,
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

    fn threats(&self, start: Option<Square>, budget: &Budget) -> Result<Option<Threats>, Error> {
        let Some((position, side)) = &self.attackers else { return Ok(None) };
        budget.charge(100 * position.most_attacks(*side))?;
        Ok(Some(position.threats(*side, start).map_err(solver::Error::from)?))
    }

    /// The board for a knight that starts on a square, with the attacked squares blocked.
    pub(super) fn into_safe_board(
        self,
        start: Option<Square>,
        budget: &Budget,
    ) -> Result<Board, Error> {
        Ok(self.threats(start, budget)?.map_or(self.board, |threats| threats.board().clone()))
    }

    /// Does some work with the router for a knight that starts on a square.
    pub(super) fn with_router<T>(
        &self,
        (leaper, allow_capture): (Leaper, bool),
        start: Option<Square>,
        budget: &Budget,
        work: impl FnOnce(Router<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if allow_capture && self.is_capturable {
            let refusal =
                Error::invalid("allow_capture", "these are two different rules of capture");
            return Err(refusal
                .or(Change::Omit, "allow_capture")
                .or(Change::Omit, "board.capturable"));
        }
        let threats = self.threats(start, budget)?;
        let router = match &threats {
            Some(threats) if self.is_capturable => Router::capturing(threats, leaper, budget),
            Some(threats) => Router::avoiding(threats, leaper, budget),
            None => Router::new(&self.board, leaper, budget),
        };
        let router = self.costs.as_ref().map_or(Ok(router), |costs| router.with_costs(costs))?;
        work(router.with_captures(allow_capture))
    }
}

fn side(field: &str, number: i32, has_position: bool) -> Result<Option<Colour>, Error> {
    match pb::Side::try_from(number) {
        Ok(pb::Side::Unspecified) => Ok(None),
        Err(_) => Err(Error::invalid(
            field,
            format!("{number} is not a side; use SIDE_WHITE or SIDE_BLACK"),
        )),
        _ if !has_position => {
            Err(Error::invalid(field, "there are no pieces").or(Change::Set, "board.fen"))
        }
        Ok(pb::Side::White) => Ok(Some(Colour::White)),
        Ok(pb::Side::Black) => Ok(Some(Colour::Black)),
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
        return Err(Error::invalid(
            "board",
            format!("both {one} and {other} give its shape; keep one"),
        ));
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

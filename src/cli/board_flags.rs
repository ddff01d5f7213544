//! The flags that say which board and which piece, and the messages that they stand for.

use std::env;
use std::path::PathBuf;
use std::str::FromStr;

use super::Error;
use super::input::{Grid, Marks, Squares};
use crate::api::{self, Limits, pb};
use crate::board::{Board, Leaper, Square, Window, excerpt};
use crate::solver::Budget;

#[derive(clap::Args)]
#[command(next_help_heading = "Board")]
pub(super) struct BoardFlags {
    /// The side, or rows x columns such as 5x9 [default: $BOARD_SIZE, or 8]
    #[expect(clippy::doc_markdown, reason = "this is help text")]
    #[arg(long, alias = "boardSize", value_name = "N|RxC", group = "shape")]
    #[arg(allow_negative_numbers = true)]
    pub size: Option<Size>,
    /// A board with no edge
    #[arg(long, group = "shape")]
    infinite: bool,
    /// Rows in which . or 0 is free, #, X or 1 is blocked and K is the start; the first is rank 1
    #[arg(long, value_name = "FILE", group = "shape")]
    grid: Option<PathBuf>,
    /// A chess position, in which every piece blocks its square
    #[arg(long, group = "shape", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    fen: Option<String>,
    /// Squares on which no move may land, such as a2,b3
    #[arg(long, value_name = "SQUARES")]
    blocked: Vec<Squares>,
    /// The legs of the jump, such as 3,1 for a camel [default: 2,1]
    #[arg(long, value_name = "A,B", value_parser = leaper)]
    leaper: Option<pb::Leaper>,
}

/// The board of a command: as messages for its requests, and as a value to place squares on.
pub(super) struct Setup {
    pub message: pb::Board,
    pub leaper: Option<pb::Leaper>,
    pub board: Board,
    /// Where the grid has a `K`.
    pub start: Option<Square>,
}

impl BoardFlags {
    pub fn are_absent(&self) -> bool {
        matches!(
            self,
            Self { size: None, infinite: false, grid: None, fen: None, leaper: None, .. }
        ) && self.blocked.is_empty()
    }

    pub fn read_stdin(&self) -> bool {
        self.grid.as_ref().is_some_and(|path| path == "-")
    }

    pub fn setup(self) -> Result<Setup, Error> {
        let mut message = pb::Board::default();
        let mut start = None;
        if let Some(path) = &self.grid {
            Grid { rows: message.grid, start } = Grid::load(path, Marks::BLOCKS)?;
        } else if let Some(fen) = self.fen {
            message.fen = fen;
        } else if self.infinite {
            message.infinite = true;
        } else if let Some(size) = self.size.map(Ok).or_else(Size::from_environment).transpose()? {
            (message.rows, message.columns) = (Some(size.rows), Some(size.columns));
        }
        // The limits are the back end's to enforce.
        let budget = Budget::unlimited();
        let mut board = api::board(Some(&message), &Limits::DEFAULT, &budget)?;
        for square in listed("--blocked", &self.blocked, &board)? {
            board.block(square)?;
            message.blocked.push(numbered(square));
        }
        Ok(Setup { message, leaper: self.leaper, board, start })
    }
}

impl Setup {
    /// The one square of the arguments, or else the grid's `K`.
    pub fn start(&self, arguments: &[String]) -> Result<Square, Error> {
        let squares = self.locate(&arguments.join(" "))?;
        match (&squares[..], self.start) {
            (&[start], _) | (&[], Some(start)) => Ok(start),
            ([], None) => Err(Error::Invalid(
                "the start is missing; give a square such as D4, or a --grid with a K".into(),
            )),
            _ => {
                Err(Error::Invalid(format!("there are {} squares; give one start", squares.len())))
            }
        }
    }

    pub fn locate(&self, text: &str) -> Result<Vec<Square>, Error> {
        Ok(text.parse::<Squares>().map_err(Error::Invalid)?.on(&self.board)?)
    }
}

/// Places the squares of a flag that may be given several times.
pub(super) fn listed(flag: &str, lists: &[Squares], board: &Board) -> Result<Vec<Square>, Error> {
    Squares::join(lists).on(board).map_err(|error| Error::invalid(flag, error))
}

/// A square for a request. It goes without its name, which the numbers make needless.
pub(super) fn numbered(square: Square) -> pb::Square {
    pb::Square { name: String::new(), row: Some(square.row), column: Some(square.column) }
}

/// The sides of a rectangular board.
#[derive(Clone, Copy)]
pub(super) struct Size {
    rows: i64,
    columns: i64,
}

impl Size {
    pub fn from_environment() -> Option<Result<Self, Error>> {
        let text = env::var_os("BOARD_SIZE").filter(|text| !text.is_empty())?;
        Some(text.to_string_lossy().parse().map_err(|error| Error::invalid("BOARD_SIZE", error)))
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (rows, columns) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let (Ok(rows), Ok(columns)) = (rows.trim().parse(), columns.trim().parse()) else {
            return Err(format!(
                "{:?} is not a size; write a side such as 8, or rows x columns such as 5x9",
                excerpt(text)
            ));
        };
        Board::rectangle(rows, columns).map_err(|error| error.to_string())?;
        Ok(Self { rows, columns })
    }
}

pub(super) fn leaper(text: &str) -> Result<pb::Leaper, String> {
    let legs = text.trim_matches([' ', '(', ')', '[', ']']).split_once(',');
    let Some((Ok(a), Ok(b))) = legs.map(|(a, b)| (a.trim().parse(), b.trim().parse())) else {
        return Err("write the two legs of the jump, such as 3,1".into());
    };
    Leaper::new(a, b).map_err(|error| error.to_string())?;
    Ok(pb::Leaper { a, b })
}

#[derive(clap::Args)]
pub(super) struct WindowFlag {
    /// Show only the rectangle with these opposite corners, such as B2:F6
    #[arg(long, value_name = "FROM:TO")]
    window: Option<Squares>,
}

impl WindowFlag {
    pub fn on(&self, board: &Board) -> Result<Option<Window>, Error> {
        let Some(corners) = &self.window else { return Ok(None) };
        let invalid = |error| Error::invalid("--window", error);
        let [one, other] = corners.on(board).map_err(invalid)?[..] else {
            return Err(Error::invalid("--window", "give two opposite corners, such as B2:F6"));
        };
        let span = Window::around(one, 0).including(other);
        Window::new(span.first(), span.rows(), span.columns()).map(Some).map_err(invalid)
    }
}

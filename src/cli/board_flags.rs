//! The flags that say which board and which piece, and the messages that they stand for.

use std::env;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::Error;
use super::input::{Costs, Grid, Marks, Squares, position, whole_number};
use super::notation::Notation;
use super::setup::{Setup, all_numbered};
use crate::api::pb;
use crate::board::{Board, Leaper, MAX_SIDE, Position, Window, excerpt};

#[derive(clap::Args)]
#[command(next_help_heading = "Board")]
pub(super) struct BoardFlags {
    /// The board's size: one side such as 8, or rows x columns such as 5x9 [default: $BOARD_SIZE,
    /// or 8]
    #[expect(clippy::doc_markdown, reason = "this is help text")]
    #[arg(long, alias = "boardSize", value_name = "N|RxC", group = "shape")]
    #[arg(allow_negative_numbers = true)]
    pub size: Option<Size>,
    /// Use a board with no edges
    #[arg(long, group = "shape")]
    infinite: bool,
    /// Read the board from a file, rank 1 first: . is free, # blocked, K the start and T the target
    #[arg(long, value_name = "FILE", group = "shape", group = "filled")]
    grid: Option<PathBuf>,
    /// The marks that the --grid file uses, such as free=1,blocked=0/2,start=3,target=4; a mark may be a space
    #[arg(long, requires = "grid", conflicts_with_all = ["size", "infinite", "fen"])]
    marks: Option<Marks>,
    /// Use a chess position: a FEN, a link to one, or startpos; every piece blocks its square
    #[arg(long, group = "shape", group = "filled")]
    fen: Option<String>,
    /// Also block the squares that this side of the --fen position attacks
    #[arg(long, value_name = "SIDE", ignore_case = true, requires = "fen")]
    #[arg(conflicts_with_all = ["size", "infinite", "grid"])]
    attacked_by: Option<Side>,
    /// Make these squares of --grid or --fen free
    #[arg(long, value_name = "SQUARES", requires = "filled")]
    #[arg(conflicts_with_all = ["size", "infinite"])]
    cleared: Vec<Squares>,
    /// Block these squares, so that no move lands on them: a list such as a2,b3, or a rectangle
    /// such as b2:c3
    #[arg(long, value_name = "SQUARES")]
    blocked: Vec<Squares>,
    /// Use a piece that jumps A squares one way and B the other, such as 3,1 [default: 2,1, the
    /// knight]
    #[arg(long, value_name = "A,B", value_parser = leaper)]
    leaper: Option<pb::Leaper>,
    #[command(flatten)]
    notation: Notation,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Side {
    White,
    Black,
}

fn side(side: Option<Side>) -> pb::Side {
    match side {
        Some(Side::White) => pb::Side::White,
        Some(Side::Black) => pb::Side::Black,
        None => pb::Side::Unspecified,
    }
}

impl BoardFlags {
    pub fn are_absent(&self) -> bool {
        !self.has_shape() && self.leaper.is_none() && self.blocked.is_empty()
    }

    fn has_shape(&self) -> bool {
        self.size.is_some() || self.infinite || self.grid.is_some() || self.fen.is_some()
    }

    pub fn setup(self) -> Result<Setup, Error> {
        let mut setup = Setup { leaper: self.leaper, notation: self.notation, ..Setup::default() };
        let (message, board) = (&mut setup.message, &mut setup.board);
        message.set_attacked_by(side(self.attacked_by));
        if let Some(path) = &self.grid {
            let grid = Grid::load(path, self.marks.as_ref())?;
            message.grid = grid.rows("--grid")?;
            *board = Board::rectangle(message.grid.len() as i64, grid.columns as i64)?;
            (setup.start, setup.targets) = (grid.start, grid.targets);
        } else if let Some(text) = &self.fen {
            message.fen = position(text).map_err(|problem| bad_fen(text, problem))?;
            let found = Position::from_fen(&message.fen).map_err(|it| bad_fen(text, it));
            *board = setup.position.insert(found?).board().clone();
        } else if self.infinite {
            (message.infinite, *board) = (true, Board::infinite());
        } else if let Some(size) = self.size.map(Ok).or_else(Size::from_environment).transpose()? {
            (message.rows, message.columns) = (Some(size.rows), Some(size.columns));
            *board = Board::rectangle(size.rows, size.columns)?;
        }
        setup.clear(&setup.listed("--cleared", &self.cleared)?)?;
        let blocked = setup.listed("--blocked", &self.blocked)?;
        blocked.iter().try_for_each(|&square| setup.board.block(square))?;
        setup.message.blocked = all_numbered(&blocked);
        Ok(setup)
    }
}

/// A file name is blamed as such, and not for its first character that is no piece.
fn bad_fen(text: &str, problem: impl Display) -> Error {
    let path = Path::new(text);
    if path.is_file() || path.extension().is_some() && !text.contains([' ', ':', '?']) {
        let problem = "looks like a file name; give its text, as in --fen \"$(cat FILE)\"";
        return Error::invalid("--fen", format_args!("{:?} {problem}", excerpt(text)));
    }
    Error::invalid("--fen", problem)
}

/// The flags of a board for routes, which may have costs.
#[derive(clap::Args)]
pub(super) struct TerrainFlags {
    #[command(flatten)]
    board: BoardFlags,
    /// Read the cost of landing on each square from a file, rank 1 first; the best route is then
    /// the cheapest
    #[arg(long, value_name = "FILE", conflicts_with = "infinite")]
    pub costs: Option<PathBuf>,
    /// Let any move take a piece of this side of the --fen position; with --attacked-by, that ends its
    /// attacks
    #[arg(long, value_name = "SIDE", ignore_case = true, requires = "fen")]
    #[arg(conflicts_with_all = ["size", "infinite", "grid"])]
    capturable: Option<Side>,
}

impl TerrainFlags {
    /// The flags that read their file from standard input.
    pub fn on_stdin(&self) -> impl Iterator<Item = &'static str> {
        let files = [("--grid", &self.board.grid), ("--costs", &self.costs)];
        files
            .into_iter()
            .filter(|(_, file)| file.as_ref().is_some_and(|it| it == "-"))
            .map(|it| it.0)
    }

    /// For queries that each give a size: the board is the largest, until a query cuts it down.
    pub fn leave_size_open(&mut self) -> Result<(), Error> {
        if self.board.has_shape() || self.costs.is_some() {
            let problem =
                "it reads the size, so leave out --size, --infinite, --grid, --fen and --costs";
            return Err(Error::invalid("--scan", problem));
        }
        self.board.size = Some(Size { rows: MAX_SIDE, columns: MAX_SIDE });
        Ok(())
    }

    /// The costs give the board its size, unless another flag does.
    pub fn setup(mut self) -> Result<Setup, Error> {
        if self.on_stdin().count() > 1 {
            return Err(Error::invalid(
                "--costs",
                "--grid already reads standard input, so give a file",
            ));
        }
        let mut costs = None;
        if let Some(path) = self.costs.as_ref().filter(|_| !self.board.has_shape()) {
            let Costs { rows, columns, .. } = *costs.insert(Costs::load(path, None)?);
            self.board.size = Some(Size { rows: rows as i64, columns: columns as i64 });
        }
        let mut setup = self.board.setup()?;
        if let (None, Some(path)) = (&costs, &self.costs) {
            costs = Some(Costs::load(path, setup.board.bounds())?);
        }
        setup.message.costs = costs.map(|costs| costs.values).unwrap_or_default();
        setup.message.set_capturable(side(self.capturable));
        Ok(setup)
    }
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
        let (Some(rows), Some(columns)) = (whole_number(rows), whole_number(columns)) else {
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
        return Err("write the two lengths of the jump, such as 3,1".into());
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
    pub fn on(&self, setup: &Setup) -> Result<Option<Window>, Error> {
        let Some(corners) = &self.window else { return Ok(None) };
        let [one, other] =
            setup.locate(corners).map_err(|error| Error::invalid("--window", error))?[..]
        else {
            return Err(Error::invalid("--window", "give two opposite corners, such as B2:F6"));
        };
        let span = Window::around(one, 0).including(other);
        Window::new(span.first(), span.rows(), span.columns())
            .map(Some)
            .map_err(|error| Error::invalid("--window", error))
    }
}

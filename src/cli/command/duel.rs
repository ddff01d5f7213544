//! `knight duel`

use std::io::{self, IsTerminal, Read, Write};

use super::view::{ViewFlags, canvas};
use crate::api::{self, pb};
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::board_flags::{BoardFlags, Size};
use crate::cli::input::{Lines, Squares};
use crate::cli::output::Output;
use crate::cli::picture::{Background, Picture};
use crate::cli::setup::all_numbered;
use crate::solver;

const LONGEST_LINE: usize = 1_024;

/// Bounds the blank lines around a size.
const LONGEST_INPUT: u64 = 1 << 20;

const EXAMPLES: &str = "\
Examples:
  knight duel 3
  echo 100 | knight duel
  knight duel 8 --black a1,b3 --draw

A duel is a white knight (W) and a black knight (B) that attack each other. The rows are printed \
rank 1 first. With no size or board option, the size is read from standard input.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Duel {
    /// The size of the board, as for --size
    #[arg(value_name = "N", conflicts_with = "shape", allow_negative_numbers = true)]
    side: Option<Size>,
    /// Fix the colour of these squares: each must hold a white knight
    #[arg(long, value_name = "SQUARES")]
    white: Vec<Squares>,
    /// Fix the colour of these squares: each must hold a black knight
    #[arg(long, value_name = "SQUARES")]
    black: Vec<Squares>,
    /// Draw a labelled board with its number of duels, instead of the plain rows
    #[arg(long, conflicts_with = "json")]
    draw: bool,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    backend: BackendFlags,
}

impl Duel {
    pub fn run(mut self, output: &mut Output) -> Result<(), Error> {
        self.board.size = self.board.size.or(self.side);
        if self.board.are_absent() {
            self.board.size = Some(ask_for_size()?);
        }
        let setup = self.board.setup()?;
        let window = self.view.window.on(&setup)?.or(setup.board.bounds());
        let window = window.ok_or_else(|| api::Error::from(solver::Error::InfiniteDuel))?;
        let (white, black) =
            (setup.listed("--white", &self.white)?, setup.listed("--black", &self.black)?);
        let request = pb::BuildDuelBoardRequest {
            white: all_numbered(&white),
            black: all_numbered(&black),
            window: Some(window.into()),
            board: Some(setup.message.clone()),
            leaper: setup.leaper,
        };
        let answer = setup.call(&self.backend.open()?, &request)?;

        let background = Background::new(&setup, None, &[]);
        let picture = || Picture::duel(&background, window, &answer, white.iter().chain(&black));
        self.view.save(picture)?;
        if self.view.json {
            output.json(&answer)?;
        } else if self.draw {
            picture().write(output, canvas(output))?;
        } else {
            answer.grid.iter().try_for_each(|row| writeln!(output, "{row}"))?;
        }
        Ok(())
    }
}

/// Takes the size from a pipe, as a judge gives it, or else from `BOARD_SIZE` or the keyboard.
fn ask_for_size() -> Result<Size, Error> {
    let invalid = |problem: String| Error::invalid("standard input", problem);
    let mut text = String::new();
    if !io::stdin().is_terminal() {
        let mut input = io::stdin().take(LONGEST_INPUT);
        let mut lines = Lines::new(&mut input, LONGEST_LINE);
        if let Some(line) = lines.next(|| Ok(()))? {
            text = line.text.map_err(invalid)?;
        }
        if let Some(line) = lines.next(|| Ok(()))? {
            return Err(invalid(format!("line {}: give one size and nothing else", line.number)));
        }
        if input.limit() == 0 {
            return Err(invalid("it has over 1 MiB of blank lines; give one size alone".into()));
        }
    } else if let Some(size) = Size::from_environment() {
        return size;
    } else {
        let _ = io::stderr().write_all(b"Board size: ");
        io::stdin().read_line(&mut text).map_err(|error| invalid(error.to_string()))?;
    }
    if text.trim().is_empty() {
        let missing = Error::Invalid("the size is missing; give one, as in knight duel 8".into());
        return Size::from_environment().unwrap_or(Err(missing));
    }
    text.trim().parse().map_err(invalid)
}

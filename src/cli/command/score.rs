//! `knight score`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use crate::api::pb;
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::board_flags::leaper;
use crate::cli::error::warn;
use crate::cli::input::{Grid, Marks, submission};
use crate::cli::output::Output;

/// The largest board that fits a file of 64 MiB.
const LONGEST_SIDE: i64 = 8_190;

const EXAMPLES: &str = "\
Examples:
  knight score board.txt
  knight duel 8 | knight score
  knight score --check 8 answer.txt

A duel is a white knight and a black knight that attack each other. \"86 of 168\" means that 168 \
pairs of knights attack each other, and 86 of those pairs are duels.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Score {
    /// A file with rows of W (white), B (black) and # (no knight); - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Check a contest answer: exit 0 for N lines of N capitals W and B with the most duels, and 1
    /// otherwise
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=LONGEST_SIDE))]
    check: Option<u16>,
    /// Use a piece that jumps A squares one way and B the other, such as 3,1 [default: 2,1, the
    /// knight]
    #[arg(long, value_name = "A,B", value_parser = leaper)]
    leaper: Option<pb::Leaper>,
    /// Print the API's response as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    backend: BackendFlags,
}

impl Score {
    pub fn run(self, output: &mut Output) -> Result<(), Error> {
        if self.file == *"-" && io::stdin().is_terminal() {
            warn("type the rows, then Ctrl-D");
        }
        let grid = match self.check {
            Some(side) => submission(&self.file, side.into()).map_err(Error::Failed)?,
            None => Grid::load(&self.file, Some(&Marks::knights()))?.rows("the board")?,
        };
        let request = pb::ScoreDuelBoardRequest { grid, leaper: self.leaper };
        let answer = self.backend.open()?.call(&request)?;
        let (duels, pairs) = (answer.duels(), answer.attacking_pairs());
        let printed =
            if self.json { output.json(&answer) } else { writeln!(output, "{duels} of {pairs}") };
        // Every leaper's moves have a colouring in which all pairs duel. The verdict comes before any
        // failure to print, since a closed pipe is a success.
        if self.check.is_some() && duels < pairs {
            let _ = output.flush();
            return Err(Error::Failed(format!("the best board has {pairs} duels, not {duels}")));
        }
        Ok(printed?)
    }
}

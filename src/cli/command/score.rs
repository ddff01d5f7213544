//! `knight score`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use crate::api::pb;
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::board_flags::leaper;
use crate::cli::error::warn;
use crate::cli::input::{Grid, submission};
use crate::cli::output::Output;

/// The largest board that fits a file of 64 MiB.
const LONGEST_SIDE: i64 = 8_190;

const EXAMPLES: &str = "\
Examples:
  knight score board.txt
  knight duel 8 | knight score
  knight score --check 8 answer.txt

\"86 of 168\" means that 86 of the 168 attacking pairs are of opposite colours.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Score {
    /// Rows of W, B and # (no knight); - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Judge an answer: exit 0 only for N lines of N capitals W and B with the best score, else 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=LONGEST_SIDE))]
    check: Option<u16>,
    /// The legs of the jump, such as 3,1 for a camel [default: 2,1]
    #[arg(long, value_name = "A,B", value_parser = leaper)]
    leaper: Option<pb::Leaper>,
    /// Print the answer as one line of the proto's JSON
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
            None => Grid::load_knights(&self.file)?.rows,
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

//! `knight score`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use crate::api::pb;
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::board_flags::leaper;
use crate::cli::error::warn;
use crate::cli::input::{Grid, Marks};
use crate::cli::output::Output;

const EXAMPLES: &str = "\
Examples:
  knight score board.txt
  knight duel 8 | knight score

\"86 of 168\" means that 86 of the 168 attacking pairs are of opposite colours.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Score {
    /// Rows of W, B and # (no knight); - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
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
        let grid = Grid::load(&self.file, Marks::KNIGHTS)?.rows;
        let request = pb::ScoreDuelBoardRequest { grid, leaper: self.leaper };
        let answer = self.backend.open()?.call(&request)?;
        if self.json {
            output.json(&answer)?;
        } else {
            writeln!(output, "{} of {}", answer.duels(), answer.attacking_pairs())?;
        }
        Ok(())
    }
}

//! `knight survival`

use std::io::Write;

use super::every_start;
use super::table::TableFlags;
use super::walk_flags::{RuleFlags, steps};
use crate::api::pb;
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::board_flags::BoardFlags;
use crate::cli::error::warn;
use crate::cli::output::{Output, chance};
use crate::cli::setup::numbered;
use crate::cli::square_arguments::{self, SquareArguments};

const EXAMPLES: &str = "\
Examples:
  knight survival 0,0 --size 3 --steps 2            0.0625
  knight survival 0,0 --size 3 --steps 2 --exact    1/16
  knight survival A1 --steps 10000                  6.367e-1243
  knight survival --every-start --steps 10          the survival from each square

At each step the knight picks one of its moves at random. A move off the board or onto a blocked \
square ends the walk. The survival is the probability that the walk has not ended.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = for_every_start)]
pub(crate) struct Survival {
    #[command(flatten)]
    square: SquareArguments,
    /// The number of steps, up to 1e18
    #[arg(long, value_name = "K", value_parser = steps, allow_negative_numbers = true)]
    steps: i64,
    /// Print an exact fraction, in lowest terms
    #[arg(long)]
    exact: bool,
    /// Print a table of the survival from every square
    #[arg(long, conflicts_with = square_arguments::ID)]
    every_start: bool,
    #[command(flatten)]
    rule: RuleFlags,
    #[command(flatten)]
    table: TableFlags,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    backend: BackendFlags,
}

/// The survival from one start is one number, of a walk that only falling off ends.
fn for_every_start(flag: clap::Arg) -> clap::Arg {
    match flag.get_id().as_str() {
        "edge_rule" | "targets" | "draw" | "csv" | "window" | "svg" => flag
            .requires("every_start")
            .conflicts_with(square_arguments::ID)
            .help_heading("With --every-start"),
        _ => flag,
    }
}

impl Survival {
    pub fn run(self, output: &mut Output) -> Result<(), Error> {
        let setup = self.board.setup()?;
        if self.every_start {
            let walk = (Some(self.steps), &self.rule, self.exact);
            return every_start::print(setup, walk, &self.table, self.backend, output);
        }
        if !setup.targets.is_empty() {
            warn("the grid's targets do not end this walk; for one that they end, use walk --at");
        }
        let request = pb::ComputeSurvivalRequest {
            start: Some(numbered(setup.start(&self.square)?)),
            board: Some(setup.message.clone()),
            leaper: setup.leaper,
            steps: Some(self.steps),
            exact: self.exact,
        };
        let answer = setup.call(&self.backend.open()?, &request)?;
        if self.table.view.json {
            return Ok(output.json(&answer)?);
        }
        let text = match &answer.exact {
            Some(fraction) => chance::fraction(fraction),
            None => chance::survival(answer.survival(), answer.log10_survival(), self.steps),
        };
        Ok(writeln!(output, "{text}")?)
    }
}

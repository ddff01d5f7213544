//! `knight survival`

use std::io::Write;

use super::walk_flags::steps;
use crate::api::pb;
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::board_flags::BoardFlags;
use crate::cli::error::warn;
use crate::cli::output::{Output, chance};
use crate::cli::setup::numbered;
use crate::cli::square_arguments::SquareArguments;

const EXAMPLES: &str = "\
Examples:
  knight survival 0,0 --size 3 --steps 2            0.0625
  knight survival 0,0 --size 3 --steps 2 --exact    1/16
  knight survival A1 --steps 10000                  6.367e-1243

At each step the knight picks one of its moves at random. A move off the board or onto a blocked \
square ends the walk. The survival is the probability that the walk has not ended.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Survival {
    #[command(flatten)]
    square: SquareArguments,
    /// The number of steps, up to 1e18
    #[arg(long, value_name = "K", value_parser = steps, allow_negative_numbers = true)]
    steps: i64,
    /// Print an exact fraction, in lowest terms
    #[arg(long)]
    exact: bool,
    /// Print the API's response as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    backend: BackendFlags,
}

impl Survival {
    pub fn run(self, output: &mut Output) -> Result<(), Error> {
        let setup = self.board.setup()?;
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
        if self.json {
            return Ok(output.json(&answer)?);
        }
        let text = match &answer.exact {
            Some(fraction) => chance::fraction(fraction),
            None => chance::survival(answer.survival(), answer.log10_survival(), self.steps),
        };
        Ok(writeln!(output, "{text}")?)
    }
}

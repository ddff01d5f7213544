//! `knight survival`

use std::io::Write;

use crate::api::pb;
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::board_flags::{BoardFlags, numbered};
use crate::cli::output::{Output, chance};

const EXAMPLES: &str = "\
Examples:
  knight survival 0,0 --size 3 --steps 2            0.0625
  knight survival 0,0 --size 3 --steps 2 --exact    1/16
  knight survival A1 --steps 10000                  6.367e-1243";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Survival {
    /// Where the walk begins: a name such as D4, or row,column from 0
    square: Vec<String>,
    /// The length of the walk, up to 1e18
    #[arg(long, value_name = "K", value_parser = steps, allow_negative_numbers = true)]
    steps: i64,
    /// Print a fraction in lowest terms
    #[arg(long)]
    exact: bool,
    /// Print the answer as one line of the proto's JSON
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
        let request = pb::ComputeSurvivalRequest {
            start: Some(numbered(setup.start(&self.square)?)),
            board: Some(setup.message),
            leaper: setup.leaper,
            steps: Some(self.steps),
            exact: self.exact,
        };
        let answer = self.backend.open()?.call(&request)?;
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

/// Reads a number of steps. They run to 19 digits, so `1e9` and `1_000_000` will do too.
pub(super) fn steps(text: &str) -> Result<i64, &'static str> {
    let text = text.trim().replace('_', "");
    let (digits, zeros) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let read = || digits.parse::<i64>().ok()?.checked_mul(10_i64.checked_pow(zeros.parse().ok()?)?);
    read()
        .filter(|steps| *steps >= 0)
        .ok_or("write a whole number from 0 to 1e18, such as 30 or 1e9")
}

//! `knight analyze`

use std::io::{self, Write};

use super::every_start;
use super::table::{Column, TableFlags, write_csv};
use super::view::canvas;
use super::walk_flags::RuleFlags;
use crate::api::pb;
use crate::board::Window;
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::board_flags::BoardFlags;
use crate::cli::output::{Output, chance};
use crate::cli::picture::{Background, Picture};
use crate::cli::setup::{all_numbered, numbered};
use crate::cli::square_arguments::{self, SquareArguments};

const EXAMPLES: &str = "\
Examples:
  knight analyze A1 --exact                                mean_steps: 101338/51901 ...
  knight analyze A1 --targets A1 --edge-rule legal-only    mean_steps: 168 ...
  knight analyze D4 --edge-rule legal-only --draw          # the share of time on each square
  knight analyze --every-start --targets H8                # the mean steps from each square

The knight picks each move at random. The walk ends when the knight leaves the board, or lands on a \
blocked square or a target. mean_steps is the mean number of moves, including that last one. \
target_chance is the probability of ending on a target. error_bound limits the error of both.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("draw", |it| it.help("Also draw the share of time that the walk spends on each square")))]
#[command(mut_arg("csv", |it| it.help("Print each square's share of time as CSV")))]
pub(crate) struct Analyze {
    #[command(flatten)]
    square: SquareArguments,
    /// Print a table of the mean steps from every square; --draw and --csv then show that table
    #[arg(long, conflicts_with = square_arguments::ID)]
    every_start: bool,
    #[command(flatten)]
    rule: RuleFlags,
    /// Print exact fractions, in lowest terms
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    table: TableFlags,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    backend: BackendFlags,
}

impl Analyze {
    pub fn run(self, output: &mut Output) -> Result<(), Error> {
        let mut setup = self.board.setup()?;
        if self.every_start {
            let walk = (None, &self.rule, self.exact);
            return every_start::print(setup, walk, &self.table, self.backend, output);
        }
        let (targets, start) = (self.rule.targets(&mut setup)?, setup.start(&self.square)?);
        let TableFlags { draw, csv, view } = self.table;
        let chosen = view.window.on(&setup)?;
        let shows_shares = draw || csv || view.svg.is_some();
        // Shares that nobody sees would only take time and room.
        let window = chosen.or(setup.board.bounds()).filter(|_| shows_shares);
        let window = window.unwrap_or(Window::around(start, 0));
        let asked = if view.json && !shows_shares { chosen } else { Some(window) };
        let request = pb::AnalyzeWalkRequest {
            board: Some(setup.message.clone()),
            leaper: setup.leaper,
            start: Some(numbered(start)),
            edge_rule: self.rule.edge_rule().into(),
            targets: all_numbered(&targets),
            window: asked.map(Into::into),
            exact: self.exact,
        };
        let answer = setup.call(&self.backend.open()?, &request)?;

        let background = Background::new(&setup, Some(start), &targets);
        let picture =
            || Picture::shares(&background, window, start, self.rule.edge_rule(), &answer);
        view.save(picture)?;
        if view.json {
            output.json(&answer)?;
        } else if csv {
            let columns = [
                Column::doubles("time_share", &answer.time_shares),
                Column::fractions("numerator,denominator", &answer.exact_time_shares),
            ];
            write_csv(&columns, window, setup.notation, output)?;
        } else {
            write_numbers(&answer, output)?;
        }
        if draw {
            picture().write(output, canvas(output))?;
        }
        Ok(())
    }
}

fn write_numbers(answer: &pb::AnalyzeWalkResponse, output: &mut Output) -> io::Result<()> {
    let error = answer.error_bound();
    let mean = answer.exact_mean_steps.as_ref().map(chance::fraction);
    let mean = mean.unwrap_or_else(|| chance::mean(answer.mean_steps(), error));
    writeln!(output, "mean_steps: {mean}")?;
    if let Some(exact) = &answer.exact_target_chance {
        return writeln!(output, "target_chance: {}", chance::fraction(exact));
    }
    writeln!(output, "target_chance: {}", chance::within(answer.target_chance(), error))?;
    writeln!(output, "error_bound: {}", chance::bound(error))
}

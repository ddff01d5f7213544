//! `knight survival`

use std::io::Write;

use super::every_start;
use super::table::TableFlags;
use super::walk_flags::{RuleFlags, steps};
use crate::api::pb;
use crate::board::{Square, Window};
use crate::cli::Error;
use crate::cli::backend::{Backend, BackendFlags};
use crate::cli::board_flags::BoardFlags;
use crate::cli::error::warn;
use crate::cli::output::{Output, chance};
use crate::cli::setup::{Setup, all_numbered, numbered};
use crate::cli::square_arguments::{self, SquareArguments};

const EXAMPLES: &str = "\
Examples:
  knight survival 0,0 --size 3 --steps 2            0.0625
  knight survival 0,0 --size 3 --steps 2 --exact    1/16
  knight survival A1 --steps 10000                  6.367e-1243
  knight survival A1 --steps 20 --targets H8        # a landing on H8 ends the walk too
  knight survival --every-start --steps 10          # the survival from each square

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

/// The survival from one start is one number, and a grid's targets do not count for it.
fn for_every_start(flag: clap::Arg) -> clap::Arg {
    match flag.get_id().as_str() {
        "targets" => flag.help(
            "End the walk when a move lands on one of these squares [default: with --every-start, \
             the targets in the --grid file]",
        ),
        "draw" | "csv" | "window" | "svg" => flag
            .requires("every_start")
            .conflicts_with(square_arguments::ID)
            .help_heading("With --every-start"),
        _ => flag,
    }
}

impl Survival {
    pub fn run(self, output: &mut Output) -> Result<(), Error> {
        let mut setup = self.board.setup()?;
        if self.every_start {
            let walk = (Some(self.steps), &self.rule, self.exact);
            return every_start::print(setup, walk, &self.table, self.backend, output);
        }
        let targets =
            if self.rule.names_targets() { self.rule.targets(&mut setup)? } else { Vec::new() };
        if targets.is_empty() && !setup.targets.is_empty() {
            warn("the grid's targets do not end this walk; to make them, list them in --targets");
        }
        let start = setup.start(&self.square)?;
        let (edge_rule, backend) = (self.rule.edge_rule(), self.backend.open()?);
        let request = pb::ComputeSurvivalRequest {
            start: Some(numbered(start)),
            board: Some(setup.message.clone()),
            leaper: setup.leaper,
            steps: Some(self.steps),
            exact: self.exact,
        };
        let answer = if targets.is_empty() && edge_rule == pb::EdgeRule::FallOff {
            setup.call(&backend, &request)?
        } else {
            of_last_layer(request, (start, edge_rule, &targets), &setup, &backend)?
        };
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

/// `ComputeSurvival` takes no edge rule and no targets, so this asks for one square of one layer.
fn of_last_layer(
    request: pb::ComputeSurvivalRequest,
    (start, edge_rule, targets): (Square, pb::EdgeRule, &[Square]),
    setup: &Setup,
    backend: &Backend,
) -> Result<pb::ComputeSurvivalResponse, Error> {
    let request = pb::StreamLayersRequest {
        first_step: request.steps(),
        board: request.board,
        leaper: request.leaper,
        start: request.start,
        steps: request.steps,
        exact: request.exact,
        edge_rule: edge_rule.into(),
        targets: all_numbered(targets),
        window: Some(Window::around(start, 0).into()),
        ..Default::default()
    };
    let mut answer = None;
    let streamed = backend.layers(&request, |layer| {
        answer = Some(pb::ComputeSurvivalResponse {
            survival: layer.survival,
            log10_survival: layer.log10_survival,
            exact: layer.exact.and_then(|exact| exact.survival),
        });
        Ok(())
    });
    streamed.map_err(|error| setup.explain(error))?;
    answer.ok_or_else(|| Error::Refused("the server sent no layer".into()))
}

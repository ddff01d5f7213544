//! The command line: arguments, the prompt and pictures.
//!
//! A command turns its flags into a request of the proto, hands it to a [`backend`], local or
//! remote, and prints the response, so the output cannot depend on who answered. Nothing else in
//! the crate depends on this module.

mod arguments;
mod backend;
mod board_flags;
mod command;
mod error;
mod input;
mod notation;
mod output;
mod picture;
mod setup;
mod square_arguments;
mod terminal;
mod terms;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use crate::server;
use error::Error;
use output::Output;
use terms::Terms;

/// Routes, duel boards and random walks for chess knights, on boards of any size
#[derive(Parser)]
#[command(name = "knight", version, max_term_width = 100, after_help = EXAMPLES)]
enum Command {
    /// Find a shortest route between squares
    Path(command::Path),
    /// Judge a route, or an attempt at a puzzle or a tour, and give hints
    Check(command::Check),
    /// Print the distance from one square to every other
    Map(command::Map),
    /// Find a tour that visits every square once, or prove that there is none
    Tour(command::Tour),
    /// Make puzzles, and worksheets of them
    Puzzle(command::Puzzle),
    /// Fill a board with white and black knights so that it has the most duels
    Duel(command::Duel),
    /// Count the duels on a board of white and black knights
    Score(command::Score),
    /// Print the probability that a randomly moving knight stays on the board
    Survival(command::Survival),
    /// Show where a randomly moving knight may be after each step
    Walk(command::Walk),
    /// Print a random walk's mean length and its probability of reaching a target
    Analyze(command::Analyze),
    /// Run the server: gRPC, JSON over HTTP and a web page
    #[command(after_help = "Example:\n  knight serve --listen 127.0.0.1:50051")]
    Serve(server::Settings),
    /// Check that a server is ready; exit 0 if it is
    Health(command::Health),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(knight completions bash)")]
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

const EXAMPLES: &str = "\
Examples:
  knight path D4 G7                        D4 F5 G7
  knight check D4 E6 G7                    optimal in 2 moves
  knight map D4                            # a table of distances
  knight tour --size 5 --count-tours       1728
  knight puzzle --pieces PPPP --draw       # a new puzzle
  knight duel 3                            WBW BWB WBW
  knight duel 8 | knight score             168 of 168
  knight survival A1 --size 3 --steps 2    0.0625
  knight walk D4 --steps 20 --animate      # a moving heat map
  knight analyze A1                        mean_steps: 1.952525 ...
  knight serve                             # listens on 127.0.0.1:50051
  knight health                            # prints SERVING if a server is ready

A duel is a white knight and a black knight that attack each other.
The exit status is 0 for an answer, 2 for bad input and 1 for any other failure.";

/// Runs the `knight` command line on the arguments of this process.
#[must_use]
pub fn run() -> ExitCode {
    match arguments::parse::<Command>() {
        Ok(command) => command
            .run()
            .map_or_else(|error| Terms::default().explain(error).report(), |()| ExitCode::SUCCESS),
        Err(status) => status,
    }
}

impl Command {
    fn run(self) -> Result<(), Error> {
        let mut output = Output::open();
        match self {
            Self::Path(path) => path.run(&mut output),
            Self::Check(check) => check.run(&mut output),
            Self::Map(map) => map.run(&mut output),
            Self::Tour(tour) => tour.run(&mut output),
            Self::Puzzle(puzzle) => puzzle.run(&mut output),
            Self::Duel(duel) => duel.run(&mut output),
            Self::Score(score) => score.run(&mut output),
            Self::Survival(survival) => survival.run(&mut output),
            Self::Walk(walk) => walk.run(&mut output),
            Self::Analyze(analyze) => analyze.run(&mut output),
            Self::Serve(settings) => server::run(&settings).map_err(Error::from),
            Self::Health(health) => health.run(&mut output),
            Self::Completions { shell } => {
                // The generator panics if it cannot write, so it never sees the pipe.
                let mut script = Vec::new();
                clap_complete::generate(
                    shell,
                    &mut arguments::command::<Self>(),
                    "knight",
                    &mut script,
                );
                Ok(output.write_all(&script)?)
            }
        }?;
        Ok(output.flush()?)
    }
}

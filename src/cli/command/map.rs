//! `knight map`

use std::io::Write;

use super::view::{ViewFlags, canvas, vicinity};
use crate::api::pb;

use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::board_flags::{BoardFlags, numbered};
use crate::cli::output::Output;
use crate::cli::picture::Picture;

/// How far from the start a map of the infinite board reaches, unless a window says otherwise.
const RADIUS: u64 = 8;

const EXAMPLES: &str = "\
Examples:
  knight map D4
  knight map A1 --size 20 --leaper 3,2 --svg zebra.svg
  knight map 0,0 --infinite --window -5,-5:5,5

On a terminal the table is a picture. In a pipe it is bare numbers: rank 1 first, and -1 for a \
square out of reach.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Map {
    /// Where the knight stands: a name such as D4, or row,column from 0
    square: Vec<String>,
    /// Print the picture even in a pipe
    #[arg(long, conflicts_with = "json")]
    draw: bool,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    backend: BackendFlags,
}

impl Map {
    pub fn run(self, output: &mut Output) -> Result<(), Error> {
        let setup = self.board.setup()?;
        let start = setup.start(&self.square)?;
        let window = self.view.window.on(&setup.board)?.or(setup.board.bounds());
        let window = window.unwrap_or_else(|| vicinity(&setup.board, start, RADIUS));
        let answer = self.backend.open()?.call(&pb::MapDistancesRequest {
            board: Some(setup.message),
            leaper: setup.leaper,
            start: Some(numbered(start)),
            window: Some(window.into()),
            ..Default::default()
        })?;

        let picture = || Picture::distances(&setup.board, start, window, &answer.moves);
        self.view.save(picture)?;
        if self.view.json {
            output.json(&answer)?;
        } else if self.draw || output.screen().is_some() {
            picture().write(output, canvas(output))?;
        } else {
            for row in answer.moves.chunks(window.columns() as usize) {
                output.spaced(row)?;
                writeln!(output)?;
            }
        }
        Ok(())
    }
}

//! `knight map`

use super::table::{Column, TableFlags, write_rows};
use super::view::vicinity;
use crate::api::pb;
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::board_flags::TerrainFlags;
use crate::cli::output::Output;
use crate::cli::picture::{Background, Picture};
use crate::cli::setup::numbered;
use crate::cli::square_arguments::SquareArguments;

/// How far from the start a map of the infinite board reaches, unless a window says otherwise.
const RADIUS: u64 = 8;

const EXAMPLES: &str = "\
Examples:
  knight map D4
  knight map A1 --size 20 --leaper 3,2 --svg zebra.svg
  knight map G1 --fen startpos --allow-capture --count-paths --csv
  knight map 0,0 --infinite --window -5,-5:5,5

On a terminal, the distances are drawn as a picture. In a pipe, they are rows of numbers, rank 1 \
first, with -1 for an unreachable square. With --costs, each number is the lowest cost.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Map {
    #[command(flatten)]
    square: SquareArguments,
    /// Print the number of best routes to each square instead of the distance
    #[arg(long)]
    count_paths: bool,
    /// Also give the distance to each blocked square that the last move could capture
    #[arg(long)]
    allow_capture: bool,
    #[command(flatten)]
    table: TableFlags,
    #[command(flatten)]
    board: TerrainFlags,
    #[command(flatten)]
    backend: BackendFlags,
}

impl Map {
    pub fn run(self, output: &mut Output) -> Result<(), Error> {
        let setup = self.board.setup()?;
        let start = setup.start(&self.square)?;
        let window = self.table.view.window.on(&setup)?.or(setup.board.bounds());
        let window = window.unwrap_or_else(|| vicinity(&setup.board, start, RADIUS));
        let request = pb::MapDistancesRequest {
            board: Some(setup.message.clone()),
            leaper: setup.leaper,
            start: Some(numbered(start)),
            window: Some(window.into()),
            allow_capture: self.allow_capture,
            count_paths: self.count_paths,
        };
        let answer = setup.call(&self.backend.open()?, &request)?;

        let background = Background::new(&setup, Some(start), &[]);
        let picture = || Picture::distances(&background, window, start, &answer);
        let columns = [
            Column::plain("moves", &answer.moves),
            Column::plain("cost", &answer.costs),
            Column::plain("path_count", &answer.path_counts),
        ];
        let plain = |output: &mut Output| match &answer.costs[..] {
            _ if self.count_paths => write_rows(&answer.path_counts, window, output),
            [] => write_rows(&answer.moves, window, output),
            costs => write_rows(costs, window, output),
        };
        self.table.show(&answer, picture, (&columns, window, setup.notation), output, plain)
    }
}

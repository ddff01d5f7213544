//! The commands: for each its flags, the request that they make and how the answer is printed.

mod duel;
mod health;
mod map;
mod path;
mod score;
mod survival;
mod walk;

use std::path::PathBuf;

pub(super) use duel::Duel;
pub(super) use health::Health;
pub(super) use map::Map;
pub(super) use path::Path;
pub(super) use score::Score;
pub(super) use survival::Survival;
pub(super) use walk::Walk;

use super::Error;
use super::board_flags::WindowFlag;
use super::output::Output;
use super::picture::{Canvas, Picture, Sheet};
use crate::board::{Board, Square, Window};

/// The flags of a command whose answer is shaped like a board.
#[derive(clap::Args)]
struct ViewFlags {
    #[command(flatten)]
    window: WindowFlag,
    /// Save the picture as an SVG file too
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Print each answer as one line of the contract's JSON
    #[arg(long)]
    json: bool,
}

impl ViewFlags {
    fn sheet(&self) -> Option<Sheet> {
        self.svg.clone().map(Sheet::new)
    }

    /// Saves the one picture of a command, if that was asked for.
    fn save<'a>(&self, picture: impl FnOnce() -> Picture<'a>) -> Result<(), Error> {
        let Some(mut sheet) = self.sheet() else { return Ok(()) };
        sheet.add(&picture());
        sheet.save()
    }
}

fn canvas(output: &Output) -> Canvas {
    Canvas { screen: output.screen(), has_colour: output.has_escapes, is_frame: false }
}

/// The squares at most `radius` rows and columns from `centre` that a request may name.
fn vicinity(board: &Board, centre: Square, radius: u64) -> Window {
    let window = board.clip(Window::around(centre, radius));
    window.overlap(Window::IN_RANGE).unwrap_or(window)
}

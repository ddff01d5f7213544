//! How a command shows an answer that is shaped like a board.

use std::path::PathBuf;

use crate::board::{Board, Square, Window};
use crate::cli::Error;
use crate::cli::board_flags::WindowFlag;
use crate::cli::error::warn;
use crate::cli::output::Output;
use crate::cli::picture::{Canvas, Picture, Sheet};

/// The flags of a command whose answer is shaped like a board.
#[derive(clap::Args)]
pub(super) struct ViewFlags {
    #[command(flatten)]
    pub(super) window: WindowFlag,
    /// Also save the picture as an SVG file
    #[arg(long, value_name = "FILE")]
    pub(super) svg: Option<PathBuf>,
    /// Print each of the API's responses as one line of JSON
    #[arg(long)]
    pub(super) json: bool,
}

impl ViewFlags {
    pub(super) fn sheet(&self) -> Option<Sheet> {
        self.svg.clone().map(sheet)
    }

    /// Saves the one picture of a command, if that was asked for.
    pub(super) fn save<'a>(&self, picture: impl FnOnce() -> Picture<'a>) -> Result<(), Error> {
        let Some(mut sheet) = self.sheet() else { return Ok(()) };
        sheet.add(&picture());
        sheet.save()
    }
}

pub(super) fn sheet(file: PathBuf) -> Sheet {
    if file.extension().is_some_and(|kind| !kind.eq_ignore_ascii_case("svg")) {
        warn(format_args!(
            "{} will be an SVG file, although its name does not end in .svg",
            file.display()
        ));
    }
    Sheet::new(file)
}

pub(super) fn canvas(output: &Output) -> Canvas {
    Canvas { screen: output.screen(), has_colour: output.has_escapes, is_frame: false }
}

/// The squares at most `radius` rows and columns from `centre` that a request may name.
pub(super) fn vicinity(board: &Board, centre: Square, radius: u64) -> Window {
    let window = board.clip(Window::around(centre, radius));
    window.overlap(Window::IN_RANGE).unwrap_or(window)
}

//! The pictures of one command, side by side in an SVG file.

use std::fmt::{self, Display};
use std::fs;
use std::path::PathBuf;

use super::layout::{GAP, Layout};
use super::model::Picture;
use crate::cli::Error;

/// Panels go side by side up to about this width, on a screen and on paper.
const SCREEN_WIDTH: usize = 2_200;
const PAPER_WIDTH: usize = 1_000;

pub(crate) struct Sheet {
    file: PathBuf,
    width: usize,
    panels: Vec<Panel>,
}

struct Panel {
    width: usize,
    height: usize,
    elements: String,
}

impl Sheet {
    pub const MOST_PICTURES: i64 = 200;

    pub fn new(file: PathBuf) -> Self {
        Self { file, width: SCREEN_WIDTH, panels: Vec::new() }
    }

    /// Two chessboards wide, so that six fill an upright page.
    pub fn for_print(self) -> Self {
        Self { width: PAPER_WIDTH, ..self }
    }

    pub fn add(&mut self, picture: &Picture) {
        let layout = Layout::of(picture);
        let (width, height) = layout.size();
        self.panels.push(Panel { width, height, elements: layout.to_string() });
    }

    pub fn save(self) -> Result<(), Error> {
        fs::write(&self.file, self.to_string()).map_err(|error| {
            Error::Failed(format!("cannot write {}: {error}", self.file.display()))
        })
    }
}

impl Display for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.panels.iter().map(|panel| panel.width).max().unwrap_or(0) + GAP;
        let height = self.panels.iter().map(|panel| panel.height).max().unwrap_or(0) + GAP;
        let down = self.panels.len().div_ceil((self.width / width).max(1)).max(1);
        let across = self.panels.len().div_ceil(down);
        let (all_width, all_height) = (GAP + across * width, GAP + down * height);
        writeln!(
            f,
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{all_width}" height="{all_height}" viewBox="0 0 {all_width} {all_height}" font-family="sans-serif" font-size="12" text-anchor="middle" fill="#444">
<rect width="100%" height="100%" fill="#fff"/>"##
        )?;
        for (index, panel) in self.panels.iter().enumerate() {
            let (x, y) = (GAP + index % across * width, GAP + index / across * height);
            writeln!(f, "<g transform=\"translate({x} {y})\">\n{}</g>", panel.elements)?;
        }
        writeln!(f, "</svg>")
    }
}

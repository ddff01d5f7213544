//! Pictures as an SVG file.

use std::fmt::{self, Display, Write};
use std::fs;
use std::path::PathBuf;

use super::mark::Mark;
use super::raster::{Raster, label_widths};
use super::scene::{Picture, Subject};
use crate::cli::Error;

/// A board with a longer side becomes an overview.
const MOST_CELLS: usize = 125;
/// The side of a cell, and the most that the side of a board may be, in pixels.
const CELL: usize = 48;
const BOARD: usize = 1_000;
/// A smaller cell has no room for a label.
const LABELLED_CELL: usize = 16;
const LINE: usize = 20;
const GAP: usize = 16;
/// The width of a character of the 12 pixel type, rounded up.
const CHARACTER: usize = 8;
/// Panels go side by side up to about this width.
const SHEET_WIDTH: usize = 2_200;
const LONGEST_CAPTION: usize = 72;

/// The pictures of one command, to be saved side by side.
pub(in crate::cli) struct Sheet {
    file: PathBuf,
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
        Self { file, panels: Vec::new() }
    }

    pub fn add(&mut self, picture: &Picture) {
        self.panels.push(Layout::of(picture).panel());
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
        let down = self.panels.len().div_ceil((SHEET_WIDTH / width).max(1)).max(1);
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

/// Where the parts of one picture go.
struct Layout<'a> {
    picture: &'a Picture<'a>,
    raster: Raster<'a>,
    cell: usize,
    left: usize,
    caption: String,
    notes: Vec<String>,
}

impl<'a> Layout<'a> {
    const TOP: usize = LINE + 4;

    fn of(picture: &'a Picture<'a>) -> Self {
        let raster = Raster::within(picture, MOST_CELLS, MOST_CELLS);
        let cell = CELL.min(BOARD / raster.rows.max(raster.columns));
        let left = CHARACTER * (label_widths(picture.window).0 + 1);
        let caption = match picture.caption.char_indices().nth(LONGEST_CAPTION) {
            Some((end, _)) => format!("{}...", &picture.caption[..end]),
            None => picture.caption.clone(),
        };
        let mut layout = Self { picture, raster, cell, left, caption, notes: Vec::new() };
        let is_complete = layout.has_labels() || picture.subject == Subject::Duel;
        layout.notes = layout.raster.notes(picture, is_complete);
        layout
    }

    fn has_labels(&self) -> bool {
        self.cell >= LABELLED_CELL && !self.raster.is_overview()
    }

    fn bottom(&self) -> usize {
        Self::TOP + self.raster.rows * self.cell
    }

    fn corner(&self, row: usize, column: usize) -> (usize, usize) {
        (self.left + column * self.cell, self.bottom() - (row + 1) * self.cell)
    }

    fn centre(&self, row: usize, column: usize) -> (usize, usize) {
        let (x, y) = self.corner(row, column);
        (x + self.cell / 2, y + self.cell / 2)
    }

    fn panel(&self) -> Panel {
        let longest = self.notes.iter().map(String::len).fold(self.caption.len(), usize::max);
        let overhang =
            (CHARACTER * label_widths(self.picture.window).1).saturating_sub(self.cell) / 2;
        Panel {
            width: self.left
                + (self.raster.columns * self.cell + overhang).max(CHARACTER * longest),
            height: self.bottom() + LINE * (1 + self.notes.len()),
            elements: self.to_string(),
        }
    }

    fn write_squares(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cell, left, raster, .. } = self;
        writeln!(f, r#"<g shape-rendering="crispEdges">"#)?;
        for row in 0..raster.rows {
            let colours: Vec<_> =
                (0..raster.columns).map(|column| raster.colour(row, column)).collect();
            let (mut x, y) = self.corner(row, 0);
            for run in colours.chunk_by(PartialEq::eq) {
                let (width, fill) = (run.len() * cell, run[0]);
                write!(
                    f,
                    r#"<rect x="{x}" y="{y}" width="{width}" height="{cell}" fill="{fill}"/>"#
                )?;
                x += width;
            }
            writeln!(f)?;
        }
        let (top, width, height) = (Self::TOP, raster.columns * cell, raster.rows * cell);
        writeln!(
            f,
            r##"<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="none" stroke="#888"/></g>"##
        )
    }

    /// Joins the stops of a route, leaving their numbers clear.
    fn write_jumps(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stops = self.picture.marks.iter().filter(|(_, mark)| matches!(mark, Mark::Stop { .. }));
        let cells: Vec<_> = stops.map(|&(square, _)| self.raster.cell_of(square)).collect();
        for pair in cells.windows(2) {
            let &[Some(from), Some(to)] = pair else { continue };
            let [(x1, y1), (x2, y2)] = [from, to].map(|(row, column)| self.centre(row, column));
            let (dx, dy) = (x2 as f64 - x1 as f64, y2 as f64 - y1 as f64);
            let inset = 0.35 * self.cell as f64 / dx.hypot(dy);
            let (x, y, rest) = (x1 as f64 + inset * dx, y1 as f64 + inset * dy, 1.0 - 2.0 * inset);
            writeln!(
                f,
                r##"<path d="M{x:.1} {y:.1}l{:.1} {:.1}" stroke="#222" stroke-width="2" stroke-linecap="round"/>"##,
                rest * dx,
                rest * dy
            )?;
        }
        Ok(())
    }

    /// Sets every label in one size. Long fractions take two lines.
    fn write_labels(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels: Vec<_> =
            self.raster.marks().map(|(cell, mark)| (cell, mark, mark.to_string())).collect();
        let is_stacked = labels.iter().any(|(.., label)| label.len() > 6);
        let is_break = |mark| is_stacked && mark == '/';
        let lines = labels.iter().flat_map(|(.., label)| label.split_inclusive(is_break));
        let longest = lines.map(str::len).max().unwrap_or(1);
        let size = self.cell as f64 * (1.4 / longest as f64).min(0.36);
        writeln!(f, r#"<g font-size="{size:.1}">"#)?;
        for ((row, column), mark, label) in &labels {
            let ((x, middle), ink) = (self.centre(*row, *column), mark.colour().ink());
            let first_baseline = if label.contains(is_break) { -0.2 } else { 0.35 };
            for (index, line) in label.split_inclusive(is_break).enumerate() {
                let y = middle as f64 + size * (first_baseline + 1.1 * index as f64);
                writeln!(f, r#"<text x="{x}" y="{y:.1}" fill="{ink}">{}</text>"#, Escaped(line))?;
            }
        }
        writeln!(f, "</g>")
    }

    fn write_axes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in (0..self.raster.rows).step_by(GAP.div_ceil(self.cell)) {
            let (x, y, rank) = (self.left - 6, self.centre(row, 0).1 + 4, self.raster.rank(row));
            writeln!(f, r#"<text x="{x}" y="{y}" text-anchor="end">{rank}</text>"#)?;
        }
        let room = CHARACTER * (label_widths(self.picture.window).1 + 1);
        for column in (0..self.raster.columns).step_by(room.div_ceil(self.cell)) {
            let (x, y) = (self.centre(0, column).0, self.bottom() + 16);
            writeln!(f, r#"<text x="{x}" y="{y}">{}</text>"#, self.raster.file(column))?;
        }
        Ok(())
    }
}

impl Display for Layout<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (left, caption) = (self.left, Escaped(&self.caption));
        writeln!(
            f,
            r#"<text x="{left}" y="14" text-anchor="start" font-size="14">{caption}</text>"#
        )?;
        self.write_squares(f)?;
        if self.has_labels() {
            self.write_jumps(f)?;
            self.write_labels(f)?;
        }
        self.write_axes(f)?;
        for (index, note) in self.notes.iter().enumerate() {
            let y = self.bottom() + 16 + LINE * (index + 1);
            writeln!(f, r#"<text x="{left}" y="{y}" text-anchor="start">{note}</text>"#)?;
        }
        Ok(())
    }
}

/// Text that stays text in XML. The digits of a fraction come from the server, whatever it sends.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|mark| match mark {
            '<' | '>' | '&' => write!(f, "&#{};", u32::from(mark)),
            _ => f.write_char(mark),
        })
    }
}

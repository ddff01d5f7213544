//! Pictures as an SVG file.

use std::fmt::{self, Display, Write};
use std::fs;
use std::path::PathBuf;

use super::colour::Colour;
use super::mark::{Mark, wrap};
use super::model::{Legend, Picture, Subject};
use super::raster::Raster;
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
/// A longer title goes on to the next line, and is cut after some lines.
const TITLE_WIDTH: usize = 64;
const MOST_TITLE_LINES: usize = 6;
/// A longer label takes several lines, and its cell grows by this many pixels for each character of one.
const LABEL_WIDTH: usize = 7;
const DIGIT: usize = 8;
/// The width of one colour in a legend.
const SWATCH: usize = 14;
/// The attributes of text that starts or ends at its place. Other text is centred.
const START: &str = r#" text-anchor="start""#;
const END: &str = r#" text-anchor="end""#;

/// The pictures of one command, to be saved side by side.
pub(crate) struct Sheet {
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
struct Layout<'a, 'p> {
    picture: &'a Picture<'p>,
    raster: Raster<'a, 'p>,
    cell: usize,
    left: usize,
    /// The lines above the board, each with the size of its type.
    titles: Vec<(String, usize)>,
    notes: Vec<String>,
    /// The most characters on one line of a label.
    label_width: usize,
}

impl<'a, 'p> Layout<'a, 'p> {
    fn of(picture: &'a Picture<'p>) -> Self {
        let raster = Raster::within(picture, MOST_CELLS, MOST_CELLS);
        let longest = raster.marks().map(|(_, mark)| mark.label(true).len()).max().unwrap_or(0);
        // A line is about twice as high as a digit is wide.
        let label_width =
            if longest > LABEL_WIDTH + 1 { (2 * longest).isqrt() + 2 } else { LABEL_WIDTH + 1 };
        let wanted = if longest > LABEL_WIDTH + 1 { CELL.max(DIGIT * label_width) } else { CELL };
        let cell = wanted.min(BOARD / raster.rows.max(raster.columns));
        let left = CHARACTER * (picture.label_widths().0 + 1);
        let subtitles = picture.subtitles.iter().map(|line| (line, 12));
        let titles = [(&picture.caption, 14)].into_iter().chain(subtitles);
        let titles =
            titles.flat_map(|(text, size)| title_lines(text).map(move |line| (line, size)));
        let mut layout = Self {
            picture,
            raster,
            cell,
            left,
            titles: titles.collect(),
            notes: Vec::new(),
            label_width,
        };
        layout.notes = layout.raster.notes(layout.has_labels() || picture.subject == Subject::Duel);
        layout
    }

    fn top(&self) -> usize {
        LINE * self.titles.len() + 4
    }

    /// The baseline of a line under the files.
    fn below(&self, line: usize) -> usize {
        self.bottom() + 16 + LINE * (line + 1)
    }

    fn has_labels(&self) -> bool {
        self.cell >= LABELLED_CELL && !self.raster.is_overview()
    }

    fn bottom(&self) -> usize {
        self.top() + self.raster.rows * self.cell
    }

    fn corner(&self, row: usize, column: usize) -> (usize, usize) {
        (self.left + column * self.cell, self.bottom() - (row + 1) * self.cell)
    }

    fn centre(&self, row: usize, column: usize) -> (usize, usize) {
        let (x, y) = self.corner(row, column);
        (x + self.cell / 2, y + self.cell / 2)
    }

    fn panel(&self) -> Panel {
        let legend = self.picture.legend.as_ref();
        let lines = self.titles.iter().map(|(line, _)| line).chain(&self.notes);
        let legend_width = legend.map_or(0, |legend| {
            SWATCH * legend.ramp.len() + CHARACTER * (legend.low.len() + legend.high.len() + 1)
        });
        let text_width = lines.map(|line| CHARACTER * line.len()).fold(legend_width, usize::max);
        let overhang = (CHARACTER * self.picture.label_widths().1).saturating_sub(self.cell) / 2;
        Panel {
            width: self.left + (self.raster.columns * self.cell + overhang).max(text_width),
            height: self.bottom() + LINE * (1 + self.notes.len() + usize::from(legend.is_some())),
            elements: self.to_string(),
        }
    }

    fn write_squares(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cell, left, raster, .. } = self;
        writeln!(f, r#"<g shape-rendering="crispEdges">"#)?;
        for row in 0..raster.rows {
            let colours: Vec<_> =
                (0..raster.columns).map(|column| raster.colour(row, column, true)).collect();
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
        let (top, width, height) = (self.top(), raster.columns * cell, raster.rows * cell);
        writeln!(
            f,
            r##"<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="none" stroke="#888"/></g>"##
        )
    }

    /// Joins the stops of a route, leaving their numbers clear.
    fn write_jumps(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells: Vec<_> = self.picture.route.iter().map(|&it| self.raster.cell_of(it)).collect();
        for pair in cells.windows(2) {
            let &[Some(from), Some(to)] = pair else { continue };
            if from == to {
                continue;
            }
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

    /// Sets every label in one size, but for the pieces. Long numbers take several lines.
    fn write_labels(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels: Vec<_> =
            self.raster.marks().map(|(at, mark)| (at, mark, mark.label(true))).collect();
        let blocks: Vec<_> =
            labels.iter().map(|(.., label)| wrap(label, self.label_width)).collect();
        let longest = blocks.iter().flatten().map(|line| line.chars().count()).max().unwrap_or(1);
        let tallest = blocks.iter().map(Vec::len).max().unwrap_or(1);
        let size = self.cell as f64 * (1.4 / longest as f64).min(0.8 / tallest as f64).min(0.36);
        writeln!(f, r#"<g font-size="{size:.1}">"#)?;
        for (&((row, column), mark, ref label), lines) in labels.iter().zip(&blocks) {
            let ((x, middle), ink) = (self.centre(row, column), mark.colour(true).ink());
            if matches!(mark, Mark::Piece(_)) {
                let style = format!(r#" fill="{ink}" font-size="{}""#, self.cell * 3 / 4);
                // The selector asks for a letter's shape, and not an emoji's.
                write_text(f, x, middle + self.cell / 4, &style, &format!("{label}\u{fe0e}"))?;
                continue;
            }
            for (index, line) in lines.iter().enumerate() {
                let y =
                    middle as f64 + size * (0.9 + 1.1 * (index as f64 - lines.len() as f64 / 2.0));
                write_text(f, x, format_args!("{y:.1}"), &format!(r#" fill="{ink}""#), line)?;
            }
        }
        writeln!(f, "</g>")
    }

    fn write_legend(&self, legend: &Legend, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut x, y) = (self.left + 7 * legend.low.len() + 4, self.below(0));
        write_text(f, x - 4, y, END, &legend.low)?;
        for &colour in legend.ramp {
            let (top, fill) = (y - 11, Colour(colour));
            write!(
                f,
                r##"<rect x="{x}" y="{top}" width="{SWATCH}" height="{SWATCH}" fill="{fill}" stroke="#888" stroke-width="0.5"/>"##
            )?;
            x += SWATCH;
        }
        write_text(f, x + 4, y, START, &legend.high)
    }

    fn write_axes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in (0..self.raster.rows).step_by(GAP.div_ceil(self.cell)) {
            write_text(f, self.left - 6, self.centre(row, 0).1 + 4, END, &self.raster.rank(row))?;
        }
        let room = CHARACTER * (self.picture.label_widths().1 + 1);
        for column in (0..self.raster.columns).step_by(room.div_ceil(self.cell)) {
            let (x, y) = (self.centre(0, column).0, self.bottom() + 16);
            write_text(f, x, y, "", &self.raster.file(column))?;
        }
        Ok(())
    }
}

impl Display for Layout<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (line, size)) in self.titles.iter().enumerate() {
            let style = format!(r#"{START} font-size="{size}""#);
            write_text(f, self.left, 14 + LINE * index, &style, line)?;
        }
        self.write_squares(f)?;
        if self.has_labels() {
            self.write_jumps(f)?;
            self.write_labels(f)?;
        }
        self.write_axes(f)?;
        let legend = self.picture.legend.as_ref();
        legend.map_or(Ok(()), |legend| self.write_legend(legend, f))?;
        for (index, note) in self.notes.iter().enumerate() {
            let y = self.below(index + usize::from(legend.is_some()));
            write_text(f, self.left, y, START, note)?;
        }
        Ok(())
    }
}

/// A title can hold a fraction of any length.
fn title_lines(text: &str) -> impl Iterator<Item = String> {
    let lines =
        text.as_bytes().chunks(TITLE_WIDTH).map(|line| String::from_utf8_lossy(line).into_owned());
    let is_cut = lines.len() > MOST_TITLE_LINES;
    lines.take(MOST_TITLE_LINES).chain(is_cut.then(|| "...".into()))
}

/// The text stays text in XML. The digits of a fraction come from the server, whatever it sends.
fn write_text(
    f: &mut impl Write,
    x: usize,
    y: impl Display,
    style: &str,
    text: &str,
) -> fmt::Result {
    let text = text.replace('&', "&#38;").replace('<', "&#60;").replace('>', "&#62;");
    writeln!(f, r#"<text x="{x}" y="{y}"{style}>{text}</text>"#)
}

//! Where the parts of a picture go in an SVG file.

use super::model::{Form, Picture, Subject};
use super::raster::Raster;
use super::symbol::Symbol;

/// A board with a longer side becomes an overview.
const MOST_CELLS: usize = 125;
/// The side of a cell, and the most that the side of a board may be, in pixels.
const CELL: usize = 48;
const BOARD: usize = 1_000;
/// A smaller cell has no room for a label.
const LABELLED_CELL: usize = 16;
pub(super) const LINE: usize = 20;
pub(super) const GAP: usize = 16;
/// The width of a character of the 12 pixel type, rounded up.
pub(super) const CHARACTER: usize = 8;
/// A longer title goes on to the next line, and is cut after some lines.
const TITLE_WIDTH: usize = 64;
const MOST_TITLE_LINES: usize = 6;
/// A longer label takes several lines, and its cell grows by this many pixels for each character of one.
const LABEL_WIDTH: usize = 7;
const DIGIT: usize = 8;
/// The width of one colour in a legend.
pub(super) const SWATCH: usize = 14;
/// The characters on a line of a puzzle's task, however small its board.
const NARROWEST_TASK: usize = 40;

/// Where the parts of one picture go.
pub(super) struct Layout<'a, 'p> {
    pub picture: &'a Picture<'p>,
    pub raster: Raster<'a, 'p>,
    pub cell: usize,
    pub left: usize,
    /// The lines above the board, each with the size of its type.
    pub titles: Vec<(String, usize)>,
    pub notes: Vec<String>,
    /// The most characters on one line of a label.
    pub label_width: usize,
}

impl<'a, 'p> Layout<'a, 'p> {
    pub fn of(picture: &'a Picture<'p>) -> Self {
        let raster = Raster::within(picture, MOST_CELLS, MOST_CELLS);
        let labels = raster.symbols().filter(|(_, symbol)| !matches!(symbol, Symbol::Stop(_)));
        let longest = labels.map(|(_, symbol)| symbol.label(true).len()).max().unwrap_or(0);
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
        let has_detail =
            layout.has_labels() || layout.is_diagram() || picture.subject == Subject::Duel;
        let room = (layout.raster.columns * cell / CHARACTER + 6).max(NARROWEST_TASK);
        layout.notes = picture.task.iter().flat_map(|task| fill_lines(task, room)).collect();
        layout.notes.extend(layout.raster.notes(has_detail, Form::Svg));
        layout
    }

    pub fn top(&self) -> usize {
        LINE * self.titles.len() + 4
    }

    /// The baseline of a line under the files.
    pub fn below(&self, line: usize) -> usize {
        self.bottom() + 16 + LINE * (line + 1)
    }

    pub fn has_labels(&self) -> bool {
        self.cell >= LABELLED_CELL && !self.raster.is_overview()
    }

    /// Whether it is drawn as a chess diagram, with the route on top of the squares.
    pub fn is_diagram(&self) -> bool {
        matches!(self.picture.subject, Subject::Route | Subject::Tour) && !self.raster.is_overview()
    }

    pub fn bottom(&self) -> usize {
        self.top() + self.raster.rows * self.cell
    }

    pub fn corner(&self, row: usize, column: usize) -> (usize, usize) {
        (self.left + column * self.cell, self.bottom() - (row + 1) * self.cell)
    }

    pub fn centre(&self, row: usize, column: usize) -> (usize, usize) {
        let (x, y) = self.corner(row, column);
        (x + self.cell / 2, y + self.cell / 2)
    }

    /// The width and the height.
    pub fn size(&self) -> (usize, usize) {
        let legend = self.picture.legend.as_ref();
        // A task was cut into lines to fit the board.
        let notes = self.notes.iter().filter(|_| self.picture.task.is_none());
        let lines = self.titles.iter().map(|(line, _)| line).chain(notes);
        let least = if self.picture.task.is_some() { CHARACTER * (NARROWEST_TASK - 6) } else { 0 };
        let legend_width = legend.map_or(0, |legend| {
            SWATCH * legend.ramp.len() + CHARACTER * (legend.low.len() + legend.high.len() + 1)
        });
        let text_width =
            lines.map(|line| CHARACTER * line.len()).fold(legend_width.max(least), usize::max);
        let overhang = (CHARACTER * self.picture.label_widths().1).saturating_sub(self.cell) / 2;
        (
            self.left + (self.raster.columns * self.cell + overhang).max(text_width),
            self.bottom() + LINE * (1 + self.notes.len() + usize::from(legend.is_some())),
        )
    }
}

/// A title can hold a fraction of any length.
fn title_lines(text: &str) -> impl Iterator<Item = String> {
    let lines =
        text.as_bytes().chunks(TITLE_WIDTH).map(|line| String::from_utf8_lossy(line).into_owned());
    let is_cut = lines.len() > MOST_TITLE_LINES;
    lines.take(MOST_TITLE_LINES).chain(is_cut.then(|| "...".into()))
}

/// Breaks a text between its words, into lines of at most `width` characters.
fn fill_lines(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.len() + word.len() < width) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.into()),
        }
    }
    lines
}

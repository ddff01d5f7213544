//! Pictures in characters.
//!
//! A table too wide for the terminal is cut into panels, each with its own labels. Where that would
//! be more than anyone reads, the cells lose their numbers and shrink to shades.

use std::io::{self, Write};
use std::ops::Range;

use anstyle::{Ansi256Color, Style};

use super::colour::{Colour, SHADES};
use super::model::{Form, Legend, Picture, Subject};
use super::raster::Raster;
use super::symbol::wrap;
use crate::cli::output::Screen;

/// The longest side of a table that is printed in full only to be read.
const TABLE_SIDE: i64 = 100;

/// What an overview fits into when no terminal says otherwise.
const PAGE: Screen = Screen { width: 100, height: 100 };

/// Holds nearly every chance, so that the cells of a walk keep their width from step to step.
const CHANCE_WIDTH: usize = 7;

/// The lines that a frame needs under its rows: files, legend, notes, keys and the cursor's own.
const LINES_BELOW: usize = 5;

/// On a terminal, a long fraction may take this many lines, of at least this many characters.
const MOST_LABEL_LINES: usize = 4;
const NARROWEST_LABEL_LINE: usize = 6;

/// Where a picture goes.
#[derive(Clone, Copy)]
pub(crate) struct Canvas {
    pub screen: Option<Screen>,
    pub has_colour: bool,
    /// Whether the picture must fit the height of the screen too.
    pub is_frame: bool,
}

struct Table<'a, 'p> {
    raster: Raster<'a, 'p>,
    canvas: Canvas,
    has_labels: bool,
    rank_width: usize,
    file_width: usize,
    cell_width: usize,
    cell_height: usize,
    /// The spaces after each label, which are part of the cell.
    margin: usize,
    panel_columns: usize,
}

impl Canvas {
    fn is_rich(self) -> bool {
        self.screen.is_some()
    }
}

impl Picture<'_> {
    pub(crate) fn write(&self, out: &mut impl Write, canvas: Canvas) -> io::Result<()> {
        let table = Table::labelled(self, canvas).unwrap_or_else(|| Table::shaded(self, canvas));
        let bold = if canvas.has_colour { Style::new().bold() } else { Style::new() };
        writeln!(out, "{bold}{}{bold:#}", self.caption)?;
        if canvas.is_rich() {
            self.subtitles.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        }
        for first in (0..table.raster.columns).step_by(table.panel_columns) {
            if first > 0 {
                writeln!(out)?;
            }
            let end = first.saturating_add(table.panel_columns).min(table.raster.columns);
            table.write_panel(out, first..end)?;
        }
        self.task.iter().try_for_each(|task| writeln!(out, "{task}"))?;
        let is_shaded = canvas.is_rich() && canvas.has_colour || !table.has_labels;
        if let Some(legend) = self.legend.as_ref().filter(|_| is_shaded) {
            writeln!(out, "{} {} {}", legend.low, swatches(legend, canvas), legend.high)?;
        }
        let form = if canvas.is_rich() { Form::Terminal } else { Form::Pipe };
        let mut notes = table.raster.notes(table.has_labels, form);
        notes.extend((table.cell_height > 1).then(|| "long numbers run over several lines".into()));
        let line = format!("({})", notes.join("; "));
        if !notes.is_empty() && canvas.screen.is_none_or(|screen| line.len() <= screen.width) {
            return writeln!(out, "{line}");
        }
        notes.iter().try_for_each(|note| writeln!(out, "({note})"))
    }

    /// The lines of a screen that are left for the rows of a frame.
    fn room_for_rows(&self, screen: Screen) -> usize {
        let titles = self.subtitles.iter().chain([&self.caption]);
        let above: usize = titles.map(|line| line.len().div_ceil(screen.width.max(1))).sum();
        screen.height.saturating_sub(above + LINES_BELOW)
    }
}

impl<'a, 'p> Table<'a, 'p> {
    /// The table with every label, if that is the better picture.
    fn labelled(picture: &'a Picture<'p>, canvas: Canvas) -> Option<Self> {
        let (subject, window) = (picture.subject, picture.window);
        // Fractions are asked for by name, and a pipe takes any amount of data.
        let is_data =
            subject == Subject::Fractions || canvas.screen.is_none() && subject != Subject::Route;
        if !is_data && window.long_side() > TABLE_SIDE {
            return None;
        }
        let raster = Raster::full(picture);
        let (rank_width, file_width) = picture.label_widths();
        let least = if subject == Subject::Chances { CHANCE_WIDTH } else { file_width.min(3) };
        let labels = || raster.symbols().map(|(_, symbol)| symbol.label(canvas.is_rich()));
        let longest = labels().map(|label| label.chars().count()).fold(least, usize::max);
        let room =
            canvas.screen.map_or(usize::MAX, |screen| screen.width.saturating_sub(rank_width + 1));

        let fitting = (room / raster.columns).saturating_sub(1);
        let can_wrap =
            subject == Subject::Fractions && (NARROWEST_LABEL_LINE..longest).contains(&fitting);
        let height = can_wrap.then(|| labels().map(|label| wrap(&label, fitting).len()).max());
        let height = height.flatten().filter(|&height| height <= MOST_LABEL_LINES);
        let (label_width, cell_height) = height.map_or((longest, 1), |height| (fitting, height));

        let margin = usize::from((label_width + 2) * raster.columns <= room);
        let cell_width = 1 + label_width + margin;
        let panel_columns = (room / cell_width).max(1);
        let is_split = panel_columns < raster.columns;
        let is_tall = canvas
            .screen
            .is_some_and(|screen| raster.rows * cell_height > picture.room_for_rows(screen));
        let overflows_frame = canvas.is_frame && (is_split || is_tall || cell_width > room);
        // A heat map is for seeing at a glance, which panels would spoil.
        if overflows_frame || is_split && subject == Subject::Chances {
            return None;
        }
        Some(Self {
            raster,
            canvas,
            has_labels: true,
            rank_width,
            file_width,
            cell_width,
            cell_height,
            margin,
            panel_columns,
        })
    }

    fn shaded(picture: &'a Picture<'p>, canvas: Canvas) -> Self {
        let screen = canvas.screen.unwrap_or(PAGE);
        let (rank_width, file_width) = picture.label_widths();
        // Two characters are about as wide as one is tall.
        let columns = screen.width.saturating_sub(rank_width + 1) / 2;
        let rows = if canvas.is_frame { picture.room_for_rows(screen) } else { PAGE.height };
        Self {
            raster: Raster::within(picture, rows, columns),
            canvas,
            has_labels: false,
            rank_width,
            file_width,
            cell_width: 2,
            cell_height: 1,
            margin: 0,
            panel_columns: usize::MAX,
        }
    }

    fn write_panel(&self, out: &mut impl Write, columns: Range<usize>) -> io::Result<()> {
        let (rank_width, has_colour) = (self.rank_width, self.canvas.has_colour);
        let reset = if has_colour { anstyle::Reset.to_string() } else { String::new() };
        for row in (0..self.raster.rows).rev() {
            for line in (0..self.cell_height).rev() {
                let cells: String =
                    columns.clone().map(|column| self.cell(row, column, line)).collect();
                let cells = if has_colour { &cells } else { cells.trim_end() };
                let rank = if line == 0 { self.raster.rank(row) } else { String::new() };
                writeln!(out, "{rank:>rank_width$} {cells}{reset}")?;
            }
            // Without colour, only a gap shows where a long number ends.
            if self.cell_height > 1 && !has_colour && row > 0 {
                writeln!(out)?;
            }
        }
        writeln!(out, "{:rank_width$} {}", "", self.files(columns).trim_end())
    }

    /// One line of a cell, counted from its last.
    fn cell(&self, row: usize, column: usize, line: usize) -> String {
        let (is_rich, has_colour) = (self.canvas.is_rich(), self.canvas.has_colour);
        let text = match self.raster.symbol(row, column) {
            Some(symbol) if self.has_labels => {
                let label = symbol.label(is_rich);
                let lines = wrap(&label, self.cell_width - self.margin - 1);
                self.aligned(lines.iter().rev().nth(line).unwrap_or(&""))
            }
            None if self.has_labels => self.aligned(if line == 0 { "." } else { "" }),
            _ if has_colour => "  ".to_owned(),
            Some(symbol) => symbol.shade().to_string().repeat(2),
            None => ". ".to_owned(),
        };
        if has_colour {
            format!("{}{text}", style(self.raster.colour(row, column, is_rich)))
        } else {
            text
        }
    }

    fn aligned(&self, label: &str) -> String {
        // `format!` takes no width over 65,535, and a fraction can be longer.
        let padding = (self.cell_width - self.margin).saturating_sub(label.chars().count());
        [&" ".repeat(padding), label, &" ".repeat(self.margin)].concat()
    }

    /// Labels every file or, where the labels are wider than the cells, as many as fit.
    fn files(&self, columns: Range<usize>) -> String {
        if self.file_width + self.margin < self.cell_width {
            return columns.map(|column| self.aligned(&self.raster.file(column))).collect();
        }
        let every = (self.file_width + 1).div_ceil(self.cell_width);
        let width = every * self.cell_width;
        let labelled = columns.clone().step_by(every).take((columns.len() / every).max(1));
        labelled.fold(String::new(), |line, column| {
            line + &format!("{:width$}", self.raster.file(column))
        })
    }
}

fn swatches(legend: &Legend, canvas: Canvas) -> String {
    if !canvas.has_colour {
        return SHADES.iter().flat_map(|&shade| [shade; 2]).collect();
    }
    let swatches = legend.ramp.iter().map(|&colour| style(Colour(colour)).to_string() + "  ");
    swatches.chain([anstyle::Reset.to_string()]).collect()
}

fn style(colour: Colour) -> Style {
    Ansi256Color(colour.ink().0).on(Ansi256Color(colour.0))
}

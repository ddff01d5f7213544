//! Pictures in characters.
//!
//! A table too wide for the terminal is cut into panels, each with its own labels. Where that would
//! be more than anyone reads, the cells lose their numbers and shrink to shades.

use std::io::{self, Write};
use std::ops::Range;

use anstyle::{Ansi256Color, Style};

use super::mark::Colour;
use super::raster::{Raster, label_widths};
use super::scene::{Picture, Subject};
use crate::cli::output::Screen;

/// The longest side of a table that is printed in full only to be read.
const TABLE_SIDE: i64 = 100;

/// What an overview fits into when no terminal says otherwise.
const PAGE: Screen = Screen { width: 100, height: 100 };

/// Holds nearly every chance, so that the cells of a walk keep their width from step to step.
const CHANCE_WIDTH: usize = 7;

/// The lines that a picture needs beside its rows: caption, files, notes and the cursor's own.
const FRAME_LINES: usize = 5;

/// Where a picture goes.
#[derive(Clone, Copy)]
pub(in crate::cli) struct Canvas {
    pub screen: Option<Screen>,
    pub has_colour: bool,
    /// Whether the picture must fit the height of the screen too.
    pub is_frame: bool,
}

struct Table<'a> {
    raster: Raster<'a>,
    has_labels: bool,
    has_colour: bool,
    rank_width: usize,
    file_width: usize,
    cell_width: usize,
    /// The spaces after each label, which are part of the cell.
    margin: usize,
    panel_columns: usize,
}

impl Picture<'_> {
    pub(in crate::cli) fn write(&self, out: &mut impl Write, canvas: Canvas) -> io::Result<()> {
        let table = Table::labelled(self, canvas).unwrap_or_else(|| Table::shaded(self, canvas));
        let bold = if canvas.has_colour { Style::new().bold() } else { Style::new() };
        writeln!(out, "{bold}{}{bold:#}", self.caption)?;
        for first in (0..table.raster.columns).step_by(table.panel_columns) {
            if first > 0 {
                writeln!(out)?;
            }
            let end = first.saturating_add(table.panel_columns).min(table.raster.columns);
            table.write_panel(out, first..end)?;
        }
        match table.raster.notes(self, table.has_labels).join("; ") {
            notes if notes.is_empty() => Ok(()),
            notes => writeln!(out, "({notes})"),
        }
    }
}

impl<'a> Table<'a> {
    /// The table with every label, if that is the better picture.
    fn labelled(picture: &Picture<'a>, canvas: Canvas) -> Option<Self> {
        let (subject, window) = (picture.subject, picture.window);
        // Fractions are asked for by name, and a pipe takes any amount of data.
        let is_data =
            subject == Subject::Fractions || canvas.screen.is_none() && subject != Subject::Route;
        if !is_data && window.rows().max(window.columns()) > TABLE_SIDE {
            return None;
        }
        let raster = Raster::full(picture);
        let (rank_width, file_width) = label_widths(window);
        let least = if subject == Subject::Chances { CHANCE_WIDTH } else { file_width.min(3) };
        let label_width =
            raster.marks().map(|(_, mark)| mark.to_string().len()).fold(least, usize::max);
        let room =
            canvas.screen.map_or(usize::MAX, |screen| screen.width.saturating_sub(rank_width + 1));
        let margin = usize::from((label_width + 2) * raster.columns <= room);
        let cell_width = 1 + label_width + margin;
        let panel_columns = (room / cell_width).max(1);

        let is_split = panel_columns < raster.columns;
        let is_tall = canvas.screen.is_some_and(|screen| raster.rows + FRAME_LINES > screen.height);
        let overflows_frame = canvas.is_frame && (is_split || is_tall || cell_width > room);
        // A heat map is for seeing at a glance, which panels would spoil.
        if overflows_frame || is_split && subject == Subject::Chances {
            return None;
        }
        Some(Self {
            raster,
            has_labels: true,
            has_colour: canvas.has_colour,
            rank_width,
            file_width,
            cell_width,
            margin,
            panel_columns,
        })
    }

    fn shaded(picture: &Picture<'a>, canvas: Canvas) -> Self {
        let screen = canvas.screen.unwrap_or(PAGE);
        let (rank_width, file_width) = label_widths(picture.window);
        // Two characters are about as wide as one is tall.
        let columns = screen.width.saturating_sub(rank_width + 1) / 2;
        let rows =
            if canvas.is_frame { screen.height.saturating_sub(FRAME_LINES) } else { PAGE.height };
        Self {
            raster: Raster::within(picture, rows, columns),
            has_labels: false,
            has_colour: canvas.has_colour,
            rank_width,
            file_width,
            cell_width: 2,
            margin: 0,
            panel_columns: usize::MAX,
        }
    }

    fn write_panel(&self, out: &mut impl Write, columns: Range<usize>) -> io::Result<()> {
        let rank_width = self.rank_width;
        for row in (0..self.raster.rows).rev() {
            let cells: String = columns.clone().map(|column| self.cell(row, column)).collect();
            let reset = if self.has_colour { anstyle::Reset.to_string() } else { String::new() };
            let cells = if self.has_colour { &cells } else { cells.trim_end() };
            writeln!(out, "{:>rank_width$} {cells}{reset}", self.raster.rank(row))?;
        }
        writeln!(out, "{:rank_width$} {}", "", self.files(columns).trim_end())
    }

    fn cell(&self, row: usize, column: usize) -> String {
        let text = match self.raster.mark(row, column) {
            Some(mark) if self.has_labels => self.aligned(&mark.to_string()),
            None if self.has_labels => self.aligned("."),
            _ if self.has_colour => "  ".to_owned(),
            Some(mark) => mark.shade().to_string().repeat(2),
            None => ". ".to_owned(),
        };
        if self.has_colour {
            format!("{}{text}", style(self.raster.colour(row, column)))
        } else {
            text
        }
    }

    fn aligned(&self, label: &str) -> String {
        // `format!` takes no width over 65,535, and a fraction can be longer.
        let padding = self.cell_width - self.margin - label.len();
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

fn style(colour: Colour) -> Style {
    Ansi256Color(colour.ink().0).on(Ansi256Color(colour.0))
}

//! A value for each square of a window, as plain rows or as CSV.

use std::fmt::Display;
use std::io::{self, Write};

use super::view::{ViewFlags, canvas};
use crate::api::pb;
use crate::board::Window;
use crate::cli::Error;
use crate::cli::notation::Notation;
use crate::cli::output::Output;
use crate::cli::picture::Picture;

/// The flags of a command whose answer has a value for each square.
#[derive(clap::Args)]
pub(super) struct TableFlags {
    /// Draw the picture even in a pipe
    #[arg(long, conflicts_with = "json")]
    pub draw: bool,
    /// Print CSV, with a line for each square
    #[arg(long, conflicts_with_all = ["json", "draw"])]
    pub csv: bool,
    #[command(flatten)]
    pub view: ViewFlags,
}

impl TableFlags {
    /// Shows an answer in the form that was asked for. A pipe otherwise gets what `plain` writes.
    pub fn show<'a>(
        &self,
        answer: &(impl prost::Name + Default),
        picture: impl Fn() -> Picture<'a>,
        (columns, window, notation): (&[Column], Window, Notation),
        output: &mut Output,
        plain: impl FnOnce(&mut Output) -> io::Result<()>,
    ) -> Result<(), Error> {
        self.view.save(&picture)?;
        Ok(if self.view.json {
            output.json(answer)
        } else if self.csv {
            write_csv(columns, window, notation, output)
        } else if self.draw || output.screen().is_some() {
            picture().write(output, canvas(output))
        } else {
            plain(output)
        }?)
    }
}

/// Writes the cell of the square with some index.
type Cell<'a> = Box<dyn Fn(usize, &mut Output) -> io::Result<()> + 'a>;

/// One field of an answer in CSV. If the field is empty, the column is left out.
pub(super) struct Column<'a> {
    name: &'a str,
    length: usize,
    cell: Cell<'a>,
}

impl<'a> Column<'a> {
    /// A column whose cells `write` makes from their indices.
    pub fn new(
        name: &'a str,
        length: usize,
        write: impl Fn(usize, &mut Output) -> io::Result<()> + 'a,
    ) -> Self {
        let cell = move |index, output: &mut Output| {
            if index < length { write(index, output) } else { Ok(()) }
        };
        Self { name, length, cell: Box::new(cell) }
    }

    fn with<T>(
        name: &'a str,
        values: &'a [T],
        write: fn(&T, &mut Output) -> io::Result<()>,
    ) -> Self {
        Self::new(name, values.len(), move |index, output| write(&values[index], output))
    }

    pub fn plain(name: &'a str, values: &'a [impl Display]) -> Self {
        Self::with(name, values, |value, output| write!(output, "{value}"))
    }

    pub fn doubles(name: &'a str, values: &'a [f64]) -> Self {
        Self::with(name, values, |value, output| write!(output, "{value:?}"))
    }

    /// Two columns, so `names` has a comma.
    pub fn fractions(names: &'a str, values: &'a [pb::Fraction]) -> Self {
        Self::with(names, values, |it, output| {
            write!(output, "{},{}", it.numerator, it.denominator)
        })
    }
}

pub(super) fn write_csv(
    columns: &[Column],
    window: Window,
    notation: Notation,
    output: &mut Output,
) -> io::Result<()> {
    let columns = || columns.iter().filter(|column| column.length > 0);
    write!(output, "row,column")?;
    columns().try_for_each(|column| write!(output, ",{}", column.name))?;
    for (index, square) in window.squares().enumerate() {
        write!(output, "\n{}", notation.in_numbers().show(square))?;
        columns().try_for_each(|column| {
            write!(output, ",").and_then(|()| (column.cell)(index, output))
        })?;
    }
    writeln!(output)
}

pub(super) fn write_rows(
    values: impl IntoIterator<Item: Display>,
    window: Window,
    output: &mut Output,
) -> io::Result<()> {
    for (count, value) in (1..).zip(values) {
        write!(output, "{value}{}", if count % window.columns() == 0 { '\n' } else { ' ' })?;
    }
    Ok(())
}

//! Files with a cell for each square, as an editor, a spreadsheet, a program or a judge saves them.
//!
//! [`file`] gives the lines, with a bracketed [`matrix`] turned into lines first. [`grid`] and
//! [`costs`] read those as they are and, if that fails, without their [`labels`].

mod costs;
mod file;
mod grid;
mod heading;
mod labels;
mod marks;
mod matrix;
mod row;
mod submission;

pub(crate) use costs::Costs;
pub(crate) use grid::Grid;
pub(crate) use marks::Marks;
pub(crate) use submission::submission;

#[cfg(test)]
mod tests;

//! Files with a cell for each square, as an editor, a spreadsheet, a program or a judge saves them.
//!
//! Every kind goes through the same stages. [`file`] turns bytes into text, and [`matrix`] puts rows
//! in brackets on records of their own. [`rows`] then finds the rows and reads each cell, leaving out
//! any [`labels`]. Only [`grid`] and [`costs`] know what a cell means.

mod costs;
mod file;
mod grid;
mod labels;
mod marks;
mod matrix;
mod rows;
mod size;
mod submission;

pub(crate) use costs::Costs;
pub(crate) use grid::Grid;
pub(crate) use marks::Marks;
pub(crate) use submission::submission;

#[cfg(test)]
mod tests;

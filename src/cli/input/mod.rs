//! Text as people type and save it. Each reader gives the clean value or names what is wrong.

mod fen;
mod header;
mod lines;
mod number;
mod queries;
mod records;
mod scan;
mod squares;
mod table;

pub(super) use fen::position;
pub(super) use lines::Lines;
pub(super) use number::whole_number;
pub(super) use queries::{Answerer, Query, ask_lines};
pub(super) use scan::Pattern;
pub(super) use squares::Squares;
pub(super) use table::{Costs, Grid, Marks, submission};

//! Text as people type and save it. Each reader gives the clean value or names what is wrong.

mod fen;
mod header;
mod keys;
mod lines;
mod number;
mod prompt;
mod queries;
mod records;
mod scan;
mod squares;
mod table;

pub(super) use fen::position;
pub(super) use keys::{Key, Keys};
pub(super) use lines::{Line, Lines};
pub(super) use number::whole_number;
pub(super) use prompt::{PROMPT, Prompt};
pub(super) use queries::{LineQueries, Queries, Query};
pub(super) use scan::{Pattern, ScannedQueries};
pub(super) use squares::Squares;
pub(super) use table::{Costs, Grid, Marks, submission};

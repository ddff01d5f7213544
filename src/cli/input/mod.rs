//! Text as people type and save it. Each reader gives the clean value or names what is wrong.

mod cells;
mod fen;
mod keys;
mod lines;
mod number;
mod prompt;
mod queries;
mod squares;
mod table;

pub(super) use fen::position;
pub(super) use keys::{Key, Keys};
pub(super) use lines::{Line, Lines};
pub(super) use number::whole_number;
pub(super) use prompt::{PROMPT, Prompt};
pub(super) use queries::Queries;
pub(super) use squares::Squares;
pub(super) use table::{Costs, Grid, Marks, submission};

//! Text as people type and save it. Each reader gives the clean value or names what is wrong.

mod grid;
mod lines;
mod prompt;
mod squares;

pub(super) use grid::{Grid, Marks};
pub(super) use lines::{Line, Lines};
pub(super) use prompt::{PROMPT, Prompt};
pub(super) use squares::Squares;

//! A person at a terminal: a prompt with a history, and single keys.

mod keys;
mod prompt;

pub(super) use keys::{Key, Keys};
pub(super) use prompt::{PROMPT, Prompt};

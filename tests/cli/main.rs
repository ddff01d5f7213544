//! The `knight` binary as its users meet it: in pipes, on a terminal and in front of a server.

mod answers;
mod games;
mod grids;
mod oracle;
mod pictures;
mod process;
mod pty;
mod puzzles;
mod queries;
mod released;
mod remote;
mod rules;
mod squares;
#[path = "../support/mod.rs"]
mod support;
mod surroundings;
mod terminal;
mod typed_input;
mod walks;

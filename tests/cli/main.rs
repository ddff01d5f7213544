//! The `knight` binary as its users meet it: in pipes, on a terminal and in front of a server.

mod answers;
mod games;
mod grids;
mod pictures;
mod process;
mod pty;
mod queries;
mod released;
mod remote;
mod squares;
#[path = "../support/mod.rs"]
mod support;
mod terminal;
mod typed_input;

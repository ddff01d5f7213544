//! The `knight` command.

use std::process::ExitCode;

use clap::Parser;

use crate::server;

#[derive(Parser)]
#[command(name = "knight", version, about)]
enum Command {
    /// Serve gRPC
    Serve(server::Settings),
}

/// Runs the command that the process's arguments name.
#[must_use]
pub fn run() -> ExitCode {
    let Command::Serve(settings) = Command::parse();
    let Err(error) = server::run(settings) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::from(if error.is_bad_setting() { 2 } else { 1 })
}

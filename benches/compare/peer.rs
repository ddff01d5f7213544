//! Builds and runs the programs in `peers/`. Each prints its own time and then its answer.

use std::io::Write;
use std::process::{Command, Stdio};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/compare/peers");

/// Compiles a C peer for this very CPU.
pub fn c(name: &str) -> Command {
    let program = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    let flags = ["-O3", "-march=native", "-Wall", "-Wextra", "-Werror"];
    output(
        Command::new("gcc").args(flags).args(["-o", &program, &format!("{SOURCES}/{name}.c")]),
        "",
    );
    Command::new(program)
}

pub fn python(name: &str) -> Command {
    let mut command = Command::new("python3");
    // One thread, as ours has.
    command.arg(format!("{SOURCES}/{name}.py")).env("OPENBLAS_NUM_THREADS", "1");
    command
}

/// The time of one run, and the answer.
pub fn run(command: &mut Command, input: &str) -> (f64, f64) {
    let printed = output(command, input);
    let (seconds, answer) = printed.trim().split_once(' ').expect("a time and an answer");
    (seconds.parse().unwrap(), answer.parse().unwrap())
}

/// What a command prints, if it succeeds.
pub fn output(command: &mut Command, input: &str) -> String {
    let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = started
        .unwrap_or_else(|error| panic!("{command:?}: {error}; benches/run installs the peers"));
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{command:?} failed; benches/run installs the peers");
    String::from_utf8(output.stdout).unwrap()
}

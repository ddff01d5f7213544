//! The command line as a whole process: `cargo bench --bench cli`.

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

const BINARY: &str = env!("CARGO_BIN_EXE_knight");
const RUNS: usize = 300;

fn main() -> io::Result<()> {
    let mut times = (0..RUNS).map(|_| one_route()).collect::<io::Result<Vec<_>>>()?;
    times.sort();
    let (median, slow) = (times[RUNS / 2], times[RUNS * 99 / 100]);
    println!("knight path D4 G7, {RUNS} runs: median {median:.2?}, 99th percentile {slow:.2?}");

    for lines in [10_000, 1_000_000] {
        let (time, peak) = piped(lines)?;
        println!("knight path, {lines} piped lines: {time:.2?}, peak memory {peak}");
    }
    Ok(())
}

fn one_route() -> io::Result<Duration> {
    let started = Instant::now();
    let output = Command::new(BINARY).args(["path", "D4", "G7"]).output()?;
    let time = started.elapsed();
    assert_eq!(output.stdout, b"D4 F5 G7\n");
    Ok(time)
}

/// The time to answer this many lines, and the peak of resident memory where Linux reports it.
fn piped(lines: usize) -> io::Result<(Duration, String)> {
    let started = Instant::now();
    let mut child =
        Command::new(BINARY).arg("path").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut questions = BufWriter::new(child.stdin.take().expect("it is piped"));
    let answers = BufReader::new(child.stdout.take().expect("it is piped"));

    // The writer hands its pipe back open, so that the process is still there to be measured.
    let writer = thread::spawn(move || {
        let name = |square: usize| {
            format!("{}{}", char::from(b'a' + (square % 8) as u8), square / 8 % 8 + 1)
        };
        (0..lines)
            .try_for_each(|line| writeln!(questions, "{} {}", name(line), name(line / 64)))?;
        questions.flush().map(|()| questions)
    });
    assert_eq!(answers.lines().take(lines).map_while(Result::ok).count(), lines);
    let time = started.elapsed();
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown");

    drop(writer.join().expect("the writer does not panic")?);
    assert!(child.wait()?.success());
    Ok((time, peak.trim().to_owned()))
}

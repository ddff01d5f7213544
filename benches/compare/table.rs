//! Timing, and the table of ratios.

use std::time::Instant;

use crate::support::verdict;

pub fn begin() {
    println!(
        "| Work | Ours | Compared with | Theirs | Speed-up | Floor |\n|---|---|---|---|---|---|"
    );
}

/// Prints one comparison of times in seconds, and marks it if it is under the least that we accept.
pub fn row(work: &str, ours: f64, peer: &str, theirs: f64, floor: Option<f64>) {
    let ratio = theirs / ours;
    let floor = floor
        .map_or_else(String::new, |floor| format!("{floor}x{}", verdict::judge(ratio >= floor)));
    let digits = if ratio < 20.0 { 1 + usize::from(ratio < 2.0) } else { 0 };
    println!(
        "| {work} | {} | {peer} | {} | {ratio:.digits$}x | {floor} |",
        time(ours),
        time(theirs)
    );
}

/// Begins a table of times that may be at most so many times others of our own.
pub fn begin_ceilings() {
    println!(
        "\n| Work | Time | Compared with | Time | Ratio | Ceiling |\n|---|---|---|---|---|---|"
    );
}

pub fn ceiling(work: &str, time_taken: f64, other: &str, other_time: f64, ceiling: f64) {
    let (ratio, [one, two]) = (time_taken / other_time, [time_taken, other_time].map(time));
    let verdict = verdict::judge(ratio <= ceiling);
    println!("| {work} | {one} | {other} | {two} | {ratio:.2}x | {ceiling}x{verdict} |");
}

pub fn time(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (scale, unit) =
        units.into_iter().find(|&(scale, _)| seconds >= scale).unwrap_or((1e-9, "ns"));
    let digits = [100.0, 10.0].into_iter().filter(|&bound| seconds / scale < bound).count();
    format!("{:.digits$} {unit}", seconds / scale)
}

/// The seconds of the quickest of so many runs, and the last result.
pub async fn best_of<T>(runs: usize, mut run: impl AsyncFnMut() -> T) -> (f64, T) {
    let (mut best, mut last) = (f64::INFINITY, None);
    for _ in 0..runs {
        let began = Instant::now();
        let result = run().await;
        best = best.min(began.elapsed().as_secs_f64());
        last = Some(result);
    }
    (best, last.expect("at least one run"))
}

/// The seconds of the quickest of so many runs.
pub fn quickest(runs: usize, mut run: impl FnMut()) -> f64 {
    let time = |_| {
        let began = Instant::now();
        run();
        began.elapsed().as_secs_f64()
    };
    (0..runs).map(time).fold(f64::INFINITY, f64::min)
}

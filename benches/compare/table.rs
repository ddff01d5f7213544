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

/// The seconds that a call takes, and its result.
pub async fn timed<T>(call: impl Future<Output = T>) -> (f64, T) {
    let began = Instant::now();
    let result = call.await;
    (began.elapsed().as_secs_f64(), result)
}

pub fn seconds(run: impl FnOnce()) -> f64 {
    let began = Instant::now();
    run();
    began.elapsed().as_secs_f64()
}

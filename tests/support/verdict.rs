//! How a benchmark measures, and whether it has met all its floors and targets.

use std::process::ExitCode;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static HAS_MISSED: AtomicBool = AtomicBool::new(false);

/// The median of each figure over some rounds, with the machine's drift taken out. A round measures
/// each side of a comparison once, and each side counts by its ratio to the first in the same round.
pub async fn medians<const N: usize>(
    rounds: usize,
    mut round: impl AsyncFnMut() -> [f64; N],
) -> [f64; N] {
    let mut figures = Vec::new();
    for _ in 0..rounds {
        figures.push(round().await);
    }
    let first = median(figures.iter().map(|round| round[0]).collect());
    std::array::from_fn(|side| {
        first * median(figures.iter().map(|round| round[side] / round[0]).collect())
    })
}

pub fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// Records whether a figure is acceptable, and gives the word to print after one that is not.
pub fn judge(is_met: bool) -> &'static str {
    HAS_MISSED.fetch_or(!is_met, Relaxed);
    if is_met { "" } else { " MISSED" }
}

/// The benchmark's exit status.
pub fn exit_code() -> ExitCode {
    if HAS_MISSED.load(Relaxed) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

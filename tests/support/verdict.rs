//! Whether a benchmark has met all its floors and targets.

use std::process::ExitCode;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static HAS_MISSED: AtomicBool = AtomicBool::new(false);

/// Records whether a figure is acceptable, and gives the word to print after one that is not.
pub fn judge(is_met: bool) -> &'static str {
    HAS_MISSED.fetch_or(!is_met, Relaxed);
    if is_met { "" } else { " MISSED" }
}

/// The benchmark's exit status.
pub fn exit_code() -> ExitCode {
    if HAS_MISSED.load(Relaxed) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

//! The rows of the table.

use std::time::Duration;

use crate::support::verdict::judge;

/// A figure that must be at most its target.
pub fn report(figure: &str, measured: f64, target: f64, unit: &str) {
    let verdict = judge(measured <= target);
    println!("| {figure} | {measured:.1} {unit} | {target:.0} {unit}{verdict} |");
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

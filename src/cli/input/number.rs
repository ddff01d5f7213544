//! Whole numbers, as people and programs write them.

/// Reads a flag's number, which may run to 19 digits: `30`, `1_000_000`, `1e9` or `10^9`.
pub(crate) fn whole_number(text: &str) -> Option<i64> {
    let text = text.trim().replace('_', "");
    let power = text.strip_prefix("10^").map(|zeros| ("1", zeros));
    let (digits, zeros) = power.or(text.split_once(['e', 'E'])).unwrap_or((&text, "0"));
    digits.parse::<i64>().ok()?.checked_mul(10_i64.checked_pow(zeros.parse().ok()?)?)
}

/// Reads a whole number that a program saved as a float: `1.0`, `1.` or `1.000000e+00`.
pub(super) fn whole_float(cell: &str) -> Option<i64> {
    let digits = cell.strip_prefix('-').unwrap_or(cell);
    if !digits.starts_with(|mark: char| mark.is_ascii_digit()) || !cell.contains(['.', 'e', 'E']) {
        return None;
    }
    let value = cell.parse::<f64>().ok()?;
    (value.fract() == 0.0 && value.abs() < 1e15).then_some(value as i64)
}

/// Whether a number such as `1.000` is a thousand times more where a point groups the digits.
pub(super) fn could_be_thousands(cell: &str) -> bool {
    cell.strip_suffix(".000").is_some_and(|whole| whole.len() <= 3 && whole != "0")
}

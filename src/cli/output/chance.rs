//! Probabilities in print, with no digit that the proto does not promise.

use std::f64::consts::LN_10;

use crate::api::pb;

/// Up to this many steps, the relative error of the double is at most 1e-12. Later the proto
/// promises only the logarithm.
const PRECISE_STEPS: i64 = 1_000;

/// The logarithm is off by at most this much of itself, or of 1 if that is more.
const LOG_ERROR: f64 = 1e-9;

/// The survival after some steps: `0.0625`, `6.367e-1243`, or `10^(-1.2421960e17)` when not even
/// the leading digit is known.
pub(crate) fn survival(value: f64, log10: f64, steps: i64) -> String {
    if log10 == f64::NEG_INFINITY {
        return "0".into();
    }
    if value.is_normal() && steps <= PRECISE_STEPS {
        return rounded(value, 12, 1e-5);
    }
    match survival_digits(log10) {
        0 => format!("10^({log10:.7e})"),
        digits if value.is_normal() => rounded(value, digits, 1e-5),
        digits => power_of_ten(log10, digits),
    }
}

/// A survival for a program to read: the whole double, or the known digits if that has underflowed.
pub(crate) fn survival_in_full(value: f64, log10: f64) -> String {
    if value.is_normal() || log10 == f64::NEG_INFINITY {
        format!("{value:?}")
    } else {
        power_of_ten(log10, survival_digits(log10).max(1))
    }
}

/// The digits that a logarithm gives. One is held back, so that the error seldom reaches the last.
fn survival_digits(log10: f64) -> usize {
    let relative_error = LOG_ERROR * log10.abs().max(1.0) * LN_10;
    (-libm::log10(relative_error) - 1.0) as usize
}

fn power_of_ten(log10: f64, digits: usize) -> String {
    // Rounding may carry the mantissa to 10, which its own exponent then shows.
    let (mantissa, carry) = scientific(libm::exp10(log10 - log10.floor()), digits);
    format!("{mantissa}e{}", log10.floor() as i64 + carry)
}

/// The chance or the mean of one square, in at most eight characters.
pub(crate) fn brief(value: f64) -> String {
    match value {
        ..1e-3 => rounded(value, 2, 1e-3),
        ..=1.0 => rounded(value, 3, 1e-3),
        _ => mean(value, 1e-4),
    }
}

/// A chance that is off by at most `error`, with the decimals that are known.
pub(crate) fn within(value: f64, error: f64) -> String {
    let decimals = known_digits(error);
    let text = format!("{value:.decimals$}");
    match text.trim_end_matches('0').trim_end_matches('.') {
        "0" if value > 0.0 => format!("<2e-{decimals}"),
        text => text.to_owned(),
    }
}

/// A number of at least 1 whose relative error is at most `error`, with the digits that are known.
pub(crate) fn mean(value: f64, error: f64) -> String {
    let digits = known_digits(error);
    if value.is_infinite() {
        return "Infinity".into();
    }
    match scientific(value, digits) {
        (mantissa, exponent) if exponent >= digits as i64 => format!("{mantissa}e{exponent}"),
        (_, exponent) => {
            let text = format!("{value:.*}", (digits as i64 - 1 - exponent) as usize);
            let trimmed = text.trim_end_matches('0').trim_end_matches('.');
            if text.contains('.') { trimmed.to_owned() } else { text }
        }
    }
}

/// A bound in two digits. The factor keeps rounding from lowering it.
pub(crate) fn bound(value: f64) -> String {
    rounded(value * 1.05, 2, 1e-3)
}

fn known_digits(error: f64) -> usize {
    (-libm::log10(error)).clamp(1.0, 12.0) as usize
}

pub(crate) fn fraction(fraction: &pb::Fraction) -> String {
    ratio(&fraction.numerator, &fraction.denominator)
}

pub(crate) fn ratio(numerator: &str, denominator: &str) -> String {
    if denominator == "1" { numerator.to_owned() } else { format!("{numerator}/{denominator}") }
}

/// At most `digits` significant digits, with an exponent if the value is below `smallest_plain`.
fn rounded(value: f64, digits: usize, smallest_plain: f64) -> String {
    let (mantissa, exponent) = scientific(value, digits);
    match usize::try_from(-exponent - 1) {
        _ if exponent == 0 => mantissa,
        Ok(zeros) if value >= smallest_plain => {
            format!("0.{}{}", "0".repeat(zeros), mantissa.replace('.', ""))
        }
        _ => format!("{mantissa}e{exponent}"),
    }
}

/// The mantissa, without trailing zeros, and the exponent.
fn scientific(value: f64, digits: usize) -> (String, i64) {
    let text = format!("{value:.*e}", digits - 1);
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let mantissa = if digits > 1 { mantissa.trim_end_matches('0') } else { mantissa };
    (mantissa.trim_end_matches('.').to_owned(), exponent.parse().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn means_and_target_chances_stop_at_their_error() {
        assert_eq!(mean(167.999_999_999_97, 3e-12), "168");
        assert_eq!(mean(1.952_524_999_5, 2e-7), "1.95252");
        assert_eq!(mean(123_400.2, 2e-7), "123400");
        assert_eq!(mean(3_988_008.4, 2e-7), "3.98801e6");
        assert_eq!(within(0.123_456_789, 2e-7), "0.123457");
        assert_eq!([0.0, 3e-15, 1.0].map(|value| within(value, 1e-9)), ["0", "<2e-9", "1"]);
        assert_eq!(bound(1.04e-13), "1.1e-13");
    }

    #[test]
    fn survival_has_the_digits_that_are_known() {
        for (value, log10, steps, expected) in [
            (1.0, 0.0, 0, "1"),
            (1.0, 0.0, 1 << 50, "1"),
            (0.0, f64::NEG_INFINITY, 5, "0"),
            (0.0625, -1.204, 2, "0.0625"),
            (0.999_999_999_999_9, -4e-14, 9, "1"),
            (0.000_190_525_662_983_336_5, -3.72, 30, "0.000190525662983"),
            (1.234_567_890_123_4e-9, -8.908, 1_000, "1.23456789012e-9"),
            (0.123_456_789_012, -0.908, 1_001, "0.1234568"),
            (5e-324, -323.25, 1_000, "5.6234e-324"),
            (0.0, -1_242.196_044_938_3, 10_000, "6.367e-1243"),
            (0.0, -1_242.000_000_1, 10_000, "1e-1242"),
            (0.0, -1_242_196.044_9, 10_000_000, "9e-1242197"),
            (0.0, -1.242_196_044_9e17, 1 << 59, "10^(-1.2421960e17)"),
        ] {
            assert_eq!(survival(value, log10, steps), expected);
        }
    }
}

//! The accuracy that every method of finding a survival must reach.

/// The error that an estimate may have in this natural logarithm of a survival: half of what the
/// proto allows.
pub(super) fn tolerance(ln: f64) -> f64 {
    0.5e-9 * ln.abs().max(std::f64::consts::LN_10)
}

/// The error that skips may add to the logarithm of a survival, relative to it: another quarter of what
/// the proto allows.
pub(super) const SKIP_TOLERANCE: f64 = 0.25e-9;

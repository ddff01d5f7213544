//! The characters of a duel board's rows.

pub(super) const WHITE: u8 = b'W';
pub(super) const BLACK: u8 = b'B';
pub(super) const EMPTY: u8 = b'#';

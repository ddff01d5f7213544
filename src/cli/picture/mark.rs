//! What a square can show, in words, in shades and in colour.

use std::fmt;

use crate::board::Square;
use crate::cli::output::chance;

/// A `level` is the value's share of the largest in its picture.
#[derive(Clone, Copy)]
pub(super) enum Mark<'a> {
    Blocked,
    /// A target that the route does not reach.
    Target,
    Stop {
        number: usize,
        is_last: bool,
    },
    Distance {
        moves: i64,
        level: f64,
    },
    Knight {
        is_white: bool,
    },
    Chance {
        value: f64,
        level: f64,
    },
    Fraction {
        numerator: &'a str,
        denominator: &'a str,
        level: f64,
    },
}

/// One of xterm's colours 16 to 255, which nearly every terminal has and no theme changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Colour(pub u8);

// Each ramp darkens steadily, so it reads in grey and to every kind of colour vision.
const WARM: [u8; 11] = [230, 229, 228, 221, 220, 214, 208, 202, 160, 124, 88];
const COOL: [u8; 10] = [230, 193, 157, 115, 79, 38, 32, 26, 19, 17];
const SHADES: [char; 4] = ['░', '▒', '▓', '█'];

impl Mark<'_> {
    pub fn colour(self) -> Colour {
        Colour(match self {
            Self::Blocked => 241,
            Self::Stop { number: 0, .. } => 28,
            Self::Target | Self::Stop { is_last: true, .. } => 160,
            Self::Stop { .. } => 26,
            Self::Distance { level, .. } => pick(&COOL, level),
            Self::Knight { is_white: true } => 231,
            Self::Knight { is_white: false } => 234,
            Self::Chance { level, .. } | Self::Fraction { level, .. } => pick(&WARM, level),
        })
    }

    /// One character, for where there is neither colour nor room for the label.
    pub fn shade(self) -> char {
        match self {
            Self::Blocked => '#',
            Self::Stop { number: 0, .. } => 'S',
            Self::Target | Self::Stop { is_last: true, .. } => 'T',
            Self::Stop { .. } => '*',
            Self::Knight { is_white } => {
                if is_white {
                    'W'
                } else {
                    'B'
                }
            }
            Self::Distance { level, .. }
            | Self::Chance { level, .. }
            | Self::Fraction { level, .. } => pick(&SHADES, level),
        }
    }

    /// Of the marks that share a cell, the weightiest is shown.
    pub fn weight(self) -> f64 {
        match self {
            Self::Blocked => -1.0,
            Self::Target | Self::Stop { number: 0, .. } | Self::Stop { is_last: true, .. } => 1.0,
            Self::Stop { .. } | Self::Knight { .. } => 0.0,
            Self::Distance { level, .. }
            | Self::Chance { level, .. }
            | Self::Fraction { level, .. } => level,
        }
    }
}

fn pick<T: Copy>(ramp: &[T], level: f64) -> T {
    ramp[((level * ramp.len() as f64) as usize).min(ramp.len() - 1)]
}

/// The label.
impl fmt::Display for Mark<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Blocked | Self::Target | Self::Knight { .. } => self.shade().fmt(f),
            Self::Stop { number, .. } => number.fmt(f),
            Self::Distance { moves, .. } => moves.fmt(f),
            Self::Chance { value, .. } => chance::brief(value).fmt(f),
            Self::Fraction { numerator, denominator, .. } => {
                chance::ratio(numerator, denominator).fmt(f)
            }
        }
    }
}

impl Colour {
    pub const PLAIN: Self = Self(255);

    /// An empty square. A1 is dark, as on a chessboard.
    pub fn chequer(square: Square) -> Self {
        if (square.row ^ square.column) & 1 == 0 { Self(253) } else { Self::PLAIN }
    }

    /// Black or white, whichever reads better on this colour.
    pub fn ink(self) -> Self {
        let [red, green, blue] = self.rgb().map(u32::from);
        Self(if 299 * red + 587 * green + 114 * blue > 125_000 { 16 } else { 231 })
    }

    fn rgb(self) -> [u8; 3] {
        if let Some(grey) = self.0.checked_sub(232) {
            return [8 + 10 * grey; 3];
        }
        let cube = self.0 - 16;
        [cube / 36, cube / 6 % 6, cube % 6].map(|step| if step == 0 { 0 } else { 55 + 40 * step })
    }
}

/// As in CSS.
impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.rgb();
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

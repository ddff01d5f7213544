//! Colours, and the ramps of them that heat maps use.

use std::fmt;

use crate::board::Square;

/// One of xterm's colours 16 to 255, which nearly every terminal has and no theme changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Colour(pub u8);

// Each ramp darkens steadily, so it reads in grey and to every kind of colour vision.
pub(super) const WARM: &[u8] = &[230, 229, 228, 221, 220, 214, 208, 202, 160, 124, 88];
pub(super) const COOL: &[u8] = &[230, 193, 157, 115, 79, 38, 32, 26, 19, 17];
pub(super) const EARTH: &[u8] = &[231, 230, 223, 180, 137, 94];

/// For the course of a tour. All its colours are dark enough for a line on white.
pub(super) const RAINBOW: &[u8] =
    &[54, 55, 56, 20, 26, 32, 31, 30, 29, 28, 64, 100, 136, 172, 166, 160, 161, 125];

/// A ramp for where there is no colour.
pub(super) const SHADES: [char; 4] = ['░', '▒', '▓', '█'];

/// The part of a ramp for a level from 0 to 1.
pub(super) fn pick<T: Copy>(ramp: &[T], level: f64) -> T {
    ramp[((level * ramp.len() as f64) as usize).min(ramp.len() - 1)]
}

impl Colour {
    pub const PLAIN: Self = Self(255);
    pub const WHITE: Self = Self(231);

    /// An empty square. A1 is dark, as on a chessboard.
    pub fn chequer(square: Square) -> Self {
        if (square.row ^ square.column) & 1 == 0 { Self(253) } else { Self::PLAIN }
    }

    /// The same with more contrast, for paper.
    pub fn printed_chequer(square: Square) -> Self {
        if Self::chequer(square) == Self::PLAIN { Self::WHITE } else { Self(252) }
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

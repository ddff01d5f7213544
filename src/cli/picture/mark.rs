//! What a square can show, in words, in shades and in colour.

use super::colour::{COOL, Colour, EARTH, SHADES, WARM, pick};
use crate::cli::output::chance;

/// A `level` is the value's place, from 0 to 1, on the scale of its picture.
#[derive(Clone, Copy)]
pub(super) enum Mark<'a> {
    Blocked,
    /// The letter of a chess piece.
    Piece(char),
    Attacked,
    /// What it costs to land here.
    Cost {
        cost: i32,
        level: f64,
    },
    /// A target that the route does not reach.
    Target,
    /// A target that ends a walk. Its colour is not on the ramp of chances.
    Exit,
    /// A square of a route, labelled with the moves that land on it.
    Stop {
        label: &'a str,
        role: Role,
    },
    Distance {
        value: i64,
        level: f64,
    },
    Count {
        digits: &'a str,
        level: f64,
    },
    Knight {
        is_white: bool,
        is_fixed: bool,
    },
    Chance {
        value: f64,
        level: f64,
    },
    /// A fraction whose denominator is that of the whole picture.
    Numerator {
        numerator: &'a str,
        denominator: &'a str,
        level: f64,
    },
    Fraction {
        numerator: &'a str,
        denominator: &'a str,
        level: f64,
    },
}

/// What a square is to a route.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Start,
    Step,
    Target,
    /// Where an illegal move lands.
    Fault,
}

impl Mark<'_> {
    pub fn label(self, is_rich: bool) -> String {
        match self {
            Self::Piece(letter) if is_rich => figurine(letter).into(),
            Self::Knight { is_fixed: true, .. } if is_rich => format!("[{}]", self.shade()),
            Self::Numerator { numerator, .. } if is_rich => numerator.into(),
            Self::Blocked
            | Self::Piece(_)
            | Self::Attacked
            | Self::Target
            | Self::Exit
            | Self::Knight { .. } => self.shade().into(),
            Self::Cost { cost, .. } => cost.to_string(),
            Self::Stop { label: text, .. } | Self::Count { digits: text, .. } => text.into(),
            Self::Distance { value, .. } => value.to_string(),
            Self::Chance { value, .. } => chance::brief(value),
            Self::Numerator { numerator, denominator, .. }
            | Self::Fraction { numerator, denominator, .. } => {
                chance::ratio(numerator, denominator)
            }
        }
    }

    pub fn colour(self, is_rich: bool) -> Colour {
        Colour(match self {
            // Light enough for black ink, in which a white piece looks white.
            Self::Piece(_) if is_rich => 249,
            Self::Blocked | Self::Piece(_) => 241,
            Self::Attacked => 217,
            Self::Stop { role: Role::Start, .. } => 28,
            Self::Stop { role: Role::Step, .. } | Self::Exit => 26,
            Self::Stop { role: Role::Fault, .. } => 220,
            Self::Stop { role: Role::Target, .. } | Self::Target => 160,
            Self::Knight { is_white: true, is_fixed } => {
                if is_fixed && is_rich {
                    153
                } else {
                    231
                }
            }
            Self::Knight { is_white: false, is_fixed } => {
                if is_fixed && is_rich {
                    19
                } else {
                    234
                }
            }
            Self::Cost { level, .. } => pick(EARTH, level),
            Self::Distance { level, .. } | Self::Count { level, .. } => pick(COOL, level),
            Self::Chance { level, .. }
            | Self::Numerator { level, .. }
            | Self::Fraction { level, .. } => pick(WARM, level),
        })
    }

    /// One character, for where there is neither colour nor room for the label.
    pub fn shade(self) -> char {
        match self {
            Self::Attacked => 'x',
            Self::Stop { role: Role::Start, .. } => 'S',
            Self::Stop { role: Role::Step, .. } => '*',
            Self::Stop { role: Role::Fault, .. } => '!',
            Self::Stop { role: Role::Target, .. } | Self::Target | Self::Exit => 'T',
            Self::Knight { is_white: true, .. } => 'W',
            Self::Knight { is_white: false, .. } => 'B',
            _ => self.level().map_or('#', |level| pick(&SHADES, level)),
        }
    }

    /// Of the marks that share a cell, the one with the highest weight is shown.
    pub fn weight(self) -> f64 {
        match self {
            Self::Cost { level, .. } => level - 4.0,
            Self::Attacked => -2.0,
            Self::Blocked | Self::Piece(_) => -1.0,
            Self::Stop { role: Role::Step, .. } | Self::Knight { .. } => 0.0,
            _ => self.level().unwrap_or(1.0),
        }
    }

    fn level(self) -> Option<f64> {
        match self {
            Self::Cost { level, .. }
            | Self::Distance { level, .. }
            | Self::Count { level, .. }
            | Self::Chance { level, .. }
            | Self::Numerator { level, .. }
            | Self::Fraction { level, .. } => Some(level),
            _ => None,
        }
    }
}

/// The symbol of a piece. A variant piece keeps its letter.
fn figurine(letter: char) -> char {
    let pairs = "KQRBNPkqrbnp".chars().zip('♔'..='♟');
    pairs.into_iter().find(|pair| pair.0 == letter).map_or(letter, |pair| pair.1)
}

/// Breaks a long number into lines of at most `width`, from its end so that the digits line up.
/// A denominator begins a line.
pub(super) fn wrap(label: &str, width: usize) -> Vec<&str> {
    if label.len() <= width || !label.is_ascii() {
        return vec![label];
    }
    let parts = label.split_inclusive('/').flat_map(|part| part.as_bytes().rchunks(width).rev());
    parts.filter_map(|line| str::from_utf8(line).ok()).collect()
}

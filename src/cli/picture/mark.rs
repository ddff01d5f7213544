//! What a square can show, in words, in shades and in colour.

use super::colour::{COOL, Colour, EARTH, SHADES, WARM, pick};
use crate::api::pb;
use crate::cli::output::chance;

#[derive(Clone, Copy)]
pub(super) enum Mark<'a> {
    Blocked,
    /// The letter of a chess piece.
    Piece(char),
    Attacked,
    /// A target that the route does not reach.
    Target,
    /// A target that ends a walk. Its colour is not on the ramp of chances.
    Exit,
    /// A square of a route, labelled with the moves that land on it.
    Stop(&'a str, Role),
    /// `W` or `B`, and whether that was fixed.
    Knight(char, bool),
    /// With its level: its place, from 0 to 1, on the scale of its picture.
    Value(Value<'a>, f64),
}

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    /// What it costs to land here.
    Cost(i32),
    Distance(i64),
    Count(&'a str),
    Chance(f64),
    Fraction(&'a str, &'a str),
    /// A fraction whose denominator is that of the whole picture.
    Numerator(&'a str, &'a str),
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

impl<'a> Value<'a> {
    pub fn fraction_or(fraction: Option<&'a pb::Fraction>, chance: f64) -> Self {
        fraction.map_or(Self::Chance(chance), |it| Self::Fraction(&it.numerator, &it.denominator))
    }
}

impl Mark<'_> {
    pub fn label(self, is_rich: bool) -> String {
        match self {
            Self::Piece(letter) if is_rich => figurine(letter).into(),
            Self::Knight(letter, true) if is_rich => format!("[{letter}]"),
            Self::Stop(text, _) => text.into(),
            Self::Value(value, _) => match value {
                Value::Cost(cost) => cost.to_string(),
                Value::Distance(moves) => moves.to_string(),
                Value::Count(digits) => digits.into(),
                Value::Chance(value) => chance::brief(value),
                Value::Numerator(top, _) if is_rich => top.into(),
                Value::Numerator(top, bottom) | Value::Fraction(top, bottom) => {
                    chance::ratio(top, bottom)
                }
            },
            _ => self.shade().into(),
        }
    }

    pub fn colour(self, is_rich: bool) -> Colour {
        Colour(match self {
            // Light enough for black ink, in which a white piece looks white.
            Self::Piece(_) if is_rich => 249,
            Self::Blocked | Self::Piece(_) => 241,
            Self::Attacked => 217,
            Self::Stop(_, Role::Start) => 28,
            Self::Stop(_, Role::Step) | Self::Exit => 26,
            Self::Stop(_, Role::Fault) => 220,
            Self::Stop(_, Role::Target) | Self::Target => 160,
            Self::Knight('W', true) if is_rich => 153,
            Self::Knight('W', _) => 231,
            Self::Knight(_, true) if is_rich => 19,
            Self::Knight(..) => 234,
            Self::Value(Value::Cost(_), level) => pick(EARTH, level),
            Self::Value(Value::Distance(_) | Value::Count(_), level) => pick(COOL, level),
            Self::Value(_, level) => pick(WARM, level),
        })
    }

    /// One character, for where there is neither colour nor room for the label.
    pub fn shade(self) -> char {
        match self {
            Self::Blocked | Self::Piece(_) => '#',
            Self::Attacked => 'x',
            Self::Stop(_, Role::Start) => 'S',
            Self::Stop(_, Role::Step) => '*',
            Self::Stop(_, Role::Fault) => '!',
            Self::Stop(_, Role::Target) | Self::Target | Self::Exit => 'T',
            Self::Knight(letter, _) => letter,
            Self::Value(_, level) => pick(&SHADES, level),
        }
    }

    /// Of the marks that share a cell, the one with the highest weight is shown.
    pub fn weight(self) -> f64 {
        match self {
            Self::Value(Value::Cost(_), level) => level - 4.0,
            Self::Attacked => -2.0,
            Self::Blocked | Self::Piece(_) => -1.0,
            Self::Stop(_, Role::Step) | Self::Knight(..) => 0.0,
            Self::Value(_, level) => level,
            Self::Stop(..) | Self::Target | Self::Exit => 1.0,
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

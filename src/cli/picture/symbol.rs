//! What a square can show, in words, in shades and in colour.

use super::colour::{COOL, Colour, EARTH, RAINBOW, SHADES, WARM, pick};
use crate::api::pb;
use crate::cli::output::chance;

#[derive(Clone, Copy)]
pub(super) enum Symbol<'a> {
    Blocked,
    /// The letter of a chess piece.
    Piece(char),
    Attacked,
    /// A target that ends a walk. Its colour is not on the ramp of chances.
    Exit,
    Stop(&'a Stop),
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
    /// The move of a tour that lands here.
    Move(usize),
    Count(&'a str),
    Chance(f64),
    Fraction(&'a str, &'a str),
    /// A fraction whose denominator is that of the whole picture.
    Numerator(&'a str, &'a str),
}

/// A square of a route, or a target.
#[derive(Default)]
pub(super) struct Stop {
    /// The numbers of the moves that land on it.
    pub moves: String,
    pub role: Role,
    /// If it is a target, its numbers among the targets, or nothing if they have no order.
    pub order: Option<String>,
    /// The letter of another piece that was on it at the start.
    pub piece: Option<char>,
    /// The letter of the travelling piece, if that is on it.
    pub knight: Option<char>,
    /// In a plain picture, whether that other piece is named, a target gets a star, and the moves are in
    /// brackets.
    pub names_capture: bool,
    pub has_star: bool,
    pub has_brackets: bool,
}

/// What a square is to a route.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    Start,
    #[default]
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

impl Stop {
    fn plain_label(&self) -> String {
        if self.moves.is_empty() {
            return format!("T{}", self.order.as_deref().unwrap_or_default());
        }
        let taken = self.piece.filter(|_| self.names_capture).map(|piece| format!("x{piece}"));
        let sign = match self.role {
            Role::Fault => "!",
            _ if self.has_star && self.order.is_some() => "*",
            _ => "",
        };
        format!("{}{}{sign}", self.bracketed_moves(), taken.unwrap_or_default())
    }

    /// The pieces are figurines, and a target is in round brackets, after its number in small digits.
    fn rich_label(&self) -> String {
        let is_bare = self.moves.is_empty() || self.knight.is_some() && self.moves == "0";
        let moves = if is_bare { String::new() } else { self.bracketed_moves() };
        let piece = self.knight.or(self.piece).map(figurine).map(String::from).unwrap_or_default();
        let label = format!("{moves}{piece}{}", if self.role == Role::Fault { "!" } else { "" });
        let small = |sign: char| {
            sign.to_digit(10)
                .and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize))
                .unwrap_or(sign)
        };
        match &self.order {
            Some(order) => format!("{}({label:1})", order.chars().map(small).collect::<String>()),
            None => label,
        }
    }

    fn bracketed_moves(&self) -> String {
        if self.has_brackets { format!("[{}]", self.moves) } else { self.moves.clone() }
    }
}

impl Symbol<'_> {
    pub fn label(self, is_rich: bool) -> String {
        match self {
            Self::Piece(letter) if is_rich => figurine(letter).into(),
            Self::Knight(letter, true) if is_rich => format!("[{letter}]"),
            Self::Stop(stop) if is_rich => stop.rich_label(),
            Self::Stop(stop) => stop.plain_label(),
            Self::Value(value, _) => match value {
                Value::Cost(cost) => cost.to_string(),
                Value::Distance(moves) => moves.to_string(),
                Value::Move(number) => number.to_string(),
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
            // These are light for the same reason.
            Self::Stop(Stop { role: Role::Start, knight: Some(_), .. }) if is_rich => 114,
            Self::Stop(Stop { role: Role::Step, knight, piece, .. })
                if is_rich && knight.or(*piece).is_some() =>
            {
                153
            }
            Self::Stop(Stop { role: Role::Target, knight, piece, .. })
                if is_rich && knight.or(*piece).is_some() =>
            {
                215
            }
            Self::Stop(Stop { role: Role::Start, .. }) => 28,
            Self::Stop(Stop { role: Role::Step, .. }) | Self::Exit => 26,
            Self::Stop(Stop { role: Role::Fault, .. }) => 220,
            Self::Stop(Stop { role: Role::Target, .. }) => 160,
            Self::Knight('W', true) if is_rich => 153,
            Self::Knight('W', _) => 231,
            Self::Knight(_, true) if is_rich => 19,
            Self::Knight(..) => 234,
            Self::Value(Value::Cost(_), level) => pick(EARTH, level),
            Self::Value(Value::Distance(_) | Value::Count(_), level) => pick(COOL, level),
            Self::Value(Value::Move(_), level) => pick(RAINBOW, level),
            Self::Value(_, level) => pick(WARM, level),
        })
    }

    /// One character, for where there is neither colour nor room for the label.
    pub fn shade(self) -> char {
        match self {
            Self::Blocked | Self::Piece(_) => '#',
            Self::Attacked => 'x',
            Self::Stop(Stop { role: Role::Start, .. }) => 'S',
            Self::Stop(Stop { role: Role::Step, .. }) => '*',
            Self::Stop(Stop { role: Role::Fault, .. }) => '!',
            Self::Stop(Stop { role: Role::Target, .. }) | Self::Exit => 'T',
            Self::Knight(letter, _) => letter,
            Self::Value(_, level) => pick(&SHADES, level),
        }
    }

    /// Of the symbols that share a cell, the one with the highest weight is shown.
    pub fn weight(self) -> f64 {
        match self {
            Self::Value(Value::Cost(_), level) => level - 4.0,
            Self::Attacked => -2.0,
            Self::Blocked | Self::Piece(_) => -1.0,
            Self::Stop(Stop { role: Role::Step, .. }) | Self::Knight(..) => 0.0,
            Self::Value(_, level) => level,
            Self::Stop(_) | Self::Exit => 1.0,
        }
    }
}

/// The drawing of a piece. A variant piece keeps its letter.
pub(super) fn figurine(letter: char) -> char {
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

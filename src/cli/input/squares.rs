//! Lists of squares, however they are strung together.

use std::str::FromStr;

use super::number::{could_be_thousands, whole_float};
use super::records::{CLOSING, OPENING, is_padding};
use crate::board::{self, Board, Square, Window, excerpt};
use crate::cli::notation::Notation;

/// Bounds the memory that rectangles take. The back end has a limit of its own on a list.
const MOST_LISTED: u64 = 1_000_000;

/// Squares as they were typed. What a name such as `Nd4` means depends on the board.
#[derive(Clone, Debug, Default)]
pub(crate) struct Squares {
    typed: Vec<Typed>,
    /// What stands before each square.
    joints: Vec<Joint>,
    /// Whether these are numbers that nothing but their order makes into pairs.
    pub is_bare: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Joint {
    Plain,
    Colon,
    /// A dash, or the word "to".
    Dash,
    /// An arrow, or nothing at all.
    Tight,
}

#[derive(Clone, Debug)]
enum Typed {
    Name(String),
    /// Before the origin is taken away.
    Numbers(Square),
}

impl Typed {
    /// Says what is wrong in the form that was typed.
    fn locate(&self, board: &Board, form: Notation, may_be_off: bool) -> Result<Square, String> {
        let typed = match self {
            Self::Name(name) => return locate_name(name, board, may_be_off),
            &Self::Numbers(typed) => typed,
        };
        let square = Square::new(typed.row - form.origin, typed.column - form.origin);
        match board.check(square) {
            Err(board::Error::OffBoard { bounds, .. }) if !may_be_off => {
                let [shown, first, last] = [square, bounds.first(), bounds.last()]
                    .map(|square| form.in_numbers().show(square));
                let is_from_one = form.origin == 0
                    && bounds.contains(Square::new(square.row - 1, square.column - 1));
                let other =
                    if is_from_one { "count from 1 with --origin 1" } else { "a larger board" };
                let size = format!("{}x{}", bounds.rows(), bounds.columns());
                Err(format!(
                    "{shown} is off the {size} board; choose a square from {first} to {last}, or {other}"
                ))
            }
            Ok(()) | Err(board::Error::OffBoard { .. }) => Ok(square),
            Err(_) => Err(board::Error::OutOfRange(typed).to_string()),
        }
    }
}

fn locate_name(name: &str, board: &Board, may_be_off: bool) -> Result<Square, String> {
    let found = board.locate(name);
    if !(may_be_off && matches!(found, Err(board::Error::OffBoard { .. }))) {
        return found.map_err(|error| error.to_string());
    }
    // Taken for a far square, another piece's move would look like an illegal one.
    if let [b'K' | b'Q' | b'R' | b'B', b'a'..=b'z', ..] | [b'a'..=b'h', b'x', b'a'..=b'h', ..] =
        name.as_bytes()
        && board.read_name(name).is_ok_and(|it| !board.contains(Square::new(0, it.column)))
    {
        return Err(format!("{:?} is another piece's move; give only the knight's", excerpt(name)));
    }
    board.read_landing(name).map_err(|error| error.to_string())
}

const MINUS: [char; 2] = ['-', '−'];

impl Squares {
    pub fn len(&self) -> usize {
        self.typed.len()
    }

    pub fn has_numbers(&self) -> bool {
        self.typed.iter().any(|typed| matches!(typed, Typed::Numbers(_)))
    }

    /// Finds each square of a route on a board. Moves such as `b1c3 c3d5` give each square once.
    pub fn on(&self, board: &Board, notation: Notation) -> Result<Vec<Square>, String> {
        self.route(board, notation, false)
    }

    /// Like [`on`](Self::on), for a player's route, in which any square but the first may be off the board.
    pub fn near(&self, board: &Board, notation: Notation) -> Result<Vec<Square>, String> {
        self.route(board, notation, true)
    }

    fn route(&self, on: &Board, form: Notation, is_played: bool) -> Result<Vec<Square>, String> {
        let is_joined = |at| matches!(self.joints.get(at), Some(Joint::Dash | Joint::Tight));
        let begins_move = |at| !is_joined(at) && is_joined(at + 1) && !is_joined(at + 2);
        let mut route = Vec::with_capacity(self.len());
        for (at, typed) in self.typed.iter().enumerate() {
            let square = typed.locate(on, form, is_played && at > 0)?;
            if !is_joined(at) && is_joined(at + 1) && route.last() == Some(&square) {
                continue;
            }
            if is_played && at > 1 && begins_move(at) && begins_move(at - 2) {
                let from = form.show(square);
                return Err(format!("the move from {from} does not begin where the last one ends"));
            }
            route.push(square);
        }
        Ok(route)
    }

    /// The first two squares, from a place on, that this joint joins to each other and to no third.
    fn pair(&self, joint: Joint, from: usize) -> Option<[String; 2]> {
        let has = |index: usize| self.joints.get(index) == Some(&joint);
        let second = (from + 1..self.len()).find(|&at| has(at) && !has(at - 1) && !has(at + 1))?;
        Some([second - 1, second].map(|index| match &self.typed[index] {
            Typed::Name(name) => excerpt(name),
            Typed::Numbers(square) => format!("{},{}", square.row, square.column),
        }))
    }

    /// Refuses what looks like a rectangle among the stops of a route. Two squares alone are no
    /// rectangle, unless the route `has_start` already.
    pub fn check_route(&self, has_start: bool) -> Result<(), String> {
        let pair = self.pair(Joint::Colon, 0).filter(|_| has_start || self.len() > 2);
        pair.map_or(Ok(()), |[one, other]| {
            Err(format!(
                "{one}:{other} could be a rectangle or two stops; visit a rectangle with path \
                 --any-order, or put a space between stops"
            ))
        })
    }

    /// Refuses a range in the list that begins at a place.
    pub fn check_list(&self, from: usize) -> Result<(), String> {
        self.pair(Joint::Dash, from).map_or(Ok(()), |[one, other]| {
            Err(format!(
                "{one}-{other} could be a rectangle or two squares; write {one}:{other} or {one},{other}"
            ))
        })
    }

    pub fn append(&mut self, other: &Self) {
        other.typed.iter().for_each(|square| self.push(square.clone(), " "));
    }

    /// Adds the squares to a list, in which `B2:C3` is a rectangle.
    pub fn add_to(
        &self,
        list: &mut Vec<Square>,
        board: &Board,
        notation: Notation,
    ) -> Result<(), String> {
        if self.joints.windows(2).any(|pair| pair == [Joint::Colon; 2]) {
            return Err("a colon makes a rectangle of two corners, such as B2:C3; \
                        put commas between single squares"
                .into());
        }
        let squares = self.typed.iter().map(|typed| typed.locate(board, notation, false));
        let mut squares = squares.zip(&self.joints).peekable();
        while let Some(square) = squares.next().map(|it| it.0).transpose()? {
            let corner =
                squares.next_if(|it| *it.1 == Joint::Colon).map_or(Ok(square), |it| it.0)?;
            let rectangle = Window::around(square, 0).including(corner);
            if rectangle.area() > MOST_LISTED - list.len() as u64 {
                return Err(format!("a list may have at most {MOST_LISTED} squares"));
            }
            list.extend(rectangle.squares());
        }
        Ok(())
    }

    fn push(&mut self, square: Typed, gap: &str) {
        let is_dash = gap.contains(['-', '−', '–', '—', 't', 'T']) && !gap.contains('>');
        self.joints.push(match gap {
            _ if self.typed.is_empty() => Joint::Plain,
            _ if gap.contains(':') => Joint::Colon,
            _ if is_dash => Joint::Dash,
            _ if gap.is_empty() || gap.contains(['>', '→']) => Joint::Tight,
            _ => Joint::Plain,
        });
        self.typed.push(square);
    }

    /// Makes squares of numbers, two by two.
    fn paired(text: &str, numbers: &[Token<i64>]) -> Result<Self, String> {
        let refuse = |problem| {
            let text = excerpt(text.trim());
            Err(format!("{text:?} {problem}; write each square as row,column, such as 3,3 6,6"))
        };
        let (pairs, []) = numbers.as_chunks() else {
            return refuse("has an odd count of numbers");
        };
        let joint = |[_, column]: &[Token<i64>; 2]| column.gap.replace(char::is_whitespace, "");
        let mut squares = Self { is_bare: true, ..Self::default() };
        for pair @ [row, column] in pairs {
            let between = joint(pair);
            if between != joint(&pairs[0])
                || !["", ",", ";", "|"].contains(&between.trim_matches(is_padding))
            {
                return refuse("does not show which numbers belong together");
            }
            if could_be_thousands(row.text)
                || could_be_thousands(column.text)
                || column.text == "000" && row.text.len() < 3
            {
                return refuse("could have thousands separators");
            }
            squares.push(Typed::Numbers(Square::new(row.value, column.value)), row.gap);
        }
        Ok(squares)
    }
}

impl FromStr for Squares {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.matches(OPENING).count() != text.matches(CLOSING).count() {
            return Err(format!("the brackets of {:?} do not match", excerpt(text.trim())));
        }
        match scan(text, |rest| name(rest).or_else(|| numbers(rest))) {
            Ok(tokens) => {
                let mut squares = Self::default();
                for token in tokens {
                    squares.push(token.value, token.gap);
                }
                Ok(squares)
            }
            Err(problem) => Self::paired(text, &scan(text, bare_number).map_err(|_| problem)?),
        }
    }
}

/// A square or a number in a line.
struct Token<'a, T> {
    value: T,
    text: &'a str,
    /// What separates it from the one before.
    gap: &'a str,
}

/// Splits a line into the things that `read` knows and the separators between them.
fn scan<'a, T>(
    text: &'a str,
    read: impl Fn(&'a str) -> Option<(T, &'a str)>,
) -> Result<Vec<Token<'a, T>>, String> {
    let before = |from: &'a str, rest: &str| &from[..from.len() - rest.len()];
    let mut tokens = Vec::new();
    let (mut after_token, mut rest) = (text, text);
    while !rest.is_empty() {
        if let Some((value, after)) = read(rest) {
            let token = Token { value, text: before(rest, after), gap: before(after_token, rest) };
            // A dash or an x may be the start of a square or a sign before it, even after a bracket.
            let is_x =
                matches!(token.text.as_bytes(), [b'x' | b'X', b'a'..=b'z' | b'A'..=b'Z', ..]);
            if let Some(mark) = token.text.chars().next().filter(|it| is_x || MINUS.contains(it))
                && !tokens.is_empty()
                && token.gap.trim_start_matches(CLOSING).is_empty()
            {
                return Err(format!(
                    "the {mark:?} of {:?} could belong to that square or join it to the one before; \
                     put a space between the squares",
                    excerpt(token.text)
                ));
            }
            tokens.push(token);
            (after_token, rest) = (after, after);
        } else if let Some(after) = separator(rest) {
            rest = after;
        } else {
            let word = rest.split_whitespace().next().unwrap_or(rest);
            return Err(format!(
                "{:?} is not a square; write a name such as D4, or row,column such as 3,3",
                excerpt(word)
            ));
        }
    }
    Ok(tokens)
}

// Each of these reads one thing from the start of the text and gives what follows it.

fn name(text: &str) -> Option<(Typed, &str)> {
    let rank = skip(text, char::is_ascii_alphabetic)?;
    let rest = skip(rank, char::is_ascii_digit)?;
    let name = Typed::Name(text[..text.len() - rest.len()].to_owned());
    // Chess notation has signs for a capture, as in `Nf3xe5`, and for check and mate.
    let is_capture = text.starts_with('N') && matches!(rest.as_bytes(), [b'x', b'a'..=b'z', ..]);
    Some((name, &rest[usize::from(is_capture || rest.starts_with(['+', '#']))..]))
}

fn numbers(text: &str) -> Option<(Typed, &str)> {
    let (row, rest) = integer(text)?;
    let (column, rest) = integer(rest.trim_start().strip_prefix(',')?.trim_start())?;
    Some((Typed::Numbers(Square::new(row, column)), rest))
}

/// Unlike a row or a column before a comma, it may have been saved as a float.
fn bare_number(text: &str) -> Option<(i64, &str)> {
    let (value, rest) = integer(text)?;
    if !rest.starts_with('.') {
        return Some((value, rest));
    }
    let rest = rest.trim_start_matches(|mark: char| mark.is_ascii_digit() || ".eE+".contains(mark));
    Some((whole_float(&text[..text.len() - rest.len()])?, rest))
}

fn integer(text: &str) -> Option<(i64, &str)> {
    let (sign, digits) = text.strip_prefix(MINUS).map_or((1, text), |digits| (-1, digits));
    let rest = skip(digits, char::is_ascii_digit)?;
    // `1e9` is not a 1 and then the square E9.
    if rest.starts_with(char::is_alphabetic) {
        return None;
    }
    Some((sign * digits[..digits.len() - rest.len()].parse::<i64>().ok()?, rest))
}

fn separator(text: &str) -> Option<&str> {
    let is_mark = |mark: char| {
        mark.is_whitespace()
            || ",;:|>→–—\"'\u{feff}".contains(mark)
            || [&MINUS[..], &OPENING, &CLOSING].iter().any(|marks| marks.contains(&mark))
    };
    // The number of a move, as in `2. Nf3`.
    let dots = skip(text, char::is_ascii_digit).and_then(|rest| skip(rest, |&mark| mark == '.'));
    let numbered = dots.filter(|rest| name(rest.trim_start()).is_some());
    text.strip_prefix(is_mark).or(numbered).or_else(|| {
        let (word, rest) = text.split_once(char::is_whitespace)?;
        word.eq_ignore_ascii_case("to").then_some(rest)
    })
}

/// Skips one or more characters of a kind.
fn skip(text: &str, is_of_kind: fn(&char) -> bool) -> Option<&str> {
    let rest = text.trim_start_matches(|mark| is_of_kind(&mark));
    (rest.len() < text.len()).then_some(rest)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn read(text: &str) -> Option<Vec<Square>> {
        text.parse::<Squares>().ok()?.on(&Board::infinite(), Notation::default()).ok()
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn printed_routes_read_back(
            route in prop::collection::vec((-999_i64..999, -999_i64..999), 0..6),
            joint in prop::sample::select(&[" ", ",", ", ", "\t", "->", " - ", ";", " to "]),
        ) {
            let route: Vec<_> = route.iter().map(|&(row, column)| Square::new(row, column)).collect();
            let names: Vec<_> = route.iter().map(Square::to_string).collect();
            prop_assert_eq!(read(&names.join(joint)), Some(route));
        }

        #[test]
        fn bare_numbers_read_back(
            route in prop::collection::vec((-999_i64..999, -999_i64..999), 1..6),
            joint in prop::sample::select(&[" ", "\t", ";", " | ", "\",\"", ".0,"]),
        ) {
            let numbers: Vec<_> = route.iter().flat_map(|&(row, column)| [row, column]).map(|n| n.to_string()).collect();
            let route = route.iter().map(|&(row, column)| Square::new(row, column)).collect();
            prop_assert_eq!(read(&numbers.join(joint)), Some(route));
            prop_assert_eq!(read(&numbers[1..].join(joint)), None);
        }

        #[test]
        fn any_text_is_refused_or_has_a_digit_for_each_square(text in "[-−a-dxN0-3, ()é→]{0,12}") {
            let digits = text.matches(|mark: char| mark.is_ascii_digit()).count();
            if let Some(squares) = read(&text) {
                prop_assert!(squares.len() <= digits);
                prop_assert_eq!(squares.is_empty(), digits == 0);
            }
        }
    }
}

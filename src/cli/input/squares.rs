//! Lists of squares, however they are strung together.

use std::str::FromStr;

use crate::board::{self, Board, Square, excerpt};

/// Squares as they were typed. What a name such as `Nd4` means depends on the board.
#[derive(Clone, Debug, Default)]
pub(in crate::cli) struct Squares(Vec<Typed>);

#[derive(Clone, Debug)]
enum Typed {
    Name(String),
    Numbers(Square),
}

const MINUS: [char; 2] = ['-', '−'];
const OPENING: [char; 3] = ['(', '[', '{'];
const CLOSING: [char; 3] = [')', ']', '}'];

impl Squares {
    /// Finds each square on a board.
    pub fn on(&self, board: &Board) -> Result<Vec<Square>, board::Error> {
        let locate = |typed: &Typed| match *typed {
            Typed::Name(ref name) => board.locate(name),
            Typed::Numbers(square) => board.check(square).map(|()| square),
        };
        self.0.iter().map(locate).collect()
    }

    /// Joins the lists of a flag that was given several times.
    pub fn join(lists: &[Self]) -> Self {
        Self(lists.iter().flat_map(|list| list.0.iter().cloned()).collect())
    }
}

impl FromStr for Squares {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.matches(OPENING).count() != text.matches(CLOSING).count() {
            return Err(format!("the brackets of {:?} do not pair up", excerpt(text.trim())));
        }
        let mut squares = Vec::new();
        let mut rest = text;
        // Whether `rest` follows a square with nothing between.
        let mut is_joined = false;
        while !rest.is_empty() {
            if let Some((square, after)) = name(rest).or_else(|| numbers(rest)) {
                if is_joined {
                    refuse_ambiguous_join(&rest[..rest.len() - after.len()])?;
                }
                squares.push(square);
                (rest, is_joined) = (after, true);
            } else if let Some(after) = separator(rest) {
                // In `(0,0)-1,2` the dash is as doubtful as without the bracket.
                is_joined &= rest.starts_with(CLOSING);
                rest = after;
            } else {
                let word = rest.split_whitespace().next().unwrap_or(rest);
                return Err(format!(
                    "{:?} is not a square; write a name such as D4, or row,column from 0 such as 3,3",
                    excerpt(word)
                ));
            }
        }
        Ok(Self(squares))
    }
}

/// Refuses a square whose first character could instead be what joins it to the square before.
fn refuse_ambiguous_join(square: &str) -> Result<(), String> {
    let is_capture = matches!(square.as_bytes(), [b'x' | b'X', b'a'..=b'z' | b'A'..=b'Z', ..]);
    match square.chars().next() {
        Some(mark) if is_capture || MINUS.contains(&mark) => Err(format!(
            "the {mark:?} of {:?} could belong to that square or join it to the one before; \
             put a space between the squares",
            excerpt(square)
        )),
        _ => Ok(()),
    }
}

// Each of these reads one thing from the start of the text and gives what follows it.

fn name(text: &str) -> Option<(Typed, &str)> {
    let rank = skip(text, char::is_ascii_alphabetic)?;
    let rest = skip(rank, char::is_ascii_digit)?;
    Some((Typed::Name(text[..text.len() - rest.len()].to_owned()), rest))
}

fn numbers(text: &str) -> Option<(Typed, &str)> {
    let (row, rest) = integer(text)?;
    let (column, rest) = integer(rest.trim_start().strip_prefix(',')?.trim_start())?;
    Some((Typed::Numbers(Square::new(row, column)), rest))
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
            || ",;:>→–—\"'\u{feff}".contains(mark)
            || [&MINUS[..], &OPENING, &CLOSING].iter().any(|marks| marks.contains(&mark))
    };
    text.strip_prefix(is_mark).or_else(|| {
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
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(text: &str) -> Option<Vec<Square>> {
        text.parse::<Squares>().ok()?.on(&Board::infinite()).ok()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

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
        fn any_text_is_refused_or_has_a_digit_for_each_square(text in "[-−a-dxN0-3, ()é→]{0,12}") {
            let digits = text.matches(|mark: char| mark.is_ascii_digit()).count();
            if let Some(squares) = read(&text) {
                prop_assert!(squares.len() <= digits);
                prop_assert_eq!(squares.is_empty(), digits == 0);
            }
        }
    }
}

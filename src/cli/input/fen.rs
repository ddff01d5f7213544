//! Finds the position in what was pasted: a FEN, a link, a PGN tag or an engine's command.

use percent_encoding::percent_decode_str;

use crate::board::{Board, Square, excerpt, is_chess_piece};
use crate::cli::error::warn;

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/// What engines and people put before a position.
const LEADING_WORDS: [&str; 4] = ["position", "fen", "fen:", "setboard"];

const QUOTES: [char; 7] = ['"', '\'', '`', '“', '”', '‘', '’'];

/// A shorter path is taken for the address of a game or a study.
const FEWEST_RANKS_IN_LINK: i64 = 4;

const MOVES_FOLLOW: &str = "the position is followed by moves, which knight does not play; \
                            give the position after the moves, or leave them out";

const NOT_ONE: &str = "this is more than one position; give one alone, with no title";

/// The position as `Board.fen` takes it.
pub(crate) fn position(text: &str) -> Result<String, String> {
    let text = text.trim_start_matches('\u{feff}').trim().trim_matches(QUOTES).trim();
    let fen = if text.starts_with('[') {
        from_tags(text)?
    } else if let Some(address) = after_host(text) {
        from_link(address)?
    } else {
        decode(text)
    };
    let words: Vec<_> = fen.split_whitespace().skip_while(is_leading).collect();
    check_rest(&after_fields(&words).join(" "))?;
    match words[..] {
        [] => Err("there is no position; give a FEN, or startpos".into()),
        [word] | [word, "moves"] if word.eq_ignore_ascii_case("startpos") => Ok(START.into()),
        _ => Ok(words.join(" ").trim_start_matches(QUOTES).trim_end_matches([';', ',']).into()),
    }
}

/// Refuses moves or a second position after the fields. Other text is skipped.
fn check_rest(rest: &str) -> Result<(), &'static str> {
    // An operation of EPD ends in `;`. It has a name, and then any moves, or any words in quotes.
    let (operations, text) = rest.rsplit_once(';').unwrap_or(("", rest));
    let plain = operations.split('"').step_by(2).collect::<Vec<_>>().join("\"");
    if (plain.clone() + text).replace("1/2-1/2", "").contains('/') || rest.contains("startpos") {
        return Err(NOT_ONE);
    }
    let parts = plain.split(';').filter(|part| !part.contains('"'));
    let names = parts.filter_map(|it| it.split(' ').find(|it| it.contains(char::is_alphabetic)));
    let is_move = |it: &[u8]| matches!(it, [b'a'..=b'h', b'1'..=b'8', _] | b"O-O" | b"0-0");
    let has_move = |text: &str| format!("{text} ").as_bytes().windows(3).any(is_move);
    if names.chain([text]).any(has_move) || rest.starts_with("moves ") {
        return Err(MOVES_FOLLOW);
    }
    if !(rest.is_empty() || rest.ends_with(';') || rest == "moves") {
        warn(format_args!("--fen: skipped {:?} after the position", excerpt(rest)));
    }
    Ok(())
}

/// The words after the placement, the side to move, castling, the en passant square and the counters.
fn after_fields<'a>(words: &'a [&'a str]) -> &'a [&'a str] {
    let is_side = |word: &str| ["w", "b", "W", "B"].contains(&word);
    let is_castling = |it: &str| it == "-" || it.len() <= 4 && it.chars().all(char::is_alphabetic);
    let is_en_passant = |it: &str| it == "-" || it.trim_end_matches(';').parse::<Square>().is_ok();
    let rest = words.get(1..).unwrap_or_default();
    let fields = rest.iter().zip([is_side, is_castling, is_en_passant]);
    let rest = &rest[fields.take_while(|(word, is_field)| is_field(word)).count()..];
    &rest[rest.iter().take_while(|word| word.replace('+', "").parse::<u32>().is_ok()).count()..]
}

/// Undoes the ways in which a link writes spaces and slashes. A `+` is a space only if it sets a word
/// apart, since some variants put one before a promoted piece.
fn decode(text: &str) -> String {
    let is_word = |part: &str| is_leading(&part) || ["w", "b", "W", "B", "moves"].contains(&part);
    let spaces: &[char] = if text.split('+').any(is_word) { &['_', '+'] } else { &['_'] };
    percent_decode_str(&text.replace(spaces, " ")).decode_utf8_lossy().into_owned()
}

fn is_leading(word: &&str) -> bool {
    LEADING_WORDS.iter().any(|it| it.eq_ignore_ascii_case(word))
}

/// The value of the `FEN` tag, among any others.
fn from_tags(text: &str) -> Result<String, String> {
    let unescaped = text.replace("\\\\", "").replace("\\\"", "");
    let (mut text, mut found) = (&*unescaped, Vec::new());
    while let Some((name, rest)) = text.strip_prefix('[').and_then(|tag| tag.split_once('"')) {
        let Some((value, rest)) = rest.split_once('"') else { break };
        if name.trim().eq_ignore_ascii_case("fen") {
            found.push(value);
        }
        text = rest.trim_start().trim_start_matches(']').trim_start();
    }
    match found[..] {
        [fen] if ["", "*", "1-0", "0-1", "1/2-1/2"].contains(&text) => Ok(fen.into()),
        [_] => Err(MOVES_FOLLOW.into()),
        _ => Err("give one PGN tag such as [FEN \"8/8/8/3p4/8/8/PP6/8 w - - 0 1\"]".into()),
    }
}

/// What follows the host, if the text is a link.
fn after_host(text: &str) -> Option<&str> {
    let address = text.strip_prefix("https://").or(text.strip_prefix("http://"));
    let rest = address.unwrap_or(text);
    let (host, rest) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let (name, domain) = host.rsplit_once('.').unwrap_or_default();
    let is_host = !name.contains(char::is_whitespace) && domain.starts_with(char::is_alphabetic);
    (address.is_some() || is_host).then_some(rest)
}

/// The parameter `fen` of a link, or else the end of its path.
fn from_link(address: &str) -> Result<String, String> {
    if address.split_whitespace().skip(1).any(|word| word.contains('/')) {
        return Err(NOT_ONE.into());
    }
    let (path, query) = address.split_once(['?', '#']).unwrap_or((address, ""));
    let mut fen = None;
    for (name, value) in query.split(['&', '#', '?']).filter_map(|pair| pair.split_once('=')) {
        match name.to_lowercase().as_str() {
            "fen" if fen.is_some() => return Err(NOT_ONE.into()),
            "fen" => fen = Some(decode(value)),
            "moves" | "movelist" | "pgn" if !value.is_empty() => return Err(MOVES_FOLLOW.into()),
            _ => check_rest(value.split_once(char::is_whitespace).unwrap_or_default().1)?,
        }
    }
    fen.or_else(|| from_path(&decode(path)))
        .or_else(|| from_path(&decode(query)))
        .ok_or_else(|| "the link has no position that can be read; give the FEN itself".into())
}

/// Drops the words that lead a path, such as `analysis/chess960`.
fn from_path(path: &str) -> Option<String> {
    let is_word = |part: &str| {
        let letters = part.trim_end_matches(|mark: char| mark.is_ascii_digit());
        letters.chars().all(|mark| mark.is_alphabetic() || "-.".contains(mark))
            && letters.contains(|mark| !is_chess_piece(mark))
    };
    let (mut word, mut fen) = ("", path.trim_matches('/'));
    while let Some(parts) = fen.split_once('/').filter(|(part, _)| is_word(part)) {
        (word, fen) = parts;
    }
    let bounds = Board::from_fen(fen).ok()?.bounds()?;
    // The last word may be a rank of variant pieces. Only a whole chessboard rules that out.
    let is_doubtful = Some(bounds) != Board::default().bounds()
        && Board::from_fen(&format!("{word}/{fen}")).is_ok();
    (!is_doubtful && bounds.rows() >= FEWEST_RANKS_IN_LINK).then(|| fen.into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn doubtful_positions_are_refused() {
        for (text, cause) in [
            ("position startpos moves e2e4", "followed by moves"),
            ("8/8 w - - 0 1 moves: e2e4", "followed by moves"),
            ("8/8 w - - 0 1 Solution: \"1. f3\"", "followed by moves"),
            ("[FEN \"8/8 w\"] 1. e4", "followed by moves"),
            ("example.org/?fen=8/8&moves=e2e4", "followed by moves"),
            ("example.org/?fen=8/8&flip=1 1. e4", "followed by moves"),
            ("example.org/?fen=8/8&fen=7p/8", "more than one position"),
            ("[Event \"?\"]", "one PGN tag"),
            ("position fen", "no position"),
            ("https://example.org/game/live/123456", "no position"),
            ("https://example.org/analysis/8/8/8/8/8/8/8", "no position"),
            ("https://example.org/board/rnabqkbcnr/10/10/10/10/10/10/RNABQKBCNR", "no position"),
        ] {
            assert!(position(text).unwrap_err().contains(cause), "{text}");
        }
    }

    #[test]
    fn a_plus_does_not_end_the_placement() {
        for fen in ["+p2/3/3 w", "3/1+P1/3", "3/3/N+PK b - - 0 1"] {
            assert_eq!(position(fen).as_deref(), Ok(fen));
        }
    }

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn every_wrapping_gives_the_same_board(ranks in "([pnbrqkPK]{8}/|8/|2[Qr]5/){7}K7(/[Pq]{0,8}|\\[Nq\\])?") {
            let fen = format!("{ranks} w - - 0 1");
            let (linked, encoded) = (fen.replace(' ', "_"), fen.replace('/', "%2F").replace(' ', "+"));
            for text in [
                format!("position fen {fen} moves"),
                format!("Fen: {fen}"),
                format!("position+fen+{encoded}"),
                format!("[Event \"A \\\"B\\\" \\\\\"]\n[FEN \"{fen}\"] 0-1"),
                format!("“{fen}”"),
                format!("\u{feff}{fen}"),
                format!("{fen} bm Nf3; c0 \"two moves deep\";"),
                format!("[SetUp \"1\"]\n[FEN \"{fen}\"]\n\n*"),
                format!("https://example.org/analysis/standard/{linked}?color=white#0"),
                format!("example.org/editor/chess960/{}", fen.replace(' ', "%20")),
                format!("http://example.org/analysis?flip=true&fen={encoded}&tab=1"),
                format!("https://example.org/query/?{linked}"),
            ] {
                prop_assert_eq!(Board::from_fen(&position(&text).unwrap()), Ok(Board::from_fen(&fen).unwrap()));
            }
        }

        #[test]
        fn any_text_is_passed_on_or_refused_briefly(text in "(https://|\\[FEN \"|a\\.b)?[8pé/%2F_+?=&#\"\\] ]{0,30}") {
            if let Err(problem) = position(&text) {
                prop_assert!(problem.len() < 200);
            }
        }
    }
}

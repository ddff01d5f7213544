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

/// The position as `Board.fen` takes it.
pub(crate) fn position(text: &str) -> Result<String, String> {
    let text = text.trim().trim_matches(QUOTES).trim();
    let fen = if text.starts_with('[') {
        from_tags(text)?
    } else if let Some(address) = after_host(text) {
        from_link(address)?
    } else {
        decode(text)
    };
    let words: Vec<_> = fen.split_whitespace().skip_while(is_leading).collect();
    // In EPD, a comment in quotes may have any word.
    let plain = words.iter().skip(1).take_while(|word| !word.contains(['"', ';']));
    let is_moves = |word: &str| word.trim_end_matches(':').eq_ignore_ascii_case("moves");
    if plain.skip_while(|word| !is_moves(word)).nth(1).is_some() {
        return Err(MOVES_FOLLOW.into());
    }
    // Released input may have any text here, so it cannot be refused. A semicolon marks EPD.
    let rest = after_fields(&words).join(" ");
    if !(rest.is_empty() || rest.contains(';') || is_moves(&rest)) {
        warn(format_args!("--fen: skipped {:?} after the position", excerpt(&rest)));
    }
    match words[..] {
        [] => Err("there is no position; give a FEN, or startpos".into()),
        [word] | [word, "moves"] if word.eq_ignore_ascii_case("startpos") => Ok(START.into()),
        _ => Ok(words.join(" ").trim_start_matches(QUOTES).trim_end_matches([';', ',']).into()),
    }
}

/// The words after the placement, the side to move, castling, the en passant square and the counters.
fn after_fields<'a>(words: &'a [&'a str]) -> &'a [&'a str] {
    let is_side = |word: &str| ["w", "b", "W", "B"].contains(&word);
    let is_castling = |word: &str| {
        word == "-" || word.len() <= 4 && word.chars().all(|mark| mark.is_ascii_alphabetic())
    };
    let is_en_passant = |word: &str| word == "-" || word.parse::<Square>().is_ok();
    let mut rest = words.get(1..).unwrap_or_default();
    for is_field in [is_side, is_castling, is_en_passant] {
        rest = &rest[usize::from(rest.first().is_some_and(|word| is_field(word)))..];
    }
    &rest[rest.iter().take_while(|word| word.parse::<u32>().is_ok()).count()..]
}

/// Undoes the ways in which a link writes spaces and slashes. A `+` inside the placement is no space:
/// some variants put one before a promoted piece.
fn decode(text: &str) -> String {
    let text = text.replace('_', " ");
    let (mut spaced, mut is_past_placement) = (String::new(), false);
    for (index, part) in text.split('+').enumerate() {
        if index > 0 && !is_past_placement {
            let next = part.split_whitespace().next().unwrap_or("").to_lowercase();
            let words = spaced.split_whitespace().skip_while(is_leading).take(2).count();
            is_past_placement =
                words > 1 || words == 1 && ["", "w", "b", "moves"].contains(&&*next);
            let is_leading = words == 0 && !spaced.is_empty();
            spaced.push(if is_past_placement || is_leading { ' ' } else { '+' });
        } else if index > 0 {
            spaced.push(' ');
        }
        spaced.push_str(part);
    }
    percent_decode_str(&spaced).decode_utf8_lossy().into_owned()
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
    let address = ["https://", "http://"].iter().find_map(|scheme| text.strip_prefix(scheme));
    let rest = address.unwrap_or(text);
    let (host, rest) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let is_host = host.rsplit_once('.').is_some_and(|(name, domain)| {
        !name.contains(char::is_whitespace) && domain.starts_with(char::is_alphabetic)
    });
    (address.is_some() || is_host).then_some(rest)
}

/// The parameter `fen` of a link, or else the end of its path.
fn from_link(address: &str) -> Result<String, String> {
    let (path, query) = address.split_once(['?', '#']).unwrap_or((address, ""));
    let mut fen = None;
    for (name, value) in query.split(['&', '#', '?']).filter_map(|pair| pair.split_once('=')) {
        match name.to_lowercase().as_str() {
            "fen" => fen = Some(decode(value)),
            "moves" | "movelist" | "pgn" if !value.is_empty() => return Err(MOVES_FOLLOW.into()),
            _ => {}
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
            ("[FEN \"8/8 w\"] 1. e4", "followed by moves"),
            ("example.org/?fen=8/8&moves=e2e4", "followed by moves"),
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

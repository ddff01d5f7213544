//! Boards written in Forsyth-Edwards Notation.

use super::{Board, Error, MAX_SIDE, Position, Square};

/// Far above any real position, and a bound on the work of reading one.
pub(crate) const MAX_PLACEMENT: usize = 65_536;

impl Board {
    /// Reads a chess position in Forsyth-Edwards Notation (FEN). Every piece blocks its square.
    ///
    /// Only the placement of the pieces is read, and it may be any rectangle. If there are several
    /// ranks, any letter is a piece, as in chess variants. A `~` after a piece is ignored, and so
    /// is a crazyhouse pocket (the list of captured pieces).
    ///
    /// # Errors
    /// If the placement has a character that is not a piece, has ranks of different lengths, or is
    /// longer than 65,536 bytes.
    ///
    /// ```
    /// use knight_service::board::Board;
    ///
    /// let board = Board::from_fen("6k1/8/8/8/8/8/8/1K6 w - - 0 1")?;
    /// assert!(!board.is_free("G8".parse()?));
    /// # Ok::<(), knight_service::board::Error>(())
    /// ```
    pub fn from_fen(fen: &str) -> Result<Self, Error> {
        Ok(Position::from_fen(fen)?.board)
    }
}

impl Position {
    /// Reads a position in Forsyth-Edwards Notation, as [`Board::from_fen`] does.
    ///
    /// # Errors
    /// The same as for [`Board::from_fen`].
    pub fn from_fen(fen: &str) -> Result<Self, Error> {
        let mut fields = fen.split_whitespace();
        let placement = fields.next().unwrap_or("");
        if placement.len() > MAX_PLACEMENT {
            return Err(Error::Fen(format!("the placement is longer than {MAX_PLACEMENT} bytes")));
        }
        let placement = without_bracketed_pocket(placement)?;
        let has_side_to_move = matches!(fields.next(), Some("w" | "b" | "W" | "B"));
        match before_pocket_part(placement) {
            Some(position) if has_side_to_move => Ok(position),
            Some(_) => Self::read_ranks(placement).map_err(|_| {
                let advice = "if it is a crazyhouse pocket, put the side to move after it";
                Error::Fen(format!("the ninth part is not a rank of 8 squares; {advice}"))
            }),
            None => Self::read_ranks(placement),
        }
    }

    fn read_ranks(ranks: &str) -> Result<Self, Error> {
        let mut pieces = Vec::new();
        let mut widths = Vec::new();
        for (row, rank) in (0..).zip(ranks.rsplit('/')) {
            widths.push(read_rank(row, rank, &mut pieces)?);
        }
        if let Some((rank, width)) = (1..).zip(&widths).find(|&(_, width)| *width != widths[0]) {
            return Err(Error::Fen(format!(
                "rank {rank} has {width} squares but rank 1 has {}",
                widths[0]
            )));
        }
        // Any word would otherwise be a board of one rank.
        let is_variant = |&&(_, letter): &&(Square, char)| !is_chess_piece(letter);
        if let (1, Some((_, letter))) = (widths.len(), pieces.iter().find(is_variant)) {
            return Err(Error::Fen(format!("rank 1 has {letter:?}, which is not a chess piece")));
        }
        let mut position = Self::from(Board::rectangle(widths.len() as i64, widths[0])?);
        pieces.into_iter().try_for_each(|(square, piece)| position.put(square, piece))?;
        Ok(position)
    }
}

/// Whether a letter stands for a piece of standard chess.
pub(crate) fn is_chess_piece(letter: char) -> bool {
    "pnbrqkPNBRQK".contains(letter)
}

/// Drops a pocket such as `[Nq]`: the captured pieces that a player holds in crazyhouse.
fn without_bracketed_pocket(placement: &str) -> Result<&str, Error> {
    let Some((ranks, pocket)) = placement.split_once('[') else { return Ok(placement) };
    match pocket.strip_suffix(']') {
        Some(held) if held == "-" || held.bytes().all(|mark| mark.is_ascii_alphabetic()) => {
            Ok(ranks)
        }
        _ => Err(Error::Fen(
            "a crazyhouse pocket must be letters in brackets after the last rank".into(),
        )),
    }
}

/// The chessboard before a ninth part that could be a pocket. No king is ever captured.
fn before_pocket_part(placement: &str) -> Option<Position> {
    let (ranks, last) = placement.rsplit_once('/')?;
    if !last.bytes().all(|mark| mark.is_ascii_alphabetic() && !b"kK".contains(&mark)) {
        return None;
    }
    Position::read_ranks(ranks)
        .ok()
        .filter(|position| position.board.bounds() == Board::default().bounds())
}

/// Adds a rank's pieces to the list and gives its width.
fn read_rank(row: i64, rank: &str, pieces: &mut Vec<(Square, char)>) -> Result<i64, Error> {
    let fault = |what: &str| Err(Error::Fen(format!("rank {} {what}", row + 1)));
    let (mut column, mut gap, mut follows_piece) = (0, 0, false);
    for mark in rank.chars() {
        match mark.to_digit(10) {
            Some(0) if gap == 0 => return fault("has a count of empty squares that begins with 0"),
            Some(digit) => gap = 10 * gap + i64::from(digit),
            None if mark.is_ascii_alphabetic() => {
                pieces.push((Square::new(row, column + gap), mark));
                (column, gap) = (column + gap + 1, 0);
            }
            // The piece was once a pawn, which changes nothing about its moves.
            None if mark == '~' && follows_piece => {}
            None => return fault(&format!("has {mark:?}, which is not a piece")),
        }
        follows_piece = mark.is_ascii_alphabetic();
        if column + gap > MAX_SIDE {
            return fault("is wider than any board");
        }
    }
    if rank.is_empty() { fault("is empty") } else { Ok(column + gap) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    const RANKS: &str = "4k3/8/8/8/8/8/5PPP/4K1N1";

    fn shape(fen: &str) -> String {
        Board::from_fen(fen).map_or_else(|error| error.to_string(), |board| board.to_string())
    }

    #[test]
    fn a_ninth_part_is_a_pocket_only_where_it_can_be_nothing_else() {
        for (rest, expected) in [
            ("/PPPNnbrq w - - 0 30", "8x8"),
            ("/ b", "8x8"),
            ("/PPPNnbrq", "9x8"),
            ("/PPPKnbrq w", "9x8"),
            ("/PPP1nbrq w", "9x8"),
            ("/8/PPPNnbrq w", "10x8"),
            ("/Nq", "if it is a crazyhouse pocket"),
            ("[N q]", "a crazyhouse pocket must be letters"),
            ("[Nq]8", "a crazyhouse pocket must be letters"),
        ] {
            let found = shape(&format!("{RANKS}{rest}"));
            assert!(found.contains(expected), "{rest}: {found}");
        }
    }

    #[test]
    fn variant_pieces_keep_their_letters_but_a_word_is_no_board() {
        assert_eq!(Position::from_fen("c2/1Q~A").unwrap().to_string(), "c2/1QA");
        assert!(shape("hello").contains("not a chess piece"));
        assert!(shape("2~/2").contains("'~'") && shape("Q~~/1").contains("'~'"));
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn pockets_and_promotions_leave_the_board_alone(
            ranks in "([a-zA-Z]{2}3[a-zA-Z]2/){7}[a-zA-Z]7",
            pocket in "[pnbrqPNBRQ]{0,10}",
        ) {
            let board = Board::from_fen(&ranks).unwrap();
            prop_assert_eq!(board.blocked().count(), 22);
            for fen in [format!("{ranks}/{pocket} w"), format!("{ranks}[{pocket}]"), ranks.replace('3', "~3")] {
                prop_assert_eq!(&Board::from_fen(&fen).unwrap(), &board);
            }
        }
    }
}

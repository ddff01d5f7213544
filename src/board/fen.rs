//! Boards written in Forsyth-Edwards Notation.

use super::{Board, Error, MAX_SIDE, Square};

/// Far above any real position, and a bound on the work of reading one.
const MAX_PLACEMENT: usize = 65_536;

impl Board {
    /// Reads a chess position, in which every piece blocks its square. Only the placement is read,
    /// and it may be any rectangle.
    ///
    /// # Errors
    /// If the placement has a character that is no piece, has ranks of different lengths, or is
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
        let Placement { mut board, pieces } = Placement::read(fen)?;
        pieces.into_iter().try_for_each(|(square, _)| board.block(square))?;
        Ok(board)
    }
}

/// The part of a position that says where the pieces stand.
pub(crate) struct Placement {
    /// An open board of the position's size.
    pub(crate) board: Board,
    /// Each piece's square and letter. White's letters are capitals.
    pub(crate) pieces: Vec<(Square, char)>,
}

impl Placement {
    pub(crate) fn read(fen: &str) -> Result<Self, Error> {
        let placement = fen.split_whitespace().next().unwrap_or("");
        if placement.len() > MAX_PLACEMENT {
            return Err(Error::Fen(format!("the placement is longer than {MAX_PLACEMENT} bytes")));
        }
        let mut pieces = Vec::new();
        let mut widths = Vec::new();
        for (row, rank) in (0..).zip(placement.rsplit('/')) {
            widths.push(read_rank(row, rank, &mut pieces)?);
        }
        if let Some((rank, width)) = (1..).zip(&widths).find(|&(_, width)| *width != widths[0]) {
            return Err(Error::Fen(format!(
                "rank {rank} has {width} squares but rank 1 has {}",
                widths[0]
            )));
        }
        Ok(Self { board: Board::rectangle(widths.len() as i64, widths[0])?, pieces })
    }
}

/// Adds a rank's pieces to the list and gives its width.
fn read_rank(row: i64, rank: &str, pieces: &mut Vec<(Square, char)>) -> Result<i64, Error> {
    let fault = |what: &str| Err(Error::Fen(format!("rank {} {what}", row + 1)));
    let (mut column, mut gap) = (0, 0);
    for mark in rank.chars() {
        match mark.to_digit(10) {
            Some(0) if gap == 0 => return fault("has a gap that begins with 0"),
            Some(digit) => gap = 10 * gap + i64::from(digit),
            None if "pnbrqkPNBRQK".contains(mark) => {
                pieces.push((Square::new(row, column + gap), mark));
                (column, gap) = (column + gap + 1, 0);
            }
            None => return fault(&format!("has {mark:?}, which is no piece")),
        }
        if column + gap > MAX_SIDE {
            return fault("is wider than any board");
        }
    }
    if rank.is_empty() { fault("is empty") } else { Ok(column + gap) }
}

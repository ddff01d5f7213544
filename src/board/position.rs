//! A chess position.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::{Board, Colour, Error, Square};

/// A board with chess pieces on it, each of which blocks its square.
///
/// ```
/// use knight_service::board::{Colour, Position};
///
/// let position = Position::from_fen("8/8/8/8/r2N4/8/8/8")?;
/// assert!(position.threats(Colour::Black, None)?.board().is_free("H4".parse()?));
/// // Once the knight has left, the rook attacks through its square.
/// let threats = position.threats(Colour::Black, Some("D4".parse()?))?;
/// assert!(threats.is_attacked("H4".parse()?));
/// # Ok::<(), knight_service::board::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub(super) board: Board,
    pieces: BTreeMap<Square, char>,
    /// The pieces whose squares were also blocked.
    walled: BTreeSet<Square>,
}

/// The position with no pieces.
impl From<Board> for Position {
    fn from(board: Board) -> Self {
        Self { board, pieces: BTreeMap::new(), walled: BTreeSet::new() }
    }
}

impl Position {
    /// The board, on which the pieces' squares are blocked.
    #[must_use]
    pub fn board(&self) -> &Board {
        &self.board
    }

    pub(crate) fn into_board(self) -> Board {
        self.board
    }

    /// The letter of the piece on a square. White's letters are capitals.
    #[must_use]
    pub fn piece(&self, square: Square) -> Option<char> {
        self.pieces.get(&square).copied()
    }

    /// Each piece's square and letter, row by row.
    #[must_use]
    pub fn pieces(&self) -> impl ExactSizeIterator<Item = (Square, char)> {
        self.pieces.iter().map(|(&square, &piece)| (square, piece))
    }

    /// Puts a piece on a square, in place of any other. White's letters are capitals.
    ///
    /// # Errors
    /// If the square is off the board, or the piece is not a letter.
    pub fn put(&mut self, square: Square, piece: char) -> Result<(), Error> {
        if !piece.is_ascii_alphabetic() {
            return Err(Error::Fen(format!("{piece:?} is not a piece")));
        }
        self.board.block(square)?;
        self.pieces.insert(square, piece);
        Ok(())
    }

    /// Moves the piece on `from`, if there is one, and gives the piece that it takes. It does not
    /// ask whether the move is legal.
    ///
    /// # Errors
    /// If a square is off the board.
    ///
    /// ```
    /// use knight_service::board::Position;
    ///
    /// let mut position = Position::from_fen("2b/3/1N1")?;
    /// assert_eq!(position.move_piece("B1".parse()?, "C3".parse()?)?, Some('b'));
    /// position.put("A1".parse()?, 'k')?;
    /// assert_eq!(position.to_string(), "2N/3/k2");
    /// # Ok::<(), knight_service::board::Error>(())
    /// ```
    pub fn move_piece(&mut self, from: Square, to: Square) -> Result<Option<char>, Error> {
        self.board.check(from).and(self.board.check(to))?;
        let Some(piece) = self.piece(from) else { return Ok(None) };
        self.clear(from)?;
        let taken = self.piece(to);
        self.put(to, piece).map(|()| taken)
    }

    /// Makes a square free, and removes any piece from it.
    ///
    /// # Errors
    /// If the square is off the board.
    pub fn clear(&mut self, square: Square) -> Result<(), Error> {
        self.pieces.remove(&square);
        self.walled.remove(&square);
        self.board.unblock(square)
    }

    /// Blocks a square. Unlike a piece, it does not stop the attack of a rook, a bishop or a queen.
    /// A piece that stands there stays, and no knight can take it on its way.
    ///
    /// # Errors
    /// If the square is off the board.
    pub fn block(&mut self, square: Square) -> Result<(), Error> {
        self.walled.extend(self.piece(square).map(|_| square));
        self.board.block(square)
    }

    pub(crate) fn pieces_of(&self, side: Colour) -> impl Iterator<Item = (Square, char)> {
        self.pieces().filter(move |&(_, piece)| Colour::of(piece) == side)
    }

    /// Whether a piece's square was also [blocked](Self::block).
    pub(crate) fn is_walled(&self, square: Square) -> bool {
        self.walled.contains(&square)
    }
}

/// The placement of the pieces in Forsyth-Edwards Notation, which has no sign for a blocked square.
/// It is empty for the infinite board.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(bounds) = self.board.bounds() else { return Ok(()) };
        let gap = |squares: i64| if squares > 0 { squares.to_string() } else { String::new() };
        for row in bounds.row_range().rev() {
            let mut column = 0;
            for (square, piece) in self.pieces.range(Square::new(row, 0)..Square::new(row + 1, 0)) {
                write!(f, "{}{piece}", gap(square.column - column))?;
                column = square.column + 1;
            }
            write!(f, "{}{}", gap(bounds.columns() - column), if row > 0 { "/" } else { "" })?;
        }
        Ok(())
    }
}

//! A chess position, and the squares that one side attacks.

use std::collections::BTreeMap;
use std::fmt;

use super::fen::Placement;
use super::{Board, Colour, Error, Leaper, Square};

/// On a larger board, the rays of a few pieces could take seconds to follow.
const MAX_ATTACKED_AREA: u64 = 1_000_000;

const ROOK: [(i64, i64); 4] = [(0, 1), (1, 0), (0, -1), (-1, 0)];
const BISHOP: [(i64, i64); 4] = [(1, 1), (1, -1), (-1, -1), (-1, 1)];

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
    board: Board,
    pieces: BTreeMap<Square, char>,
}

/// The squares that one side attacks in a [`Position`]. They decide where a moving piece can land
/// safely and what it may capture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Threats {
    /// The position without the moving piece.
    position: Position,
    attacker: Colour,
    /// An open board on which the attacked squares are blocked.
    attacked: Board,
    safe: Board,
}

impl Position {
    /// Reads a position in Forsyth-Edwards Notation, as [`Board::from_fen`] does.
    ///
    /// # Errors
    /// The same as for [`Board::from_fen`].
    pub fn from_fen(fen: &str) -> Result<Self, Error> {
        let Placement { board, pieces } = Placement::read(fen)?;
        Ok(Self { board, pieces: pieces.into_iter().collect() })
    }

    /// The board, on which the pieces' squares are blocked.
    #[must_use]
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The letter of the piece on a square. White's letters are capitals.
    #[must_use]
    pub fn piece(&self, square: Square) -> Option<char> {
        self.pieces.get(&square).copied()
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
        self.board.unblock(square)
    }

    /// Blocks a square. Unlike a piece, it does not stop the attack of a rook, a bishop or a queen.
    ///
    /// # Errors
    /// If the square is off the board.
    pub fn block(&mut self, square: Square) -> Result<(), Error> {
        self.board.block(square)
    }

    /// Finds the squares that one side attacks. The piece on `start`, if any, is the one that will
    /// move, so it is removed first.
    ///
    /// # Errors
    /// If the start is off the board, the board has over 1,000,000 squares, or the side has a piece
    /// that is not a standard chess piece.
    pub fn threats(&self, side: Colour, start: Option<Square>) -> Result<Threats, Error> {
        let bounds = self.board.bounds().filter(|bounds| bounds.area() <= MAX_ATTACKED_AREA);
        let bounds = bounds.ok_or(Error::TooLargeForAttacks)?;
        let mut position = self.clone();
        start.map_or(Ok(()), |start| position.clear(start))?;

        let mut attacked = Board::rectangle(bounds.rows(), bounds.columns())?;
        for (&square, &piece) in position.pieces.iter().filter(|(_, piece)| colour(**piece) == side)
        {
            let (directions, range) = movement(piece).ok_or(Error::UnknownMoves(square, piece))?;
            for (rows, columns) in directions {
                let ray = (1..=range).map(|steps| {
                    Square::new(square.row + steps * rows, square.column + steps * columns)
                });
                for next in ray.take_while(|&next| bounds.contains(next)) {
                    attacked.block(next)?;
                    if position.pieces.contains_key(&next) {
                        break;
                    }
                }
            }
        }
        let mut safe = position.board.clone();
        attacked.blocked().try_for_each(|square| safe.block(square))?;
        Ok(Threats { position, attacker: side, attacked, safe })
    }
}

/// The placement of the pieces in Forsyth-Edwards Notation, which has no sign for a blocked square.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bounds = self.board.bounds().ok_or(fmt::Error)?;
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

impl Threats {
    /// The board with the pieces and the attacked squares blocked. Any solver can use it.
    #[must_use]
    pub fn board(&self) -> &Board {
        &self.safe
    }

    /// Whether the side attacks a square, or defends the piece on it.
    #[must_use]
    pub fn is_attacked(&self, square: Square) -> bool {
        self.attacked.contains(square) && !self.attacked.is_free(square)
    }

    /// Whether a square would be free if it were not attacked.
    pub(crate) fn is_empty(&self, square: Square) -> bool {
        self.position.board.is_free(square)
    }

    /// Whether one of the attacking side's pieces stands on a square.
    pub(crate) fn holds_attacker(&self, square: Square) -> bool {
        self.position.piece(square).is_some_and(|piece| colour(piece) == self.attacker)
    }
}

fn colour(piece: char) -> Colour {
    if piece.is_uppercase() { Colour::White } else { Colour::Black }
}

/// The directions in which a piece of standard chess attacks, and how many steps along each.
fn movement(piece: char) -> Option<(Vec<(i64, i64)>, i64)> {
    Some(match piece {
        'P' => (vec![(1, -1), (1, 1)], 1),
        'p' => (vec![(-1, -1), (-1, 1)], 1),
        'N' | 'n' => (Leaper::KNIGHT.moves().collect(), 1),
        'K' | 'k' => ([ROOK, BISHOP].concat(), 1),
        'B' | 'b' => (BISHOP.into(), i64::MAX),
        'R' | 'r' => (ROOK.into(), i64::MAX),
        'Q' | 'q' => ([ROOK, BISHOP].concat(), i64::MAX),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{at, seeded};

    /// Whether one piece attacks one square, from the geometry of the pair and not by following rays.
    fn attacks(
        piece: char,
        from: Square,
        to: Square,
        is_occupied: impl Fn(Square) -> bool,
    ) -> bool {
        let (rows, columns) = (to.row - from.row, to.column - from.column);
        let far = rows.abs().max(columns.abs());
        let between = |step| {
            Square::new(from.row + step * rows.signum(), from.column + step * columns.signum())
        };
        let (is_straight, is_diagonal) = (rows * columns == 0, rows.abs() == columns.abs());
        let is_clear =
            far > 0 && (is_straight || is_diagonal) && !(1..far).map(between).any(is_occupied);
        match piece.to_ascii_lowercase() {
            'p' => columns.abs() == 1 && rows == if piece == 'P' { 1 } else { -1 },
            'n' => (rows * columns).abs() == 2,
            'k' => far == 1,
            'b' => is_diagonal && is_clear,
            'r' => is_straight && is_clear,
            _ => is_clear,
        }
    }

    #[test]
    fn attacks_that_cannot_be_known_or_afforded_are_refused() {
        let mut position = Position::from_fen("r7/8").unwrap();
        position.put(at("B1"), 'c').unwrap();
        assert_eq!(position.threats(Colour::Black, None), Err(Error::UnknownMoves(at("B1"), 'c')));
        assert!(position.threats(Colour::White, None).is_ok());
        assert!(position.threats(Colour::Black, Some(at("B1"))).is_ok());
        let wide = Position::from_fen("r999999999").unwrap();
        assert_eq!(wide.threats(Colour::Black, None), Err(Error::TooLargeForAttacks));
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn attacks_match_the_geometry_of_each_pair(
            ranks in prop::collection::vec("(\\.|\\.|\\.|[pnbrqkPNBRQK]){9}", 1..11),
            (start, wall) in (0..9_i64, 0..9_i64),
        ) {
            let gap = |run: &[u8]| if run[0] == b'.' { run.len().to_string() } else { String::from_utf8_lossy(run).into() };
            let fen: Vec<String> = ranks.iter().map(|rank| rank.as_bytes().chunk_by(u8::eq).map(gap).collect()).collect();
            let (start, wall) = (Square::new(0, start), Square::new(ranks.len() as i64 / 2, wall));
            let piece = |at: Square| {
                Some(char::from(ranks[ranks.len() - 1 - at.row as usize].as_bytes()[at.column as usize])).filter(|&mark| mark != '.' && at != start)
            };
            let mut position = Position::from_fen(&fen.join("/")).unwrap();
            position.block(wall).unwrap();
            prop_assert_eq!(position.to_string(), fen.join("/"));
            let bounds = position.board().bounds().unwrap();
            for side in [Colour::White, Colour::Black] {
                let threats = position.threats(side, Some(start)).unwrap();
                for to in bounds.squares() {
                    let expected = bounds.squares().any(|from| {
                        piece(from).is_some_and(|mark| mark.is_uppercase() == (side == Colour::White) && attacks(mark, from, to, |at| piece(at).is_some()))
                    });
                    prop_assert_eq!(threats.is_attacked(to), expected, "{}", to);
                    prop_assert_eq!(threats.board().is_free(to), !expected && piece(to).is_none() && (to != wall || to == start));
                }
            }
        }
    }
}

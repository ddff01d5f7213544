//! The squares that one side of a chess position attacks.

use super::position::colour;
use super::{Board, Colour, Error, Leaper, Position, Square};

/// On a larger board, the rays of a few pieces could take seconds to follow.
const MAX_ATTACKED_AREA: u64 = 1_000_000;

const ROOK: [(i64, i64); 4] = [(0, 1), (1, 0), (0, -1), (-1, 0)];
const BISHOP: [(i64, i64); 4] = [(1, 1), (1, -1), (-1, -1), (-1, 1)];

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
    /// Finds the squares that one side attacks. The piece on `start`, if any, is the one that will
    /// move, so it is removed first.
    ///
    /// # Errors
    /// If the start is off the board, the board has over 1,000,000 squares, or the side has a piece
    /// that is not a standard chess piece.
    pub fn threats(&self, side: Colour, start: Option<Square>) -> Result<Threats, Error> {
        let bounds = self.board().bounds().filter(|bounds| bounds.area() <= MAX_ATTACKED_AREA);
        let bounds = bounds.ok_or(Error::TooLargeForAttacks)?;
        let mut position = self.clone();
        start.map_or(Ok(()), |start| position.clear(start))?;

        if let Some((square, piece)) =
            position.pieces(side).find(|&(_, piece)| movement(piece).is_none())
        {
            return Err(Error::UnknownMoves(square, piece));
        }

        let mut attacked = Board::rectangle(bounds.rows(), bounds.columns())?;
        for (_, ray) in position.rays(side) {
            for next in ray {
                attacked.block(next)?;
                if position.piece(next).is_some() {
                    break;
                }
            }
        }
        let mut safe = position.board().clone();
        attacked.blocked().try_for_each(|square| safe.block(square))?;
        Ok(Threats { position, attacker: side, attacked, safe })
    }

    /// At least as many attacks as [`threats`](Self::threats) follows, found without following them.
    pub(crate) fn most_attacks(&self, side: Colour) -> u64 {
        let bounds = self.board().bounds().filter(|bounds| bounds.area() <= MAX_ATTACKED_AREA);
        let Some(bounds) = bounds else { return 0 };
        let attacks = |(_, piece): (_, char)| match piece.to_ascii_lowercase() {
            'b' | 'r' | 'q' => 2 * (bounds.rows() + bounds.columns()) as u64,
            _ => 8,
        };
        // No square is attacked from more than 16 directions.
        self.pieces(side).map(attacks).sum::<u64>().min(16 * bounds.area())
    }

    /// Each direction of each piece of a side: the piece's square, and the squares that it would
    /// attack that way on an empty board.
    pub(crate) fn rays(
        &self,
        side: Colour,
    ) -> impl Iterator<Item = (Square, impl Iterator<Item = Square>)> {
        self.pieces(side).flat_map(move |(from, piece)| {
            let (directions, range) = movement(piece).unwrap_or_default();
            directions.into_iter().map(move |(rows, columns)| {
                let ray = (1..=range).map(move |steps| {
                    Square::new(from.row + steps * rows, from.column + steps * columns)
                });
                (from, ray.take_while(move |&next| self.board().contains(next)))
            })
        })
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
        self.position.board().is_free(square)
    }

    /// Whether one of the attacking side's pieces stands on a square.
    pub(crate) fn holds_attacker(&self, square: Square) -> bool {
        self.position.piece(square).is_some_and(|piece| colour(piece) == self.attacker)
    }

    /// Whether such a piece can be taken, as it can unless its square is also blocked.
    pub(crate) fn is_prey(&self, square: Square) -> bool {
        self.holds_attacker(square) && !self.position.is_walled(square)
    }

    pub(crate) fn prey(&self) -> impl Iterator<Item = Square> {
        self.position.pieces(self.attacker).map(|(square, _)| square).filter(|&it| self.is_prey(it))
    }

    pub(crate) fn position(&self) -> &Position {
        &self.position
    }

    pub(crate) fn rays(&self) -> impl Iterator<Item = (Square, impl Iterator<Item = Square>)> {
        self.position.rays(self.attacker)
    }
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

//! The squares that one side of a chess position attacks.

use std::iter;

use super::{Board, Colour, Error, Position, Square};

/// On a larger board, the rays of a few pieces could take seconds to follow.
const MAX_ATTACKED_AREA: u64 = 1_000_000;

/// The rook's directions, and then the bishop's.
const QUEEN: [(i64, i64); 8] =
    [(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)];
const KNIGHT: [(i64, i64); 8] =
    [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];

/// The squares that one side attacks in a [`Position`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Threats {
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
        let mut position = self.clone();
        start.map_or(Ok(()), |start| position.clear(start))?;
        let mut attacked = Board::infinite();
        position.attacks(side)?.try_for_each(|(_, square)| attacked.block(square))?;
        let mut safe = position.board;
        attacked.blocked().try_for_each(|square| safe.block(square))?;
        Ok(Threats { attacked, safe })
    }

    /// Each attack of a side, as the squares of the piece and of what it attacks.
    pub(crate) fn attacks(
        &self,
        side: Colour,
    ) -> Result<impl Iterator<Item = (Square, Square)>, Error> {
        let rays = self.rays(side, None, |_| false)?;
        Ok(rays.flat_map(|(from, ray)| ray.map(move |to| (from, to))))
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
        self.pieces_of(side).map(attacks).sum::<u64>().min(16 * bounds.area())
    }

    /// Each direction of each piece of a side: the piece's square, and the squares that it attacks that
    /// way. The piece on `lifted` is off the board. A ray ends on the first other piece, unless it
    /// `passes` that square.
    pub(crate) fn rays(
        &self,
        side: Colour,
        lifted: Option<Square>,
        passes: impl Fn(Square) -> bool + Copy,
    ) -> Result<impl Iterator<Item = (Square, impl Iterator<Item = Square>)>, Error> {
        let bounds = self.board().bounds().filter(|bounds| bounds.area() <= MAX_ATTACKED_AREA);
        let bounds = bounds.ok_or(Error::TooLargeForAttacks)?;
        let pieces = move || self.pieces_of(side).filter(move |&(from, _)| Some(from) != lifted);
        if let Some((square, piece)) = pieces().find(|&(_, piece)| movement(piece).is_none()) {
            return Err(Error::UnknownMoves(square, piece));
        }
        let is_open = move |at| self.piece(at).is_none() || Some(at) == lifted || passes(at);
        Ok(pieces().flat_map(move |(from, piece)| {
            let (directions, range) = movement(piece).unwrap_or_default();
            directions.iter().map(move |&(rows, columns)| {
                let after = move |at: Square| {
                    let next = Square::new(at.row + rows, at.column + columns);
                    bounds.contains(next).then_some(next)
                };
                let onward = move |&at: &Square| after(at).filter(|_| is_open(at));
                (from, iter::successors(after(from), onward).take(range))
            })
        }))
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
        !self.attacked.is_free(square)
    }
}

/// The directions in which a piece of standard chess attacks, and how many steps along each.
fn movement(piece: char) -> Option<(&'static [(i64, i64)], usize)> {
    Some(match piece {
        'P' => (&[(1, -1), (1, 1)], 1),
        'p' => (&[(-1, -1), (-1, 1)], 1),
        'N' | 'n' => (&KNIGHT, 1),
        'K' | 'k' => (&QUEEN, 1),
        'R' | 'r' => (&QUEEN[..4], usize::MAX),
        'B' | 'b' => (&QUEEN[4..], usize::MAX),
        'Q' | 'q' => (&QUEEN, usize::MAX),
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

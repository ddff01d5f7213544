//! The two colours of chess pieces.

/// The colour of a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Colour {
    /// Capital letters in Forsyth-Edwards Notation. Its pawns attack towards the higher ranks.
    White,
    /// Lower-case letters in Forsyth-Edwards Notation.
    Black,
}

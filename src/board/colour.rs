//! The two colours of chess pieces.

/// The colour of a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Colour {
    /// Capital letters in Forsyth-Edwards Notation. Its pawns attack towards the higher ranks.
    White,
    /// Lower-case letters in Forsyth-Edwards Notation.
    Black,
}

impl Colour {
    /// The colour of the piece that has this letter.
    pub(crate) fn of(piece: char) -> Self {
        if piece.is_uppercase() { Self::White } else { Self::Black }
    }
}

//! How squares are written: by name or by number, and the number that counting begins with.

use std::fmt::{self, Display};

use crate::api::pb;
use crate::board::Square;

#[derive(clap::Args, Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Notation {
    /// Count rows and columns from 0 or from 1, in input and output; --json always counts from 0
    #[arg(long, value_name = "0|1", default_value = "0")]
    #[arg(value_parser = clap::value_parser!(i64).range(0..=1))]
    pub origin: i64,
    /// Print squares as row,column instead of by name
    #[arg(long)]
    pub numbers: bool,
}

impl Notation {
    /// The same, with every square in numbers.
    pub fn in_numbers(self) -> Self {
        Self { numbers: true, ..self }
    }

    /// Whether a square is written by its name. One with a negative number has none.
    pub fn names(self, square: Square) -> bool {
        !self.numbers && square.row >= 0 && square.column >= 0
    }

    /// Squares of a message, with spaces between them.
    pub fn list<'a>(self, squares: impl IntoIterator<Item = &'a pb::Square>) -> String {
        let show = |it: &pb::Square| self.show(Square::new(it.row(), it.column())).to_string();
        squares.into_iter().map(show).collect::<Vec<_>>().join(" ")
    }

    pub fn show(self, square: Square) -> impl Display {
        fmt::from_fn(move |f| {
            if self.names(square) {
                square.fmt(f)
            } else {
                write!(f, "{},{}", square.row + self.origin, square.column + self.origin)
            }
        })
    }
}

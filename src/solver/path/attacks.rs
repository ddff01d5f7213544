//! Which squares are attacked, after any captures.
//!
//! Each piece that can be taken has a bit, which is set once it is gone. Its own attacks then end, and
//! those behind it go on through its square.

use std::ops::Range;

use dashu_int::UBig;
use dashu_int::ops::BitTest;
use foldhash::HashMap;

use crate::board::{Board, Colour, Position, Square, Window};
use crate::solver::{Budget, Error, Lease};

/// The work of one attack on one square, and its memory if a capture can change it.
const ATTACK_WORK: u64 = 60;
const LINE_BYTES: u64 = 128;

pub(super) struct Attacks {
    /// The blocked squares of this board are attacked whatever is taken.
    fixed: Board,
    lines: HashMap<Square, Vec<Line>>,
    /// The bits of the pieces that stand on each ray, ray after ray.
    shields: Vec<usize>,
    _lease: Lease,
}

/// One piece's attack on one square. It holds until the `attacker` is taken, once all the `shields`
/// between them have been.
struct Line {
    attacker: Option<usize>,
    shields: Range<usize>,
}

impl Attacks {
    /// `bit` gives the bit of a piece that can be taken.
    pub(super) fn new(
        position: &Position,
        side: Colour,
        lifted: Option<Square>,
        bit: impl Fn(Square) -> Option<usize> + Copy,
        budget: &Budget,
    ) -> Result<Self, Error> {
        // Attacked squares fill tiles, here and in the board that the searches get.
        let area = position.board().bounds().map_or(0, Window::area);
        let mut lease =
            budget.lease(8 * position.most_attacks(side).min(area.saturating_mul(2)))?;
        let (mut fixed, mut lines, mut shields) =
            (Board::infinite(), HashMap::default(), Vec::new());
        for (from, ray) in position.rays(side, lifted, |at| bit(at).is_some())? {
            let (attacker, first) = (bit(from), shields.len());
            let (mut squares, mut changing) = (0, 0);
            for square in ray {
                if attacker.is_none() && shields.len() == first {
                    fixed.block(square)?;
                } else {
                    let line = Line { attacker, shields: first..shields.len() };
                    lines.entry(square).or_insert_with(Vec::new).push(line);
                    changing += 1;
                }
                shields.extend(bit(square));
                squares += 1;
            }
            budget.charge(ATTACK_WORK * (1 + squares + changing))?;
            lease.grow(LINE_BYTES * changing)?;
        }
        Ok(Self { fixed, lines, shields, _lease: lease })
    }

    #[inline]
    pub(super) fn reach(&self, square: Square, taken: &UBig) -> bool {
        let holds = |line: &Line| {
            line.attacker.is_none_or(|bit| !taken.bit(bit))
                && self.shields[line.shields.clone()].iter().all(|&bit| taken.bit(bit))
        };
        !self.fixed.is_free(square)
            || self.lines.get(&square).is_some_and(|it| it.iter().any(holds))
    }

    /// The squares that are attacked whatever is taken.
    pub(super) fn fixed(&self) -> impl Iterator<Item = Square> {
        self.fixed.blocked()
    }

    /// The squares whose attacks a capture can change, in no particular order.
    pub(super) fn changing(&self) -> impl Iterator<Item = Square> {
        self.lines.keys().copied()
    }
}

//! Distances on a board with nothing blocked, with no search by area.

use crate::board::{Board, Leaper, Square, Window};

/// A board's shape with its blocks forgotten.
#[derive(Clone, Copy, Debug)]
pub(super) struct Formula {
    bounds: Option<Window>,
    unit: i64,
    /// The legs, divided by `unit`.
    legs: (i64, i64),
    /// The common case, in which the edges matter only between diagonal neighbours.
    is_knight_on_wide_board: bool,
}

impl Formula {
    #[inline]
    pub(super) fn new(board: &Board, leaper: Leaper) -> Self {
        let bounds = board.bounds();
        let is_knight = leaper == Leaper::KNIGHT;
        let (unit, legs) =
            if is_knight { (1, (2, 1)) } else { (leaper.unit(), leaper.reduced().legs()) };
        let is_wide = bounds.is_none_or(|bounds| bounds.short_side() > 4);
        Self { bounds, unit, legs, is_knight_on_wide_board: is_knight && is_wide }
    }

    /// Whether the leaper is a multiple of (2,1), (1,1) or (1,0), for which the formula knows edges.
    #[inline]
    pub(super) fn is_short(self) -> bool {
        self.legs.0 <= 2
    }

    /// Whether [`distance`](Self::distance) is exact. If not, it is the distance on the infinite
    /// board: a lower bound of the right parity.
    #[inline]
    pub(super) fn is_exact(self) -> bool {
        self.is_short() || self.bounds.is_none()
    }

    /// The work of one distance.
    #[inline]
    pub(super) fn work(self) -> u64 {
        if self.is_short() { 8 } else { 60 * self.legs.0 as u64 }
    }

    /// Whether two squares are on the same lattice of the leaper, without which no route joins them.
    #[inline]
    pub(super) fn may_join(self, from: Square, to: Square) -> bool {
        let (rows, columns) = (to.row - from.row, to.column - from.column);
        // With both legs odd, a move keeps the chequered colour.
        let colours = 2 - (self.legs.0 + self.legs.1) % 2;
        self.unit * colours == 1
            || rows % self.unit == 0 && (rows + columns) % (self.unit * colours) == 0
    }

    /// The fewest moves between two squares of the board, or `None` if no route joins them.
    #[inline]
    pub(super) fn distance(&self, from: Square, to: Square) -> Option<u64> {
        let (rows, columns) = (from.row.abs_diff(to.row), from.column.abs_diff(to.column));
        if self.is_knight_on_wide_board && (rows ^ 1) | (columns ^ 1) != 0 {
            Some(knight(rows.max(columns), rows.min(columns)))
        } else {
            self.in_general(from, to)
        }
    }

    fn in_general(&self, from: Square, to: Square) -> Option<u64> {
        let (mut rows, mut columns) =
            (Axis::new(from.row, to.row), Axis::new(from.column, to.column));
        if let Some(bounds) = self.bounds {
            (rows.side, columns.side) = (bounds.rows(), bounds.columns());
        }
        if self.unit > 1 {
            (rows, columns) = (rows.in_units(self.unit)?, columns.in_units(self.unit)?);
        }
        let (far, near) = (rows.span().max(columns.span()), rows.span().min(columns.span()));
        let width = rows.side.min(columns.side);
        match self.legs {
            (2, 1) if width > 4 => Some(if far == 1 && near == 1 && is_corner(rows, columns) {
                4
            } else {
                knight(far, near)
            }),
            (2, 1) if rows.side == width => knight_on_strip(rows, columns),
            (2, 1) => knight_on_strip(columns, rows),
            (1, 0) => Some(far + near),
            (1, 1) => (far % 2 == near % 2 && (width > 1 || far == 0)).then_some(far),
            (a, b) => on_plane(a, b, far as i64, near as i64),
        }
    }

    /// A lower bound on the squares that shortest routes between two squares cover on the open
    /// board: the parallelogram of the two best moves, as far as it fits.
    pub(super) fn breadth(self, from: Square, to: Square) -> u64 {
        let spans = [from.row.abs_diff(to.row), from.column.abs_diff(to.column)]
            .map(|span| (span / self.unit as u64) as f64);
        let (far, near) = (spans[0].max(spans[1]), spans[0].min(spans[1]));
        let (a, b) = (self.legs.0 as f64, self.legs.1 as f64);
        // How often a route makes the rarer of the two moves.
        let rarer = match self.legs {
            (1, 0) => near,
            _ if near * a <= far * b => (far / a - near / b) / 2.0,
            _ => (a * near - b * far) / (a * a - b * b),
        };
        let room = self
            .bounds
            .map_or(i64::MAX, |bounds| bounds.short_side() / (2 * self.unit * self.legs.0));
        (far / a * rarer.min(room as f64) / 2.0) as u64
    }
}

/// A journey seen along one axis of a board.
#[derive(Clone, Copy)]
struct Axis {
    from: i64,
    to: i64,
    side: i64,
}

impl Axis {
    #[inline]
    fn new(from: i64, to: i64) -> Self {
        Self { from, to, side: i64::MAX }
    }

    #[inline]
    fn span(self) -> u64 {
        self.from.abs_diff(self.to)
    }

    /// The same journey among the lines that steps of `unit` can visit.
    fn in_units(self, unit: i64) -> Option<Self> {
        let phase = self.from.rem_euclid(unit);
        let side =
            if self.side == i64::MAX { self.side } else { (self.side - phase + unit - 1) / unit };
        (self.to.rem_euclid(unit) == phase).then(|| Self {
            from: self.from.div_euclid(unit),
            to: self.to.div_euclid(unit),
            side,
        })
    }
}

/// Whether either end of a journey is a corner of the board.
fn is_corner(rows: Axis, columns: Axis) -> bool {
    let at_end = |at: i64, axis: Axis| axis.side != i64::MAX && (at == 0 || at == axis.side - 1);
    at_end(rows.from, rows) && at_end(columns.from, columns)
        || at_end(rows.to, rows) && at_end(columns.to, columns)
}

/// The knight on the infinite board. A move gains at most 2 along one axis and 3 along both, and
/// changes colour; only two near squares need more than that.
#[inline]
fn knight(far: u64, near: u64) -> u64 {
    let least = far.div_ceil(2).max((far + near).div_ceil(3));
    // (1,0) and (2,2), without a branch that small boards would often mispredict.
    let detour = ((far ^ 1) | near).min((far ^ 2) | (near ^ 2)) == 0;
    least + ((least ^ far ^ near) & 1) + 2 * u64::from(detour)
}

/// The knight on a board at most four squares across.
fn knight_on_strip(across: Axis, along: Axis) -> Option<u64> {
    /// The edges lengthen no journey longer than this.
    const SHORT: u64 = 7;

    let (far, near) = (along.span(), across.span());
    match across.side {
        1 => (far == 0).then_some(0),
        2 => (far % 2 == 0 && (far / 2) % 2 == near).then_some(far / 2),
        _ if far > SHORT => Some(knight(far, near)),
        _ => search_strip(across, along),
    }
}

/// Searches 32 lines of a strip around a short journey, as one bitboard with four bits to a line.
fn search_strip(across: Axis, along: Axis) -> Option<u64> {
    const EACH_LINE: u128 = u128::MAX / 15;

    let first = (along.from.min(along.to) - 12).max(0);
    let lines = (along.side - first).min(32);
    let board = (EACH_LINE * ((1 << across.side) - 1)) >> (4 * (32 - lines));
    let bit = |along: i64, across: i64| 1_u128 << (4 * (along - first) + across);

    let mut seen = bit(along.from, across.from);
    let mut moves = 0;
    while seen & bit(along.to, across.to) == 0 {
        let one_across = (seen & (EACH_LINE * 0b0111)) << 1 | (seen & (EACH_LINE * 0b1110)) >> 1;
        let two_across = (seen & (EACH_LINE * 0b0011)) << 2 | (seen & (EACH_LINE * 0b1100)) >> 2;
        let fresh =
            (one_across << 8 | one_across >> 8 | two_across << 4 | two_across >> 4) & board & !seen;
        if fresh == 0 {
            return None;
        }
        seen |= fresh;
        moves += 1;
    }
    Some(moves)
}

/// Any leaper with coprime legs a > b > 0 on the infinite board, to a square at `far` >= `near` >= 0.
///
/// Let the moves (±a,±b) add up to (ap, br) and the moves (±b,±a) to (bq, as). That takes
/// max(|p|,|r|) + max(|q|,|s|) moves, and is possible if p ≡ r and q ≡ s (mod 2). The cost is convex,
/// so q is tried outwards from the best real value until even real values cannot do better.
#[allow(clippy::many_single_char_names, reason = "the letters of the derivation above")]
fn on_plane(a: i64, b: i64, far: i64, near: i64) -> Option<u64> {
    if (a + b) % 2 == 0 && (far + near) % 2 != 0 {
        return None;
    }
    // The least n >= 0 for which `step` divides `total - factor * n`.
    let residue = |total: i64, factor: i64, step: i64| {
        let inverse = num_integer::Integer::extended_gcd(&factor, &step).x;
        (total % step * inverse).rem_euclid(step)
    };
    let (q_residue, s_residue) = (residue(far, b, a), residue(near, a, b));
    let wide = i128::from;
    let ideal = ((wide(a) * wide(near) - wide(b) * wide(far)).max(0) / wide(a * a - b * b)) as i64;
    let below = ideal - (ideal - q_residue).rem_euclid(a);

    let mut best = i64::MAX;
    for (mut q, step) in [(below, -a), (below + a, a)] {
        loop {
            let p = (far - b * q) / a;
            let ideal_s = ((near - b * p.abs()) / a).max(0);
            if p.abs() + q.abs().max(ideal_s) > best {
                break;
            }
            let s_below = ideal_s - (ideal_s - s_residue).rem_euclid(b);
            for s in [-1, 0, 1, 2].map(|periods| s_below + periods * b) {
                let r = (near - a * s) / b;
                if (p ^ r) & 1 == 0 && (q ^ s) & 1 == 0 {
                    best = best.min(p.abs().max(r.abs()) + q.abs().max(s.abs()));
                }
            }
            q += step;
        }
    }
    Some(best as u64)
}

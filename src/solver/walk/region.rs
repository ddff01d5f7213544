//! The part of a board that a walk can use, as a small board of its own.

use super::options::EdgeRule;
use crate::board::{Board, Leaper, MAX_SIDE, Move, Square, Window};
use crate::solver::flood::{self, Flood};
use crate::solver::{Budget, Error, Lease};

/// A smaller region is not worth searching for the start's pocket.
const SMALL_AREA: u64 = 1 << 12;

/// A bounded board on which the start is free and the leaper's legs are coprime.
#[derive(Debug)]
pub(super) struct WalkRegion {
    pub(super) board: Board,
    pub(super) bounds: Window,
    pub(super) leaper: Leaper,
    pub(super) start: Square,
    /// The squares on which a landing ends the walk, in order and each once.
    pub(super) targets: Vec<Square>,
    /// Where the region's A1 lies on the real board, and how far apart its squares are there.
    origin: Square,
    unit: i64,
    _lease: Lease,
}

/// The fewest rows or columns between the start and a square where a walk could end.
pub(super) fn clearance(
    board: &Board,
    leaper: Leaper,
    start: Square,
    budget: &Budget,
) -> Result<u64, Error> {
    budget.charge(8 * board.blocked_count())?;
    let unit = leaper.unit();
    let edges = board.bounds().into_iter().flat_map(|bounds| {
        [
            start.row + 1,
            start.column + 1,
            bounds.rows() - start.row,
            bounds.columns() - start.column,
        ]
    });
    let offsets = board
        .blocked()
        .map(|block| ((block.row - start.row).abs(), (block.column - start.column).abs()));
    let blocks = offsets
        .filter(|&(rows, columns)| unit == 1 || rows % unit == 0 && columns % unit == 0)
        .map(|(rows, columns)| rows.max(columns));
    Ok(edges.chain(blocks).filter(|&gap| gap > 0).min().map_or(u64::MAX, i64::cast_unsigned))
}

/// Whether the knight has no move at all. If it has one it can always move back, so only such a
/// walk ever has survival 0.
pub(super) fn is_stuck(board: &Board, leaper: Leaper, start: Square) -> bool {
    !leaper.move_list().iter().any(|&step| board.is_free(start + step))
}

impl WalkRegion {
    /// The squares up to `radius` rows and columns from the start, or the start's pocket if it is in one.
    pub(super) fn new(
        board: &Board,
        leaper: Leaper,
        start: Square,
        radius: u64,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let mut window = board.clip(Window::around(start, radius));
        if is_stuck(board, leaper, start) {
            window = Window::around(start, 0);
        } else if !board.is_open() && window.area() > SMALL_AREA {
            let mut flood = Flood::new(board, leaper, budget)?.fenced(window).rooted([start])?;
            if flood.fill(flood::pocket_tiles(board, leaper).min(1 << 15))? {
                let pocket = flood.into_component()?;
                window = pocket.squares().fold(Window::around(start, 0), Window::including);
            }
        }

        let mut region = Self::lattice(board, leaper, start, window, budget)?;
        region.board.unblock(region.start)?;
        Ok(region)
    }

    /// The squares of a window that lie whole units from `start`, which may be blocked here.
    pub(super) fn lattice(
        board: &Board,
        leaper: Leaper,
        start: Square,
        window: Window,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let unit = leaper.unit();
        let (up, right) = (start.row - window.first().row, start.column - window.first().column);
        let origin = window.first() + Move { rows: up % unit, columns: right % unit };
        let [rows, columns] =
            [window.last().row - origin.row, window.last().column - origin.column]
                .map(|span| span / unit + 1);
        if rows.max(columns) > MAX_SIDE {
            return Err(budget.out_of_memory());
        }
        let mut region = Self {
            board: Board::rectangle(rows, columns)?,
            bounds: Window::spanning(0..=rows - 1, 0..=columns - 1),
            leaper: leaper.reduced(),
            start: Square::new(up / unit, right / unit),
            targets: Vec::new(),
            origin,
            unit,
            _lease: budget.lease(64 * board.blocked_tiles().len() as u64)?,
        };
        for block in board.blocked_in(window) {
            budget.charge(40)?;
            if let Some(local) = region.view(Window::around(block, 0)) {
                region.board.block(local.first())?;
            }
        }
        Ok(region)
    }

    /// Adds those of the real board's targets that lie in the region.
    pub(super) fn with_targets(mut self, targets: &[Square]) -> Self {
        let views = targets.iter().filter_map(|&target| self.view(Window::around(target, 0)));
        self.targets = views.map(Window::first).collect();
        self.targets.sort_unstable();
        self.targets.dedup();
        self
    }

    pub(super) fn is_target(&self, square: Square) -> bool {
        self.targets.binary_search(&square).is_ok()
    }

    /// How many moves a step from a square picks among.
    pub(super) fn choices(&self, square: Square, rule: EdgeRule) -> u8 {
        (match rule {
            EdgeRule::FallOff => self.leaper.moves().len(),
            EdgeRule::LegalOnly => self.board.neighbours(square, self.leaper).count(),
        }) as u8
    }

    /// How many moves from a square land on a target.
    pub(super) fn hits(&self, square: Square) -> u8 {
        self.leaper.move_list().iter().filter(|&&step| self.is_target(square + step)).count() as u8
    }

    /// Whether the walk is known to spread evenly, so that no square is exponentially less likely
    /// than another in the long run. Blocks and targets can make bottlenecks. So can a long leg on an
    /// open board: the (100,1) leaper is almost confined to every hundredth row and column, and
    /// drifts only slowly to those with the most room. That leaves three leapers, which tests cover.
    pub(super) fn has_no_bottlenecks(&self) -> bool {
        self.targets.is_empty() && self.board.is_open() && self.leaper.legs().0 <= 2
    }

    /// Whether the region has no bottlenecks, and most of it is out of reach of the edges.
    pub(super) fn is_wide_open(&self) -> bool {
        let (a, b) = self.leaper.legs();
        self.has_no_bottlenecks() && self.bounds.short_side() >= 4 * (a + b)
    }

    /// A region with the same survival, turned so that it can be folded. It no longer matches the
    /// real board square for square.
    pub(super) fn turned(mut self) -> Result<Self, Error> {
        if self.is_wide_open() {
            if self.bounds.rows() % 2 == 0 && self.bounds.columns() % 2 == 1 {
                self.board = Board::rectangle(self.bounds.columns(), self.bounds.rows())?;
                self.bounds = Window::spanning(self.bounds.column_range(), self.bounds.row_range());
                self.start = Square::new(self.start.column, self.start.row);
            }
            self.start.row = self.start.row.min(self.bounds.last().row - self.start.row);
        }
        Ok(self)
    }

    /// The squares in reach after so many steps, as a rectangle.
    pub(super) fn reach(&self, steps: u64) -> Window {
        self.board.clip(Window::around(self.start, self.leaper.reach(steps)))
    }

    /// Adds up a cost for each step, given its reach. Reach only grows, so this takes each of a few
    /// stretches at its first step and stays a little under the true sum.
    pub(super) fn total(&self, steps: u64, cost: impl Fn(u64, Window) -> u64) -> u64 {
        let growing = steps.min(self.bounds.long_side() as u64);
        let marks = (0..=16).map(|part| growing * part / 16);
        let marks = marks
            .chain((1..=16).map(|part| growing + (u128::from(steps - growing) * part / 16) as u64));
        let stretches = marks.clone().zip(marks.skip(1)).filter(|(from, to)| from < to);
        stretches.fold(0, |sum, (from, to)| {
            sum.saturating_add((to - from).saturating_mul(cost(from + 1, self.reach(from + 1))))
        })
    }

    /// The region's squares that lie in a window of the real board.
    pub(super) fn view(&self, window: Window) -> Option<Window> {
        let local = |at: Square, round_up: i64| {
            let [row, column] = [at.row - self.origin.row, at.column - self.origin.column]
                .map(|span| (span + round_up).div_euclid(self.unit));
            Square::new(row, column)
        };
        let (first, last) = (local(window.first(), self.unit - 1), local(window.last(), 0));
        Window::spanning(first.row..=last.row, first.column..=last.column).overlap(self.bounds)
    }

    /// The square of the real board.
    pub(super) fn real(&self, local: Square) -> Square {
        self.origin + Move { rows: self.unit * local.row, columns: self.unit * local.column }
    }

    pub(super) fn unit(&self) -> usize {
        self.unit as usize
    }
}

//! What each method of finding distances is likely to cost, in operations.
//!
//! The figures only put the methods in order and share out the work among them, so a wrong one costs
//! time and never changes an answer. `cargo bench --bench compare -- sweep` shows how good they are.

use super::context::SearchContext;
use super::guided::GATE_DEPTH;
use super::portals::{MAX_BLOCKS, MAX_PORTALS};
use crate::board::{Square, Window};
use crate::solver::{Error, flood};

/// The estimate of a method that does not apply, or would not fit in memory.
pub(super) const NEVER: u64 = u64::MAX;

/// The estimates for finding the distances to the root from the squares of a window.
pub(super) struct Estimates<'a> {
    context: SearchContext<'a>,
    window: Window,
    /// About how many moves the farthest of the squares is from the root.
    depth: u64,
}

impl<'a> Estimates<'a> {
    pub(super) fn new(context: SearchContext<'a>, window: Window) -> Self {
        let ((a, b), root) = (context.leaper.legs(), context.root);
        let farthest = |of: fn(Square) -> i64| {
            of(window.first()).abs_diff(of(root)).max(of(window.last()).abs_diff(of(root)))
        };
        let (rows, columns) = (farthest(|at| at.row), farthest(|at| at.column));
        // A leaper may also need about as many moves as its legs are long to get onto the right square.
        let depth = (rows.max(columns) / a as u64).max((rows + columns) / (a + b) as u64)
            + (a / context.leaper.unit()) as u64;
        Self { context, window, depth }
    }

    /// The estimates once a destination is known to be so many moves away.
    pub(super) fn at_depth(&self, moves: u64) -> Self {
        Self { depth: self.depth.max(moves), ..*self }
    }

    /// The tiles that hold so many squares of the leaper's lattice.
    fn tiles(&self, squares: u64) -> u64 {
        squares / self.context.leaper.unit().max(8).pow(2) as u64 + 1
    }

    /// The work of flooding so many tiles, if at least half of them fit in memory.
    fn flooding(&self, tiles: u64) -> u64 {
        let SearchContext { leaper, budget, .. } = self.context;
        let bytes = (tiles / 2).saturating_mul(flood::tile_bytes(flood::about_crossings(leaper)));
        budget.foresee_memory(bytes).map_or(NEVER, |()| tiles * flood::tile_work(leaper))
    }

    /// The tiles of the board within so many moves of the root. A thin strip still fills whole tiles.
    fn tiles_within(&self, moves: u64) -> u64 {
        let SearchContext { board, leaper, root, .. } = self.context;
        let reach = board.clip(Window::around(root, leaper.reach(moves)));
        self.tiles((reach.rows().max(8) as u64).saturating_mul(reach.columns().max(8) as u64))
    }

    /// The tiles of a flood that meets no long detour.
    pub(super) fn near_tiles(&self) -> u64 {
        self.tiles_within(self.depth)
    }

    pub(super) fn near_flood(&self) -> u64 {
        self.flooding(self.near_tiles())
    }

    pub(super) fn whole_flood(&self) -> u64 {
        self.flooding(self.tiles_within(u64::MAX))
    }

    /// Refuses a flood that could not get near the destinations even if it met only an eighth of the tiles.
    pub(super) fn foresee_flood(&self) -> Result<(), Error> {
        let bytes = flood::tile_bytes(flood::about_crossings(self.context.leaper));
        self.context.budget.foresee_memory((self.near_tiles() / 8).saturating_mul(bytes))
    }

    /// It covers the parallelogram of the open board's shortest routes, and a band around that.
    pub(super) fn aimed_flood(&self) -> u64 {
        if self.window.area() > 1 {
            return NEVER;
        }
        let SearchContext { formula, leaper, root, .. } = self.context;
        let a = leaper.legs().0 as u64;
        let parallelogram = formula.breadth(self.window.first(), root).saturating_mul(a * a);
        let band =
            leaper.reach(self.depth).saturating_mul(leaper.reach(aimed_slack(self.depth)) + 16);
        self.flooding(self.tiles(parallelogram.saturating_add(band)).min(self.near_tiles()))
    }

    pub(super) fn has_few_blocks(&self) -> bool {
        self.context.formula.is_short() && self.context.board.blocked_count() <= MAX_BLOCKS
    }

    /// It tries a shortcut between every two portals, and from each destination to some of them.
    pub(super) fn portals(&self) -> u64 {
        let board = self.context.board;
        if !self.has_few_blocks() {
            return NEVER;
        }
        // A lone block has 68 portals, and a clump not many more.
        let portals = (68 * board.blocked_count())
            .min(100 * board.blocked_tiles().len() as u64)
            .min(MAX_PORTALS as u64);
        portals.saturating_mul(
            self.window.area().saturating_mul(4).saturating_add(2_000 + 6 * portals),
        )
    }

    /// If no block forces a detour: finding the gates, sifting them and the blocks for each destination, and
    /// walking a route as far as its last block. That is at most `moves` long.
    pub(super) fn guided_search(&self, destinations: u64, moves: u64) -> u64 {
        let SearchContext { board, formula, leaper, .. } = self.context;
        let (a, b) = leaper.reduced().legs();
        let gates = (70 * (a * a + b * b) as u64).min(5_000);
        let sifting = 2 * (gates + board.blocked_count());
        let walking = self.depth.min(moves).saturating_mul(40);
        self.flooding(self.tiles_within(GATE_DEPTH)).saturating_add(
            (destinations.saturating_mul(sifting).saturating_add(walking))
                .saturating_mul(formula.work()),
        )
    }

    /// Finding out whether the root or some destinations are walled in. Without edges to squeeze the board
    /// between, each destination takes a flood of its own.
    pub(super) fn connectivity(&self, destinations: u64) -> u64 {
        let SearchContext { board, leaper, .. } = self.context;
        let floods = if board.bounds().is_some() { 1 } else { 1 + destinations };
        let pocket = flood::pocket_tiles(board, leaper) * flood::tile_work(leaper);
        pocket.saturating_mul(floods).saturating_add(1_000 * board.blocked_count())
    }
}

/// The longest detour, in moves, that an aimed flood allows on a route of so many.
pub(super) fn aimed_slack(moves: u64) -> u64 {
    moves / 32 + 8
}

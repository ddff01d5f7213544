//! The squares whose distances are wanted, and how many of them are still unknown.

use foldhash::HashSet;

use super::context::SearchContext;
use super::distance_map::NO_ROUTE;
use crate::board::{Square, Window};
use crate::solver::Error;
use crate::solver::flood::Flood;

/// The squares between two charges.
const STRETCH: usize = 1 << 12;

/// What a method found out about one destination.
pub(super) enum Verdict {
    Moves(u64),
    NoRoute,
    Unknown,
    /// It will find out nothing about the rest either.
    GaveUp,
}

pub(super) struct Destinations<'t> {
    window: Window,
    table: &'t mut [i64],
    /// How many may have a route that has not been found yet.
    missing: u64,
    /// Those that were missing and proved to have no route.
    cut_off: HashSet<Square>,
}

impl<'t> Destinations<'t> {
    /// Fills a table with the distances of an open board.
    pub(super) fn by_formula(
        context: &SearchContext<'_>,
        window: Window,
        table: &mut [i64],
    ) -> Result<(), Error> {
        context.budget.foresee(window.area().saturating_mul(context.formula.work()))?;
        let mut squares = window.squares();
        for stretch in table.chunks_mut(STRETCH) {
            context.budget.charge(context.formula.work() * stretch.len() as u64)?;
            for (distance, square) in stretch.iter_mut().zip(&mut squares) {
                *distance = context.lower_bound(square).map_or(NO_ROUTE, u64::cast_signed);
            }
        }
        Ok(())
    }

    /// The destinations are the free squares of the window that lie on the root's lattice.
    pub(super) fn new(
        context: &SearchContext<'_>,
        window: Window,
        table: &'t mut [i64],
    ) -> Result<Self, Error> {
        let may_join = |square: &Square| context.formula.may_join(*square, context.root);
        let (mut squares, mut missing) = (window.squares(), 0);
        for stretch in table.chunks(STRETCH) {
            context.budget.charge(10 * stretch.len() as u64)?;
            missing += squares.by_ref().take(STRETCH).filter(may_join).count();
        }
        let blocks = context
            .board
            .blocked_in(window)
            .filter(|&block| block != context.root && block != context.start);
        missing -= blocks.filter(may_join).count();
        Ok(Self { window, table, missing: missing as u64, cut_off: HashSet::default() })
    }

    pub(super) fn window(&self) -> Window {
        self.window
    }

    pub(super) fn missing(&self) -> u64 {
        self.missing
    }

    /// Floods until every destination is settled, which gives `true`, or over `tiles` tiles are in use.
    pub(super) fn by_flood(&mut self, flood: &mut Flood<'_>, tiles: u64) -> Result<bool, Error> {
        let lone = (self.table.len() == 1).then_some(self.window.first());
        loop {
            match lone {
                // Asking after one square is quicker than reading the whole frontier.
                Some(square) if flood.has_seen(square) => self.record(square, flood.depth()),
                Some(_) => {}
                None => {
                    for (tile, bits) in flood.frontier() {
                        tile.squares(bits & tile.bits_in(self.window))
                            .for_each(|square| self.record(square, flood.depth()));
                    }
                }
            }
            if self.missing > 0 && flood.tiles() > tiles {
                return Ok(false);
            }
            if self.missing == 0 || !flood.advance()? {
                return Ok(true);
            }
        }
    }

    pub(super) fn record(&mut self, square: Square, distance: u64) {
        let entry = &mut self.table[self.window.index(square)];
        self.missing -= u64::from(*entry == NO_ROUTE);
        *entry = distance.cast_signed();
    }

    /// Asks about each missing destination, given a lower bound on its distance, until `ask` gives up.
    pub(super) fn one_by_one(
        &mut self,
        context: &SearchContext<'_>,
        mut ask: impl FnMut(Square, u64) -> Result<Verdict, Error>,
    ) -> Result<(), Error> {
        for square in self.window.squares() {
            context.budget.charge(50)?;
            let is_known =
                self.table[self.window.index(square)] != NO_ROUTE || self.cut_off.contains(&square);
            if is_known
                || !context.is_free(square)
                || !context.formula.may_join(square, context.root)
            {
                continue;
            }
            match context
                .lower_bound(square)
                .map_or(Ok(Verdict::NoRoute), |least| ask(square, least))?
            {
                Verdict::Moves(distance) => self.record(square, distance),
                Verdict::NoRoute => {
                    context.budget.foresee_memory(40 * self.cut_off.len() as u64)?;
                    self.cut_off.insert(square);
                    self.missing -= 1;
                }
                Verdict::Unknown => {}
                Verdict::GaveUp => break,
            }
        }
        Ok(())
    }
}

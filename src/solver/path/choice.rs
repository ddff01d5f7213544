//! The one place that chooses how distances are found.
//!
//! The formula answers for open boards. Otherwise a flood spreads from the root: on a compact board
//! first towards the goal and then everywhere, and on a huge one far enough to finish with a near
//! goal or a walled-in root.
//! What is left goes to the portals if the blocks are few, or else to the guided search, and if
//! that gives up the flood goes on for as long as the budget lasts.

use super::connectivity::Connectivity;
use super::context::{DistanceOracle, SearchContext};
use super::distance_map::NO_ROUTE;
use super::guided::Guided;
use super::portals::Portals;
use crate::board::{Square, Window};
use crate::solver::flood::{self, Flood};
use crate::solver::{Error, Method};

/// The most work that a guided search does before the flood takes over.
const MAX_GUIDED_WORK: u64 = 4_000_000_000;

/// Writes the distance to the root from each square of a window, and gives the oracle that leads
/// from them to the root. `table` must be full of [`NO_ROUTE`].
pub(super) fn measure<'a>(
    context: SearchContext<'a>,
    window: Window,
    table: &mut [i64],
) -> Result<Box<dyn DistanceOracle + 'a>, Error> {
    let mut goals = Goals { window, table, missing: 0, last_bound: 0 };
    if context.is_solved() {
        goals.by_formula(&context)?;
        context.budget.note(Method::Formula);
        return Ok(Box::new(context));
    }
    goals.count(&context)?;
    if goals.missing == 0 {
        return Ok(Box::new(context));
    }
    let is_compact = flood::is_compact(context.board);
    if is_compact
        && window.area() == 1
        && let Some(flood) = aimed_flood(&context, window.first())?
    {
        goals.record(window.first(), flood.depth());
        context.budget.note(Method::AimedFlood);
        return Ok(Box::new(flood));
    }
    let mut flood = context.flood()?;
    if !is_compact {
        let near = flood::pocket_tiles(context.board, context.leaper) + window.area() / 8;
        if goals.by_flood(&mut flood, near)? {
            context.budget.note(Method::Flood);
            return Ok(Box::new(flood));
        }
        if let Some(mut portals) = Portals::new(context)? {
            goals.one_by_one(&context, |square, _| {
                Ok(portals.distance(square)?.map_or(Verdict::NoRoute, Verdict::Moves))
            })?;
            context.budget.note(Method::Portals);
            return Ok(Box::new(portals));
        }
        match goals.by_guided_search(context) {
            Ok(Some(guided)) => {
                context.budget.note(Method::GuidedSearch);
                return Ok(Box::new(guided));
            }
            Ok(None) | Err(Error::Memory(_)) => foresee_flood(&context, &flood, goals.last_bound)?,
            Err(error) => return Err(error),
        }
    }
    goals.by_flood(&mut flood, u64::MAX)?;
    context.budget.note(Method::Flood);
    Ok(Box::new(flood))
}

/// Floods only the tiles that a route to `goal` could cross if it made no more than a small detour,
/// and gives the flood if there is such a route.
fn aimed_flood<'a>(context: &SearchContext<'a>, goal: Square) -> Result<Option<Flood<'a>>, Error> {
    let Some(least) = context.lower_bound(goal) else { return Ok(None) };
    let (a, b) = context.leaper.legs();
    let mut flood = context.flood()?;
    for left in (0..=least + least / 32 + 8).rev() {
        if flood.has_seen(goal) {
            return Ok(Some(flood));
        }
        flood.retain(|tile| {
            let (rows, columns) = tile.gaps(goal);
            rows.max(columns) <= left * a as u64 && rows + columns <= left * (a + b) as u64
        });
        if !flood.advance()? {
            break;
        }
    }
    Ok(None)
}

/// Refuses a flood of a huge board that cannot get `depth` moves from the root.
fn foresee_flood(context: &SearchContext<'_>, flood: &Flood<'_>, depth: u64) -> Result<(), Error> {
    let sides = context
        .board
        .bounds()
        .map_or([depth; 2], |bounds| [bounds.rows() as u64, bounds.columns() as u64]);
    let [rows, columns] = sides.map(|side| side.min(depth).div_ceil(8));
    context
        .budget
        .foresee_memory((rows.saturating_mul(columns) / 2).saturating_mul(flood.tile_bytes()))
}

enum Verdict {
    Moves(u64),
    NoRoute,
    GaveUp,
}

/// The squares whose distances are wanted.
struct Goals<'t> {
    window: Window,
    table: &'t mut [i64],
    /// How many may have a route that has not been found yet.
    missing: u64,
    /// A lower bound on the distance of the last one asked about.
    last_bound: u64,
}

impl Goals<'_> {
    fn by_formula(&mut self, context: &SearchContext<'_>) -> Result<(), Error> {
        context.budget.foresee(self.window.area().saturating_mul(context.formula.work()))?;
        for (square, distance) in self.window.squares().zip(self.table.iter_mut()) {
            context.budget.charge(context.formula.work())?;
            *distance = context.lower_bound(square).map_or(NO_ROUTE, u64::cast_signed);
        }
        Ok(())
    }

    fn count(&mut self, context: &SearchContext<'_>) -> Result<(), Error> {
        for square in self.window.squares() {
            context.budget.charge(10)?;
            self.missing += u64::from(context.formula.may_join(square, context.root));
        }
        let walls = context
            .board
            .blocked_in(self.window)
            .filter(|&block| block != context.root && block != context.start);
        self.missing -=
            walls.filter(|&block| context.formula.may_join(block, context.root)).count() as u64;
        Ok(())
    }

    /// Floods until every goal is settled, which gives `true`, or over `tiles` tiles are in use.
    fn by_flood(&mut self, flood: &mut Flood<'_>, tiles: u64) -> Result<bool, Error> {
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

    fn record(&mut self, square: Square, distance: u64) {
        let entry = &mut self.table[self.window.index(square)];
        self.missing -= u64::from(*entry == NO_ROUTE);
        *entry = distance.cast_signed();
    }

    /// Settles the goals that are left, and gives `None` if the search gives up.
    fn by_guided_search<'a>(
        &mut self,
        context: SearchContext<'a>,
    ) -> Result<Option<Guided<'a>>, Error> {
        // Past this, a flood of the whole board is cheaper.
        let work_limit = context
            .board
            .bounds()
            .map_or(u64::MAX, |bounds| bounds.area().saturating_mul(4))
            .min(MAX_GUIDED_WORK);
        let mut guided = Guided::new(context, work_limit)?;
        let walls = Connectivity::new(context)?;
        let finished = self.one_by_one(&context, |square, least| {
            if walls.cut_off(square)? {
                return Ok(Verdict::NoRoute);
            }
            Ok(guided.distance(square, least)?.map_or(Verdict::GaveUp, Verdict::Moves))
        })?;
        Ok(finished.then(|| guided.committed()))
    }

    /// Asks for each missing distance, given a lower bound, and says whether `ask` never gave up.
    fn one_by_one(
        &mut self,
        context: &SearchContext<'_>,
        mut ask: impl FnMut(Square, u64) -> Result<Verdict, Error>,
    ) -> Result<bool, Error> {
        for square in self.window.squares() {
            context.budget.charge(50)?;
            if self.table[self.window.index(square)] != NO_ROUTE || !context.is_free(square) {
                continue;
            }
            let Some(least) = context.lower_bound(square) else { continue };
            self.last_bound = least;
            match ask(square, least)? {
                Verdict::Moves(distance) => self.record(square, distance),
                Verdict::NoRoute => {}
                Verdict::GaveUp => return Ok(false),
            }
        }
        Ok(true)
    }
}

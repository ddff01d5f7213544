//! The one place that chooses how distances are found when every move costs the same.
//!
//! The formula answers for open boards. Otherwise the floods and the portals are tried in the order
//! of their estimated costs. So where the choice changes, the two methods cost about the same, and the
//! time does not jump.
//!
//! Two more steps have costs that cannot be foreseen, or that seldom pay off. Before each method, they
//! get a small share of what it would cost:
//!
//! - The guided search is by far the quickest among scattered blocks, but slow if they force a detour.
//!   It gets more than its share where its own estimate is the lower.
//! - The test of connectivity finds goals with no route, which a flood of a huge board would seek for ever.

use super::connectivity::Connectivity;
use super::context::{DistanceOracle, SearchContext};
use super::distance_map::NO_ROUTE;
use super::estimate::{Estimates, NEVER, aimed_slack};
use super::goals::{Goals, Verdict};
use super::guided::Guided;
use super::portals::Portals;
use crate::board::{Square, Window};
use crate::solver::flood::{self, Flood};
use crate::solver::{Error, Method};

/// The steps that may not pay off get one part in this many of the next method's estimate.
const SHARE: u64 = 8;

/// The most work that a guided search does before the flood takes over.
const MAX_GUIDED_WORK: u64 = 4_000_000_000;

type Oracle<'a> = Box<dyn DistanceOracle + 'a>;

/// Writes the distance to the root from each square of a window, and gives the oracle that leads
/// from them to the root. `table` must be full of [`NO_ROUTE`].
pub(super) fn measure<'a>(
    context: SearchContext<'a>,
    window: Window,
    table: &mut [i64],
) -> Result<Oracle<'a>, Error> {
    if context.is_solved() {
        Goals::by_formula(&context, window, table)?;
        context.budget.note(Method::Formula);
        return Ok(Box::new(context));
    }
    Search::new(context, window, table)?.run()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Attempt {
    AimedFlood,
    /// It stops if the goals prove much farther than they look.
    NearFlood,
    Portals,
    WholeFlood,
}

struct Search<'a, 't> {
    context: SearchContext<'a>,
    goals: Goals<'t>,
    estimates: Estimates<'a>,
    /// The guided search has given up after this much work.
    guided_work: u64,
    has_tested_connectivity: bool,
}

impl<'a, 't> Search<'a, 't> {
    fn new(
        context: SearchContext<'a>,
        window: Window,
        table: &'t mut [i64],
    ) -> Result<Self, Error> {
        let (goals, estimates) =
            (Goals::new(&context, window, table)?, Estimates::new(context, window));
        Ok(Self { context, goals, estimates, guided_work: 0, has_tested_connectivity: false })
    }

    fn run(mut self) -> Result<Oracle<'a>, Error> {
        if self.goals.missing() == 0 {
            return Ok(Box::new(self.context));
        }
        let (near, whole) = (self.estimates.near_flood(), self.estimates.whole_flood());
        let mut attempts = [
            (self.estimates.aimed_flood(), Attempt::AimedFlood),
            // Where the whole board costs little more, stopping could only waste work.
            (if near < whole / SHARE { near } else { NEVER }, Attempt::NearFlood),
            (self.estimates.portals(), Attempt::Portals),
            (if near < whole / SHARE { whole } else { near }, Attempt::WholeFlood),
        ];
        attempts.sort_unstable();
        for (estimate, attempt) in attempts {
            let is_last = attempt == Attempt::WholeFlood;
            if estimate == NEVER && !is_last {
                continue;
            }
            let outcome = self.try_first(estimate).and_then(|found| match found {
                Some(oracle) => Ok(Some(oracle)),
                None => self.attempt(attempt, estimate),
            });
            match outcome {
                Ok(Some(oracle)) => return Ok(oracle),
                Err(error) if is_last || !matches!(error, Error::Memory(_)) => return Err(error),
                _ => {}
            }
        }
        unreachable!("a whole flood ends only with an answer or an error")
    }

    /// Takes the steps that are worth a share of a method's estimate.
    fn try_first(&mut self, estimate: u64) -> Result<Option<Oracle<'a>>, Error> {
        let allowance = estimate / SHARE;
        // If the guided search is likely to be the cheaper, it gets enough to show it.
        let likely = self.estimates.guided_search(self.goals.missing(), u64::MAX);
        let guided_allowance = if likely < estimate {
            allowance.max(likely.saturating_mul(3).min(estimate))
        } else {
            allowance
        };
        let connectivity = self.estimates.connectivity(self.goals.missing());
        if !self.has_tested_connectivity && (connectivity < allowance || estimate == NEVER) {
            // Either a route or a small pocket around the root makes the test needless, so the
            // searches for the two take turns, each time with eight times the work.
            let pocket = flood::pocket_tiles(self.context.board, self.context.leaper);
            for part in [512, 64, 8, 1] {
                let guided = self.guided_search(connectivity.min(allowance) / part, estimate)?;
                if let Some(oracle) = guided {
                    return Ok(Some(oracle));
                }
                if let Some(oracle) = self.flood(pocket / part)? {
                    return Ok(Some(oracle));
                }
            }
            self.has_tested_connectivity = true;
            let connectivity = Connectivity::new(self.context)?;
            self.goals.one_by_one(&self.context, |square, _| {
                Ok(if connectivity.cut_off(square)? { Verdict::NoRoute } else { Verdict::Unknown })
            })?;
            if self.goals.missing() == 0 {
                return Ok(Some(Box::new(self.context)));
            }
        }
        self.guided_search(guided_allowance, estimate)
    }

    fn attempt(&mut self, attempt: Attempt, estimate: u64) -> Result<Option<Oracle<'a>>, Error> {
        let context = self.context;
        match attempt {
            Attempt::AimedFlood => {
                let goal = self.goals.window().first();
                let Some(flood) = aimed_flood(&context, goal)? else { return Ok(None) };
                self.goals.record(goal, flood.depth());
                context.budget.note(Method::AimedFlood);
                Ok(Some(Box::new(flood)))
            }
            Attempt::NearFlood => self.flood(2 * self.estimates.near_tiles() + 64),
            Attempt::Portals => {
                let Some(mut portals) = Portals::new(context)? else { return Ok(None) };
                self.goals.one_by_one(&context, |square, _| {
                    Ok(portals.distance(square)?.map_or(Verdict::NoRoute, Verdict::Moves))
                })?;
                context.budget.note(Method::Portals);
                Ok(Some(Box::new(portals)))
            }
            Attempt::WholeFlood => {
                if estimate == NEVER {
                    self.estimates.foresee_flood()?;
                }
                self.flood(u64::MAX)
            }
        }
    }

    /// Floods until every goal is settled, unless that takes over `tiles` tiles.
    fn flood(&mut self, tiles: u64) -> Result<Option<Oracle<'a>>, Error> {
        let mut flood = self.context.flood()?;
        if !self.goals.by_flood(&mut flood, tiles)? {
            return Ok(None);
        }
        self.context.budget.note(Method::Flood);
        Ok(Some(Box::new(flood)))
    }

    /// Searches for about `allowance` operations, in place of a method that would take `estimate`.
    fn guided_search(
        &mut self,
        allowance: u64,
        estimate: u64,
    ) -> Result<Option<Oracle<'a>>, Error> {
        let (context, allowance) = (self.context, allowance.min(MAX_GUIDED_WORK));
        let is_last_hope = estimate == NEVER && allowance == MAX_GUIDED_WORK;
        let is_hopeless =
            !is_last_hope && self.estimates.guided_search(self.goals.missing(), 1_000) > allowance;
        if allowance <= self.guided_work || is_hopeless {
            return Ok(None);
        }
        self.guided_work = allowance;
        let mut guided = Guided::new(context, allowance)?;
        let mut farthest = 0;
        let outcome = self.goals.one_by_one(&context, |square, least| {
            let distance = guided.distance(square, least)?;
            farthest = farthest.max(distance.unwrap_or(0));
            Ok(distance.map_or(Verdict::GaveUp, Verdict::Moves))
        });
        match outcome {
            Ok(()) if self.goals.missing() == 0 => {
                context.budget.note(Method::GuidedSearch);
                // Counting routes is worth what finding them would cost the other methods.
                let others = self.estimates.at_depth(farthest);
                guided.allow(others.aimed_flood().min(others.near_flood()).min(others.portals()));
                Ok(Some(Box::new(GuidedFirst { context, guided, fallback: None })))
            }
            Ok(()) | Err(Error::Memory(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

/// Listing or counting routes can take a guided search far longer than finding one did. If so,
/// another method takes over.
struct GuidedFirst<'a> {
    context: SearchContext<'a>,
    guided: Guided<'a>,
    fallback: Option<Oracle<'a>>,
}

impl DistanceOracle for GuidedFirst<'_> {
    fn is_at(&mut self, square: Square, moves: u64) -> Result<bool, Error> {
        if let Some(fallback) = &mut self.fallback {
            return fallback.is_at(square, moves);
        }
        if let Some(is_at) = self.guided.reaches(square, moves)? {
            return Ok(is_at);
        }
        let mut table = [NO_ROUTE];
        let search = Search::new(self.context, Window::around(self.context.start, 0), &mut table)?;
        let oracle =
            Search { guided_work: u64::MAX, has_tested_connectivity: true, ..search }.run()?;
        self.fallback.insert(oracle).is_at(square, moves)
    }
}

/// Floods only the tiles that a route to `goal` could cross if it made no more than a small detour,
/// and gives the flood if there is such a route.
fn aimed_flood<'a>(context: &SearchContext<'a>, goal: Square) -> Result<Option<Flood<'a>>, Error> {
    let Some(least) = context.lower_bound(goal) else { return Ok(None) };
    let (a, b) = context.leaper.legs();
    let mut flood = context.flood()?;
    for left in (0..=least + aimed_slack(least)).rev() {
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

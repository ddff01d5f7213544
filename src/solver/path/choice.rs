//! The one place that chooses how distances are found when every move costs the same.
//!
//! The formula answers for open boards. Otherwise the searches in [`Search::CHOICES`] are tried in the
//! order of their estimated costs. So where the choice changes, the two methods cost about the same,
//! and the time does not jump.
//!
//! The cost of the [guided search](Search::GUIDED) cannot be foreseen: it is by far the quickest among
//! scattered blocks, but slow if they force a detour. So it gets a share of each search's cost, just
//! before that search.

use super::connectivity::Connectivity;
use super::context::{DistanceOracle, SearchContext};
use super::destinations::{Destinations, Verdict};
use super::distance_map::NO_ROUTE;
use super::estimate::{Estimates, NEVER, aimed_slack};
use super::guided::Guided;
use super::portals::Portals;
use crate::board::{Square, Window};
use crate::solver::{Choice, Error, Method, flood};

/// A method that may not pay off is worth one part in this many of what another would cost.
const SHARE: u64 = 8;

/// The most work that a guided search does before the flood takes over.
const MAX_GUIDED_WORK: u64 = 4_000_000_000;

/// In tiles.
const SMALL_POCKET: u64 = 256;

type Oracle<'a> = Box<dyn DistanceOracle + 'a>;

/// Writes the distance to the root from each square of a window, and gives the oracle that leads
/// from them to the root. `table` must be full of [`NO_ROUTE`].
pub(super) fn measure<'a>(
    context: SearchContext<'a>,
    window: Window,
    table: &mut [i64],
) -> Result<Oracle<'a>, Error> {
    if context.is_solved() {
        Destinations::by_formula(&context, window, table)?;
        context.budget.note(Method::Formula);
        return Ok(Box::new(context));
    }
    Search::new(context, window, table)?.run()
}

struct Search<'a, 't> {
    context: SearchContext<'a>,
    destinations: Destinations<'t>,
    estimates: Estimates<'a>,
    /// The guided search has given up after this much work.
    guided_work: u64,
    /// Whether the destinations are known to have routes.
    is_connected: bool,
}

type Outcome<'a> = Result<Option<Oracle<'a>>, Error>;

impl<'a, 't> Search<'a, 't> {
    const GUIDED: Choice<Self, Oracle<'a>> = Choice {
        method: Method::GuidedSearch,
        applies: |search| search.guided_work < MAX_GUIDED_WORK,
        cost: |search| search.estimates.guided_search(search.destinations.missing(), u64::MAX),
        run: Self::guided_search,
    };

    const CHOICES: [Choice<Self, Oracle<'a>>; 6] = [
        // For one destination: floods only where a route with a small detour could go.
        Choice {
            method: Method::AimedFlood,
            applies: |search| search.destinations.window().area() == 1,
            cost: |search| search.estimates.aimed_flood(),
            run: |search, _| search.aimed_flood(),
        },
        // Stops if the destinations prove much farther than they look.
        Choice {
            method: Method::Flood,
            applies: Self::has_near_destinations,
            cost: |search| search.estimates.near_flood(),
            run: |search, _| search.flood(2 * search.estimates.near_tiles() + 64),
        },
        // For a few blocks, however far apart.
        Choice {
            method: Method::Portals,
            applies: |search| search.estimates.has_few_blocks(),
            cost: |search| search.estimates.portals(),
            run: |search, _| search.portals(),
        },
        // Finds a small pocket around the root, which few boards have.
        Choice {
            method: Method::Flood,
            applies: |search| !search.is_connected,
            cost: |search| 4 * SHARE * SMALL_POCKET * flood::tile_work(search.context.leaper),
            run: |search, _| search.flood(SMALL_POCKET),
        },
        // Finds the destinations with no route, which a flood of a huge board would seek for ever. Few are.
        Choice {
            method: Method::Connectivity,
            applies: |search| !search.is_connected,
            cost: |search| {
                search.estimates.connectivity(search.destinations.missing()).min(NEVER / SHARE)
                    * SHARE
            },
            run: |search, _| search.test_connectivity(),
        },
        // It never gives up, so it also runs if it looks too large for the memory.
        Choice {
            method: Method::Flood,
            applies: |_| true,
            cost: |search| {
                let estimates = &search.estimates;
                if search.has_near_destinations() {
                    estimates.whole_flood()
                } else {
                    estimates.near_flood()
                }
            },
            run: Self::whole_flood,
        },
    ];

    fn new(
        context: SearchContext<'a>,
        window: Window,
        table: &'t mut [i64],
    ) -> Result<Self, Error> {
        let (destinations, estimates) =
            (Destinations::new(&context, window, table)?, Estimates::new(context, window));
        Ok(Self { context, destinations, estimates, guided_work: 0, is_connected: false })
    }

    fn run(mut self) -> Result<Oracle<'a>, Error> {
        if self.destinations.missing() == 0 {
            return Ok(Box::new(self.context));
        }
        let mut choices = Self::CHOICES.map(|choice| {
            (if (choice.applies)(&self) { (choice.cost)(&self) } else { NEVER }, choice)
        });
        let [others @ .., (last_cost, last)] = &mut choices;
        others.sort_by_key(|&(cost, _)| cost);
        for (cost, choice) in others.iter().filter(|(cost, _)| cost <= last_cost && *cost < NEVER) {
            match self.attempt(choice, *cost) {
                Ok(Some(oracle)) => return Ok(oracle),
                Ok(None) | Err(Error::Memory(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(self.attempt(last, *last_cost)?.expect("the last choice never gives up"))
    }

    /// Tries the guided search, and then the choice.
    fn attempt(&mut self, choice: &Choice<Self, Oracle<'a>>, cost: u64) -> Outcome<'a> {
        for choice in [&Self::GUIDED, choice] {
            if (choice.applies)(self)
                && let Some(oracle) = (choice.run)(self, cost)?
            {
                self.context.budget.note(choice.method);
                return Ok(Some(oracle));
            }
        }
        Ok(None)
    }

    /// Whether the whole board would cost much more than the part around the destinations.
    fn has_near_destinations(&self) -> bool {
        self.estimates.near_flood() < self.estimates.whole_flood() / SHARE
    }

    /// Floods until every destination is settled, unless that takes over `tiles` tiles.
    fn flood(&mut self, tiles: u64) -> Outcome<'a> {
        let mut flood = self.context.flood()?;
        Ok(self.destinations.by_flood(&mut flood, tiles)?.then(|| Box::new(flood) as _))
    }

    fn whole_flood(&mut self, cost: u64) -> Outcome<'a> {
        if cost == NEVER {
            self.estimates.foresee_flood()?;
        }
        self.flood(u64::MAX)
    }

    /// Floods only the tiles that a route to the destination could cross if it made no more than a small
    /// detour. Most make almost none, and a flood that allows too little soon dies, so the allowance
    /// starts small and grows.
    fn aimed_flood(&mut self) -> Outcome<'a> {
        let (destination, (a, b)) =
            (self.destinations.window().first(), self.context.leaper.legs());
        let Some(least) = self.context.lower_bound(destination) else { return Ok(None) };
        let most = aimed_slack(least);
        for slack in [8, 64, 512].into_iter().filter(|slack| 2 * slack <= most).chain([most]) {
            let mut flood = self.context.flood()?;
            for left in (0..=least + slack).rev() {
                if flood.has_seen(destination) {
                    self.destinations.record(destination, flood.depth());
                    return Ok(Some(Box::new(flood)));
                }
                flood.retain(|tile| {
                    let (rows, columns) = tile.gaps(destination);
                    rows.max(columns) <= left * a as u64 && rows + columns <= left * (a + b) as u64
                });
                if !flood.advance()? {
                    break;
                }
            }
        }
        Ok(None)
    }

    fn portals(&mut self) -> Outcome<'a> {
        let Some(mut portals) = Portals::new(self.context)? else { return Ok(None) };
        self.destinations.one_by_one(&self.context, |square, _| {
            Ok(portals.distance(square)?.map_or(Verdict::NoRoute, Verdict::Moves))
        })?;
        Ok(Some(Box::new(portals)))
    }

    /// Looks for a pocket around the root, and then for walls around the destinations.
    fn test_connectivity(&mut self) -> Outcome<'a> {
        let context = self.context;
        if let Some(pocket) = self.flood(flood::pocket_tiles(context.board, context.leaper))? {
            return Ok(Some(pocket));
        }
        let connectivity = Connectivity::new(context)?;
        self.destinations.one_by_one(&context, |square, _| {
            Ok(if connectivity.cut_off(square)? { Verdict::NoRoute } else { Verdict::Unknown })
        })?;
        Ok((self.destinations.missing() == 0).then(|| Box::new(context) as _))
    }

    /// Searches for a share of `rival`, the cost of the next method.
    fn guided_search(&mut self, rival: u64) -> Outcome<'a> {
        // If it is likely to be the cheaper, it gets enough to show it.
        let likely = (Self::GUIDED.cost)(self);
        let enough = if likely < rival { likely.saturating_mul(3).min(rival) } else { 0 };
        let (context, allowance) = (self.context, (rival / SHARE).max(enough).min(MAX_GUIDED_WORK));
        let least = self.estimates.guided_search(self.destinations.missing(), 1_000);
        if allowance <= self.guided_work || least > allowance && rival < NEVER {
            return Ok(None);
        }
        self.guided_work = allowance;
        let mut guided = Guided::new(context, allowance)?;
        let mut farthest = 0;
        let outcome = self.destinations.one_by_one(&context, |square, least| {
            let distance = guided.distance(square, least)?;
            farthest = farthest.max(distance.unwrap_or(0));
            Ok(distance.map_or(Verdict::GaveUp, Verdict::Moves))
        });
        match outcome {
            Ok(()) if self.destinations.missing() == 0 => {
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
        let oracle = Search { guided_work: u64::MAX, is_connected: true, ..search }.run()?;
        self.fallback.insert(oracle).is_at(square, moves)
    }
}

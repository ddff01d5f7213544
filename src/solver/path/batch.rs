//! Many routes on one board. Queries that have an end in common share one search.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::dijkstra::ShortestPaths;
use super::estimate::aimed_slack;
use super::formula::Formula;
use super::goal::Goal;
use super::length::Length;
use super::puzzle::Puzzle;
use super::referee::{LANDING_WORK, Progress, Referee};
use super::router::Router;
use super::terrain::Terrain;
use crate::board::{Square, Window};
use crate::solver::{Budget, Error};

/// The work of sorting one query into its group.
const GROUPING_WORK: u64 = 100;

/// The first best route between two squares.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// The cost and the moves of the whole route.
    pub length: Length,
    /// Its squares from the start on, as many as were asked for.
    pub squares: Vec<Square>,
}

/// The end that some queries have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum SharedEnd {
    Target(Square),
    Start(Square),
}

impl Terrain {
    /// The first best route for each pair of a start and a target, cut after `max_squares` squares. Each is
    /// what its own [`Puzzle`] gives, but they come much sooner if the pairs share ends.
    ///
    /// # Errors
    /// If a square is off the board, or the budget runs out.
    pub fn find_all(
        &self,
        queries: &[(Square, Square)],
        max_squares: usize,
        budget: &Budget,
    ) -> Result<Vec<Option<Route>>, Error> {
        let mut lease = budget.lease((queries.len() * size_of::<Route>()) as u64)?;
        let mut routes = vec![None; queries.len()];
        self.find_each(queries, max_squares, budget, |index, route: Route| {
            lease.grow(size_of_val(&*route.squares) as u64)?;
            routes[index] = Some(route);
            Ok::<_, Error>(())
        })?;
        Ok(routes)
    }

    /// Like [`find_all`](Self::find_all), but hands over each route that exists with its query's
    /// index, in no particular order.
    pub(crate) fn find_each<E: From<Error>>(
        &self,
        queries: &[(Square, Square)],
        max_squares: usize,
        budget: &Budget,
        mut take: impl FnMut(usize, Route) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.has_capturable_attackers() {
            for (index, &(start, target)) in queries.iter().enumerate() {
                if let Some(mut routes) =
                    Puzzle::new(self, start, Goal::target(target), budget)?.solve()?
                {
                    take(
                        index,
                        Route { length: routes.length(), squares: routes.first(max_squares)? },
                    )?;
                }
            }
            return Ok(());
        }

        // The queries that lift the same piece, or none that matters, meet the same board.
        let _lease = budget.lease(48 * queries.len() as u64)?;
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, &(start, target)) in queries.iter().enumerate() {
            self.board().check(start).and(self.board().check(target)).map_err(Error::from)?;
            let lifted = self.rules.attacked_by.and(self.position.piece(start)).map(|_| start);
            groups.entry(lifted).or_default().push(index);
        }
        for (lifted, mut indices) in groups {
            let referee = Referee::new(self, lifted, Goal::None, budget)?;
            budget.charge(LANDING_WORK * indices.len() as u64)?;
            indices.retain(|&index| referee.may_end(queries[index].0, queries[index].1));
            let possible: Vec<_> = indices.iter().map(|&index| queries[index]).collect();
            let board = referee.board(&Progress::default())?;
            let take = |place: usize, route| take(indices[place], route);
            Router::on(&board, self, budget).find_each(&possible, max_squares, take)?;
        }
        Ok(())
    }
}

impl Router<'_> {
    /// The length of a best route to each target, if all have one.
    pub(super) fn lengths(
        self,
        start: Square,
        targets: &[Square],
    ) -> Result<Option<Vec<Length>>, Error> {
        let queries: Vec<_> = targets.iter().map(|&target| (start, target)).collect();
        let mut lengths = vec![None; targets.len()];
        self.find_each(&queries, 0, |index, route| {
            lengths[index] = Some(route.length);
            Ok::<_, Error>(())
        })?;
        Ok(lengths.into_iter().collect())
    }

    fn find_each<E: From<Error>>(
        self,
        queries: &[(Square, Square)],
        max_squares: usize,
        mut take: impl FnMut(usize, Route) -> Result<(), E>,
    ) -> Result<(), E> {
        let find_alone = |index: usize, take: &mut dyn FnMut(usize, Route) -> Result<(), E>| {
            let Some(mut routes) = self.find(queries[index].0, queries[index].1)? else {
                return Ok(());
            };
            take(index, Route { length: routes.length, squares: routes.first(max_squares)? })
        };
        let formula = Formula::new(self.board, self.leaper);
        let is_open = self.costs.is_none() && self.board.is_open();
        if is_open && formula.is_exact() {
            return (0..queries.len()).try_for_each(|index| find_alone(index, &mut take));
        }

        let _lease = self.budget.lease(120 * queries.len() as u64)?;
        for group in self.group(queries)?.chunk_by(|one, other| one.0 == other.0) {
            let end = group[0].0;
            let window_from = |done: usize| self.search_window(end, queries[group[done].1]);

            // One at a time, until that has cost a good part of a shared search and the rest look
            // costlier than one. So one hard query cannot make many easy ones costly.
            let (began, mut done) = (self.budget.spent(), 0);
            while done < group.len() {
                let (left, spent) = ((group.len() - done) as u64, self.budget.spent() - began);
                let shared = ShortestPaths::work(window_from(done).0, self.leaper, self.budget);
                let rest = (spent / done.max(1) as u64).saturating_mul(left);
                if left > 1 && (self.costs.is_some() || (spent > shared / 4 && rest > shared)) {
                    break;
                }
                find_alone(group[done].1, &mut take)?;
                done += 1;
            }
            if done == group.len() {
                continue;
            }

            let (SharedEnd::Start(root) | SharedEnd::Target(root)) = end;
            let (window, exact_moves) = window_from(done);
            let mut paths = self.search(window, root, None)?;
            let parents = if end == SharedEnd::Start(root) && max_squares > 0 {
                paths.parents()?
            } else {
                Vec::new()
            };
            for &(_, index) in &group[done..] {
                let (start, target) = queries[index];
                let length = if end == SharedEnd::Start(root) {
                    paths.to(target)
                } else {
                    paths.back_from(start)
                };
                let Some(length) = length.filter(|length| length.moves <= exact_moves) else {
                    if exact_moves < u64::MAX {
                        find_alone(index, &mut take)?;
                    }
                    continue;
                };
                let squares = match (max_squares.min(length.moves as usize + 1), end) {
                    (0, _) => Vec::new(),
                    (count, SharedEnd::Start(_)) => paths.route_to(target, count, &parents)?,
                    (count, SharedEnd::Target(_)) => paths.route_from(start, count)?,
                };
                take(index, Route { length, squares })?;
            }
        }
        Ok(())
    }

    /// The indices of the queries, sorted by whichever of their ends is
    /// commoner, and then with the longest first.
    fn group(self, queries: &[(Square, Square)]) -> Result<Vec<(SharedEnd, usize)>, Error> {
        self.budget.charge(GROUPING_WORK * queries.len() as u64)?;
        let mut counts: HashMap<SharedEnd, u32> = HashMap::default();
        for &(start, target) in queries {
            *counts.entry(SharedEnd::Start(start)).or_default() += 1;
            *counts.entry(SharedEnd::Target(target)).or_default() += 1;
        }
        let mut grouped: Vec<_> = queries
            .iter()
            .enumerate()
            .map(|(index, &(start, target))| {
                let (start, target) = (SharedEnd::Start(start), SharedEnd::Target(target));
                (if counts[&start] > counts[&target] { start } else { target }, index)
            })
            .collect();
        grouped.sort_unstable_by_key(|&(end, index)| (end, Reverse(span(queries[index])), index));
        Ok(grouped)
    }

    /// The window for a shared search whose longest query is this, and up to how many moves its
    /// routes are sure to be the best of the whole board: so many moves from the root cannot leave it.
    fn search_window(self, end: SharedEnd, longest: (Square, Square)) -> (Window, u64) {
        let (SharedEnd::Start(root) | SharedEnd::Target(root)) = end;
        let (a, b) = self.leaper.legs();
        // A diagonal takes the most moves for its span.
        let moves = span(longest) / (a + b) as u64 * 2 + (a + b) as u64;
        let moves = if self.costs.is_some() { u64::MAX } else { moves + aimed_slack(moves) };
        let window = self.within_reach(root, moves);
        (window, if self.board.bounds() == Some(window) { u64::MAX } else { moves })
    }
}

fn span((start, target): (Square, Square)) -> u64 {
    start.row.abs_diff(target.row).max(start.column.abs_diff(target.column))
}

//! The best order in which to visit several targets, by the Held-Karp algorithm.
//!
//! The best route between each two targets is found first. Then, for every set of targets and every
//! target outside it, a table gives the best way to visit the set from that target. Each entry
//! follows from those of the sets with one target fewer, so n targets take n² 2ⁿ steps.

use super::length::Length;
use super::router::Router;
use super::states::check_fit;
use crate::board::Square;
use crate::solver::{Budget, Error, Lease};

/// The work of trying one next target for one entry of the table.
const STEP_WORK: u64 = 4;

/// The best ways to visit each set of some targets. Bit i of a set stands for target i.
pub(super) struct HeldKarp<'a> {
    router: Router<'a>,
    targets: &'a [Square],
    /// From each target to each other.
    between: Vec<Vec<Length>>,
    /// `table[set * targets + from]` is the best way to visit `set` from the target `from`.
    table: Vec<Length>,
    _lease: Lease,
}

/// The work and the bytes of the table for so many targets.
fn cost(targets: u64) -> (u64, u64) {
    let entries = targets.saturating_mul(2_u64.saturating_pow(targets.min(64) as u32));
    (
        entries.saturating_mul(targets * STEP_WORK / 2),
        entries.saturating_mul(size_of::<Length>() as u64),
    )
}

fn members(set: usize) -> impl Iterator<Item = usize> {
    (0..(usize::BITS - set.leading_zeros()) as usize).filter(move |target| set >> target & 1 == 1)
}

/// Refuses at once if the table for so many targets will not fit.
pub(super) fn foresee_table(targets: usize, budget: &Budget) -> Result<(), Error> {
    check_fit(targets, cost, budget)?;
    budget.foresee(cost(targets as u64).0)
}

impl<'a> HeldKarp<'a> {
    /// `None` if some target has no route to another. The router must see them all as free.
    pub(super) fn new(router: Router<'a>, targets: &'a [Square]) -> Result<Option<Self>, Error> {
        let (count, budget) = (targets.len(), router.budget);
        let mut between = vec![vec![Length::default(); count]; count];
        for from in (1..count).rev() {
            let Some(lengths) = router.lengths(targets[from], &targets[..from])? else {
                return Ok(None);
            };
            for (to, length) in lengths.into_iter().enumerate() {
                // The same route backwards pays for its other end.
                let [first, last] =
                    [from, to].map(|end| router.setting.move_onto(targets[end]).cost);
                (between[from][to], between[to][from]) =
                    (length, Length { cost: length.cost + first - last, ..length });
            }
        }

        let lease = budget.lease(cost(count as u64).1)?;
        let mut table = Vec::with_capacity(count << count);
        table.resize(count, Length::default());
        let mut onward = Vec::new();
        for set in 1..1_usize << count {
            budget.charge(50 + STEP_WORK * u64::from(set.count_ones()) * count as u64 / 2)?;
            onward.clear();
            onward.extend(members(set).map(|next| (next, table[(set ^ 1 << next) * count + next])));
            table.extend((0..count).map(|from| {
                let ways = onward.iter().map(|&(next, rest)| between[from][next] + rest);
                if set >> from & 1 == 0 {
                    ways.min().unwrap_or_default()
                } else {
                    Length::default()
                }
            }));
        }
        Ok(Some(Self { router, targets, between, table, _lease: lease }))
    }

    /// The length of a best way to visit a set of the targets, and their order in it, given the
    /// lengths of the routes to all the targets.
    pub(super) fn order(
        &self,
        first: &[Length],
        mut set: usize,
    ) -> Result<(Length, Vec<usize>), Error> {
        let (mut first, mut order, mut total) = (first, Vec::new(), Length::default());
        // Taking the nearest next target means that the route to it crosses no other that is still to
        // come: going to that one first would be as good, and it is nearer.
        while let Some((_, leg, next)) = members(set)
            .map(|next| {
                (
                    first[next] + self.table[(set ^ 1 << next) * self.targets.len() + next],
                    first[next],
                    next,
                )
            })
            .min()
        {
            order.push(next);
            (first, set, total) = (&self.between[next], set ^ 1 << next, total + leg);
        }
        i64::try_from(total.moves).map(|_| (total, order)).map_err(|_| Error::RouteTooLong)
    }

    /// The length of a best way to visit a set of the targets from any square, if there is one.
    pub(super) fn length(&self, from: Square, set: usize) -> Result<Option<Length>, Error> {
        let first = self.router.lengths(from, self.targets)?;
        first.map(|first| Ok(self.order(&first, set)?.0)).transpose()
    }
}

impl Router<'_> {
    /// The length of a best route to each target, if all have one.
    pub(super) fn lengths(
        &self,
        start: Square,
        targets: &[Square],
    ) -> Result<Option<Vec<Length>>, Error> {
        let queries: Vec<_> = targets.iter().map(|&target| (start, target)).collect();
        Ok(self.find_all(&queries, 0)?.into_iter().map(|route| Some(route?.length)).collect())
    }
}

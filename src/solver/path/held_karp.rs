//! The best order in which to visit several targets, by the Held-Karp algorithm.
//!
//! The best route between each two targets is found first. Then, for every set of targets and every
//! target outside it, a table gives the best way to visit the set from that target. Each entry
//! follows from those of the sets with one target fewer, so n targets take n² 2ⁿ steps.

use super::length::Length;
use super::puzzle::Puzzle;
use super::referee::Turn;
use crate::board::Square;
use crate::solver::{Budget, Error, Lease};

/// The work of trying one next target for one entry of the table.
const STEP_WORK: u64 = 4;

/// The best ways to visit each set of some targets. Bit i of a set stands for target i.
pub(super) struct HeldKarp<'a> {
    puzzle: &'a Puzzle<'a>,
    /// The targets that need a move, and the index of each in the goal.
    targets: Vec<Square>,
    indices: Vec<usize>,
    /// The index of a target on the start.
    on_start: Option<usize>,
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

/// Refuses at once if the table for so many targets will not fit, and says how many would.
fn foresee_table(targets: usize, budget: &Budget) -> Result<(), Error> {
    let check = |count: usize| {
        let (work, bytes) = cost(count as u64);
        budget.foresee_memory(bytes)?;
        if count < targets && work <= budget.work_left() { Ok(()) } else { budget.foresee(work) }
    };
    match check(targets) {
        Err(Error::Work(_) | Error::Memory(_)) => {}
        outcome => return outcome,
    }
    let fitting = (1..targets).take_while(|&fewer| check(fewer).is_ok()).count();
    // The budget remembers what its last refusal needed.
    check(targets).map_err(|cause| Error::TooManyTargets { fitting, cause: Box::new(cause) })
}

impl<'a> HeldKarp<'a> {
    /// `None` if some target cannot be landed on, or has no route to another.
    pub(super) fn new(puzzle: &'a Puzzle<'a>, goal: &[Square]) -> Result<Option<Self>, Error> {
        let (router, start) = (puzzle.router(&puzzle.board), puzzle.beginning.square);
        let (indices, targets): (Vec<_>, Vec<_>) =
            goal.iter().copied().enumerate().filter(|it| it.1 != start).unzip();
        let (count, budget) = (targets.len(), router.budget);
        foresee_table(count, budget)?;
        if !targets.iter().all(|&target| router.board.is_free(target))
            || router.find(start, targets[0])?.is_none()
        {
            return Ok(None);
        }
        let mut between = vec![vec![Length::default(); count]; count];
        for from in (1..count).rev() {
            let Some(lengths) = router.lengths(targets[from], &targets[..from])? else {
                return Ok(None);
            };
            for (to, length) in lengths.into_iter().enumerate() {
                // The same route backwards pays for its other end.
                let [first, last] =
                    [from, to].map(|end| puzzle.referee.terrain.move_onto(targets[end]).cost);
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
        let on_start = goal.iter().position(|&target| target == start);
        Ok(Some(Self { puzzle, targets, indices, on_start, between, table, _lease: lease }))
    }

    /// The length of a best way to finish from a turn, if there is one, and the order of the targets in it.
    pub(super) fn finish(&self, turn: &Turn) -> Result<Option<(Length, Vec<usize>)>, Error> {
        let (puzzle, count) = (self.puzzle, self.targets.len());
        let Some(first) = puzzle.router(&puzzle.board).lengths(turn.square, &self.targets)? else {
            return Ok(None);
        };
        let is_left = |&it: &usize| !puzzle.referee.has_landed(&turn.progress, self.targets[it]);
        let mut set: usize = (0..count).filter(is_left).map(|target| 1 << target).sum();
        let (mut legs, mut order, mut total) =
            (&first, Vec::from_iter(self.on_start), Length::default());
        // Taking the nearest next target means that the route to it crosses no other that is still to
        // come: going to that one first would be as good, and it is nearer.
        while let Some((_, leg, next)) = members(set)
            .map(|next| {
                (legs[next] + self.table[(set ^ 1 << next) * count + next], legs[next], next)
            })
            .min()
        {
            order.push(self.indices[next]);
            (legs, set, total) = (&self.between[next], set ^ 1 << next, total + leg);
        }
        Ok(Some((total, order)))
    }
}

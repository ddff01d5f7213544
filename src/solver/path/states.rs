//! Dijkstra's algorithm over the states of a game, for routes whose moves depend on what came before.
//!
//! A move costs what its landing square does, so the first move that finds a state is a best one. And
//! whether a move is legal depends only on the state that it leads to. So the best routes can be read
//! backward from the lengths alone.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use dashu_int::UBig;
use dashu_int::ops::BitTest;
use foldhash::{HashMap, HashSet};

use super::context::DistanceOracle;
use super::length::Length;
use super::rules::{Rules, State};
use crate::board::{Square, Window};
use crate::solver::{Budget, Error, Lease, Method};

/// The work and the memory of one state, and of one that lies on a best route.
const STATE_WORK: u64 = 100;
const STATE_BYTES: u64 = 24;
const BEST_STATE_WORK: u64 = 400;
const BEST_STATE_BYTES: u64 = 160;

const UNSEEN: Length = Length { cost: u64::MAX, moves: u64::MAX };

/// Refuses at once a table that doubles with each of `count` things, unless it fits even when full.
/// `cost` gives the work and the bytes for a count.
pub(super) fn check_fit(
    count: usize,
    cost: impl Fn(u64) -> (u64, u64),
    budget: &Budget,
) -> Result<(), Error> {
    let check = |count: usize| {
        let (work, bytes) = cost(count as u64);
        budget.foresee_memory(bytes)?;
        // Most searches end long before that, so it is not foreseen unless it is too much.
        if work <= budget.work_left() { Ok(()) } else { budget.foresee(work) }
    };
    if check(count).is_ok() {
        return Ok(());
    }
    let fitting = (1..count).take_while(|&fewer| check(fewer).is_ok()).count();
    check(count).map_err(|cause| Error::TooManyStates { fitting, cause: Box::new(cause) })
}

/// [`check_fit`] for the states of a window with so many marks.
pub(super) fn check_states(window: Window, marks: usize, budget: &Budget) -> Result<(), Error> {
    let cost = |marks: u64| {
        let states = window.area().saturating_mul(2_u64.saturating_pow(marks as u32));
        (states.saturating_mul(STATE_WORK), states.saturating_mul(STATE_BYTES))
    };
    check_fit(marks, cost, budget)
}

/// The best lengths from one state to others.
pub(super) struct States<'a> {
    rules: Rc<Rules<'a>>,
    window: Window,
    /// For each set of marks that was met, the length to each square of the window.
    lengths: HashMap<u64, Vec<Length>>,
    /// The states on the best routes that were asked for.
    best: HashSet<State>,
    budget: &'a Budget,
    lease: Lease,
}

impl<'a> States<'a> {
    /// The length of a best way to finish from a state, with the routes of that length.
    pub(super) fn finish(
        rules: &Rc<Rules<'a>>,
        window: Window,
        from: State,
        budget: &'a Budget,
    ) -> Result<Option<(Length, Self)>, Error> {
        let mut states = Self::new(rules, window, budget)?;
        let ends = states.search(from, |marks| rules.is_solved(marks))?;
        let Some(length) = ends.first().map(|&end| states.length(end)) else { return Ok(None) };
        states.trace_back(ends)?;
        Ok(Some((length, states)))
    }

    /// The lengths from the beginning to every state.
    pub(super) fn all(
        rules: &Rc<Rules<'a>>,
        window: Window,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        let mut states = Self::new(rules, window, budget)?;
        states.search(rules.beginning(), |_| false)?;
        Ok(states)
    }

    fn new(rules: &Rc<Rules<'a>>, window: Window, budget: &'a Budget) -> Result<Self, Error> {
        budget.note(Method::States);
        let (lengths, best, lease) = (HashMap::default(), HashSet::default(), budget.lease(0)?);
        Ok(Self { rules: Rc::clone(rules), window, lengths, best, budget, lease })
    }

    /// Gives the nearest states whose marks are final.
    fn search(&mut self, from: State, is_final: impl Fn(u64) -> bool) -> Result<Vec<State>, Error> {
        let Self { rules, window, lengths, budget, lease, .. } = self;
        let (area, moves) = (window.area() as usize, rules.setting.leaper.move_list());
        budget.charge(60 * area as u64)?;
        lease.grow(64 * area as u64)?;
        let landing = |square| (square, rules.landing(square), rules.setting.move_onto(square));
        let landings: Vec<_> = window.squares().map(landing).collect();

        // The states that were found and not yet left, by their length.
        let mut waiting: BTreeMap<Length, Vec<(u64, usize)>> = BTreeMap::new();
        let mut find =
            |waiting: &mut BTreeMap<_, Vec<_>>, marks: u64, place: usize, length: Length| {
                let known = match lengths.entry(marks) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(unknown) => {
                        budget.charge(100 + 4 * area as u64)?;
                        lease.grow(STATE_BYTES * area as u64)?;
                        unknown.insert(vec![UNSEEN; area])
                    }
                };
                if known[place] == UNSEEN {
                    known[place] = length;
                    waiting.entry(length).or_default().push((marks, place));
                }
                Ok::<_, Error>(())
            };
        find(&mut waiting, from.marks, window.index(from.square), Length::default())?;
        while let Some((length, level)) = waiting.pop_first() {
            let ends = level.iter().filter(|state| is_final(state.0));
            let ends: Vec<_> =
                ends.map(|&(marks, place)| State { square: landings[place].0, marks }).collect();
            if !ends.is_empty() {
                return Ok(ends);
            }
            for (marks, here) in level {
                budget.charge(STATE_WORK)?;
                for place in
                    moves.iter().filter_map(|&step| window.position(landings[here].0 + step))
                {
                    let (_, landing, step) = landings[place];
                    if let Ok(marks) = landing.after(marks) {
                        find(&mut waiting, marks, place, length + step)?;
                    }
                }
            }
        }
        Ok(Vec::new())
    }

    fn length(&self, state: State) -> Length {
        let known = self.lengths.get(&state.marks).zip(self.window.position(state.square));
        known.map_or(UNSEEN, |(lengths, place)| lengths[place])
    }

    /// The states from which a best route comes to this one.
    fn before(&self, state: State) -> impl Iterator<Item = State> {
        let (setting, mark) = (&self.rules.setting, self.rules.mark(state.square));
        let (length, step) = (self.length(state), setting.move_onto(state.square));
        let sets = [state.marks, state.marks & !mark].into_iter().take(1 + usize::from(mark != 0));
        let squares = setting.leaper.moves().map(move |(rows, columns)| {
            Square::new(state.square.row + rows, state.square.column + columns)
        });
        let states =
            sets.flat_map(move |marks| squares.clone().map(move |square| State { square, marks }));
        states.filter(move |&before| self.length(before) + step == length)
    }

    /// Adds the states of all the best routes to some states.
    fn trace_back(&mut self, mut states: Vec<State>) -> Result<(), Error> {
        while let Some(state) = states.pop() {
            if self.best.insert(state) {
                self.budget.charge(BEST_STATE_WORK)?;
                self.lease.grow(BEST_STATE_BYTES)?;
                states.extend(self.before(state));
            }
        }
        Ok(())
    }

    /// The length of a best route to a square, and the states in which such routes end.
    pub(super) fn nearest(&self, square: Square) -> Result<Option<(Length, Vec<State>)>, Error> {
        self.budget.charge(20 + 20 * self.lengths.len() as u64)?;
        let lengths = || {
            self.lengths
                .iter()
                .map(|(&marks, all)| (all[self.window.index(square)], State { square, marks }))
        };
        let least = lengths().map(|(length, _)| length).min().filter(|&least| least != UNSEEN);
        Ok(least
            .map(|least| (least, lengths().filter(|it| it.0 == least).map(|it| it.1).collect())))
    }

    /// The number of best routes to each of some lists of states.
    pub(super) fn count(&mut self, ends: &[Vec<State>]) -> Result<Vec<UBig>, Error> {
        self.trace_back(ends.concat())?;
        let mut states: Vec<_> = self.best.iter().copied().collect();
        states.sort_by_cached_key(|&state| self.length(state));
        let mut ways = HashMap::<State, UBig>::default();
        for state in states {
            // Only the first state has none before it.
            let count =
                self.before(state).map(|before| &ways[&before]).sum::<UBig>().max(UBig::ONE);
            let bytes = count.bit_len() as u64 / 8;
            self.budget.charge(BEST_STATE_WORK + bytes)?;
            self.lease.grow(bytes)?;
            ways.insert(state, count);
        }
        Ok(ends.iter().map(|ends| ends.iter().map(|end| &ways[end]).sum()).collect())
    }
}

impl DistanceOracle for States<'_> {
    fn is_at(&mut self, _: Square, _: u64) -> Result<bool, Error> {
        self.budget.charge(50).map(|()| true)
    }

    fn mark(&self, square: Square) -> u64 {
        self.rules.mark(square)
    }

    fn is_best(&self, from: State, to: State) -> bool {
        self.best.contains(&to)
            && self.length(from) + self.rules.setting.move_onto(to.square) == self.length(to)
    }
}

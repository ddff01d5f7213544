//! Dijkstra's algorithm over the states of a puzzle, for routes whose moves depend on what came before.
//!
//! A state is a square and a *stage*: the number of a [`Progress`]. Stages are made as the search meets
//! them, so a piece that is never in reach costs nothing.
//!
//! A move costs what its landing square does, and whether it is legal does not depend on the square that it
//! comes from. So each landing is tried once from each stage, and that first try is a best one.

use std::collections::BTreeMap;

use dashu_int::ops::BitTest;
use foldhash::HashMap;

use super::context::{DistanceOracle, State};
use super::length::Length;
use super::referee::{LANDING_WORK, Progress, Referee, Turn};
use super::route_graph::RouteGraph;
use crate::board::Square;
use crate::board::tile::{self, Tile};
use crate::solver::{Error, Lease, Method};

/// The work of leaving one state, and of tracing a best route back through one.
const STATE_WORK: u64 = 60 + LANDING_WORK;
const BEST_STATE_WORK: u64 = 200;
/// The work and the memory of a page, with its share of the queue, and of a stage.
const PAGE_WORK: u64 = 400;
const PAGE_BYTES: u64 = 1_500;
const STAGE_WORK: u64 = 150;
const STAGE_BYTES: u64 = 160;

const UNSEEN: Length = Length { cost: u64::MAX, moves: u64::MAX };

/// The states of one stage on one tile.
struct Page {
    /// The squares on which a move from this stage has been tried.
    tried: u64,
    /// The states on the best routes that were asked for.
    best: u64,
    lengths: Box<[Length; 64]>,
    /// The best moves that come from another stage: where each lands, and that stage.
    arrivals: Vec<(u8, u32)>,
    stage: u32,
    tile: Tile,
}

/// A state, as its page and its place on that.
#[derive(Clone, Copy)]
struct Place {
    page: u32,
    cell: u8,
}

fn cell(square: Square) -> u8 {
    tile::bit(square).trailing_zeros() as u8
}

/// The best lengths from one turn to the states after it.
pub(super) struct States<'a> {
    referee: &'a Referee<'a>,
    origin: Square,
    stages: Vec<Progress>,
    stage_numbers: HashMap<Progress, u32>,
    pages: Vec<Page>,
    page_numbers: HashMap<(u32, Tile), u32>,
    /// The states that were found, by their length.
    waiting: BTreeMap<Length, Vec<Place>>,
    /// The states that were last handed out, and have not been left yet.
    level: (Length, Vec<Place>),
    lease: Lease,
}

impl<'a> States<'a> {
    pub(super) fn new(referee: &'a Referee<'a>, from: &Turn) -> Result<Self, Error> {
        referee.budget.note(Method::States);
        let mut states = Self {
            referee,
            origin: from.square,
            stages: Vec::new(),
            stage_numbers: HashMap::default(),
            pages: Vec::new(),
            page_numbers: HashMap::default(),
            waiting: BTreeMap::new(),
            level: Default::default(),
            lease: referee.budget.lease(0)?,
        };
        let stage = states.number_stage(from.progress.clone())?;
        let page = states.number_page(stage, from.square)?;
        states.find(Place { page, cell: cell(from.square) }, Length::default());
        Ok(states)
    }

    /// The length of a best way to finish from a turn, with the routes of that length.
    pub(super) fn finish(
        referee: &'a Referee<'a>,
        from: &Turn,
    ) -> Result<Option<(Length, Self)>, Error> {
        if referee.goal.targets().iter().any(|&target| referee.is_closed(target)) {
            return Ok(None);
        }
        let mut states = Self::new(referee, from)?;
        while let Some(length) = states.advance()? {
            let is_end = |state: &State| referee.is_solved(&states.stages[state.stage as usize]);
            let ends: Vec<_> = states.level().filter(is_end).collect();
            if !ends.is_empty() {
                states.trace_back(ends)?;
                return Ok(Some((length, states)));
            }
        }
        Ok(None)
    }

    /// Goes on to the next nearest states, and gives their length unless none is left.
    pub(super) fn advance(&mut self) -> Result<Option<Length>, Error> {
        let (length, places) = std::mem::take(&mut self.level);
        let terrain = self.referee.terrain;
        let moves = terrain.rules().leaper.move_list();
        for place in places {
            self.referee.budget.charge(STATE_WORK)?;
            let State { square, stage } = self.state(place);
            for to in moves.iter().map(|&step| square + step) {
                if !terrain.board().contains(to) {
                    continue;
                }
                let is_near = Tile::of(to) == Tile::of(square);
                let page = if is_near { place.page } else { self.number_page(stage, to)? };
                let tried = &mut self.pages[page as usize].tried;
                if *tried & tile::bit(to) == 0 {
                    *tried |= tile::bit(to);
                    self.try_landing(stage, page, to, length + terrain.move_onto(to))?;
                }
            }
        }
        let Some(level) = self.waiting.pop_first() else { return Ok(None) };
        self.level = level;
        Ok(Some(self.level.0))
    }

    /// The states that [`advance`](Self::advance) has come to.
    pub(super) fn level(&self) -> impl Iterator<Item = State> {
        self.level.1.iter().map(|&place| self.state(place))
    }

    fn try_landing(
        &mut self,
        stage: u32,
        page: u32,
        to: Square,
        length: Length,
    ) -> Result<(), Error> {
        let progress = &self.stages[stage as usize];
        if self.referee.fault(progress, to).is_some() {
            return Ok(());
        }
        let (mut after, cell) = (progress.clone(), cell(to));
        if !self.referee.land(&mut after, to) {
            self.find(Place { page, cell }, length);
            return Ok(());
        }
        let next_stage = self.number_stage(after)?;
        let page = self.number_page(next_stage, to)?;
        if self.find(Place { page, cell }, length) {
            self.pages[page as usize].arrivals.push((cell, stage));
        }
        Ok(())
    }

    /// Records a route to a state, and says whether it is a best one.
    #[inline]
    fn find(&mut self, place: Place, length: Length) -> bool {
        let known = &mut self.pages[place.page as usize].lengths[usize::from(place.cell)];
        if *known == UNSEEN {
            *known = length;
            self.waiting.entry(length).or_default().push(place);
        }
        *known == length
    }

    fn number_stage(&mut self, progress: Progress) -> Result<u32, Error> {
        let bytes = progress.landed.bit_len() as u64 / 8;
        self.referee.budget.charge(STAGE_WORK + bytes)?;
        if let Some(&number) = self.stage_numbers.get(&progress) {
            return Ok(number);
        }
        self.lease.grow(STAGE_BYTES + 2 * bytes)?;
        self.stages.push(progress.clone());
        self.stage_numbers.insert(progress, self.stages.len() as u32 - 1);
        Ok(self.stages.len() as u32 - 1)
    }

    fn number_page(&mut self, stage: u32, square: Square) -> Result<u32, Error> {
        let (tile, budget) = (Tile::of(square), self.referee.budget);
        if let Some(&number) = self.page_numbers.get(&(stage, tile)) {
            return Ok(number);
        }
        let number = u32::try_from(self.pages.len()).map_err(|_| budget.out_of_memory())?;
        budget.charge(PAGE_WORK)?;
        self.lease.grow(PAGE_BYTES)?;
        let lengths = Box::new([UNSEEN; 64]);
        self.pages.push(Page { tried: 0, best: 0, lengths, arrivals: Vec::new(), stage, tile });
        self.page_numbers.insert((stage, tile), number);
        Ok(number)
    }

    fn state(&self, place: Place) -> State {
        let page = &self.pages[place.page as usize];
        State { square: page.tile.square(place.cell.into()), stage: page.stage }
    }

    fn page(&self, state: State) -> Option<usize> {
        self.page_numbers.get(&(state.stage, Tile::of(state.square))).map(|&page| page as usize)
    }

    fn length(&self, state: State) -> Length {
        self.page(state)
            .map_or(UNSEEN, |page| self.pages[page].lengths[usize::from(cell(state.square))])
    }

    /// Adds the states of all the best routes to some states.
    pub(super) fn trace_back(&mut self, mut states: Vec<State>) -> Result<(), Error> {
        let terrain = self.referee.terrain;
        let moves = terrain.rules().leaper.move_list();
        while let Some(state) = states.pop() {
            let (bit, cell) = (tile::bit(state.square), cell(state.square));
            let Some(page) = self.page(state).filter(|&it| self.pages[it].best & bit == 0) else {
                continue;
            };
            self.referee.budget.charge(BEST_STATE_WORK)?;
            self.pages[page].best |= bit;
            let (length, step) = (self.length(state), terrain.move_onto(state.square));
            let arrivals =
                self.pages[page].arrivals.iter().filter(|it| it.0 == cell).map(|it| it.1);
            for stage in arrivals.chain([state.stage]) {
                let before = moves.iter().map(|&it| State { square: state.square + it, stage });
                states.extend(before.filter(|&before| self.length(before) + step == length));
            }
        }
        Ok(())
    }

    /// Whether a turn that was reached with some length lies on a best route.
    pub(super) fn is_best(&self, turn: &Turn, length: Length) -> bool {
        let stage = self.stage_numbers.get(&turn.progress);
        stage.is_some_and(|&stage| self.has_best(State { square: turn.square, stage }, length))
    }

    fn has_best(&self, state: State, length: Length) -> bool {
        self.page(state).map(|page| &self.pages[page]).is_some_and(|page| {
            page.best & tile::bit(state.square) != 0
                && page.lengths[usize::from(cell(state.square))] == length
        })
    }

    /// The routes that were traced back, of which the longest has this length.
    pub(super) fn into_graph(self, length: Length) -> RouteGraph<'a> {
        let (referee, origin) = (self.referee, self.origin);
        RouteGraph::new(
            Box::new(self),
            origin,
            length,
            referee.terrain.rules().leaper,
            referee.budget,
        )
    }
}

impl DistanceOracle for States<'_> {
    fn follow(&self, from: State, to: Square) -> Option<State> {
        let mut progress = self.stages[from.stage as usize].clone();
        if self.referee.fault(&progress, to).is_some() {
            return None;
        }
        let has_changed = self.referee.land(&mut progress, to);
        let stage = if has_changed { *self.stage_numbers.get(&progress)? } else { from.stage };
        let length = self.length(from) + self.referee.terrain.move_onto(to);
        Some(State { square: to, stage }).filter(|&state| self.has_best(state, length))
    }

    fn cost(&self, state: State) -> u64 {
        self.length(state).cost
    }

    fn is_at(&mut self, _: Square, _: u64) -> Result<bool, Error> {
        self.referee.budget.charge(8 * LANDING_WORK).map(|()| true)
    }
}

//! The rules of a route written out afresh, and a plain search by them. It shares no code with the product.

use std::collections::{BTreeMap, HashSet};

use crate::support::pb::{self, MoveFault};

/// A row and a column.
pub type Cell = (i64, i64);
/// A cost and a number of moves.
pub type Length = (i64, i64);

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    AnyOrder(Vec<Cell>),
    InOrder(Vec<Cell>),
    Tour { is_closed: bool },
}

/// A puzzle on at most 64 squares. Only Black attacks or is `capturable`.
#[derive(Clone, Debug)]
pub struct Game {
    pub size: Cell,
    pub pieces: BTreeMap<Cell, char>,
    pub blocked: Vec<Cell>,
    pub costs: Vec<i32>,
    pub leaper: Cell,
    pub is_attacked: bool,
    pub is_capturable: bool,
    pub allow_capture: bool,
    pub start: Cell,
    pub goal: Goal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State {
    pub cell: Cell,
    /// The squares that matter on which the knight has stood.
    stood: u64,
    /// How many targets in order it has reached, or 1 once it has closed a tour.
    reached: usize,
}

pub struct Best {
    pub length: Length,
    pub count: u128,
    /// The first route in the order of moves.
    pub route: Vec<Cell>,
}

pub fn name((row, column): Cell) -> String {
    format!("{}{}", char::from(b'A' + column as u8), row + 1)
}

pub fn message((row, column): Cell) -> pb::Square {
    pb::Square { row: Some(row), column: Some(column), ..Default::default() }
}

pub fn messages(cells: &[Cell]) -> Vec<pb::Square> {
    cells.iter().copied().map(message).collect()
}

pub fn cells(squares: &[pb::Square]) -> Vec<Cell> {
    squares.iter().map(|square| (square.row(), square.column())).collect()
}

pub fn fen((rows, columns): Cell, pieces: &BTreeMap<Cell, char>) -> String {
    let rank = |row| {
        let marks: Vec<_> = (0..columns).map(|column| pieces.get(&(row, column))).collect();
        let runs = marks.chunk_by(|one, other| one.is_none() && other.is_none());
        runs.map(|run| run[0].map_or(run.len().to_string(), char::to_string)).collect::<String>()
    };
    (0..rows).rev().map(rank).collect::<Vec<_>>().join("/")
}

impl Game {
    pub fn squares(&self) -> impl Iterator<Item = Cell> {
        (0..self.size.0).flat_map(|row| (0..self.size.1).map(move |column| (row, column)))
    }

    pub fn targets(&self) -> &[Cell] {
        match &self.goal {
            Goal::AnyOrder(targets) | Goal::InOrder(targets) => targets,
            Goal::Tour { .. } => &[],
        }
    }

    fn bit(&self, (row, column): Cell) -> u64 {
        1 << (row * self.size.1 + column)
    }

    pub fn jumps(&self, (row, column): Cell) -> Vec<Cell> {
        let ((a, b), mut jumps) = (self.leaper, Vec::new());
        for (up, right) in [(b, a), (a, b), (a, -b), (b, -a), (-b, -a), (-a, -b), (-a, b), (-b, a)]
        {
            let to = (row + up, column + right);
            jumps.extend((!jumps.contains(&to)).then_some(to));
        }
        jumps
    }

    pub fn length(&self, route: &[Cell]) -> Length {
        let cost = |&to: &Cell| {
            self.costs.get(self.bit(to).ilog2() as usize).map_or(0, |&it| i64::from(it))
        };
        (route[1..].iter().map(cost).sum(), route.len() as i64 - 1)
    }

    /// The pieces other than the knight that are still there.
    pub fn pieces_at(&self, state: State) -> impl Iterator<Item = (Cell, char)> {
        let pieces = self.pieces.iter().map(|(&cell, &letter)| (cell, letter));
        pieces.filter(move |&(cell, _)| state.stood & self.bit(cell) == 0)
    }

    pub fn attackers(&self, state: State, to: Cell) -> Vec<Cell> {
        let attacks = |&(from, letter): &(Cell, char)| {
            let (up, right) = (to.0 - from.0, to.1 - from.1);
            let far = up.abs().max(right.abs());
            let between = |step| (from.0 + step * up.signum(), from.1 + step * right.signum());
            let is_clear =
                || !(1..far).any(|step| self.pieces_at(state).any(|it| it.0 == between(step)));
            let (is_straight, is_diagonal) =
                (far > 0 && up * right == 0, far > 0 && up.abs() == right.abs());
            match letter {
                'p' => up == -1 && right.abs() == 1,
                'n' => (up * right).abs() == 2,
                'k' => far == 1,
                'b' => is_diagonal && is_clear(),
                'r' => is_straight && is_clear(),
                'q' => (is_straight || is_diagonal) && is_clear(),
                _ => false,
            }
        };
        self.pieces_at(state)
            .filter(|piece| self.is_attacked && attacks(piece))
            .map(|it| it.0)
            .collect()
    }

    pub fn beginning(&self) -> State {
        self.land(State { cell: self.start, stood: 0, reached: 0 }, self.start)
    }

    fn land(&self, mut state: State, to: Cell) -> State {
        let is_tour = matches!(self.goal, Goal::Tour { .. });
        state.reached += usize::from(is_tour && state.stood & self.bit(to) != 0);
        let is_collected = matches!(&self.goal, Goal::AnyOrder(targets) if targets.contains(&to));
        if is_tour || is_collected || self.pieces.contains_key(&to) || self.blocked.contains(&to) {
            state.stood |= self.bit(to);
        }
        while matches!(&self.goal, Goal::InOrder(targets) if targets.get(state.reached) == Some(&to))
        {
            state.reached += 1;
        }
        State { cell: to, ..state }
    }

    /// The squares that a tour must visit.
    fn course(&self) -> u64 {
        let state = State { cell: self.start, stood: self.bit(self.start), reached: 0 };
        let is_empty = |cell| !self.pieces.contains_key(&cell) && !self.blocked.contains(&cell);
        let free =
            self.squares().filter(|&cell| is_empty(cell) && self.attackers(state, cell).is_empty());
        free.fold(state.stood, |all, cell| all | self.bit(cell))
    }

    pub fn play(&self, state: State, to: Cell) -> Result<State, MoveFault> {
        if !self.jumps(state.cell).contains(&to) {
            return Err(MoveFault::NotAJump);
        }
        if !(0..self.size.0).contains(&to.0) || !(0..self.size.1).contains(&to.1) {
            return Err(MoveFault::OffTheBoard);
        }
        let (has_stood, piece) = (state.stood & self.bit(to) != 0, self.pieces.get(&to));
        let (is_black, is_wall) =
            (piece.is_some_and(|it| it.is_lowercase()), self.blocked.contains(&to));
        let is_target = match &self.goal {
            Goal::InOrder(targets) => targets.get(state.reached) == Some(&to),
            _ => self.targets().contains(&to),
        };
        let may_take = self.is_capturable && is_black && !is_wall
            || self.allow_capture && is_target && (is_black || !self.is_attacked);
        if (piece.is_some() || is_wall) && !has_stood && !may_take {
            return Err(MoveFault::Blocked);
        }
        let after = self.land(state, to);
        if !self.attackers(after, to).is_empty() {
            return Err(MoveFault::Attacked);
        }
        match self.goal {
            Goal::Tour { is_closed } if has_stood => {
                let closes = is_closed
                    && to == self.start
                    && state.reached == 0
                    && state.stood.count_ones() >= 4;
                if closes && state.stood == self.course() {
                    Ok(after)
                } else {
                    Err(MoveFault::Visited)
                }
            }
            _ => Ok(after),
        }
    }

    /// The state after each legal move of a route, and what is wrong with the next one.
    pub fn follow(&self, route: &[Cell]) -> (Vec<State>, MoveFault) {
        let mut states = vec![self.beginning()];
        for &to in &route[1..] {
            match self.play(states[states.len() - 1], to) {
                Ok(state) => states.push(state),
                Err(fault) => return (states, fault),
            }
        }
        (states, MoveFault::Unspecified)
    }

    /// Lengthens all routes a move at a time, and drops those that another beats.
    pub fn best(&self, from: State) -> Option<Best> {
        let all_targets = self.targets().iter().fold(0, |all, &target| all | self.bit(target));
        let course = self.course();
        let is_solved = |state: State| match &self.goal {
            Goal::AnyOrder(_) => state.stood & all_targets == all_targets,
            Goal::InOrder(targets) => state.reached == targets.len(),
            Goal::Tour { is_closed } => {
                state.stood == course && state.reached == usize::from(*is_closed)
            }
        };
        let mut waiting = BTreeMap::from([(((0, 0), from), (1, vec![(0, from.cell)]))]);
        let (mut seen, mut best) = (HashSet::new(), None::<(Length, u128, Vec<(usize, Cell)>)>);
        while let Some(((length, state), (count, route))) = waiting.pop_first() {
            if best.as_ref().is_some_and(|best| best.0 < length) {
                break;
            }
            if !seen.insert(state) {
                continue;
            }
            if is_solved(state) {
                let (_, total, first) = best.get_or_insert((length, 0, route.clone()));
                (*total, *first) = (*total + count, route.min(first.clone()));
                continue;
            }
            for (way, to) in self.jumps(state.cell).into_iter().enumerate() {
                let Ok(after) = self.play(state, to) else { continue };
                let length = (length.0 + self.length(&[state.cell, to]).0, length.1 + 1);
                let route = [&route[..], &[(way, to)]].concat();
                let (total, first) = waiting.entry((length, after)).or_insert((0, route.clone()));
                (*total, *first) = (*total + count, route.min(first.clone()));
            }
        }
        best.map(|(length, count, route)| Best {
            length,
            count,
            route: route.iter().map(|it| it.1).collect(),
        })
    }

    /// The same board and rules, with another start and one target.
    pub fn between(&self, start: Cell, target: Cell) -> Self {
        Self { start, goal: Goal::InOrder(vec![target]), ..self.clone() }
    }

    pub fn solution(&self) -> Option<Best> {
        self.best(self.beginning())
    }

    /// The `board` and `leaper` of a request.
    pub fn fields(&self) -> (Option<pb::Board>, Option<pb::Leaper>) {
        let side = |is_set| if is_set { pb::Side::Black.into() } else { 0 };
        let board = pb::Board {
            fen: fen(self.size, &self.pieces),
            blocked: messages(&self.blocked),
            costs: self.costs.clone(),
            attacked_by: side(self.is_attacked),
            capturable: side(self.is_capturable),
            ..Default::default()
        };
        (Some(board), Some(pb::Leaper { a: self.leaper.0 as i32, b: self.leaper.1 as i32 }))
    }

    pub fn check_request(&self, route: &[Cell]) -> pb::CheckPathRequest {
        let (board, leaper) = self.fields();
        let tour = match self.goal {
            Goal::Tour { is_closed: true } => pb::TourKind::Closed,
            Goal::Tour { is_closed: false } => pb::TourKind::Open,
            _ => pb::TourKind::Unspecified,
        };
        pb::CheckPathRequest {
            board,
            leaper,
            path: messages(route),
            allow_capture: self.allow_capture,
            targets: messages(self.targets()),
            in_order: matches!(self.goal, Goal::InOrder(_)),
            tour: tour.into(),
            describe: true,
        }
    }
}

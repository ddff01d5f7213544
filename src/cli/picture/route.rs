//! What a picture of a route, a puzzle or a tour shows.

use std::collections::BTreeMap;

use super::background::Background;
use super::colour::{EARTH, RAINBOW};
use super::model::{Form, Legend, Picture, Subject};
use super::symbol::{Role, Stop, Symbol, Value};
use crate::board::{Board, Square, Window};

/// A route on a board with longer sides is shown with its surroundings alone.
const WHOLE_BOARD_SIDE: i64 = 26;

/// A square with more numbers is labelled with this many, and a plus.
const MOST_NUMBERS: usize = 3;

/// It begins where its [`Background`] does.
#[derive(Default)]
pub(crate) struct Route<'a> {
    pub targets: &'a [Square],
    pub in_order: bool,
    /// As much of the route as is known, from its start.
    pub stops: &'a [Square],
    /// Whether the move to the last stop is illegal.
    pub ends_in_fault: bool,
}

impl<'a> Picture<'a> {
    pub fn route(
        background: &'a Background,
        window: Option<Window>,
        route: &Route,
        caption: String,
    ) -> Self {
        let (board, costs) = (&background.setup.board, &background.setup.message.costs);
        let stops = if route.stops.is_empty() { &background.played[..1] } else { route.stops };
        let targets = route.targets.iter().filter(|_| route.stops.len() <= 1);
        let shown = stops.iter().chain(targets).copied().filter(|&square| board.contains(square));
        let window = window.unwrap_or_else(|| surroundings(board, &shown.collect::<Vec<_>>()));
        let mut picture = Self::new(Subject::Route, caption, background, window);
        picture.add_stops(&Route { stops, ..*route });

        if let (Some(bounds), Some(&lowest), Some(&highest)) =
            (board.bounds(), costs.iter().min(), costs.iter().max())
        {
            picture.legend = Some(Legend {
                low: format!("cost {lowest}"),
                ramp: EARTH,
                high: highest.to_string(),
            });
            picture.add_key(
                "moves are in brackets, and other numbers are costs",
                &[Form::Pipe, Form::Terminal],
            );
            picture.set_values(move |square| {
                let cost = costs[bounds.index(square)];
                let level = f64::from(cost - lowest) / f64::from(highest - lowest).max(1.0);
                background.symbol(square).or(Some(Symbol::Value(Value::Cost(cost), level)))
            });
        }
        picture
    }

    /// A puzzle for a worksheet, with its task.
    pub fn puzzle(
        background: &'a Background,
        route: &Route,
        caption: String,
        task: String,
    ) -> Self {
        let mut picture = Self::route(background, background.setup.board.bounds(), route, caption);
        picture.subtitles.clear();
        picture.task = Some(task);
        picture
    }

    /// A tour or an attempt at one. Each square has the number of the move that lands on it.
    pub fn tour(
        background: &'a Background,
        window: Window,
        route: &Route,
        caption: String,
    ) -> Self {
        let mut picture = Self::new(Subject::Tour, caption, background, window);
        let legal = route.stops.len() - usize::from(route.ends_in_fault);
        // Backwards, so that the start of a closed tour keeps its 0.
        let numbers: foldhash::HashMap<_, _> = route.stops[..legal]
            .iter()
            .copied()
            .enumerate()
            .rev()
            .map(|(number, at)| (at, number))
            .collect();
        let last = legal.saturating_sub(1);
        picture.legend = (last > 0).then(|| Legend {
            low: "move 0".into(),
            ramp: RAINBOW,
            high: last.to_string(),
        });
        picture.set_values(move |square| {
            let &number = numbers.get(&square)?;
            Some(Symbol::Value(Value::Move(number), number as f64 / last.max(1) as f64))
        });
        picture.route = route.stops.into();
        if let [.., square] = *route.stops
            && route.ends_in_fault
        {
            let stop = Stop { moves: legal.to_string(), role: Role::Fault, ..Stop::default() };
            picture.stops.insert(square, stop);
            picture.note_fault();
        }
        picture
    }

    fn add_stops(&mut self, route: &Route) {
        let (setup, start) = (self.background.setup, route.stops[0]);
        let has_order = route.in_order && route.targets.len() > 1;
        self.route = route.stops.into();
        for (square, order) in numbered(route.targets, 1) {
            let order = if has_order { order } else { String::new() };
            self.stops
                .insert(square, Stop { order: Some(order), role: Role::Target, ..Stop::default() });
        }
        let has_stars = self.stops.len() > 1;
        for (square, moves) in numbered(route.stops, 0) {
            let stop = self.stops.entry(square).or_default();
            stop.moves = moves;
            stop.role = match square {
                _ if route.ends_in_fault && Some(&square) == route.stops.last() => Role::Fault,
                _ if square == start => Role::Start,
                _ => stop.role,
            };
        }
        let (knight, mut has_captures) = (self.background.played.last(), false);
        for (square, stop) in &mut self.stops {
            stop.piece = setup.piece(*square).filter(|_| *square != start);
            stop.knight = (Some(square) == knight).then(|| setup.piece(start).unwrap_or('N'));
            let is_landed_on = !stop.moves.is_empty() && stop.role != Role::Fault;
            stop.names_capture = setup.has_prey() && is_landed_on && stop.piece.is_some();
            (stop.has_star, stop.has_brackets) = (has_stars, !setup.message.costs.is_empty());
            has_captures |= stop.names_capture;
        }
        if has_captures {
            self.add_key("x and a letter is the piece that was taken there", &[Form::Pipe]);
        }
        if has_stars && self.route.len() > 1 {
            self.add_key("* is a target", &[Form::Pipe]);
        }
        if !route.targets.is_empty() {
            let order = if has_order { ", with its place in the order" } else { "" };
            self.add_key(format!("round brackets mark a target{order}"), &[Form::Terminal]);
            self.add_key(format!("a ring is a target{order}"), &[Form::Svg]);
        }
        if route.ends_in_fault {
            self.note_fault();
        }
    }

    fn note_fault(&mut self) {
        self.ends_in_fault = true;
        if self.route.last().is_some_and(|&square| self.window.contains(square)) {
            self.add_key("! is the illegal move", Form::ALL);
        }
    }
}

/// Each thing of a list, with its places in it, such as `2,5`.
pub(super) fn numbered<T: Copy + Ord>(
    list: &[T],
    first: usize,
) -> impl Iterator<Item = (T, String)> {
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for (number, &thing) in (first..).zip(list) {
        places.entry(thing).or_default().push(number.to_string());
    }
    places.into_iter().map(|(thing, numbers)| {
        let more = if numbers.len() > MOST_NUMBERS { "+" } else { "" };
        (thing, numbers[..numbers.len().min(MOST_NUMBERS)].join(",") + more)
    })
}

/// The whole of a small board, or else the rectangle around some squares, with a margin.
fn surroundings(board: &Board, squares: &[Square]) -> Window {
    let is_small = |all: &Window| all.long_side() <= WHOLE_BOARD_SIDE;
    board.bounds().filter(is_small).unwrap_or_else(|| {
        let margins = squares.iter().map(|&square| Window::around(square, 2));
        let whole =
            margins.reduce(|whole, next| whole.including(next.first()).including(next.last()));
        let whole = board.clip(whole.expect("a route has a start"));
        // The margin alone must not cost the picture the names of its ranks and files.
        let named = Window::spanning(0..=i64::MAX, 0..=i64::MAX);
        let are_named = squares.iter().all(|&square| named.contains(square));
        whole.overlap(named).filter(|_| are_named).unwrap_or(whole)
    })
}

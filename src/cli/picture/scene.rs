//! What a picture of each kind of answer shows, whatever it is drawn with.

use super::mark::Mark;
use crate::api::pb;
use crate::board::{Board, Square, Window};
use crate::cli::output::chance;

/// A route on a board with longer sides is shown with its surroundings alone.
const WHOLE_BOARD_SIDE: i64 = 26;

/// A duel board has a pattern that no overview would keep, so a larger one is cropped to this side.
const DUEL_SIDE: i64 = 100;

pub(in crate::cli) struct Picture<'a> {
    pub(super) subject: Subject,
    pub caption: String,
    pub(super) window: Window,
    /// A later mark covers an earlier one. A route's stops are in order, and may leave the window.
    pub(super) marks: Vec<(Square, Mark<'a>)>,
    /// What the darkest shade stands for, if the picture is shaded.
    pub(super) darkest: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Route,
    Distances,
    Duel,
    Chances,
    Fractions,
}

impl<'a> Picture<'a> {
    fn new(subject: Subject, caption: String, board: &Board, window: Window) -> Self {
        let marks = board.blocked_in(window).map(|square| (square, Mark::Blocked)).collect();
        Self { subject, caption, window, marks, darkest: None }
    }

    /// `stops` is as much of the route as is known, and `moves` is negative if there is none.
    pub fn route(
        board: &Board,
        window: Option<Window>,
        [start, target]: [Square; 2],
        stops: &[Square],
        moves: i64,
    ) -> Self {
        let ends = [start, target];
        let caption = match moves {
            _ if moves < 0 => format!("{start} to {target}: unreachable"),
            1 => format!("{start} to {target}: 1 move"),
            _ if (stops.len() as i64) <= moves => {
                format!("{start} to {target}: {moves} moves, cut after {} squares", stops.len())
            }
            _ => format!("{start} to {target}: {moves} moves"),
        };
        let shown = if stops.is_empty() { &ends } else { stops };
        let window = window.unwrap_or_else(|| surroundings(board, shown));
        let mut picture = Self::new(Subject::Route, caption, board, window);
        picture.marks.push((target, Mark::Target));
        let stops = if stops.is_empty() { &ends[..1] } else { stops };
        let stop = |(number, &at)| (at, Mark::Stop { number, is_last: at == target });
        picture.marks.extend(stops.iter().enumerate().map(stop));
        picture
    }

    pub fn distances(board: &Board, start: Square, window: Window, moves: &[i64]) -> Self {
        let farthest = moves.iter().copied().max().unwrap_or(0).max(1);
        let mut picture =
            Self::new(Subject::Distances, format!("moves from {start}"), board, window);
        picture.darkest = Some(farthest.to_string());
        let reached = window.squares().zip(moves).filter(|&(_, &moves)| moves >= 0);
        picture.marks.extend(reached.map(|(square, &moves)| {
            (square, Mark::Distance { moves, level: moves as f64 / farthest as f64 })
        }));
        picture
    }

    pub fn duel(board: &Board, window: Window, answer: &pb::BuildDuelBoardResponse) -> Self {
        let corner = Window::around(window.first(), DUEL_SIDE as u64 - 1);
        let shown = window.overlap(corner).unwrap_or(window);
        let score = format!("{} of {} pairs duel", answer.duels(), answer.attacking_pairs());
        let caption = if shown == window { score } else { format!("{score}; showing {shown}") };
        let mut picture = Self::new(Subject::Duel, caption, board, shown);
        for (row, line) in shown.row_range().zip(&answer.grid) {
            let knights = shown.column_range().zip(line.bytes()).filter(|&(_, mark)| mark != b'#');
            picture.marks.extend(knights.map(|(column, mark)| {
                (Square::new(row, column), Mark::Knight { is_white: mark == b'W' })
            }));
        }
        picture
    }

    pub fn layer(board: &Board, window: Window, layer: &'a pb::StreamLayersResponse) -> Self {
        let exact = layer.exact.as_ref();
        let survival = match exact.and_then(|exact| exact.survival.as_ref()) {
            Some(fraction) => chance::fraction(fraction),
            None => chance::survival(layer.survival(), layer.log10_survival(), layer.step()),
        };
        let subject = if exact.is_some() { Subject::Fractions } else { Subject::Chances };
        let caption = format!("step {}: survival {survival}", layer.step());
        let mut picture = Self::new(subject, caption, board, window);

        let highest = layer.probabilities.iter().copied().fold(0.0, f64::max);
        picture.darkest = highest.is_normal().then(|| chance::brief(highest));
        for (index, (square, &value)) in window.squares().zip(&layer.probabilities).enumerate() {
            let level = value / highest.max(f64::MIN_POSITIVE);
            let mark = match exact {
                Some(pb::ExactLayer { numerators, denominator, .. }) => numerators
                    .get(index)
                    .filter(|numerator| *numerator != "0")
                    .map(|numerator| Mark::Fraction { numerator, denominator, level }),
                // A subnormal has lost digits.
                None => value.is_normal().then_some(Mark::Chance { value, level }),
            };
            picture.marks.extend(mark.map(|mark| (square, mark)));
        }
        let has_underflowed = !layer.survival().is_normal() && layer.log10_survival().is_finite();
        if has_underflowed && picture.darkest.is_none() && exact.is_none() {
            picture.caption.push_str(", too small to draw without --conditional");
        }
        picture
    }
}

/// The whole of a small board, or else the rectangle round some squares, with a margin.
fn surroundings(board: &Board, squares: &[Square]) -> Window {
    let is_small = |all: &Window| all.rows().max(all.columns()) <= WHOLE_BOARD_SIDE;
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

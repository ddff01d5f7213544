//! What a picture of each kind of answer shows.

use std::collections::{BTreeMap, BTreeSet};

use super::colour::{COOL, EARTH, WARM};
use super::mark::{Mark, Role, Value};
use super::model::{Legend, Picture, Subject};
use super::scenery::Scenery;
use crate::api::pb;
use crate::board::{Board, Square, Window};
use crate::cli::output::chance;

/// A route on a board with longer sides is shown with its surroundings alone.
const WHOLE_BOARD_SIDE: i64 = 26;

/// A duel board has a pattern that no overview would keep, so a larger one is cropped to this side.
const DUEL_SIDE: i64 = 100;

/// A square that a route lands on more often is labelled with this many moves, and a plus.
const MOST_VISITS: usize = 3;

/// The most targets that a subtitle names.
const MOST_NAMED: usize = 6;

/// The accuracy that the proto gives the target chance of a layer.
const TARGET_CHANCE_ERROR: f64 = 1e-9;

pub(crate) struct Route<'a> {
    pub start: Square,
    pub targets: &'a [Square],
    /// As much of the route as is known.
    pub stops: &'a [Square],
    /// Whether the move to the last stop is illegal.
    pub ends_in_fault: bool,
}

/// What the pictures of one walk have in common.
#[derive(Clone, Copy)]
pub(crate) struct WalkStyle {
    pub start: Square,
    pub edge_rule: pb::EdgeRule,
    pub is_conditional: bool,
    pub has_shared_scale: bool,
}

impl<'a> Picture<'a> {
    pub fn route(
        scenery: &'a Scenery,
        window: Option<Window>,
        route: &Route,
        caption: String,
    ) -> Self {
        let (board, costs) = (&scenery.setup.board, &scenery.setup.message.costs);
        let stops = if route.stops.is_empty() { &[route.start] } else { route.stops };
        let targets = route.targets.iter().filter(|_| route.stops.is_empty());
        let shown = stops.iter().chain(targets).copied().filter(|&square| board.contains(square));
        let window = window.unwrap_or_else(|| surroundings(board, &shown.collect::<Vec<_>>()));
        let mut picture = Self::new(Subject::Route, caption, scenery, window);
        picture.route = stops.to_vec();
        picture.label_stops(route, !costs.is_empty());

        if let (Some(bounds), Some(&lowest), Some(&highest)) =
            (board.bounds(), costs.iter().min(), costs.iter().max())
        {
            picture.legend = Some(Legend {
                low: format!("cost {lowest}"),
                ramp: EARTH,
                high: highest.to_string(),
            });
            picture.keys.push("moves are in brackets, and other numbers are costs".into());
            picture.set_values(move |square| {
                let cost = costs[bounds.index(square)];
                let level = f64::from(cost - lowest) / f64::from(highest - lowest).max(1.0);
                scenery.mark(square).or(Some(Mark::Value(Value::Cost(cost), level)))
            });
        }
        picture
    }

    fn label_stops(&mut self, route: &Route, has_brackets: bool) {
        let targets: BTreeSet<_> = route.targets.iter().copied().collect();
        let fault = self.route.last().filter(|_| route.ends_in_fault);
        let (setup, mut has_captures) = (self.scenery.setup, false);
        let mut visits = BTreeMap::<_, Vec<_>>::new();
        for (number, &square) in self.route.iter().enumerate() {
            visits.entry(square).or_default().push(number.to_string());
        }
        self.stops = targets.iter().map(|&target| (target, None)).collect();
        for (square, numbers) in visits {
            let more = if numbers.len() > MOST_VISITS { "+" } else { "" };
            let numbers = numbers[..numbers.len().min(MOST_VISITS)].join(",") + more;
            let label = if has_brackets { format!("[{numbers}]") } else { numbers };
            let star = if targets.len() > 1 && targets.contains(&square) { "*" } else { "" };
            let (sign, role) = match square {
                _ if Some(&square) == fault => ("!", Role::Fault),
                _ if square == route.start => (star, Role::Start),
                _ if targets.contains(&square) => (star, Role::Target),
                _ => ("", Role::Step),
            };
            let is_taken = setup.has_prey() && square != route.start && role != Role::Fault;
            let taken = setup.piece(square).filter(|_| is_taken).map(|piece| format!("x{piece}"));
            has_captures |= taken.is_some();
            self.stops.insert(square, Some((label + &taken.unwrap_or_default() + sign, role)));
        }
        if has_captures {
            self.keys.push("x and a letter is the piece that was taken there".into());
        }
        if targets.len() > 1 && self.route.len() > 1 {
            self.keys.push("* is a target".into());
        }
        if fault.is_some_and(|&square| self.window.contains(square)) {
            self.keys.push("! is the illegal move".into());
        }
    }

    /// The numbers of best routes if the answer has them, or else their costs, or else their moves.
    pub fn distances(
        scenery: &'a Scenery,
        window: Window,
        start: Square,
        answer: &'a pb::MapDistancesResponse,
    ) -> Self {
        let (name, values) = if answer.costs.is_empty() {
            ("moves", &answer.moves)
        } else {
            ("cost", &answer.costs)
        };
        let counts = &answer.path_counts;
        let most = counts.iter().max_by_key(|digits| (digits.len(), *digits));
        let name = if most.is_some() { "best routes" } else { name };
        let caption = format!("{name} from {}", scenery.setup.notation.show(start));
        let mut picture = Self::new(Subject::Distances, caption, scenery, window);

        if let Some(most) = most {
            let top = log10(most).max(f64::MIN_POSITIVE);
            let high = if most.len() > 12 { format!("10^{top:.0}") } else { most.clone() };
            picture.legend =
                Some(Legend { low: "routes 1".into(), ramp: COOL, high: high + " (logarithmic)" });
            picture.set_values(move |square| {
                let digits = counts.get(window.index(square)).filter(|digits| *digits != "0")?;
                Some(Mark::Value(Value::Count(digits), log10(digits) / top))
            });
        } else {
            let farthest = values.iter().copied().max().unwrap_or(0).max(1);
            picture.legend =
                Some(Legend { low: format!("{name} 0"), ramp: COOL, high: farthest.to_string() });
            picture.set_values(move |square| {
                let &value = values.get(window.index(square)).filter(|value| **value >= 0)?;
                Some(Mark::Value(Value::Distance(value), value as f64 / farthest as f64))
            });
        }
        picture
    }

    pub fn duel<'b>(
        scenery: &'a Scenery,
        window: Window,
        answer: &'a pb::BuildDuelBoardResponse,
        fixed: impl Iterator<Item = &'b Square>,
    ) -> Self {
        let corner = Window::around(window.first(), DUEL_SIDE as u64 - 1);
        let shown = window.overlap(corner).unwrap_or(window);
        let score = format!("{} of {} pairs duel", answer.duels(), answer.attacking_pairs());
        let [first, last] = [shown.first(), shown.last()].map(|it| scenery.setup.notation.show(it));
        let caption =
            if shown == window { score } else { format!("{score}; showing {first} to {last}") };
        let mut picture = Self::new(Subject::Duel, caption, scenery, shown);
        let fixed: BTreeSet<_> = fixed.copied().collect();
        if !fixed.is_empty() {
            picture.subtitles[0].push_str("; the fixed colours are blue or in brackets");
        }
        picture.set_values(move |square| {
            let row = answer.grid.get((square.row - window.first().row) as usize)?;
            let &mark = row.as_bytes().get((square.column - window.first().column) as usize)?;
            let letter = if mark == b'W' { 'W' } else { 'B' };
            (mark != b'#').then(|| Mark::Knight(letter, fixed.contains(&square)))
        });
        picture
    }

    pub fn layer(
        scenery: &'a Scenery,
        window: Window,
        style: WalkStyle,
        layer: &'a pb::StreamLayersResponse,
    ) -> Self {
        let exact = layer.exact.as_ref();
        let subject = if exact.is_some() { Subject::Fractions } else { Subject::Chances };
        let mut picture = Self::new(subject, layer_caption(layer), scenery, window);
        picture.describe_walk(Some(style.start), style.edge_rule);
        if style.is_conditional {
            picture.subtitles.push("given that the walk has not ended".into());
        }
        if let Some(exact) = exact.filter(|exact| exact.denominator != "1") {
            picture.subtitles.push(format!("the denominator is {}", exact.denominator));
        }
        let level = picture.scale("chance", &layer.probabilities, style.has_shared_scale);
        picture.set_values(move |square| {
            let index = window.index(square);
            let &value = layer.probabilities.get(index)?;
            match exact {
                Some(pb::ExactLayer { numerators, denominator, .. }) => {
                    let numerator = numerators.get(index).filter(|numerator| *numerator != "0")?;
                    Some(Mark::Value(Value::Numerator(numerator, denominator), level(value)))
                }
                // A subnormal has lost digits.
                None => value.is_normal().then(|| Mark::Value(Value::Chance(value), level(value))),
            }
        });
        let has_underflowed = !layer.survival().is_normal() && layer.log10_survival().is_finite();
        if has_underflowed && picture.legend.is_none() && exact.is_none() {
            picture.caption.push_str(", too small to draw without --conditional");
        }
        picture
    }

    pub fn shares(
        scenery: &'a Scenery,
        window: Window,
        start: Square,
        edge_rule: pb::EdgeRule,
        answer: &'a pb::AnalyzeWalkResponse,
    ) -> Self {
        let exact = &answer.exact_time_shares;
        let subject = if exact.is_empty() { Subject::Chances } else { Subject::Fractions };
        let mut picture =
            Self::new(subject, "share of the time on each square".into(), scenery, window);
        picture.describe_walk(Some(start), edge_rule);
        let level = picture.scale("share", &answer.time_shares, false);
        picture.set_values(move |square| {
            let index = window.index(square);
            let &value = answer.time_shares.get(index)?;
            let is_shown = exact.get(index).map_or(value.is_normal(), |it| it.numerator != "0");
            is_shown.then(|| Mark::Value(Value::fraction_or(exact.get(index), value), level(value)))
        });
        picture
    }

    /// The survivals or the means of a [`pb::MapWalksResponse`].
    pub fn every_start(
        scenery: &'a Scenery,
        window: Window,
        request: &pb::MapWalksRequest,
        values: &'a [f64],
        exact: &'a [pb::Fraction],
    ) -> Self {
        let subject = if exact.is_empty() { Subject::Chances } else { Subject::Fractions };
        let (name, caption) = match request.steps {
            Some(steps) => ("survival", format!("survival after {steps} steps from each square")),
            None => ("mean steps", "mean steps from each square".into()),
        };
        let mut picture = Self::new(subject, caption, scenery, window);
        picture.describe_walk(None, request.edge_rule());
        if !request.targets.is_empty() {
            let named = scenery.setup.notation.list(request.targets.iter().take(MOST_NAMED));
            let more = if request.targets.len() > MOST_NAMED { " and more" } else { "" };
            picture.subtitles.push(format!("it ends on {named}{more}"));
        }

        // Means often differ by a few percent, so the scale runs from the least to the greatest.
        let shown = move |square: Square| {
            values.get(window.index(square)).filter(|_| !scenery.is_blocked(square))
        };
        let finite =
            || window.squares().filter_map(shown).copied().filter(|value| value.is_finite());
        let (low, high) = (finite().fold(f64::MAX, f64::min), finite().fold(0.0, f64::max));
        picture.legend = (low < high).then(|| Legend {
            low: format!("{name} {}", chance::brief(low)),
            ramp: WARM,
            high: chance::brief(high),
        });
        picture.set_values(move |square| {
            let &value = shown(square)?;
            let level = ((value - low) / (high - low).max(f64::MIN_POSITIVE)).min(1.0);
            let fraction = exact.get(window.index(square)).filter(|_| value.is_finite());
            Some(Mark::Value(Value::fraction_or(fraction, value), level))
        });
        picture
    }

    fn describe_walk(&mut self, start: Option<Square>, edge_rule: pb::EdgeRule) {
        let rule = match edge_rule {
            pb::EdgeRule::LegalOnly => "legal moves only",
            _ => "it can fall off",
        };
        let start = start.map_or_else(String::new, |it| {
            format!(", from {}", self.scenery.setup.notation.show(it))
        });
        self.subtitles = vec![format!("{}{start}; {rule}", self.scenery.describe())];
    }

    /// Sets the legend, unless no chance can be drawn, and gives the level of a chance. A stream's
    /// range is not known at its start, so the shared scale is fixed: a colour for each power of 10.
    fn scale(
        &mut self,
        name: &str,
        chances: &[f64],
        is_shared: bool,
    ) -> impl Fn(f64) -> f64 + use<> {
        let highest = chances.iter().copied().fold(0.0, f64::max);
        let (low, high) = if is_shared {
            (format!("{name} 1e-{}", WARM.len()), "1 (logarithmic)".into())
        } else {
            (format!("{name} 0"), chance::brief(highest))
        };
        self.legend = highest.is_normal().then_some(Legend { low, ramp: WARM, high });
        move |value| {
            if is_shared {
                (1.0 + libm::log10(value) / WARM.len() as f64).max(0.0)
            } else {
                value / highest.max(f64::MIN_POSITIVE)
            }
        }
    }
}

fn layer_caption(layer: &pb::StreamLayersResponse) -> String {
    let exact = layer.exact.as_ref();
    let survival = match exact.and_then(|exact| exact.survival.as_ref()) {
        Some(fraction) => chance::fraction(fraction),
        None => chance::survival(layer.survival(), layer.log10_survival(), layer.step()),
    };
    let arrived = exact.and_then(|exact| exact.target_chance.as_ref()).map(chance::fraction);
    let arrived =
        arrived.or_else(|| Some(chance::within(layer.target_chance?, TARGET_CHANCE_ERROR)));
    let arrived = arrived.map_or_else(String::new, |chance| format!(", target chance {chance}"));
    format!("step {}: survival {survival}{arrived}", layer.step())
}

/// The logarithm of a decimal integer of any length.
fn log10(digits: &str) -> f64 {
    let (leading, rest) = digits.split_at_checked(6).unwrap_or((digits, ""));
    libm::log10(leading.parse().unwrap_or(1.0)) + rest.len() as f64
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

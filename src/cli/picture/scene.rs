//! What a picture of a map, a duel board or a walk shows.

use std::collections::BTreeSet;

use super::background::Background;
use super::colour::{COOL, WARM};
use super::model::{Legend, Picture, Subject};
use super::symbol::{Symbol, Value};
use crate::api::pb;
use crate::board::{Square, Window};
use crate::cli::output::chance;

/// A duel board has a pattern that no overview would keep, so a larger one is cropped to this side.
const DUEL_SIDE: i64 = 100;

/// The most targets that a subtitle names.
const MOST_NAMED: usize = 6;

/// The accuracy that the proto gives the target chance of a layer.
const TARGET_CHANCE_ERROR: f64 = 1e-9;

/// What the pictures of one walk have in common.
#[derive(Clone, Copy)]
pub(crate) struct WalkStyle {
    pub start: Square,
    pub edge_rule: pb::EdgeRule,
    pub is_conditional: bool,
    pub has_shared_scale: bool,
}

impl<'a> Picture<'a> {
    /// The numbers of best routes if the answer has them, or else their costs, or else their moves.
    pub fn distances(
        background: &'a Background,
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
        let caption = format!("{name} from {}", background.setup.notation.show(start));
        let mut picture = Self::new(Subject::Distances, caption, background, window);

        if let Some(most) = most {
            let top = log10(most).max(f64::MIN_POSITIVE);
            let high = if most.len() > 12 { format!("10^{top:.0}") } else { most.clone() };
            picture.legend =
                Some(Legend { low: "routes 1".into(), ramp: COOL, high: high + " (logarithmic)" });
            picture.set_values(move |square| {
                let digits = counts.get(window.index(square)).filter(|digits| *digits != "0")?;
                Some(Symbol::Value(Value::Count(digits), log10(digits) / top))
            });
        } else {
            let farthest = values.iter().copied().max().unwrap_or(0).max(1);
            picture.legend =
                Some(Legend { low: format!("{name} 0"), ramp: COOL, high: farthest.to_string() });
            picture.set_values(move |square| {
                let &value = values.get(window.index(square)).filter(|value| **value >= 0)?;
                Some(Symbol::Value(Value::Distance(value), value as f64 / farthest as f64))
            });
        }
        picture
    }

    pub fn duel<'b>(
        background: &'a Background,
        window: Window,
        answer: &'a pb::BuildDuelBoardResponse,
        fixed: impl Iterator<Item = &'b Square>,
    ) -> Self {
        let corner = Window::around(window.first(), DUEL_SIDE as u64 - 1);
        let shown = window.overlap(corner).unwrap_or(window);
        let score = format!("{} of {} pairs duel", answer.duels(), answer.attacking_pairs());
        let [first, last] =
            [shown.first(), shown.last()].map(|it| background.setup.notation.show(it));
        let caption =
            if shown == window { score } else { format!("{score}; showing {first} to {last}") };
        let mut picture = Self::new(Subject::Duel, caption, background, shown);
        let fixed: BTreeSet<_> = fixed.copied().collect();
        if !fixed.is_empty() {
            picture.subtitles[0].push_str("; the fixed colours are blue or in brackets");
        }
        picture.set_values(move |square| {
            let row = answer.grid.get((square.row - window.first().row) as usize)?;
            let &mark = row.as_bytes().get((square.column - window.first().column) as usize)?;
            let letter = if mark == b'W' { 'W' } else { 'B' };
            (mark != b'#').then(|| Symbol::Knight(letter, fixed.contains(&square)))
        });
        picture
    }

    pub fn layer(
        background: &'a Background,
        window: Window,
        style: WalkStyle,
        layer: &'a pb::StreamLayersResponse,
    ) -> Self {
        let exact = layer.exact.as_ref();
        let subject = if exact.is_some() { Subject::Fractions } else { Subject::Chances };
        let mut picture = Self::new(subject, layer_caption(layer), background, window);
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
                    Some(Symbol::Value(Value::Numerator(numerator, denominator), level(value)))
                }
                // A subnormal has lost digits.
                None => {
                    value.is_normal().then(|| Symbol::Value(Value::Chance(value), level(value)))
                }
            }
        });
        let has_underflowed = !layer.survival().is_normal() && layer.log10_survival().is_finite();
        if has_underflowed && picture.legend.is_none() && exact.is_none() {
            picture.caption.push_str(", too small to draw without --conditional");
        }
        picture
    }

    pub fn shares(
        background: &'a Background,
        window: Window,
        start: Square,
        edge_rule: pb::EdgeRule,
        answer: &'a pb::AnalyzeWalkResponse,
    ) -> Self {
        let exact = &answer.exact_time_shares;
        let subject = if exact.is_empty() { Subject::Chances } else { Subject::Fractions };
        let mut picture =
            Self::new(subject, "share of the time on each square".into(), background, window);
        picture.describe_walk(Some(start), edge_rule);
        let level = picture.scale("share", &answer.time_shares, false);
        picture.set_values(move |square| {
            let index = window.index(square);
            let &value = answer.time_shares.get(index)?;
            let is_shown = exact.get(index).map_or(value.is_normal(), |it| it.numerator != "0");
            is_shown
                .then(|| Symbol::Value(Value::fraction_or(exact.get(index), value), level(value)))
        });
        picture
    }

    /// The survivals or the means of a [`pb::MapWalksResponse`].
    pub fn every_start(
        background: &'a Background,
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
        let mut picture = Self::new(subject, caption, background, window);
        picture.describe_walk(None, request.edge_rule());
        if !request.targets.is_empty() {
            let named = background.setup.notation.list(request.targets.iter().take(MOST_NAMED));
            let more = if request.targets.len() > MOST_NAMED { " and more" } else { "" };
            picture.subtitles.push(format!("it ends on {named}{more}"));
        }

        // Means often differ by a few percent, so the scale runs from the least to the greatest.
        let shown = move |square: Square| {
            values.get(window.index(square)).filter(|_| !background.is_blocked(square))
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
            Some(Symbol::Value(Value::fraction_or(fraction, value), level))
        });
        picture
    }

    fn describe_walk(&mut self, start: Option<Square>, edge_rule: pb::EdgeRule) {
        let rule = match edge_rule {
            pb::EdgeRule::LegalOnly => "legal moves only",
            _ => "it can fall off",
        };
        let start = start.map_or_else(String::new, |it| {
            format!(", from {}", self.background.setup.notation.show(it))
        });
        self.subtitles = vec![format!("{}{start}; {rule}", self.background.describe())];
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

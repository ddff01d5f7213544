//! `ComputeSurvival` and `StreamLayers`.

use super::response::SizeLimit;
use super::terrain::Terrain;
use super::{Error, Limits, Unary, pb, request};
use crate::board::{Board, Leaper, Square, Window};
use crate::solver::walk::{self, EdgeRule, ExactLayer, Options, Walk};
use crate::solver::{Budget, Lease};

/// On a larger board, the window that is left out follows the walk and not the board.
pub(crate) const WHOLE_BOARD_SQUARES: u64 = 250_000;

/// Room for a layer's step, survival and window.
const HEADER_BYTES: u64 = 96;
/// The work of sending any message, beside its bytes.
const MESSAGE_WORK: u64 = 3_000;
/// How many of a stream's messages can be in memory at once, on their way to the client.
const MESSAGES_IN_FLIGHT: u64 = 4;
/// The work in one slice of a stream.
const SLICE_WORK: u64 = 10_000_000;

fn board_and_start(
    board: Option<&pb::Board>,
    start: Option<&pb::Square>,
    limits: &Limits,
    budget: &Budget,
) -> Result<(Board, Square), Error> {
    let terrain = Terrain::read_without_costs(board, limits, budget)?;
    let start = request::square("start", start, &terrain.board)?;
    Ok((terrain.into_safe_board(Some(start), budget)?, start))
}

fn steps(steps: Option<i64>) -> Result<u64, Error> {
    let steps = steps.ok_or_else(|| {
        Error::invalid("steps", "missing; give the length of the walk, from 0 to 10^18")
    })?;
    Ok(walk::check_steps(request::count("steps", steps)?)?)
}

impl Unary for pb::ComputeSurvivalRequest {
    type Response = pb::ComputeSurvivalResponse;

    fn ways_out(&self) -> Vec<(bool, &'static str)> {
        vec![(self.exact, "ask without exact"), (true, "take fewer steps or use a smaller board")]
    }

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        let (board, start) =
            board_and_start(self.board.as_ref(), self.start.as_ref(), limits, budget)?;
        let leaper = request::leaper(self.leaper.as_ref())?;
        let steps = steps(self.steps)?;
        let (survival, exact) = if self.exact {
            walk::exact_survival(&board, leaper, start, steps, budget)
                .map(|(survival, exact)| (survival, Some(exact.into())))?
        } else {
            (walk::survival(&board, leaper, start, steps, budget)?, None)
        };
        let response = pb::ComputeSurvivalResponse {
            survival: Some(survival.value()),
            log10_survival: Some(survival.log10()),
            exact,
        };
        SizeLimit::new("exact", true, limits).admit(response, budget)
    }
}

/// A stream of layers that was checked and found to fit its budget. It does nothing between calls
/// of [`advance`](Self::advance), so a stalled reader holds no thread.
#[derive(Debug)]
pub(crate) struct Layers {
    /// `None` for an empty stream.
    walk: Option<Walk>,
    schedule: Schedule,
    window: Window,
    budget: Budget,
    ways_out: [(bool, &'static str); 3],
    _messages: Lease,
}

/// What one slice of a stream's work came to.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "nearly every value is a layer")]
pub(crate) enum Progress {
    Layer(pb::StreamLayersResponse),
    Working,
    Done,
}

/// The steps still to be sent: the multiples of `stride` from `from` on, and `last`.
#[derive(Clone, Copy, Debug)]
struct Schedule {
    from: u64,
    last: u64,
    stride: u64,
}

impl Schedule {
    fn next(self) -> Option<u64> {
        (self.from <= self.last).then(|| self.from.next_multiple_of(self.stride).min(self.last))
    }

    fn len(self) -> u64 {
        self.next().map_or(0, |next| (self.last - next).div_ceil(self.stride) + 1)
    }
}

impl Layers {
    pub(crate) fn open(
        message: &pb::StreamLayersRequest,
        limits: &Limits,
        budget: &Budget,
    ) -> Result<Self, Error> {
        Self::admit(message, limits, budget)
            .map_err(|error| error.advising(budget, &ways_out(message)))
    }

    /// Works for about 10 ms, or for one step or one message if that is longer.
    pub(crate) fn advance(&mut self) -> Result<Progress, Error> {
        self.slice().map_err(|error| error.advising(&self.budget, &self.ways_out))
    }

    fn admit(
        message: &pb::StreamLayersRequest,
        limits: &Limits,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let (board, start) =
            board_and_start(message.board.as_ref(), message.start.as_ref(), limits, budget)?;
        let leaper = request::leaper(message.leaper.as_ref())?;
        let schedule = schedule(message)?;
        let options = Options {
            edge_rule: edge_rule(message.edge_rule)?,
            exact: message.exact,
            conditional: message.conditional,
        };
        let window = request::window(message.window.as_ref(), &board)?
            .unwrap_or_else(|| default_window(&board, leaper, start, schedule.last));
        if schedule.len() == 0 {
            return Ok(Self {
                walk: None,
                schedule,
                window,
                budget: budget.clone(),
                ways_out: ways_out(message),
                _messages: budget.lease(0)?,
            });
        }

        let size = SizeLimit::new("window", message.window.is_some(), limits);
        // An exact numerator takes at least three bytes beside its double.
        let least_bytes = window
            .area()
            .saturating_mul(if options.exact { 11 } else { 8 })
            .saturating_add(HEADER_BYTES);
        size.check(least_bytes)?;
        let sending = schedule.len().saturating_mul(MESSAGE_WORK + least_bytes);
        budget.foresee(sending)?;

        let walk = Walk::new(&board, leaper, start, schedule.last, options, budget)?;
        let digits = walk.layer_cost(schedule.last, window).digits;
        size.check(least_bytes.saturating_add(digits))?;
        // Layers cost more as the walk spreads, so the middle one's cost is below the mean.
        let reading = schedule
            .len()
            .saturating_mul(walk.layer_cost(schedule.from.midpoint(schedule.last), window).work);
        budget.foresee(walk.work().saturating_add(reading).saturating_add(sending))?;
        let memory = least_bytes + digits + if options.exact { 56 * window.area() } else { 0 };
        let messages = budget.lease(MESSAGES_IN_FLIGHT.min(schedule.len() + 1) * memory)?;
        Ok(Self {
            walk: Some(walk),
            schedule,
            window,
            budget: budget.clone(),
            ways_out: ways_out(message),
            _messages: messages,
        })
    }

    fn slice(&mut self) -> Result<Progress, Error> {
        let (Some(walk), Some(step)) = (&mut self.walk, self.schedule.next()) else {
            return Ok(Progress::Done);
        };
        let pause = self.budget.spent() + SLICE_WORK;
        while !walk.approach(step)? {
            if self.budget.spent() >= pause {
                return Ok(Progress::Working);
            }
        }
        self.budget.charge(MESSAGE_WORK + 8 * self.window.area())?;
        let layer = walk.layer(step, self.window)?;
        self.schedule.from = step + 1;
        Ok(Progress::Layer(pb::StreamLayersResponse {
            step: Some(step.cast_signed()),
            survival: Some(layer.survival.value()),
            log10_survival: Some(layer.survival.log10()),
            window: Some(self.window.into()),
            probabilities: layer.probabilities,
            target_chance: None,
            exact: layer.exact.map(|ExactLayer { numerators, denominator, survival }| {
                pb::ExactLayer {
                    numerators,
                    denominator,
                    survival: Some(survival.into()),
                    target_chance: None,
                }
            }),
        }))
    }
}

fn ways_out(message: &pb::StreamLayersRequest) -> [(bool, &'static str); 3] {
    let sends_many = message.steps().saturating_sub(message.first_step) > message.stride.max(1);
    [
        (message.exact, "ask without exact"),
        (sends_many, "set a longer stride or a smaller window"),
        (true, "take fewer steps or use a smaller board"),
    ]
}

fn schedule(message: &pb::StreamLayersRequest) -> Result<Schedule, Error> {
    let last = steps(message.steps)?;
    let from = request::count("first_step", message.first_step)?;
    if from > last + 1 {
        return Err(Error::invalid(
            "first_step",
            format!("{from} is past the end of a walk of {last} steps; use 0 to {}", last + 1),
        ));
    }
    Ok(Schedule { from, last, stride: request::count("stride", message.stride)?.max(1) })
}

fn edge_rule(number: i32) -> Result<EdgeRule, Error> {
    match pb::EdgeRule::try_from(number) {
        Ok(pb::EdgeRule::Unspecified | pb::EdgeRule::FallOff) => Ok(EdgeRule::FallOff),
        Ok(pb::EdgeRule::LegalOnly) => Ok(EdgeRule::LegalOnly),
        Err(_) => Err(Error::invalid(
            "edge_rule",
            format!("{number} is no rule; use EDGE_RULE_FALL_OFF or EDGE_RULE_LEGAL_ONLY"),
        )),
    }
}

fn default_window(board: &Board, leaper: Leaper, start: Square, steps: u64) -> Window {
    let in_reach = || board.clip(Window::around(start, leaper.reach(steps)));
    board.bounds().filter(|bounds| bounds.area() <= WHOLE_BOARD_SQUARES).unwrap_or_else(in_reach)
}

impl Unary for pb::AnalyzeWalkRequest {
    type Response = pb::AnalyzeWalkResponse;
    fn ways_out(&self) -> Vec<(bool, &'static str)> {
        vec![]
    }
    fn solve(&self, _: &Limits, _: &Budget) -> Result<Self::Response, Error> {
        Err(Error::Internal)
    }
}

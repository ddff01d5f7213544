//! `StreamLayers`.

use super::Change::{Lower, Omit, Raise, Shrink};
use super::request::Reader;
use super::response::SizeLimit;
use super::walk::{options, steps, whole_board};
use super::{Error, Limits, Remedy, pb, request};
use crate::board::{Board, Leaper, Square, Window};
use crate::solver::walk::Walk;
use crate::solver::{Budget, Lease};

/// Room for a layer's step, survival and window.
const HEADER_BYTES: u64 = 96;
/// The work of sending any message, in addition to its bytes.
const MESSAGE_WORK: u64 = 3_000;
/// How many of a stream's messages can be in memory at once, on their way to the client.
const MESSAGES_IN_FLIGHT: u64 = 4;
/// The work in one slice of a stream.
const SLICE_WORK: u64 = 10_000_000;

/// A stream of layers that was checked and found to fit its budget. It does nothing between calls
/// of [`advance`](Self::advance), so a stalled reader holds no thread.
#[derive(Debug)]
pub(crate) struct Layers {
    /// `None` for an empty stream.
    walk: Option<Walk>,
    schedule: Schedule,
    window: Window,
    budget: Budget,
    has_targets: bool,
    remedies: Vec<Remedy>,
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
            .map_err(|error| error.advising(budget, |_| remedies(message)))
    }

    /// Works for about 10 ms, or for one step or one message if that is longer.
    pub(crate) fn advance(&mut self) -> Result<Progress, Error> {
        self.slice().map_err(|error| error.advising(&self.budget, |_| self.remedies.clone()))
    }

    fn admit(
        message: &pb::StreamLayersRequest,
        limits: &Limits,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let reader = Reader { limits, budget };
        let (board, start) = reader.walk(message.board.as_ref(), message.start.as_ref())?;
        let leaper = request::leaper(message.leaper.as_ref())?;
        let schedule = schedule(message)?;
        let options = options(message.edge_rule, message.exact, message.conditional)?;
        let targets = reader.walk_targets(&message.targets, &board, Some(start))?;
        let (board, has_targets) = (&board, !targets.is_empty());
        let window = request::window(message.window.as_ref(), board)?
            .unwrap_or_else(|| default_window(board, leaper, start, schedule.last));
        let stream = |walk, messages| Self {
            walk,
            schedule,
            window,
            budget: budget.clone(),
            has_targets,
            remedies: remedies(message),
            _messages: messages,
        };
        if schedule.len() == 0 {
            return Ok(stream(None, budget.lease(0)?));
        }

        let size = SizeLimit::by_window(message.window.is_some(), limits);
        // An exact numerator takes at least three bytes in addition to its double.
        let least_bytes = window
            .area()
            .saturating_mul(if options.exact { 11 } else { 8 })
            .saturating_add(HEADER_BYTES + 9 * u64::from(has_targets));
        size.check(least_bytes)?;
        let sending = schedule.len().saturating_mul(MESSAGE_WORK + least_bytes);
        budget.foresee(sending)?;

        let walk =
            Walk::with_targets(board, leaper, start, &targets, schedule.last, options, budget)?;
        let digits = walk.layer_cost(schedule.last, window).digits;
        size.check(least_bytes.saturating_add(digits))?;
        // Layers cost more as the walk spreads, so the middle one's cost is below the mean.
        let reading = schedule
            .len()
            .saturating_mul(walk.layer_cost(schedule.from.midpoint(schedule.last), window).work);
        budget.foresee(walk.work().saturating_add(reading).saturating_add(sending))?;
        let memory = least_bytes + digits + if options.exact { 56 * window.area() } else { 0 };
        let messages = budget.lease(MESSAGES_IN_FLIGHT.min(schedule.len() + 1) * memory)?;
        Ok(stream(Some(walk), messages))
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
            target_chance: self.has_targets.then_some(layer.target_chance),
            exact: layer.exact.map(|exact| pb::ExactLayer {
                numerators: exact.numerators,
                denominator: exact.denominator,
                survival: Some(exact.survival.into()),
                target_chance: self.has_targets.then(|| exact.target_chance.into()),
            }),
        }))
    }
}

fn remedies(message: &pb::StreamLayersRequest) -> Vec<Remedy> {
    let sends_many = message.steps().saturating_sub(message.first_step) > message.stride.max(1);
    Remedy::those([
        (message.exact, Omit.of("exact")),
        (sends_many, Raise.of("stride")),
        (sends_many, Shrink.of("window")),
        (true, Lower.of("steps")),
        (true, Shrink.of("board")),
    ])
}

fn schedule(message: &pb::StreamLayersRequest) -> Result<Schedule, Error> {
    let last = steps(message.steps)?;
    let from = request::count("first_step", message.first_step)?;
    if from > last + 1 {
        let problem = format!("{from} is after the end of a walk of {last} steps; use 0 to {last}");
        return Err(Error::invalid("first_step", problem));
    }
    Ok(Schedule { from, last, stride: request::count("stride", message.stride)?.max(1) })
}

fn default_window(board: &Board, leaper: Leaper, start: Square, steps: u64) -> Window {
    let in_reach = || board.clip(Window::around(start, leaper.reach(steps)));
    whole_board(board).unwrap_or_else(in_reach)
}

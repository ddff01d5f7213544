//! `knight walk`

use std::io::{self, Write};

use super::animation::Animation;
use super::view::{ViewFlags, canvas, vicinity};
use super::walk_flags::{RuleFlags, steps};
use crate::api::{self, WHOLE_BOARD_SQUARES, pb};
use crate::board::{Square, Window};
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::board_flags::BoardFlags;
use crate::cli::output::Output;
use crate::cli::picture::{Background, Picture, Sheet, WalkStyle};
use crate::cli::setup::{Setup, all_numbered, numbered};
use crate::cli::square_arguments::SquareArguments;

/// A board of more squares is cropped to what the walk can reach. JSON keeps the proto's rule.
const WHOLE_IN_PICTURES: u64 = 1_000;

const EXAMPLES: &str = "\
Examples:
  knight walk A1 --size 3 --steps 3 --exact
  knight walk A1 --size 30 --steps 60 --animate
  knight walk A1 --at 20 --targets h8
  knight walk D4 --steps 5000 --stride 1000 --conditional --svg walk.svg

At each step the knight picks one of its moves at random. Each picture shows the probability that \
the knight is on each square. The survival is the probability that the walk has not ended.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(crate) struct Walk {
    #[command(flatten)]
    square: SquareArguments,
    /// The number of steps, up to 1e18
    #[arg(long, value_name = "K", value_parser = steps, allow_negative_numbers = true)]
    #[arg(required_unless_present = "at")]
    steps: Option<i64>,
    /// Show only this step
    #[arg(long, value_name = "K", value_parser = steps, allow_negative_numbers = true)]
    #[arg(conflicts_with_all = ["steps", "first_step", "stride"])]
    at: Option<i64>,
    /// Skip the steps before this one
    #[arg(long, value_name = "K", value_parser = steps, default_value = "0")]
    first_step: i64,
    /// Show only the steps that are multiples of this number, and the last step
    #[arg(long, value_name = "K", value_parser = steps, default_value = "1")]
    stride: i64,
    #[command(flatten)]
    rule: RuleFlags,
    /// Show exact fractions, such as 2/64
    #[arg(long)]
    exact: bool,
    /// Divide each probability by the survival, so that only walks that have not ended count
    #[arg(long)]
    conditional: bool,
    /// Use one logarithmic colour scale for all steps, instead of a scale for each
    #[arg(long, conflicts_with_all = ["json", "csv"])]
    shared_scale: bool,
    /// Print CSV, with a line for each step and square
    #[arg(long, conflicts_with_all = ["json", "animate"])]
    csv: bool,
    /// On a terminal, draw each step over the last; space pauses, and the arrow keys change the
    /// step
    #[arg(long, conflicts_with = "json")]
    animate: bool,
    /// Steps per second for --animate
    #[arg(long, value_name = "N", default_value = "5", requires = "animate")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    fps: u32,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    backend: BackendFlags,
}

impl Walk {
    pub fn run(self, output: &mut Output) -> Result<(), Error> {
        let (first_step, last_step) =
            (self.at.unwrap_or(self.first_step), self.at.or(self.steps).unwrap_or_default());
        let mut sheet = self.sheet(first_step, last_step)?;
        let mut setup = self.board.setup()?;
        setup.sources.extend(self.at.map(|_| ("steps", "--at")));
        let start = setup.start(&self.square)?;
        let targets = self.rule.targets(&mut setup)?;
        let window = window(&self.view, &setup, start, last_step)?;
        let request = pb::StreamLayersRequest {
            board: Some(setup.message.clone()),
            leaper: setup.leaper,
            start: Some(numbered(start)),
            steps: Some(last_step),
            edge_rule: self.rule.edge_rule().into(),
            window: Some(window.into()),
            first_step,
            stride: self.stride,
            exact: self.exact,
            conditional: self.conditional,
            targets: all_numbered(&targets),
        };

        let background = Background::new(&setup, Some(start), &targets);
        let style = WalkStyle {
            start,
            edge_rule: self.rule.edge_rule(),
            is_conditional: self.conditional,
            has_shared_scale: self.shared_scale,
        };
        let backend = self.backend.open()?;
        let screen = output.screen().filter(|_| self.animate && output.has_escapes);
        let mut animation = screen.map(|_| Animation::new(self.fps));
        let mut is_first = true;
        let streamed = backend.layers(&request, |layer| {
            let picture = || Picture::layer(&background, window, style, &layer);
            if let Some(sheet) = &mut sheet {
                sheet.add(&picture());
            }
            if self.view.json {
                output.json(&layer)?;
            } else if self.csv {
                write_csv(&layer, window, &setup, is_first, output)?;
            } else if let Some(animation) = &mut animation {
                animation.show(&picture(), output)?;
            } else {
                write!(output, "{}", if is_first { "" } else { "\n" })?;
                picture().write(output, canvas(output))?;
            }
            is_first = false;
            Ok(output.flush()?)
        });
        match streamed.and_then(|()| animation.map_or(Ok(()), |it| it.finish(output))) {
            Ok(()) | Err(Error::Stopped) => sheet.map_or(Ok(()), Sheet::save),
            Err(error) => Err(setup.explain(error)),
        }
    }

    /// The sheet for `--svg`, unless the walk has more pictures than one can hold.
    fn sheet(&self, first_step: i64, last_step: i64) -> Result<Option<Sheet>, Error> {
        let stride = self.stride.max(1);
        // The multiples of the stride from the first step to before the last, and then the last.
        let multiples_below =
            |step: i64| step.cast_unsigned().div_ceil(stride.cast_unsigned()) as i64;
        let count = (multiples_below(last_step) - multiples_below(first_step)).saturating_add(1);
        match self.view.sheet() {
            Some(_) if count > Sheet::MOST_PICTURES => Err(Error::invalid(
                "--svg",
                format!(
                    "{count} steps are more than the {} that fit in one file; use --stride or --first-step",
                    Sheet::MOST_PICTURES
                ),
            )),
            sheet => Ok(sheet),
        }
    }
}

/// Every request gets a window, since one without is held to 4 MiB a layer.
fn window(view: &ViewFlags, setup: &Setup, start: Square, steps: i64) -> Result<Window, Error> {
    let whole_up_to = if view.json { WHOLE_BOARD_SQUARES } else { WHOLE_IN_PICTURES };
    let whole = setup.board.bounds().filter(|whole| whole.area() <= whole_up_to);
    if let Some(window) = view.window.on(setup)?.or(whole) {
        return Ok(window);
    }
    let reach =
        vicinity(&setup.board, start, api::leaper(setup.leaper.as_ref())?.reach(steps as u64));
    Window::new(reach.first(), reach.rows(), reach.columns()).map_err(|_| {
        Error::Refused(
            "the walk reaches too many squares to show; use --window or fewer steps".into(),
        )
    })
}

fn write_csv(
    layer: &pb::StreamLayersResponse,
    window: Window,
    setup: &Setup,
    is_first: bool,
    output: &mut Output,
) -> io::Result<()> {
    if is_first {
        let exact = if layer.exact.is_some() { ",numerator,denominator" } else { "" };
        writeln!(output, "step,row,column,probability{exact}")?;
    }
    for (index, (square, chance)) in window.squares().zip(&layer.probabilities).enumerate() {
        write!(output, "{},{},{chance:?}", layer.step(), setup.notation.in_numbers().show(square))?;
        if let Some(exact) = &layer.exact
            && let Some(numerator) = exact.numerators.get(index)
        {
            write!(output, ",{numerator},{}", exact.denominator)?;
        }
        writeln!(output)?;
    }
    Ok(())
}

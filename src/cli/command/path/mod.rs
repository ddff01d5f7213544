//! `knight path`: the squares of its arguments, or one instruction on each line of its input.

mod router;

use std::io::{self, IsTerminal, Write};

use super::view::ViewFlags;
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::board_flags::BoardFlags;
use crate::cli::error::warn;
use crate::cli::input::{Lines, PROMPT, Prompt};
use crate::cli::output::Output;
use crate::cli::picture::Sheet;
use router::{Ends, RouteFlags, Router};

const LONGEST_LINE: usize = 1 << 16;

/// Lines that are already waiting share one call, up to about this many routes.
const BATCH: usize = 512;

const EXAMPLES: &str = "\
Examples:
  knight path D4 G7                       D4 F5 G7
  knight path A1 H8 --moves               6
  knight path a1 h8 --blocked b3 --draw
  knight path --infinite -1,-1 1000,1000 --moves
  printf 'd4 g7\\na1-h8\\n' | knight path

With no squares it reads one instruction from each line. A bad line prints \"invalid\", with the \
reason on standard error; the rest go on, and the exit status is 2.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Path {
    /// The start, any waypoints and the target: names such as D4, or row,column from 0
    #[arg(value_name = "SQUARE")]
    squares: Vec<String>,
    #[command(flatten)]
    route: RouteFlags,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    backend: BackendFlags,
}

impl Path {
    pub fn run(self, output: &mut Output) -> Result<(), Error> {
        if self.squares.is_empty() && self.view.svg.is_some() {
            return Err(Error::invalid("--svg", "give the squares as arguments"));
        }
        if self.squares.is_empty() && self.board.read_stdin() {
            return Err(Error::invalid(
                "--grid",
                "it takes standard input, so give the squares as arguments",
            ));
        }
        let mut sheet = self.view.sheet();
        let router = Router::new(self.route, &self.view, self.board.setup()?, self.backend)?;
        if self.squares.is_empty() {
            let session = Session { router, output, prefix: "", outcome: Ok(()) };
            let is_interactive = io::stdin().is_terminal() && session.output.screen().is_some();
            return if is_interactive { session.run_prompt() } else { session.run_pipe() };
        }
        for ends in router.read(&self.squares.join(" "))? {
            let answer = router.find(ends)?;
            router.print(ends, &answer, "", output)?;
            output.flush()?;
            if let Some(sheet) = &mut sheet {
                sheet.add(&router.picture(ends, &answer));
            }
        }
        sheet.map_or(Ok(()), Sheet::save)
    }
}

/// The number of a piped line, and the routes that the line asks for.
type Instruction = (Option<u64>, Result<Vec<Ends>, Error>);

/// A run of instructions, in which one that fails does not stop the rest.
struct Session<'a> {
    router: Router,
    output: &'a mut Output,
    prefix: &'static str,
    outcome: Result<(), Error>,
}

impl Session<'_> {
    fn run_prompt(mut self) -> Result<(), Error> {
        self.prefix = PROMPT;
        let mut prompt = Prompt::open()?;
        writeln!(self.output, "Type two squares, such as D4 G7. Ctrl-D leaves.")?;
        self.output.flush()?;
        while let Some(line) = prompt.read()? {
            self.answer(vec![(None, self.router.read(&line))])?;
        }
        self.outcome
    }

    /// Never waits for input while it owes an answer, so another program can take turns with it.
    fn run_pipe(mut self) -> Result<(), Error> {
        let mut lines = Lines::new(io::stdin(), LONGEST_LINE);
        let (mut waiting, mut route_count) = (Vec::new(), 0);
        while let Some(line) = lines.next() {
            let line = line.map_err(|error| Error::invalid("standard input", error))?;
            if !line.is_blank() {
                let routes =
                    line.text.map_err(Error::Invalid).and_then(|text| self.router.read(&text));
                route_count += routes.as_ref().map_or(1, Vec::len);
                waiting.push((Some(line.number), routes));
            }
            if route_count >= BATCH || !lines.is_ready() {
                self.answer(std::mem::take(&mut waiting))?;
                route_count = 0;
            }
        }
        self.outcome
    }

    fn answer(&mut self, instructions: Vec<Instruction>) -> Result<(), Error> {
        let routes = instructions.iter().flat_map(|(_, routes)| routes.iter().flatten().copied());
        let mut batch = self.router.find_together(&routes.collect::<Vec<_>>())?.into_iter();
        for (number, routes) in instructions {
            let routes = match routes {
                Ok(routes) => routes,
                Err(error) => {
                    self.report_failed_line(number, error)?;
                    continue;
                }
            };
            for ends in routes {
                let answer = match batch.next() {
                    Some(answer) => Ok(answer),
                    None => self
                        .output
                        .flush()
                        .map_err(Error::from)
                        .and_then(|()| self.router.find(ends)),
                };
                match answer {
                    Ok(answer) => self.router.print(ends, &answer, self.prefix, self.output)?,
                    Err(error) => self.report_failed_line(number, error)?,
                }
            }
        }
        Ok(self.output.flush()?)
    }

    /// Holds the place of a missing answer and says why, unless the error would befall every line.
    fn report_failed_line(&mut self, number: Option<u64>, error: Error) -> Result<(), Error> {
        let (word, code) = match error {
            Error::Invalid(_) => ("invalid", tonic::Code::InvalidArgument),
            Error::Refused(_) => ("refused", tonic::Code::ResourceExhausted),
            _ => return Err(error),
        };
        if self.router.prints_json {
            let status = serde_json::json!({ "code": code as i32, "message": error.to_string() });
            writeln!(self.output, "{}{status}", self.prefix)?;
        } else {
            writeln!(self.output, "{}{word}", self.prefix)?;
        }
        self.output.flush()?;
        match number {
            Some(number) => warn(format_args!("line {number}: {error}")),
            None => warn(&error),
        }
        let any_invalid = matches!(error, Error::Invalid(_))
            || matches!(self.outcome, Err(Error::Lines { any_invalid: true }));
        self.outcome = Err(Error::Lines { any_invalid });
        Ok(())
    }
}

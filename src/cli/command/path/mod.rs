//! `knight path`: the squares of its arguments, or one instruction on each line of its input.

mod parts;
mod question;
mod router;

use std::io::{self, IsTerminal, Write};

use super::view::ViewFlags;
use crate::board::Board;
use crate::cli::Error;
use crate::cli::backend::BackendFlags;
use crate::cli::board_flags::TerrainFlags;
use crate::cli::error::warn;
use crate::cli::input::{Answerer, Pattern, Query, Squares, ask_lines};
use crate::cli::output::Output;
use crate::cli::picture::Sheet;
use crate::cli::square_arguments::{self, SquareArguments};
use crate::cli::terminal::{PROMPT, Prompt};
use question::Question;
use router::{RouteFlags, Router};

/// Lines that are already waiting share one call, up to about this many routes.
const BATCH: usize = 512;

const EXAMPLES: &str = "\
Examples:
  knight path D4 G7                       D4 F5 G7
  knight path A1 H8 --moves               6
  knight path a1 h8 --blocked b3 --draw
  knight path h1 f8 --fen 8/8/8/3q4/8/8/8/7N --attacked-by black
  knight path d4 a1 h1 h8 --any-order
  knight path b1 d1 --fen 8/8/8/8/8/2b5/8/1N6 --attacked-by black --capturable black
  knight path --infinite -1,-1 1000,1000 --moves
  printf 'd4 g7\\n0 0 7 7\\n' | knight path
  knight path --moves --scan 'count size start target' < 01.in

With no squares, it reads one query from each line of standard input. For a bad line it prints \
\"invalid\", and the reason on standard error. It still answers the other lines, and then exits with 2.";

const SQUARES_HELP: &str =
    "The start, any squares to visit on the way, and the target: names such as D4, or row,column";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg(square_arguments::ID, |it| it.help(SQUARES_HELP)))]
pub(crate) struct Path {
    #[command(flatten)]
    squares: SquareArguments,
    /// Read standard input as a stream of values, whatever its lines. The words name the values of a
    /// query: start, target, size, rows, columns, and _ to skip one; count may come first. If start or
    /// target is left out, the argument gives it
    #[arg(long, value_name = "WORDS", conflicts_with_all = ["any_order", "svg"])]
    scan: Option<Pattern>,
    #[command(flatten)]
    route: RouteFlags,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    board: TerrainFlags,
    #[command(flatten)]
    backend: BackendFlags,
}

impl Path {
    pub fn run(mut self, output: &mut Output) -> Result<(), Error> {
        let flag_on_stdin = self.board.on_stdin().next();
        let mut sheet = self.view.sheet();
        if self.scan.as_ref().is_some_and(Pattern::has_size) {
            self.board.leave_size_open()?;
        }
        let setup = self.board.setup()?;
        let marked = (setup.start.is_some(), !setup.targets.is_empty());
        let has_grid = !setup.message.grid.is_empty();
        let has_route = self.scan.is_none() && (!self.squares.is_empty() || marked == (true, true));
        let reads_lines = (self.squares.is_empty() || self.scan.is_some())
            && sheet.is_none()
            && flag_on_stdin.is_none();
        if !has_route && !reads_lines {
            return Err(match flag_on_stdin {
                Some(flag) => Error::invalid(
                    flag,
                    "it reads standard input, so give the squares as arguments",
                ),
                None => Error::invalid("--svg", "give the squares as arguments"),
            });
        }
        let router = Router::new(self.route, &self.view, setup, self.backend)?;
        let is_typed = io::stdin().is_terminal();
        if reads_lines && !(has_route && is_typed) {
            let mut session = Session::new(&router, output);
            if let Some(pattern) = self.scan {
                let asked = pattern.ask(io::stdin(), self.squares.read(|_| 1)?, &mut session);
                return session.catch_up().and(asked).and(session.outcome);
            }
            if is_typed && session.output.screen().is_some() {
                return session.run_prompt();
            }
            let fewest = if marked == (false, false) { 2 } else { 1 };
            let asked = ask_lines(io::stdin(), fewest, &mut session);
            // The route that a grid marks is for when the input asks for no other.
            if session.catch_up().and(asked)? > 0 || !has_grid {
                return session.outcome;
            }
            if !has_route {
                let missing = match marked {
                    (true, _) => "a start but no target",
                    (_, true) => "a target but no start",
                    _ => "no start and no target",
                };
                let problem = format!(
                    "it marks {missing}; give squares as arguments, or name their marks with --marks"
                );
                return Err(Error::invalid("--grid", problem));
            }
        }
        for question in router.read(&self.squares.read(|_| 2)?, None)? {
            let answer = router.find(&question)?;
            router.print(&question, &answer, "", output)?;
            output.flush()?;
            if let Some(sheet) = &mut sheet {
                router.with_picture(&question, &answer, |picture| {
                    sheet.add(picture);
                    Ok(())
                })?;
            }
        }
        sheet.map_or(Ok(()), Sheet::save)
    }
}

/// The number of a piped line, and the routes that the line asks for.
type Instruction = (Option<u64>, Result<Vec<Question>, Error>);

/// A run of instructions, in which one that fails does not stop the rest.
struct Session<'a> {
    router: &'a Router,
    output: &'a mut Output,
    prefix: &'static str,
    waiting: Vec<Instruction>,
    waiting_routes: usize,
    outcome: Result<(), Error>,
}

/// All that was read is answered before more is waited for, so another program can take turns.
impl Answerer for Session<'_> {
    fn ask(&mut self, Query { line, squares, board }: Query) -> Result<(), Error> {
        let routes = self.read(squares, board);
        self.waiting_routes += routes.as_ref().map_or(1, Vec::len);
        self.waiting.push((Some(line), routes));
        if self.waiting_routes < BATCH { Ok(()) } else { self.catch_up() }
    }

    fn catch_up(&mut self) -> Result<(), Error> {
        self.waiting_routes = 0;
        let waiting = std::mem::take(&mut self.waiting);
        self.answer(waiting)
    }
}

impl<'a> Session<'a> {
    fn new(router: &'a Router, output: &'a mut Output) -> Self {
        Self { router, output, prefix: "", waiting: Vec::new(), waiting_routes: 0, outcome: Ok(()) }
    }

    fn run_prompt(mut self) -> Result<(), Error> {
        self.prefix = PROMPT;
        let mut prompt = Prompt::open()?;
        writeln!(self.output, "Type two squares, such as D4 G7. Ctrl-D quits.")?;
        self.output.flush()?;
        while let Some(line) = prompt.read()? {
            self.answer(vec![(None, self.read(line.parse(), None))])?;
        }
        self.outcome
    }

    fn read(
        &self,
        squares: Result<Squares, String>,
        board: Option<Board>,
    ) -> Result<Vec<Question>, Error> {
        match squares.map_err(Error::Invalid)? {
            // Only the arguments may leave the whole route to the grid.
            squares if squares.len() == 0 => Err(question::missing_squares()),
            squares => self.router.read(&squares, board),
        }
    }

    fn answer(&mut self, instructions: Vec<Instruction>) -> Result<(), Error> {
        let questions = instructions.iter().flat_map(|(_, routes)| routes.iter().flatten());
        let ends: Vec<_> = questions.filter_map(Question::plain_ends).collect();
        let mut batch = self.router.find_together(&ends)?.into_iter();
        for (number, routes) in instructions {
            let routes = match routes {
                Ok(routes) => routes,
                Err(error) => {
                    self.report_failed_line(number, error)?;
                    continue;
                }
            };
            for question in routes {
                let answer = match question.plain_ends().and_then(|_| batch.next()) {
                    Some(answer) => Ok(answer),
                    None => self
                        .output
                        .flush()
                        .map_err(Error::from)
                        .and_then(|()| self.router.find(&question)),
                };
                match answer {
                    Ok(answer) => {
                        self.router.print(&question, &answer, self.prefix, self.output)?;
                    }
                    Err(error) => self.report_failed_line(number, error)?,
                }
            }
        }
        Ok(self.output.flush()?)
    }

    /// Holds the place of a missing answer and says why, unless the error would affect every line.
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

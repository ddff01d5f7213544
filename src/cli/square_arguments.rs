//! The squares that a command takes as bare arguments, and where they stand among its flags.

use clap::{Arg, ArgAction, ArgMatches};

use super::Error;
use super::input::Squares;
use crate::board::excerpt;

/// The name of the argument, by which a command can give it another help text.
pub(super) const ID: &str = "squares";

/// The flags that take a list of squares.
const LISTS: [&str; 3] = ["blocked", "cleared", "targets"];

/// A command must hold this before its flags, whose places clap forgets as it reads them.
pub(super) struct SquareArguments {
    words: Vec<String>,
    /// Each word that comes right after the value of one of the [`LISTS`], and that flag.
    after_lists: Vec<(usize, &'static str)>,
}

impl SquareArguments {
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Reads the squares. One that follows a list may have been meant for the list, so it is refused
    /// if the command has `enough` squares before that flag.
    pub fn read(&self, enough: impl Fn(&str) -> usize) -> Result<Squares, Error> {
        for &(index, flag) in &self.after_lists {
            if self.words[..index]
                .join(" ")
                .parse()
                .is_ok_and(|before: Squares| before.len() >= enough(flag))
            {
                return Err(Error::Invalid(format!(
                    "{:?} could belong to --{flag} or to the command; separate the squares of \
                     --{flag} with commas, or put this square before the flag",
                    excerpt(self.words[index].trim())
                )));
            }
        }
        let has_side_to_move = self.words.iter().any(|word| word == "w" || word == "b");
        let advice = if has_side_to_move { ", and put quotes around a FEN" } else { "" };
        self.words.join(" ").parse().map_err(|problem: String| Error::Invalid(problem + advice))
    }
}

impl clap::Args for SquareArguments {
    fn augment_args(command: clap::Command) -> clap::Command {
        let squares = Arg::new(ID).value_name("SQUARE").action(ArgAction::Append);
        command.arg(
            squares
                .allow_negative_numbers(true)
                .help("The start: a name such as D4, or row,column"),
        )
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for SquareArguments {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let places: Vec<_> = matches.indices_of(ID).into_iter().flatten().collect();
        let mut after_lists = Vec::new();
        for flag in LISTS.into_iter().filter(|flag| matches.ids().any(|id| id == flag)) {
            let values = matches.indices_of(flag).into_iter().flatten();
            let followers = values.filter_map(|value| places.binary_search(&(value + 1)).ok());
            after_lists.extend(followers.map(|index| (index, flag)));
        }
        Ok(Self {
            words: matches.get_many(ID).into_iter().flatten().cloned().collect(),
            after_lists,
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|arguments| *self = arguments)
    }
}

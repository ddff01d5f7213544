//! Reads the arguments of the process, and shapes the help.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::builder::Styles;
use clap::{Arg, ArgAction, Parser};

use super::error::escape;

/// The examples come before the flags.
const TEMPLATE: &str = "{about}\n\n{usage-heading} {usage}{after-help}\n\n{all-args}";

/// Gives the exit status instead, once it has printed the help or what is wrong.
pub(super) fn parse<P: Parser>() -> Result<P, ExitCode> {
    let arguments: Vec<_> = std::env::args_os().map(shield_negative_square).collect();
    let parse = |command: clap::Command| {
        P::from_arg_matches_mut(&mut command.try_get_matches_from(&arguments)?)
    };
    let error = match parse(command::<P>()) {
        Ok(parsed) => return Ok(parsed),
        Err(help) if !help.use_stderr() => help.exit(),
        // clap quotes a value as it is. Without its styles, every escape code is the user's.
        Err(error) => parse(command::<P>().styles(Styles::plain())).err().unwrap_or(error),
    };
    let text: Vec<_> = error.render().ansi().to_string().split('\n').map(escape).collect();
    let _ = io::stderr().write_all(text.join("\n").as_bytes());
    Err(ExitCode::from(2))
}

pub(super) fn command<P: Parser>() -> clap::Command {
    P::command().help_template(TEMPLATE).mut_subcommands(shape_help)
}

/// Makes `--help` the summary, which only names the flags that few need. `knight help` has them in full.
fn shape_help(command: clap::Command) -> clap::Command {
    let rare =
        command.get_arguments().filter(|flag| flag.is_hide_short_help_set() && !flag.is_hide_set());
    let rare: Vec<_> = rare.filter_map(|flag| Some(format!("--{}", flag.get_long()?))).collect();
    let name = command.get_name();
    let footer = match rare.chunks(6).map(|line| line.join(" ")).collect::<Vec<_>>().join("\n  ") {
        names if names.is_empty() => names,
        names => format!("\n\nMore options, which `knight help {name}` explains:\n  {names}"),
    };
    let help = Arg::new("help").short('h').long("help").action(ArgAction::HelpShort);
    command
        .help_template(format!("{TEMPLATE}{footer}"))
        .disable_help_flag(true)
        .mut_args(hide_unprintable_value)
        .arg(help.help("Print help").help_heading(None::<&str>))
}

/// The help shows the value of each variable, unless that could drive the terminal.
fn hide_unprintable_value(flag: Arg) -> Arg {
    let value = flag.get_env().and_then(std::env::var_os).unwrap_or_default();
    let value = value.to_string_lossy();
    if escape(&value) == value { flag } else { flag.hide_env_values(true) }
}

/// Puts a space before a square such as `-1,2`, which clap would take for a flag. Its own
/// `allow_hyphen_values` would make squares of all the flags that follow.
fn shield_negative_square(argument: OsString) -> OsString {
    match argument.to_str() {
        Some(text)
            if matches!(text.as_bytes(), [b'-', b'0'..=b'9', ..]) && text.contains([',', ' ']) =>
        {
            format!(" {text}").into()
        }
        _ => argument,
    }
}

//! Commands whose piped output and exit status are released, and so must never change.
//!
//! `tests/data/released-commands.txt` is a transcript of the released binary. Add to it at each
//! release, and change nothing in it that `CHANGELOG.md` does not list.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::process::BINARY;

#[test]
fn released_commands_print_what_they_did() {
    let transcript = format!("\n{}", include_str!("../data/released-commands.txt"));
    let path = format!("{}:/usr/bin:/bin", Path::new(BINARY).parent().unwrap().display());
    let entries: Vec<_> = transcript.split("\n$ ").skip(1).collect();
    assert!(entries.len() >= 170, "only {} commands were found", entries.len());
    for entry in entries {
        let (command, expected) = entry.split_once('\n').unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", command]).env_clear().env("PATH", &path).stdin(Stdio::null());
        let output = shell.output().unwrap();
        let (printed, code) =
            (String::from_utf8_lossy(&output.stdout), output.status.code().unwrap());
        assert_eq!(format!("{printed}[exit {code}]"), expected.trim_end(), "{command}");
    }
}

//! The prompt, colour, animation and progress, on a pseudo-terminal.

use std::os::unix::process::ExitStatusExt;

use crate::pty::Terminal;

const NO_COLOR: &[(&str, &str)] = &[("NO_COLOR", "1")];

/// The line editor asks for bracketed paste once it has the terminal and will see each key.
const EDITING: &str = "\x1b[?2004h";

fn screen(arguments: &str, environment: &[(&str, &str)]) -> String {
    let (status, text) = Terminal::start(arguments, environment).finish();
    assert!(status.success(), "{text}");
    text
}

#[test]
fn the_prompt_edits_lines_and_remembers_them() {
    let state = tempfile::tempdir().unwrap();
    let environment = [("XDG_STATE_HOME", state.path().to_str().unwrap())];
    let ask = |terminal: &mut Terminal, keys, answer| {
        terminal.expect(EDITING);
        terminal.expect("🐴 ");
        terminal.press(keys);
        terminal.expect(answer);
    };

    let mut first = Terminal::start("path", &environment);
    ask(&mut first, "d4 g7\r", "🐴 D4 F5 G7\r\n");
    ask(&mut first, "d4 z9\r", "🐴 invalid\r\nknight: Z9 is off");
    // Ctrl-A goes to the start of the line.
    ask(&mut first, "1 b3\x01a\r", "🐴 A1 B3\r\n");
    ask(&mut first, "\x04", "\n");
    assert_eq!(first.finish().0.code(), Some(2));

    let mut second = Terminal::start("path --moves", &environment);
    ask(&mut second, "\x1b[A\x1b[A\x1b[A\r", "🐴 2\r\n");
    ask(&mut second, "quit\r", "\n");
    assert!(second.finish().0.success());
}

#[test]
fn duel_asks_for_its_size() {
    let mut terminal = Terminal::start("duel", &[]);
    terminal.expect("Board size: ");
    terminal.press("2\r");
    assert_eq!(terminal.finish().1, "2\nWB\nBW\n");
}

#[test]
fn pictures_are_coloured_unless_that_is_declined() {
    for arguments in ["path D4 G7 --draw", "map D4", "walk D4 --steps 2 --animate --fps 1000"] {
        assert!(screen(arguments, &[]).contains("\x1b[48;5;"), "{arguments}");
        let plain = screen(arguments, NO_COLOR);
        assert!(!plain.contains('\x1b') && plain.contains(" H\n"), "{plain}");
    }
}

#[test]
fn pictures_of_wide_boards_fit_the_terminal() {
    for (arguments, sign) in [
        ("map A1 --size 3x60", " BH\n"),
        ("map A1 --size 200", "each cell is 6x6 squares"),
        ("walk A1 --size 30 --steps 9 --first-step 9", "\nchance 0 ░░▒▒▓▓██ 0.0"),
        ("walk A1 --at 12 --exact", "the denominator is 68719476736"),
        ("path B1 C3 --fen startpos --draw", "♜    ♞    ♝    ♛    ♚"),
        ("duel 3x50 --draw", " AX\n"),
    ] {
        let text = screen(arguments, NO_COLOR);
        assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
        assert!(text.contains(sign), "{text}");
    }
}

#[test]
fn an_animation_goes_back_over_exactly_the_last_frame() {
    let text = screen("walk A1 --size 60 --steps 3 --animate --fps 1000", &[]);
    let frames: Vec<_> = text.split("F\x1b[J").collect();
    // After the last frame, only the line about the keys is erased.
    assert_eq!(frames.len(), 5);
    for frame in &frames[..3] {
        let (picture, lines_up) = frame.rsplit_once("\x1b[").unwrap();
        assert_eq!(picture.lines().count().to_string(), lines_up);
        assert!(picture.lines().count() < 24);
    }
}

#[test]
fn long_numerators_keep_a_chessboard_in_one_piece() {
    let text = screen("walk A1 --at 20 --exact", NO_COLOR);
    let lines: Vec<_> = text.lines().collect();
    assert!(lines.iter().all(|line| line.len() <= 80), "{text}");
    let files =
        lines.iter().position(|line| line.split_whitespace().eq("A B C D E F G H".split(' ')));
    let in_a1 = |line: &&str| line[2..11].trim().to_owned();
    let digits: String = lines[files.expect(&text) - 2..][..2].iter().map(in_a1).collect();
    let table = crate::process::run("walk A1 --at 20 --exact --csv").answer();
    assert_eq!(table.lines().nth(1).unwrap().split(',').nth(4), Some(&*digits));
}

#[test]
fn an_animation_pauses_steps_and_quits() {
    let mut terminal = Terminal::start("walk A1 --steps 1000 --animate --fps 1", &[]);
    terminal.expect("space pauses");
    for (keys, shown) in [
        (" ", "paused"),
        ("\x1b[C\x1b[C\x1b[C", "step 3:"),
        ("\x1b[D", "step 2:"),
        (" ", "step 3:"),
    ] {
        terminal.press(keys);
        terminal.expect(shown);
    }
    terminal.press("q");
    assert!(terminal.finish().0.success());
}

#[test]
fn ctrl_c_stops_an_animation_and_leaves_the_terminal_as_it_was() {
    let mut terminal = Terminal::start("walk A1 --steps 1000 --animate", &[]);
    terminal.expect("space pauses");
    assert!(!terminal.echoes());
    terminal.press("\x03");
    assert_eq!(terminal.wait().signal(), Some(2));
    assert!(terminal.echoes());
}

#[test]
fn long_work_shows_progress_and_stops_at_ctrl_c() {
    for arguments in [
        "survival A1 --size 30 --steps 300000 --exact",
        "walk A1 --size 400 --steps 1e8 --first-step 1e8",
    ] {
        let mut terminal = Terminal::start(&format!("{arguments} --max-work {}", u64::MAX), &[]);
        terminal.expect("working ");
        terminal.press("\x03");
        assert_eq!(terminal.finish().0.signal(), Some(2), "{arguments}");
    }
}

//! Clean files, wrapped at random in titles, empty rows and extra columns, give the same answers.

use fastrand::Rng;

use crate::process::{feed, knight};

type Rows = Vec<Vec<String>>;

const TITLES: [&str; 5] =
    ["Week 3", "# Drills for March", "Knight practice", "Sheet1", "Exported: 2031-05-06"];

fn cells<T: ToString>(values: impl IntoIterator<Item = T>) -> Vec<String> {
    values.into_iter().map(|value| value.to_string()).collect()
}

fn plain(rows: &Rows) -> String {
    rows.iter().map(|row| row.join(",") + "\n").collect()
}

/// Saves rows under one or two titles, as a spreadsheet or a Markdown table.
fn wrapped(rows: &Rows, random: &mut Rng) -> String {
    let gap = random.choice([",", ";", "\t", " | "]).unwrap();
    let mut lines = cells((0..random.usize(1..3)).map(|_| random.choice(TITLES).unwrap()));
    for (index, row) in rows.iter().enumerate() {
        if random.u8(..4) == 0 {
            let is_saved = gap != " | " && random.bool();
            lines.push(if is_saved { gap.repeat(row.len() - 1) } else { String::new() });
        }
        lines.push(if gap == " | " { format!("| {} |", row.join(gap)) } else { row.join(gap) });
        if gap == " | " && index == 0 {
            lines.push("|:--".repeat(row.len()) + "|");
        }
    }
    lines.join(random.choice(["\n", "\r\n"]).unwrap())
}

#[test]
fn wrapped_queries_give_the_same_answers() {
    let mut random = Rng::with_seed(1);
    for _ in 0..40 {
        let mut rows = vec![];
        if random.bool() {
            rows.push(cells(["x1", "x2", "y1", "y2"]));
            rows.extend((0..4).map(|_| cells((0..4).map(|_| random.u8(..8)))));
        } else {
            let mut square = || format!("{}{}", random.char('a'..='h'), random.u8(1..=8));
            rows.push(cells(["Target", "Start"]));
            rows.extend((0..4).map(|_| vec![square(), square()]));
        }
        let expected = feed(&mut knight("path"), plain(&rows)).remarked("a header");
        assert_eq!(expected.lines().count(), 4);
        for (name, value) in [("notes", "see b3"), ("date", "2031-05-06"), ("No.", "7")] {
            if random.bool() {
                let at = random.usize(..=rows[0].len());
                rows[0].insert(at, name.into());
                for row in &mut rows[1..] {
                    row.insert(at, if random.bool() { value.into() } else { String::new() });
                }
            }
        }
        let text = wrapped(&rows, &mut random);
        assert_eq!(feed(&mut knight("path"), &text).remarked("as a title"), expected, "{text}");
    }
}

#[test]
fn wrapped_tables_give_the_same_answers_and_their_size() {
    let mut random = Rng::with_seed(2);
    for (command, marks) in [
        ("map a1 --grid -", [".", ".", "#"]),
        ("map a1 --grid -", ["0", "0", "1"]),
        ("map a1 --costs -", ["5", "8", "12"]),
        ("score", ["W", "B", "#"]),
    ] {
        for _ in 0..15 {
            let (height, width) = (random.usize(3..7), random.usize(3..7));
            let mut row = || cells((0..width).map(|_| random.choice(marks).unwrap()));
            let mut rows: Rows = (0..height).map(|_| row()).collect();
            rows[0][0] = marks[0].into();
            let expected = feed(&mut knight(command), plain(&rows)).answer();
            for at in [width, 0].into_iter().filter(|_| random.bool()) {
                for row in &mut rows {
                    row.insert(at, String::new());
                }
            }
            let text = wrapped(&rows, &mut random);
            let outcome = feed(&mut knight(command), &text);
            let has_size = outcome.stderr.contains(&format!("the board is {height}x{width}"));
            assert!(has_size && outcome.stdout == expected, "{text}\n{outcome:?}");
        }
    }
}

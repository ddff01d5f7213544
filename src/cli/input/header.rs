//! A header above queries, whose names choose the columns.

use super::records::{Layout, is_separator};
use super::squares::Squares;
use crate::board::excerpt;

/// Words in the names of the columns for the start, and for the target.
const STARTS: [&str; 7] = ["start", "from", "source", "src", "origin", "begin", "knight"];
const TARGETS: [&str; 8] = ["target", "to", "destination", "dest", "dst", "end", "goal", "finish"];

/// The names of the columns that do not change a query, and so can be left out.
const IGNORED: [&str; 10] =
    ["", "id", "index", "case", "name", "moves", "steps", "distance", "answer", "expected"];

pub(super) struct Header {
    layout: Layout,
    width: usize,
    /// The start and the target, or the row and the column of each.
    columns: Vec<usize>,
    /// Their names.
    pub meaning: String,
}

/// The end of a route that a column's name stands for.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum End {
    Start,
    Unknown,
    Target,
}

impl Header {
    /// Gives `None` for a line that does not name a start and a target, or that holds a value.
    pub fn read(text: &str) -> Option<Result<Self, String>> {
        let layout = Layout::of_header(text);
        let names: Vec<_> = layout.cells(text.trim_end_matches(is_separator)).collect();
        let used = (0..names.len()).filter(|&at| !IGNORED.contains(&&*names[at].to_lowercase()));
        let digits = |at: usize| names[at].matches(char::is_numeric).count();
        let is_name = |&at: &usize| !names[at].contains([':', '=']) && digits(at) <= 1;
        let (mut columns, mut others): (Vec<_>, Vec<_>) =
            used.clone().partition(|at| is_name(at) && axis(names[*at]).is_some());
        let order = |&at: &usize| (end(names[at]), names[at].matches(char::is_numeric).next());
        if let [first, _, _, _] = columns[..] {
            // Of x and y, the one that comes first is the row.
            let row = axis(names[first]).filter(|&axis| axis != 'c');
            let is_column = |&at: &usize| {
                row.map_or(axis(names[at]) == Some('c'), |row| axis(names[at]) != Some(row))
            };
            columns.sort_by_key(|at| (is_column(at), order(at)));
            let [a, b, c, d] = [0, 1, 2, 3].map(|at| axis(names[columns[at]]));
            (a == b && c == d && a != c).then(|| columns.swap(1, 2))?;
            if matches!(row, Some('y' | 'j')) && !columns.is_sorted() {
                let advice = "name the columns r1,c1,r2,c2 to say which";
                return Some(Err(format!("either coordinate could be the row; {advice}")));
            }
        } else {
            (columns, others) = used.partition(|&at| {
                digits(at) == 0 && axis(names[at]).is_none() && end(names[at]) != End::Unknown
            });
            (columns.len() == 2).then(|| columns.sort_by_key(order))?;
        }
        if let Some(&other) = others.first() {
            return others.iter().all(|&at| digits(at) == 0).then(|| {
                Err(format!(
                    "the column {:?} may change the queries; remove it, or remove the header and \
                     name each value with --scan",
                    excerpt(names[other])
                ))
            });
        }
        let chosen: Vec<_> = columns.iter().map(|&at| excerpt(names[at])).collect();
        let (start, target) = chosen.split_at(chosen.len() / 2);
        let form = if start.len() == 2 { ", as row,column" } else { "" };
        let meaning = format!("from {:?} to {:?}{form}", start.join(","), target.join(","));
        Some(Ok(Self { layout, width: names.len(), columns, meaning }))
    }

    /// The start and the target that a row gives.
    pub fn squares(&self, text: &str) -> Result<Squares, String> {
        let mut cells: Vec<_> = self.layout.cells(text).collect();
        while cells.len() > self.width && cells.pop_if(|cell| cell.is_empty()).is_some() {}
        if cells.len() != self.width {
            let (count, width) = (cells.len(), self.width);
            return Err(format!(
                "this row has {count} cells but the header has {width}; use the header's delimiter, \
                 and put quotes around a square that has one"
            ));
        }
        let mut squares = Squares::default();
        for columns in self.columns.chunks(self.columns.len() / 2) {
            let text = columns.iter().map(|&at| cells[at]).collect::<Vec<_>>().join(" ");
            match text.parse::<Squares>()? {
                square if square.len() == 1 && (columns.len() == 1 || square.is_bare) => {
                    squares.append(&square);
                }
                _ => return Err(format!("{:?} is not one square", excerpt(&text))),
            }
        }
        Ok(squares)
    }
}

/// Whether a line has cells that name a row and a column, as in `row,column,cost`.
pub(super) fn names_coordinates(text: &str) -> bool {
    let cells = || Layout::of_header(text).cells(text);
    let has =
        |names: &[&str]| cells().any(|it| names.iter().any(|name| it.eq_ignore_ascii_case(name)));
    has(&["row", "rank", "r", "x", "i"]) && has(&["column", "col", "file", "c", "y", "j"])
}

/// The words of a name such as `start_row` or `startRow`, in small letters.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for mark in name.chars() {
        if mark.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if mark.is_alphabetic() { mark } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// The end that a column is for: `Target` for `goal`, `endrow` or `tx`.
fn end(name: &str) -> End {
    let words = words(name);
    let has = |ends: &[&str], initials: &str| {
        words.iter().any(|word| {
            let mut rests = ends.iter().filter_map(|end| word.strip_prefix(end));
            rests.any(|rest| rest.is_empty() || axis(rest).is_some())
                || word.len() == 2
                    && axis(word).is_some()
                    && word.contains(|it| initials.contains(it))
        })
    };
    if has(&STARTS, "sk") {
        End::Start
    } else if has(&TARGETS, "tdeg") {
        End::Target
    } else {
        End::Unknown
    }
}

/// The letter of the coordinate that a column holds: `x` for `x1`, `sx` or `start_x`.
fn axis(name: &str) -> Option<char> {
    let letter = |word: &String| {
        let word =
            STARTS.iter().chain(&TARGETS).find_map(|end| word.strip_prefix(end)).unwrap_or(word);
        match word {
            "row" | "rank" => Some('r'),
            "col" | "column" | "file" => Some('c'),
            _ if word.len() <= 2 => word.chars().find(|&mark| "xyrcij".contains(mark)),
            _ => None,
        }
    };
    words(name).iter().find_map(letter)
}

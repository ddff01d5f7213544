//! A header above queries, whose names choose the columns.

use super::records::{Layout, cells, delimiter, has_word, is_separator};
use super::squares::Squares;
use crate::board::excerpt;

// A known name is a word for an end and a word for a part of it, in either order.
const STARTS: &str = "start from source src origin begin knight";
const TARGETS: &str = "target to destination dest dst end goal finish";
/// Of two ends, the one that is listed first is the start.
const ENDS: [&str; 7] = [STARTS, "", "0", "1", "2", "3", TARGETS];
const LAST: usize = ENDS.len() - 1;
/// The first letter stands for the part. A whole square needs no word.
const PARTS: [&str; 7] =
    ["square sq position pos ", "row rank r", "column col file c", "x", "y", "i", "j"];
/// Short names, whose first letter stands for an end.
const SHORT: [(&str, &str); 2] = [("src", "sx sy sr sc"), ("to", "tx ty tr tc ex ey er ec gx gy")];

/// A column with one of these words would change the question, so it cannot be skipped.
const SETTINGS: &str = "board n m nrows ncols rows columns cols width height infinite grid marks \
    position block blocks blocked obstacle obstacles wall walls cleared costs attacked capturable capture \
    leaper leapers piece pieces origin via";

pub(super) struct Header {
    layout: Layout,
    names: Vec<String>,
    /// How many columns with no name follow them.
    unnamed: usize,
    /// The start and the target, or the row and the column of each.
    columns: Vec<usize>,
}

impl Header {
    /// Gives `None` for a line that does not name one start and one target, or that holds values.
    pub fn read(text: &str) -> Option<Result<Self, String>> {
        let short = text.trim_end_matches(|mark| is_separator(mark) || mark == '|');
        let mark = short.contains('|').then_some('|').or(delimiter(short));
        let layout = mark.map_or(Layout::Spaced, Layout::Sheet);
        let names = columns_of(short, layout);
        let unnamed = columns_of(text, layout).len() - names.len();
        let known = names.iter().zip(0..).filter_map(|(name, at)| Some((meaning(name)?, at)));
        let (squares, numbers): (Vec<_>, Vec<_>) = known.partition(|((_, part), _)| *part == 's');
        let mut known = if squares.len() < 2 { numbers } else { squares };
        let has_spare = known.len() > 4;
        known.retain(|&((end, _), _)| !(has_spare && ENDS[end].is_empty()));
        // Of x and y, the one that comes first is the row.
        let row = known.first().map(|&((_, part), _)| if part == 'c' { 'r' } else { part })?;
        known.sort_by_key(|&((end, _), _)| end);
        known.chunks_mut(2).for_each(|pair| pair.sort_by_key(|&((_, part), _)| part != row));
        let ((ends, parts), columns): ((Vec<_>, String), Vec<_>) = known.into_iter().unzip();
        let is_route = matches!(ends[..], [0, LAST] | [0..LAST, _, 1..=LAST, _])
            && (parts == "ss" || ends.chunks(2).all(|pair| pair[0] == pair[1]))
            && lists("ss rcrc xyxy yxyx ijij jiji", &parts);
        let mut others = (0..names.len()).filter(|at| !columns.contains(at)).map(|at| names[at]);
        let is_value = |it: &str| it.contains(char::is_numeric) && !has_word(it, |_| false);
        if !is_route || others.clone().filter(|it| is_value(it)).count() > 1 {
            return None;
        }
        Some(if let Some(name) = others.find(|name| is_setting(name)) {
            Err(format!(
                "the column {:?} may change the queries; remove it, or remove the header and name \
                 each value with --scan",
                excerpt(name)
            ))
        } else if "yj".contains(row) && !columns.is_sorted() {
            Err("either coordinate could be the row; name the columns r1,c1,r2,c2".into())
        } else {
            Ok(Self { layout, names: names.into_iter().map(excerpt).collect(), unnamed, columns })
        })
    }

    /// Says which columns are used, and which are skipped.
    pub fn describe(&self) -> String {
        let chosen: Vec<_> = self.columns.iter().map(|&at| &*self.names[at]).collect();
        let (start, target) = chosen.split_at(chosen.len() / 2);
        let form = if start.len() == 2 { ", as row,column" } else { "" };
        let mut others = self.names.clone();
        others.retain(|name| !name.is_empty() && !chosen.contains(&&**name));
        let rest = if others.is_empty() { "" } else { &format!("; skipped columns {others:?}") };
        format!("each query goes from {:?} to {:?}{form}{rest}", start.join(","), target.join(","))
    }

    /// The start and the target that a row gives, or none if it has only other cells.
    pub fn squares(&self, text: &str) -> Result<Squares, String> {
        let (mut cells, width) = (columns_of(text, self.layout), self.names.len());
        while cells.len() > width && cells.pop_if(|cell| cell.is_empty()).is_some() {}
        if self.columns.iter().all(|&at| cells.get(at) == Some(&"")) {
            return Ok(Squares::default());
        }
        // A last remark may be missing or hold the delimiter. Among numbers, that would hide a shift.
        let is_open = self.columns.len() == 2 && !self.columns.contains(&(width - 1));
        if !(width..=width + self.unnamed).contains(&cells.len()) && !is_open {
            return Err(format!(
                "this row has {} cells but the header has {width}; use the header's delimiter, and \
                 put quotes around a cell that has one",
                cells.len()
            ));
        }
        let cell = |&at: &usize| {
            let cell = cells.get(at).copied().filter(|cell| !cell.is_empty());
            cell.ok_or_else(|| format!("the cell under {:?} is empty", self.names[at]))
        };
        let mut squares = Squares::default();
        for columns in self.columns.chunks(self.columns.len() / 2) {
            let text = columns.iter().map(cell).collect::<Result<Vec<_>, _>>()?.join(" ");
            let square = text.parse::<Squares>()?;
            if square.len() != 1 || columns.len() == 2 && !square.is_bare {
                return Err(format!("{:?} is not one square", excerpt(&text)));
            }
            squares.append(&square);
        }
        Ok(squares)
    }
}

/// Between spaces, a sign such as `#` or `->` is no cell.
fn columns_of(text: &str, layout: Layout) -> Vec<&str> {
    let is_cell = |it: &&str| layout != Layout::Spaced || it.contains(char::is_alphanumeric);
    layout.cells(text).filter(is_cell).collect()
}

/// Whether a line that is no known header begins with a name of the target, or ends with one of the start.
pub(super) fn puts_target_first(text: &str) -> bool {
    let words = columns_of(text, Layout::Spaced);
    let end = |word: Option<&&str>| word.and_then(|it| meaning(it)).map(|(end, _)| end);
    end(words.first()) == Some(LAST) || words.len() > 1 && end(words.last()) == Some(0)
}

/// Whether a line has cells that name a row and a column, as in `row,column,cost`.
pub(super) fn names_coordinates(text: &str) -> bool {
    let meanings = || cells(text).filter_map(meaning).filter(|&(end, _)| ENDS[end].is_empty());
    let has = |parts: &str| meanings().any(|(_, part)| parts.contains(part));
    has("rxi") && has("cyj")
}

/// The place in [`ENDS`] of a known name, and the letter of its part. Case and spacing do not count.
fn meaning(name: &str) -> Option<(usize, char)> {
    let is_spacing = |mark: char| !mark.is_alphanumeric() && !":=".contains(mark);
    let name = name.to_lowercase().replace(is_spacing, "");
    let short = SHORT.iter().find(|(_, names)| lists(names, &name));
    let name = short.map(|(end, _)| format!("{end}{}", &name[1..])).unwrap_or(name);
    ENDS.iter().enumerate().find_map(|(end, words)| {
        let rests = words.split(' ').flat_map(|it| [name.strip_prefix(it), name.strip_suffix(it)]);
        let part = rests.flatten().find_map(|rest| PARTS.iter().find(|it| lists(it, rest)))?;
        Some((end, part.chars().next()?)).filter(|it| matches!(it, (0 | LAST, _)) || it.1 != 's')
    })
}

fn is_setting(name: &str) -> bool {
    let is_listed = |it: &str| it.contains("size") || it.starts_with("fen") || lists(SETTINGS, it);
    let in_word = |&a: &u8, &b: &u8| matches!((a, b), (b'A'..=b'Z', b'A'..=b'Z') | (b'A'..=b'Z' | b'a'..=b'z', b'a'..=b'z'));
    name.as_bytes()
        .chunk_by(in_word)
        .any(|it| is_listed(&String::from_utf8_lossy(it).to_lowercase()))
}

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

//! What is wrong with a request and what would put it right, as data.
//!
//! A fault travels in the metadata of a status's `ErrorInfo`, so a client can word it in its own
//! terms. The command line does: it names flags where the API names fields.

use std::collections::BTreeMap;
use std::fmt::Display;

use crate::board::Square;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Fault {
    /// Such as `board.blocked[2]`. It is empty if no one field is at fault.
    pub(crate) field: String,
    /// The subject of `problem`, if that is a square.
    pub(crate) square: Option<Square>,
    /// It names no other field, since a client could not put that in its own terms.
    pub(crate) problem: String,
    pub(crate) remedies: Vec<Remedy>,
    /// The flag that raises the limit which the request exceeds.
    pub(crate) flag: Option<String>,
}

/// A change to one field of a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Remedy {
    pub(crate) change: Change,
    pub(crate) field: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Omit,
    Set,
    /// Sets a field in place of the one at fault.
    Replace,
    Lower,
    Raise,
    /// Of a board, a window or the whole request.
    Shrink,
    /// Of a list.
    Shorten,
    /// Of squares, towards the start.
    Approach,
}

/// Each change with its name in a status, and the words before and after its field in a message.
const CHANGES: [(Change, &str, &str, &str); 8] = [
    (Change::Omit, "omit", "leave out ", ""),
    (Change::Set, "set", "set ", ""),
    (Change::Replace, "replace", "use ", " instead"),
    (Change::Lower, "lower", "lower ", ""),
    (Change::Raise, "raise", "raise ", ""),
    (Change::Shrink, "shrink", "use a smaller ", ""),
    (Change::Shorten, "shorten", "shorten the ", " list"),
    (Change::Approach, "approach", "move the ", " nearer to the start"),
];

impl Change {
    pub(crate) fn of(self, field: &str) -> Remedy {
        Remedy { change: self, field: field.into() }
    }
}

impl Remedy {
    /// Those whose condition holds.
    pub(super) fn those<const N: usize>(list: [(bool, Self); N]) -> Vec<Self> {
        list.into_iter().filter_map(|(applies, remedy)| applies.then_some(remedy)).collect()
    }
}

impl Fault {
    /// The message, given how to write a field and a square. It leads with `source`, unless that is
    /// empty.
    pub(crate) fn message<S: Display>(
        &self,
        source: &str,
        field: impl Fn(&str) -> String,
        square: impl Fn(Square) -> S,
    ) -> String {
        let source = if source.is_empty() { String::new() } else { format!("{source}: ") };
        let subject = self.square.map_or_else(String::new, |it| format!("{} ", square(it)));
        let remedies = self.remedies.iter().map(|remedy| {
            let (_, _, before, after) = CHANGES[remedy.change as usize];
            format!("{before}{}{after}", field(&remedy.field))
        });
        let mut advice: Vec<_> =
            remedies.chain(self.flag.iter().map(|flag| format!("raise {flag}"))).collect();
        if let [_, .., last] = &mut advice[..] {
            last.insert_str(0, "or ");
        }
        let gap = if advice.is_empty() { "" } else { "; " };
        format!("{source}{subject}{}{gap}{}", self.problem, advice.join(", "))
    }

    /// The same in the API's own terms.
    pub(super) fn plain_message(&self, source: &str) -> String {
        self.message(source, str::to_owned, |square| square)
    }

    pub(super) fn to_metadata(&self) -> BTreeMap<String, String> {
        let remedy = |it: &Remedy| format!("{}:{}", CHANGES[it.change as usize].1, it.field);
        let square = self.square.map(|square| format!("{},{}", square.row, square.column));
        let entries = [
            ("field", self.field.clone()),
            ("square", square.unwrap_or_default()),
            ("problem", self.problem.clone()),
            ("remedies", self.remedies.iter().map(remedy).collect::<Vec<_>>().join(",")),
            ("flag", self.flag.clone().unwrap_or_default()),
        ];
        let given = entries.into_iter().filter(|(_, value)| !value.is_empty());
        given.map(|(key, value)| (key.to_owned(), value)).collect()
    }

    /// `None` if the metadata has no fault, or has one that only a later release can read.
    pub(super) fn from_metadata(mut take: impl FnMut(&str) -> Option<String>) -> Option<Self> {
        let remedy = |text: &str| {
            let (name, field) = text.split_once(':')?;
            Some(CHANGES.iter().find(|change| change.1 == name)?.0.of(field))
        };
        let remedies = take("remedies").unwrap_or_default();
        Some(Self {
            field: take("field").unwrap_or_default(),
            square: take("square").map(|text| text.parse()).transpose().ok()?,
            problem: take("problem")?,
            remedies: remedies.split_terminator(',').map(remedy).collect::<Option<_>>()?,
            flag: take("flag"),
        })
    }
}

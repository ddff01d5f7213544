//! The cells of one line of a table.

use csv_core::{ReadFieldResult, ReaderBuilder};

/// What a spreadsheet puts between cells. Two in a row enclose an empty cell, unlike two spaces.
/// A line that has several kinds is split at the first, since a comma may be part of a number.
pub(super) const DELIMITERS: [char; 3] = ['\t', ';', ','];

/// The brackets that may enclose a square or a row.
pub(super) const OPENING: [char; 3] = ['(', '[', '{'];
pub(super) const CLOSING: [char; 3] = [')', ']', '}'];

pub(super) fn is_padding(mark: char) -> bool {
    mark.is_whitespace() || mark == '"'
}

pub(super) fn is_separator(mark: char) -> bool {
    is_padding(mark) || DELIMITERS.contains(&mark)
}

/// What stands between spaces, quotes and delimiters of any kind. None is empty.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_separator).filter(|token| !token.is_empty())
}

/// The fields of a line of CSV, empty ones too, without quotes and spaces around them.
/// A line with no delimiter is split at its spaces.
pub(super) fn fields(text: &str) -> Box<dyn Iterator<Item = &str> + '_> {
    let trim = |field| str::trim_matches(field, is_padding);
    match DELIMITERS.into_iter().find(|&delimiter| text.contains(delimiter)) {
        None => Box::new(tokens(text)),
        Some(delimiter) if text.contains('"') => Box::new(quoted_fields(text, delimiter).map(trim)),
        // Making a CSV reader takes longer than splitting most lines.
        Some(delimiter) => Box::new(text.split(delimiter).map(trim)),
    }
}

/// A delimiter between quotes is part of its field.
fn quoted_fields(text: &str, delimiter: char) -> impl Iterator<Item = &str> {
    let mut reader = ReaderBuilder::new().delimiter(delimiter as u8).build();
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let (text, mut length) = (rest.take()?, 0);
        while length < text.len() {
            let (result, read, _) = reader.read_field(&text.as_bytes()[length..], &mut [0; 64]);
            length += read;
            if matches!(result, ReadFieldResult::Field { record_end: false }) {
                rest = Some(&text[length..]);
                return Some(&text[..length - 1]);
            }
        }
        Some(text)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn quoted_fields_read_back(cells in prop::collection::vec("([aé0][aé0, ]{0,90}[aé0])?", 2..5)) {
            let quote = |cell: &String| if cell.is_empty() { String::new() } else { format!("\"{cell}\"") };
            for delimiter in [",", ";", "\t"] {
                let line = cells.iter().map(quote).collect::<Vec<_>>().join(delimiter);
                prop_assert_eq!(&fields(&line).collect::<Vec<_>>(), &cells);
            }
        }
    }
}

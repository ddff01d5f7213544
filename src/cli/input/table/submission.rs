//! A contestant's duel board, read as strictly as a judge reads it.

use std::path::Path;

use super::file;

/// Reads `side` lines of `side` capitals W and B. Lines end in LF or CRLF, and the last need not end.
pub(crate) fn submission(path: &Path, side: usize) -> Result<Vec<String>, String> {
    let rows = file::read_bounded(path).map_err(|error| error.to_string());
    let rows = rows.and_then(|bytes| read(&bytes, side));
    rows.map_err(|problem| format!("{}: {problem}", file::name(path)))
}

fn read(bytes: &[u8], side: usize) -> Result<Vec<String>, String> {
    let mut rows = Vec::new();
    for (number, line) in (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
        let line = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
        if number > side {
            return Err(format!("line {number}: there must be nothing after {side} lines"));
        }
        if let Some(index) = line.iter().position(|mark| !b"WB".contains(mark)) {
            let mark = line[index].escape_ascii();
            return Err(format!("line {number}: square {} is '{mark}', not W or B", index + 1));
        }
        if line.len() != side {
            return Err(format!("line {number}: this row has {} squares, not {side}", line.len()));
        }
        rows.push(String::from_utf8_lossy(line).into_owned());
    }
    if rows.len() < side {
        return Err(format!("there are {} lines, not {side}", rows.len()));
    }
    Ok(rows)
}

//! A contestant's duel board, read as strictly as a judge reads it.

use std::path::Path;

use super::file;

/// Reads `side` lines of `side` capitals W and B. Lines end in LF or CRLF, and the last need not end.
pub(crate) fn submission(path: &Path, side: usize) -> Result<Vec<String>, String> {
    let refuse = |problem| format!("{}: {problem}", file::name(path));
    let bytes = file::read_bounded(path).map_err(|error| refuse(error.to_string()))?;
    let mut rows = Vec::new();
    for (number, line) in (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
        let line = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
        let problem = if number > side {
            format!("there must be nothing after {side} lines")
        } else if let Some(index) = line.iter().position(|mark| !b"WB".contains(mark)) {
            format!("square {} is '{}', not W or B", index + 1, line[index].escape_ascii())
        } else if line.len() != side {
            format!("this row has {} squares, not {side}", line.len())
        } else {
            rows.push(String::from_utf8_lossy(line).into_owned());
            continue;
        };
        return Err(refuse(format!("line {number}: {problem}")));
    }
    if rows.len() < side {
        return Err(refuse(format!("there are {} lines, not {side}", rows.len())));
    }
    Ok(rows)
}

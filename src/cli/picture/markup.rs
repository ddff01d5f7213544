//! Text in an SVG file.

use std::fmt::{self, Write};

/// The attributes of text that starts or ends at its place. Other text is centred.
pub(super) const START: &str = r#" text-anchor="start""#;
pub(super) const END: &str = r#" text-anchor="end""#;

/// The text stays text in XML. The digits of a fraction come from the server, whatever it sends.
pub(super) fn write_text(
    f: &mut impl Write,
    (x, y): (f64, f64),
    style: &str,
    text: &str,
) -> fmt::Result {
    let text = text.replace('&', "&#38;").replace('<', "&#60;").replace('>', "&#62;");
    let [x, y] = [x, y].map(|it| (10.0 * it).round() / 10.0);
    writeln!(f, r#"<text x="{x}" y="{y}"{style}>{text}</text>"#)
}

/// The same at a whole pixel.
pub(super) fn write_text_at(
    f: &mut impl Write,
    x: usize,
    y: usize,
    style: &str,
    text: &str,
) -> fmt::Result {
    write_text(f, (x as f64, y as f64), style, text)
}

//! One picture in SVG.

use std::fmt::{self, Display};

use super::colour::Colour;
use super::layout::{CHARACTER, GAP, LINE, Layout, SWATCH};
use super::markup::{END, START, write_text, write_text_at};
use super::model::{Legend, Subject};
use super::symbol::{Symbol, Value, wrap};

impl Layout<'_, '_> {
    /// A diagram draws on a plain chessboard all that it can.
    fn fill(&self, row: usize, column: usize) -> Colour {
        if !self.is_diagram() {
            return self.raster.colour(row, column, true);
        }
        let square = self.raster.square(row, column);
        match self.picture.symbol_under_stops(square) {
            Some(symbol @ (Symbol::Blocked | Symbol::Value(Value::Cost(_), _))) => {
                symbol.colour(true)
            }
            // Small squares would only blur the line.
            _ if !self.has_numbers() => Colour::WHITE,
            _ => Colour::printed_chequer(square),
        }
    }

    fn write_squares(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cell, left, raster, .. } = self;
        writeln!(f, r#"<g shape-rendering="crispEdges">"#)?;
        for row in 0..raster.rows {
            let colours: Vec<_> =
                (0..raster.columns).map(|column| self.fill(row, column)).collect();
            let (mut x, y) = self.corner(row, 0);
            for run in colours.chunk_by(PartialEq::eq) {
                let (width, fill) = (run.len() * cell, run[0]);
                write!(
                    f,
                    r#"<rect x="{x}" y="{y}" width="{width}" height="{cell}" fill="{fill}"/>"#
                )?;
                x += width;
            }
            writeln!(f)?;
        }
        let (top, width, height) = (self.top(), raster.columns * cell, raster.rows * cell);
        writeln!(
            f,
            r##"<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="none" stroke="#888"/></g>"##
        )
    }

    /// Sets every label in one size, but for the pieces. Long numbers take several lines.
    fn write_labels(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels: Vec<_> =
            self.raster.symbols().map(|(at, symbol)| (at, symbol, symbol.label(true))).collect();
        let blocks: Vec<_> =
            labels.iter().map(|(.., label)| wrap(label, self.label_width)).collect();
        let longest = blocks.iter().flatten().map(|line| line.chars().count()).max().unwrap_or(1);
        let tallest = blocks.iter().map(Vec::len).max().unwrap_or(1);
        let size = self.cell as f64 * (1.4 / longest as f64).min(0.8 / tallest as f64).min(0.36);
        writeln!(f, r#"<g font-size="{size:.1}">"#)?;
        for (&((row, column), symbol, _), lines) in labels.iter().zip(&blocks) {
            let ((x, middle), ink) = (self.centre(row, column), symbol.colour(true).ink());
            if let Symbol::Piece(letter) = symbol {
                self.write_piece(self.raster.square(row, column), letter, f)?;
                continue;
            }
            for (index, line) in lines.iter().enumerate() {
                let y =
                    middle as f64 + size * (0.9 + 1.1 * (index as f64 - lines.len() as f64 / 2.0));
                write_text(f, (x as f64, y), &format!(r#" fill="{ink}""#), line)?;
            }
        }
        writeln!(f, "</g>")
    }

    fn write_legend(&self, legend: &Legend, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut x, y) = (self.left + 7 * legend.low.len() + 4, self.below(0));
        write_text_at(f, x - 4, y, END, &legend.low)?;
        for &colour in legend.ramp {
            let (top, fill) = (y - 11, Colour(colour));
            write!(
                f,
                r##"<rect x="{x}" y="{top}" width="{SWATCH}" height="{SWATCH}" fill="{fill}" stroke="#888" stroke-width="0.5"/>"##
            )?;
            x += SWATCH;
        }
        write_text_at(f, x + 4, y, START, &legend.high)
    }

    fn write_axes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in (0..self.raster.rows).step_by(GAP.div_ceil(self.cell)) {
            write_text_at(
                f,
                self.left - 6,
                self.centre(row, 0).1 + 4,
                END,
                &self.raster.rank(row),
            )?;
        }
        let room = CHARACTER * (self.picture.label_widths().1 + 1);
        for column in (0..self.raster.columns).step_by(room.div_ceil(self.cell)) {
            let (x, y) = (self.centre(0, column).0, self.bottom() + 16);
            write_text_at(f, x, y, "", &self.raster.file(column))?;
        }
        Ok(())
    }
}

impl Display for Layout<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (line, size)) in self.titles.iter().enumerate() {
            let style = format!(r#"{START} font-size="{size}""#);
            write_text_at(f, self.left, 14 + LINE * index, &style, line)?;
        }
        self.write_squares(f)?;
        match self.picture.subject {
            Subject::Route if self.is_diagram() => self.write_route(f)?,
            Subject::Tour if self.is_diagram() => self.write_tour(f)?,
            _ if self.has_labels() => self.write_labels(f)?,
            _ => {}
        }
        self.write_axes(f)?;
        let legend = self.picture.legend.as_ref();
        legend.map_or(Ok(()), |legend| self.write_legend(legend, f))?;
        for (index, note) in self.notes.iter().enumerate() {
            let y = self.below(index + usize::from(legend.is_some()));
            write_text_at(f, self.left, y, START, note)?;
        }
        Ok(())
    }
}

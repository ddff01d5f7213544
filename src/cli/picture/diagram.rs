//! The parts of an SVG picture that make it a chess diagram: pieces, rings, arrows and the line of a tour.
//!
//! Each differs from the others in shape, so a print in black and white loses nothing.

use std::fmt;

use super::colour::{Colour, RAINBOW, pick};
use super::layout::Layout;
use super::markup::write_text;
use super::route::numbered;
use super::symbol::{Symbol, Value, figurine};
use crate::board::Square;

/// A smaller cell has no room for a number.
const NUMBERED_CELL: usize = 24;

const ARROW: &str = "#0b4fa8";
const FAULT: &str = "#c00000";

type Point = (f64, f64);

/// The point that lies a share of the way from one point to another.
fn along(from: Point, to: Point, share: f64) -> Point {
    (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1))
}

impl Layout<'_, '_> {
    /// The centre of a square, which may lie outside the window.
    fn point(&self, square: Square) -> Point {
        let (first, (x, y), cell) =
            (self.picture.window.first(), self.corner(0, 0), self.cell as f64);
        let offset = |to: i64, from: i64| (i128::from(to) - i128::from(from)) as f64 * cell;
        (
            x as f64 + cell / 2.0 + offset(square.column, first.column),
            y as f64 + cell / 2.0 - offset(square.row, first.row),
        )
    }

    fn shows(&self, &[from, to]: &[Square; 2]) -> bool {
        from != to && self.picture.window.contains(from) && self.picture.window.contains(to)
    }

    pub(super) fn has_numbers(&self) -> bool {
        self.cell >= NUMBERED_CELL
    }

    /// A white piece is its outline over a white body, so that the square does not show through.
    pub(super) fn write_piece(
        &self,
        square: Square,
        letter: char,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let ((x, y), size) = (self.point(square), 0.8 * self.cell as f64);
        let body = (figurine(letter) != letter && letter.is_uppercase())
            .then(|| (letter.to_ascii_lowercase(), "#fff"));
        for (letter, fill) in body.into_iter().chain([(letter, "#000")]) {
            let style = format!(r#" fill="{fill}" font-size="{size:.1}""#);
            // The selector asks for a letter's shape, and not an emoji's.
            write_text(f, (x, y + 0.35 * size), &style, &format!("{}\u{fe0e}", figurine(letter)))?;
        }
        Ok(())
    }

    /// What stands on the squares, under any route.
    fn write_position(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cell = self.cell as f64;
        for square in self.picture.window.squares() {
            let (x, y) = self.point(square);
            match self.picture.symbol_under_stops(square) {
                Some(Symbol::Piece(letter)) => self.write_piece(square, letter, f)?,
                Some(Symbol::Attacked) => {
                    let (half, side) = (0.09 * cell, 0.18 * cell);
                    writeln!(
                        f,
                        r##"<path d="M{:.1} {:.1}l{side:.1} {side:.1}m0 -{side:.1}l-{side:.1} {side:.1}" stroke="#b04040" stroke-width="{:.1}" stroke-linecap="round"/>"##,
                        x - half,
                        y - half,
                        0.035 * cell
                    )?;
                }
                Some(cost @ Symbol::Value(Value::Cost(_), _)) if self.has_numbers() => {
                    let label = cost.label(true);
                    let size = cell * (1.2 / label.len() as f64).min(0.26);
                    let style =
                        format!(r#" fill="{}" font-size="{size:.1}""#, cost.colour(true).ink());
                    write_text(f, (x, y + 0.35 * size), &style, &label)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn write_route(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (picture, cell) = (self.picture, self.cell as f64);
        let stops = || picture.stops.iter().filter(|(square, _)| picture.window.contains(**square));
        self.write_position(f)?;
        for (&square, stop) in stops() {
            let (x, y) = self.point(square);
            if stop.order.is_some() {
                let (radius, width) = (0.44 * cell, 0.05 * cell);
                writeln!(
                    f,
                    r##"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" fill="none" stroke="#000" stroke-width="{width:.1}"/>"##
                )?;
            }
            match stop.knight {
                Some(letter) => self.write_piece(square, letter, f)?,
                None if square == picture.route[0] => {
                    writeln!(
                        f,
                        r#"<circle cx="{x:.1}" cy="{y:.1}" r="{:.1}" fill="{ARROW}"/>"#,
                        0.13 * cell
                    )?;
                }
                None => {}
            }
        }

        let moves: Vec<_> = picture.route.array_windows().copied().collect();
        let (legal, illegal) = moves.split_at(moves.len() - usize::from(picture.ends_in_fault));
        let arrows = numbered(legal, 1).map(|(ends, numbers)| (ends, numbers, ARROW));
        let fault = illegal.iter().map(|&ends| (ends, format!("{}!", moves.len()), FAULT));
        let arrows: Vec<_> = arrows.chain(fault).filter(|arrow| self.shows(&arrow.0)).collect();
        arrows.iter().try_for_each(|(ends, _, colour)| self.write_arrow(ends, colour, f))?;
        if !self.has_numbers() {
            return Ok(());
        }
        for ([from, to], numbers, colour) in &arrows {
            // Off the middle, where a move and its reverse would meet, and so would moves that cross.
            self.write_badge(
                along(self.point(*from), self.point(*to), 0.42),
                numbers,
                (colour, "#fff"),
                f,
            )?;
        }
        for (&square, order) in
            stops().filter_map(|(square, stop)| Some((square, stop.order.as_ref()?)))
        {
            let (x, y) = self.point(square);
            if !order.is_empty() {
                // Far enough out to leave the heads of the arrows in sight.
                self.write_badge((x - 0.37 * cell, y - 0.37 * cell), order, ("#fff", "#000"), f)?;
            }
        }
        Ok(())
    }

    /// That of an illegal move is dashed.
    fn write_arrow(
        &self,
        &[from, to]: &[Square; 2],
        colour: &str,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let (from, to, cell) = (self.point(from), self.point(to), self.cell as f64);
        let unit = cell / (to.0 - from.0).hypot(to.1 - from.1);
        let [tail, neck, tip] =
            [0.26 * unit, 1.0 - 0.48 * unit, 1.0 - 0.24 * unit].map(|it| along(from, to, it));
        let across = (0.11 * unit * (to.1 - from.1), -0.11 * unit * (to.0 - from.0));
        let dashes = if colour == FAULT { r#" stroke-dasharray="5 4""# } else { "" };
        writeln!(
            f,
            r#"<path d="M{:.1} {:.1}L{:.1} {:.1}" stroke="{colour}" stroke-width="{:.1}"{dashes}/><path d="M{:.1} {:.1}L{:.1} {:.1}L{:.1} {:.1}z" fill="{colour}"/>"#,
            tail.0,
            tail.1,
            neck.0,
            neck.1,
            0.06 * cell,
            tip.0,
            tip.1,
            neck.0 + across.0,
            neck.1 + across.1,
            neck.0 - across.0,
            neck.1 - across.1,
        )
    }

    /// A number on a rounded label, given the colours of the label and of the number.
    fn write_badge(
        &self,
        (x, y): Point,
        text: &str,
        (fill, ink): (&str, &str),
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let (size, height) = (0.24 * self.cell as f64, 0.34 * self.cell as f64);
        let width = height.max(size * (0.62 * text.len() as f64 + 0.45));
        writeln!(
            f,
            r#"<rect x="{:.1}" y="{:.1}" width="{width:.1}" height="{height:.1}" rx="{:.1}" fill="{fill}" stroke="{ink}"/>"#,
            x - width / 2.0,
            y - height / 2.0,
            height / 2.0,
        )?;
        write_text(
            f,
            (x, y + 0.36 * size),
            &format!(r#" fill="{ink}" font-size="{size:.1}" font-weight="bold""#),
            text,
        )
    }

    /// The line changes colour as it goes, which shows its course where the numbers do not fit.
    pub(super) fn write_tour(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (picture, cell) = (self.picture, self.cell as f64);
        self.write_position(f)?;
        let moves: Vec<_> = picture.route.array_windows().collect();
        let (legal, illegal) = moves.split_at(moves.len() - usize::from(picture.ends_in_fault));
        let width = if self.has_numbers() { 0.05 * cell } else { 0.2 * cell };
        writeln!(f, r#"<g fill="none" stroke-width="{width:.1}" stroke-linecap="round">"#)?;
        let colour =
            |number: usize| Colour(pick(RAINBOW, (number as f64 + 0.5) / legal.len() as f64));
        let numbers: Vec<_> =
            (0..legal.len()).filter(|&number| self.shows(legal[number])).collect();
        for run in numbers.chunk_by(|&one, &other| colour(one) == colour(other)) {
            write!(f, r#"<path stroke="{}" d=""#, colour(run[0]))?;
            for [from, to] in run.iter().map(|&number| legal[number].map(|it| self.point(it))) {
                write!(f, "M{} {}L{} {}", from.0, from.1, to.0, to.1)?;
            }
            writeln!(f, r#""/>"#)?;
        }
        writeln!(f, "</g>")?;

        for square in picture.window.squares() {
            let Some(Symbol::Value(Value::Move(number), level)) =
                picture.symbol_under_stops(square)
            else {
                continue;
            };
            let (fill, ink) = if number == 0 { ("#000", "#fff") } else { ("#fff", "#000") };
            if self.has_numbers() || number == 0 {
                let ((x, y), label) = (self.point(square), number.to_string());
                let (radius, size) =
                    (0.31 * cell.max(16.0), cell.max(16.0) * (0.85 / label.len() as f64).min(0.32));
                let stroke = Colour(pick(RAINBOW, level));
                writeln!(
                    f,
                    r#"<circle cx="{x}" cy="{y}" r="{radius:.1}" fill="{fill}" stroke="{stroke}" stroke-width="{:.1}"/>"#,
                    0.04 * cell
                )?;
                write_text(
                    f,
                    (x, y + 0.36 * size),
                    &format!(r#" fill="{ink}" font-size="{size:.1}""#),
                    &label,
                )?;
            }
        }
        for &ends in illegal.iter().filter(|ends| self.shows(ends)) {
            self.write_arrow(ends, FAULT, f)?;
            let middle = along(self.point(ends[0]), self.point(ends[1]), 0.5);
            self.write_badge(middle, &format!("{}!", moves.len()), (FAULT, "#fff"), f)?;
        }
        Ok(())
    }
}

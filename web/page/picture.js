// Draws a scene on a canvas.

import { channels, inkOn, palette, ramp } from "./colours.js";
import { Marks } from "./marks.js";
import { drawPiece } from "./pieces.js";
import { fileName } from "./squares.js";

/** @import { Palette } from "./colours.js" */
/** @import { Layout, Point } from "./layout.js" */
/** @import { Game } from "./moves.js" */
/** @import { Terrain } from "./terrain.js" */

/**
 * @typedef {object} Line
 * @property {number[]} places
 * @property {keyof Palette} colour
 * @property {"faint" | "thin" | "arrows"} [style] Without one, it is bold and its labels are on discs.
 *
 * @typedef {object} Scene
 * @property {Terrain} terrain
 * @property {(place: number) => number} [shade] From 0 to 1 on the legend, or NaN for none.
 * @property {(place: number) => string} [label] A fraction is drawn on two lines.
 * @property {(place: number) => string} [describe] The answer at a square, in words.
 * @property {string} [knights] "W" or "B" for each place that has one.
 * @property {Line[]} [lines]
 * @property {number[]} [rings] The targets, or the fixed knights. In a game, an empty target is a star.
 * @property {(place: number) => string} [order] The turn of a target that has one.
 * @property {number} [knight] Where the travelling knight stands.
 * @property {number} [chosen] The square whose value the answer gives.
 * @property {boolean} [isChessboard] Otherwise the squares are faint, to go with shades.
 * @property {Game} [game]
 * @property {number[]} [recent] The two ends of the last move.
 * @property {number[]} [spent] The squares that a tour has used.
 * @property {number[]} [moves] Where the knight may go next.
 * @property {number[]} [hints] The best of those.
 * @property {number[]} [alarms] The square of an illegal move, and then the pieces that attack it.
 *
 * @typedef {{place: number, point: Point}} Lifted A piece that is drawn away from its square.
 */

/** The smallest square that has room for text. */
const LEGIBLE = 18;
/** A chessboard is bright in both themes, so the marks on it have one set of colours. */
const CHESSBOARD_COLOURS = { good: "#1b7a3d", bad: "#c22525", accent: "#1f5fae", route: "#d9620a", block: "#454b54", card: "#ffffff" };

/**
 * @param {number[]} places A route.
 * @param {number} first The number of its first square.
 * @returns {(place: number) => string} A label: the moves that land on a place.
 */
export function moveNumbers(places, first = 0) {
  /** @type {Map<number, number[]>} */
  const numbers = new Map();
  places.forEach((place, move) => numbers.set(place, [...(numbers.get(place) ?? []), first + move]));
  return (place) => numbers.get(place)?.join(",") ?? "";
}

export class Picture {
  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Layout} layout
   * @param {Scene} scene
   */
  constructor(pen, layout, scene) {
    this.pen = pen;
    this.layout = layout;
    this.scene = scene;
    this.marks = new Marks(pen, layout);
    const theme = palette();
    this.colours = scene.isChessboard ? { ...theme, ...CHESSBOARD_COLOURS, light: theme.pale, dark: theme.deep } : theme;
    this.pixels = new ImageData(layout.columns, layout.rows);
  }

  /** @param {{cursor: number, lifted?: Lifted, isSelected: boolean}} hand The cursor is -1 if there is none. */
  draw({ cursor, lifted, isSelected }) {
    const { pen, scene, colours, marks } = this;
    const { terrain, knight = -1, alarms: [refused, ...attackers] = [] } = scene;
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineCap: "round" });
    this.drawSquares();
    this.drawCoordinates();
    for (const place of scene.spent ?? []) marks.tint(place, `${colours.accent}48`);
    for (const place of scene.recent ?? []) marks.tint(place, `${colours.star}70`);
    const isOtherKnight = (/** @type {[number, string]} */ [place, letter]) => place !== knight && /^n$/i.test(letter);
    if (knight >= 0 && [...terrain.pieces].some(isOtherKnight)) marks.frame(knight, colours.good, 1 / 14);
    if (isSelected) marks.tint(knight, `${colours.good}80`);
    for (const place of terrain.attacked) this.drawAttack(place);
    for (const place of scene.alarms ?? []) marks.frame(place, colours.bad, 1 / 14);
    for (const line of scene.lines ?? []) this.drawLine(line);
    for (const place of scene.rings ?? []) this.drawTarget(place);
    for (const place of new Set([...terrain.pieces.keys(), knight])) {
      if (place >= 0 && place !== lifted?.place) this.drawPiece(place, marks.at(place));
    }
    if (this.layout.side >= LEGIBLE) {
      for (let place = 0; place < terrain.rows * terrain.columns; place++) this.drawText(place);
    }
    for (const place of attackers) marks.arrow(place, refused, `${colours.bad}dd`);
    for (const place of scene.hints ?? []) marks.arrow(knight, place, `${colours.good}dd`);
    for (const place of scene.moves ?? []) this.drawMove(place);
    if (scene.chosen !== undefined) marks.frame(scene.chosen, colours.route, 1 / 16);
    if (cursor >= 0) marks.frame(cursor, colours.accent, 0);
    if (lifted) this.drawPiece(lifted.place, lifted.point);
  }

  /**
   * @param {number} place
   * @returns {boolean} Whether a small mark in its middle would hide something.
   */
  isTaken(place) {
    const { terrain, knight, rings, label } = this.scene;
    return Boolean(place === knight || terrain.pieces.has(place) || rings?.includes(place) || label?.(place));
  }

  /** Each square is one pixel of an enlarged image, which keeps large boards quick. */
  drawSquares() {
    const { pen, colours, pixels } = this;
    const { rows, columns, left, top, side } = this.layout;
    const { terrain, shade, knights } = this.scene;
    const shades = ramp(colours);
    const [light, dark, block, white, black] = [colours.light, colours.dark, colours.block, "#f4f1e8", "#20242a"].map(channels);
    pixels.data.fill(255);
    for (let place = 0; place < rows * columns; place++) {
      const isDark = side >= 6 && (Math.floor(place / columns) + (place % columns)) % 2 === 0;
      let colour = shades[Math.round(255 * (shade?.(place) ?? NaN))] ?? (isDark ? dark : light);
      if (side < LEGIBLE && knights && knights[place] !== "#") colour = knights[place] === "W" ? white : black;
      pixels.data.set(terrain.blocked.has(place) ? block : colour, 4 * place);
    }
    const small = new OffscreenCanvas(columns, rows);
    small.getContext("2d")?.putImageData(pixels, 0, 0);
    pen.save();
    // Sharp edges would make a moiré pattern of squares this small.
    pen.imageSmoothingEnabled = side < 4;
    pen.scale(1, -1);
    pen.drawImage(small, left, -top - rows * side, columns * side, rows * side);
    pen.restore();
    Object.assign(pen, { strokeStyle: colours.faint, lineWidth: 1 });
    pen.strokeRect(left, top, columns * side, rows * side);
  }

  /**
   * @param {number} place
   * @returns {string} A colour that can be read on it.
   */
  inkAt(place) {
    return inkOn(this.pixels.data.subarray(4 * place));
  }

  drawCoordinates() {
    const { pen, marks } = this;
    const { rows, columns, left, top, side } = this.layout;
    const every = [1, 2, 5, 10, 20].find((every) => every * side >= 22) ?? 50;
    Object.assign(pen, { fillStyle: this.colours.faint, font: `${side > 50 && rows < 10 ? 14 : 12}px system-ui, sans-serif` });
    for (let line = every - 1; line < Math.max(rows, columns); line += every) {
      if (line < columns) pen.fillText(fileName(line), marks.at(line)[0], top + rows * side + 11);
      if (line < rows) pen.fillText(String(line + 1), left - (rows < 100 ? 10 : 14), marks.at(line * columns)[1]);
    }
  }

  /** @param {number} place */
  drawAttack(place) {
    const { marks, colours } = this;
    if (this.scene.isChessboard) marks.tint(place, "#ff5a4a55");
    if (this.isTaken(place)) marks.cross(marks.at(place, 0.38, 0.38), 0.12, colours.bad);
    else marks.cross(marks.at(place), this.scene.isChessboard ? 0.16 : 0.25, colours.bad);
  }

  /** @param {number} place */
  drawTarget(place) {
    const { marks, colours, scene } = this;
    const isStar = scene.game && !scene.terrain.pieces.has(place) && place !== scene.knight;
    if (isStar) marks.star(place, !scene.order || place === scene.rings?.[0] ? 0.4 : 0.27, colours.star);
    else marks.ring(place, colours.route);
  }

  /** @param {number} place */
  drawMove(place) {
    const { marks, colours } = this;
    const point = this.isTaken(place) ? marks.at(place, 0.33, -0.33) : marks.at(place);
    marks.disc(point, 0.14, "#ffffffb0");
    marks.disc(point, 0.115, colours.good);
  }

  /** @param {Line} line */
  drawLine({ places, colour, style }) {
    const [{ marks, colours }, ink] = [this, this.colours[colour]];
    if (style === "arrows") return places.slice(1).forEach((place, at) => marks.arrow(places[at], place, `${ink}c8`));
    if (style) return marks.line(places, 1 / (style === "faint" ? 42 : 26), style === "faint" ? `${ink}60` : ink);
    const width = Math.max(1 / 14, 2 / this.layout.side);
    marks.line(places, 1.6 * width, colours.card);
    marks.line(places, width, ink);
  }

  /**
   * The piece that travels jumps, so it is drawn as a knight whatever its letter.
   * @param {number} place
   * @param {Point} point
   * @param {string | undefined} letter
   */
  drawPiece(place, point, letter = this.scene.terrain.pieces.get(place)) {
    const drawn = place === this.scene.knight ? ((letter ?? "N") < "a" ? "N" : "n") : letter;
    if (!drawn) return;
    // A black piece would be lost on a dark square.
    if (drawn >= "a" && this.inkAt(place) === "#ffffff") this.marks.disc(point, 0.42, this.colours.pale);
    drawPiece(this.pen, drawn, point, Math.max(0.92 * this.layout.side, 16));
  }

  /** @param {number} place */
  drawText(place) {
    const { pen, scene, marks, colours } = this;
    const { side } = this.layout;
    const cost = scene.terrain.costs?.[place] ?? 1;
    if (cost !== 1) {
      pen.fillStyle = colours.block;
      pen.fillRect(...marks.at(place, -0.5, -0.5), 0.36 * side, 0.26 * side);
      Object.assign(pen, { fillStyle: inkOn(channels(colours.block)), font: `${0.2 * side}px system-ui, sans-serif` });
      pen.fillText(`+${cost}`, ...marks.at(place, -0.32, -0.36), 0.33 * side);
    }
    const [knight, turn, text] = [scene.knights?.[place], scene.order?.(place), scene.label?.(place)];
    if (knight === "W" || knight === "B") this.drawPiece(place, marks.at(place), knight === "W" ? "N" : "n");
    if (turn) marks.badge(marks.at(place, -0.3, 0.3), turn, 0.18, "#2b2f36");
    if (!text) return;
    const line = scene.lines?.findLast(({ places, style }) => style !== "faint" && places.includes(place));
    const isCovered = place === scene.knight || scene.terrain.pieces.has(place) || (scene.game && scene.rings?.includes(place));
    if (line && !isCovered) marks.badge(marks.at(place), text, line.style ? 0.24 : 0.27, colours[line.colour]);
    else if (line && text !== "0") marks.badge(marks.at(place, 0.3, -0.3), text, 0.18, colours[line.colour]);
    else if (!isCovered) this.drawValue(place, text);
  }

  /**
   * @param {number} place
   * @param {string} text
   */
  drawValue(place, text) {
    const { pen, marks } = this;
    const { side } = this.layout;
    const parts = text.split("/");
    const height = Math.min(parts.length > 1 ? 0.28 : 0.34, 1.3 / Math.max(...parts.map((part) => part.length)));
    pen.font = `600 ${Math.max(height * side, 8)}px system-ui, sans-serif`;
    // Squeezed any more, it could not be read.
    if (parts.some((part) => pen.measureText(part).width > 1.3 * side)) return;
    parts.forEach((part, at) => marks.text(marks.at(place, 0, 1.25 * (at - (parts.length - 1) / 2) * height), part, height, this.inkAt(place)));
    if (parts.length > 1) {
      const [[x, y], { width }] = [marks.at(place), pen.measureText(parts[1])];
      pen.fillRect(x - width / 2, y - 0.5, width, Math.max(1, (height * side) / 16));
    }
  }
}

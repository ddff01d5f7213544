// Draws a scene on a canvas, with rank 1 at the bottom.

import { channels, inkOn, palette, ramp } from "./colours.js";
import { fileName } from "./squares.js";

/** @import { Palette } from "./colours.js" */
/** @import { Terrain } from "./terrain.js" */

/**
 * @typedef {object} Line
 * @property {number[]} places
 * @property {keyof Palette} colour
 * @property {boolean} [isFaint]
 *
 * @typedef {object} Scene
 * @property {Terrain} terrain
 * @property {(place: number) => number} [shade] From 0 to 1 on the legend, or NaN for none.
 * @property {(place: number) => string} [label] A fraction is drawn on two lines.
 * @property {(place: number) => string} [describe] The answer at a square, in words.
 * @property {string} [knights] "W" or "B" for each place that has one.
 * @property {Line[]} [lines]
 * @property {number[]} [rings] The targets, or the fixed knights.
 * @property {number} [knight] Where the travelling knight stands.
 * @property {number} [chosen] The square whose value the answer gives.
 * @property {number[]} [moves] Where the knight may go next.
 * @property {number[]} [hints] The best of those.
 * @property {{played: string, legalMoves: number}} [verdict] The moves of a game, and how many are legal.
 *
 * @typedef {{left: number, top: number, side: number}} Layout In CSS pixels; `side` is a square's.
 */

const MARGIN = 26;
/** The smallest square that has room for text. */
const LEGIBLE = 18;
/** @type {Record<string, string>} */
const GLYPHS = { k: "♚", q: "♛", r: "♜", b: "♝", n: "♞", p: "♟\ufe0e" };

/**
 * @param {number} width
 * @param {Terrain} terrain
 * @returns {Layout}
 */
export function layOut(width, { rows, columns }) {
  const side = (width - MARGIN - 12) / Math.max(rows, columns);
  return { left: (width + MARGIN - side * columns) / 2, top: (width - MARGIN - side * rows) / 2, side };
}

/**
 * @param {number[]} places A route.
 * @returns {(place: number) => string} A label: the moves that land on a place.
 */
export function moveNumbers(places) {
  return (place) => places.flatMap((landing, move) => (landing === place ? [move] : [])).join(",");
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
    this.colours = palette();
  }

  /** @param {number} cursor The chosen place, or -1. */
  draw(cursor) {
    const { pen, scene, colours } = this;
    const { side } = this.layout;
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineCap: "round" });
    const pixels = this.drawSquares();
    this.drawCoordinates();
    for (const place of scene.terrain.attacked) this.drawCross(place);
    for (const line of scene.lines ?? []) this.drawLine(line);
    for (const [place, letter] of scene.terrain.pieces) {
      if (place !== scene.knight) this.drawPiece(place, letter);
    }
    if (side >= LEGIBLE) {
      for (let place = 0; place < pixels.length / 4; place++) this.drawText(place, inkOn(pixels.subarray(4 * place)));
    }
    for (const place of scene.rings ?? []) this.drawRing(place);
    if (scene.knight !== undefined) this.drawPiece(scene.knight, "N");
    for (const place of scene.hints ?? []) this.drawFrame(place, colours.good, 1 / 12);
    for (const place of scene.moves ?? []) this.drawMove(place);
    if (scene.chosen !== undefined) this.drawFrame(scene.chosen, colours.route, 1 / 16);
    if (cursor >= 0) this.drawFrame(cursor, colours.accent, 0);
  }

  /**
   * @param {number} place
   * @param {string} colour
   * @param {number} thickness In squares.
   */
  drawFrame(place, colour, thickness) {
    const [x, y] = this.centre(place);
    const lineWidth = Math.max(thickness * this.layout.side, 3);
    const width = Math.max(this.layout.side - lineWidth, 6);
    Object.assign(this.pen, { strokeStyle: colour, lineWidth });
    this.pen.strokeRect(x - width / 2, y - width / 2, width, width);
  }

  /**
   * A dot, which moves to a corner if it would hide a piece or a number.
   * @param {number} place
   */
  drawMove(place) {
    const radius = Math.max(0.11, 2 / this.layout.side);
    const shift = this.scene.terrain.pieces.has(place) || this.scene.label?.(place) ? 0.3 * this.layout.side : 0;
    this.pen.save();
    this.pen.translate(shift, -shift);
    this.drawDisc(place, 1.3 * radius, this.colours.card);
    this.drawDisc(place, radius, this.colours.accent);
    this.pen.restore();
  }

  /**
   * @param {number} place
   * @returns {[number, number]}
   */
  centre(place) {
    const { left, top, side } = this.layout;
    const { rows, columns } = this.scene.terrain;
    return [left + ((place % columns) + 0.5) * side, top + (rows - Math.floor(place / columns) - 0.5) * side];
  }

  /**
   * Each square is one pixel of an enlarged image, which keeps large boards quick.
   * @returns {Uint8ClampedArray} Four channels for each place.
   */
  drawSquares() {
    const { pen, colours } = this;
    const { left, top, side } = this.layout;
    const { terrain, shade, knights } = this.scene;
    const { rows, columns } = terrain;
    const shades = ramp(colours);
    const [light, dark, block, white, black] = [colours.light, colours.dark, colours.block, "#f4f1e8", "#20242a"].map(channels);
    const image = new ImageData(columns, rows);
    image.data.fill(255);
    for (let place = 0; place < rows * columns; place++) {
      const isDark = side >= 6 && (Math.floor(place / columns) + (place % columns)) % 2 === 0;
      let colour = shades[Math.round(255 * (shade?.(place) ?? NaN))] ?? (isDark ? dark : light);
      if (side < LEGIBLE && knights && knights[place] !== "#") colour = knights[place] === "W" ? white : black;
      image.data.set(terrain.blocked.has(place) ? block : colour, 4 * place);
    }
    const small = new OffscreenCanvas(columns, rows);
    small.getContext("2d")?.putImageData(image, 0, 0);
    pen.save();
    // Sharp edges would make a moiré pattern of squares this small.
    pen.imageSmoothingEnabled = side < 4;
    pen.scale(1, -1);
    pen.drawImage(small, left, -top - rows * side, columns * side, rows * side);
    pen.restore();
    Object.assign(pen, { strokeStyle: colours.faint, lineWidth: 1 });
    pen.strokeRect(left, top, columns * side, rows * side);
    return image.data;
  }

  drawCoordinates() {
    const { pen } = this;
    const { left, top, side } = this.layout;
    const { rows, columns } = this.scene.terrain;
    const every = [1, 2, 5, 10, 20].find((every) => every * side >= 22) ?? 50;
    Object.assign(pen, { fillStyle: this.colours.faint, font: `${side > 50 ? 16 : 12}px system-ui, sans-serif` });
    for (let line = every - 1; line < Math.max(rows, columns); line += every) {
      if (line < columns) pen.fillText(fileName(line), this.centre(line)[0], top + rows * side + 14);
      if (line < rows) pen.fillText(String(line + 1), left - 14, this.centre(line * columns)[1]);
    }
  }

  /** @param {number} place */
  drawCross(place) {
    const { pen } = this;
    const [x, y] = this.centre(place);
    const arm = this.layout.side / 8;
    Object.assign(pen, { strokeStyle: this.colours.bad, lineWidth: arm / 3 });
    pen.stroke(new Path2D(`M${x - arm} ${y - arm}L${x + arm} ${y + arm}M${x - arm} ${y + arm}L${x + arm} ${y - arm}`));
  }

  /** @param {Line} line */
  drawLine({ places, colour, isFaint }) {
    const { pen, colours } = this;
    const { side } = this.layout;
    const points = places.map((place) => this.centre(place));
    const path = new Path2D(`M${points.join("L")}`);
    const width = Math.max(side / 14, 2);
    if (!isFaint) {
      Object.assign(pen, { strokeStyle: colours.card, lineWidth: 1.6 * width });
      pen.stroke(path);
    }
    Object.assign(pen, { strokeStyle: colours[colour], lineWidth: isFaint ? width / 3 : width, globalAlpha: isFaint ? 0.35 : 1 });
    pen.stroke(path);
    pen.globalAlpha = 1;
  }

  /**
   * @param {number} place
   * @param {number} radius In squares.
   * @param {string} colour
   */
  drawDisc(place, radius, colour) {
    const { pen } = this;
    pen.beginPath();
    pen.arc(...this.centre(place), radius * this.layout.side, 0, 2 * Math.PI);
    pen.fillStyle = colour;
    pen.fill();
  }

  /** @param {number} place */
  drawRing(place) {
    const { pen } = this;
    const { side } = this.layout;
    pen.beginPath();
    pen.arc(...this.centre(place), Math.max(0.42 * side, 5), 0, 2 * Math.PI);
    Object.assign(pen, { strokeStyle: this.colours.route, lineWidth: Math.max(side / 16, 2) });
    pen.stroke();
  }

  /**
   * @param {number} place
   * @param {string} letter As in a FEN.
   */
  drawPiece(place, letter) {
    const { pen } = this;
    const [x, y] = this.centre(place);
    const height = Math.max(0.8 * this.layout.side, 14);
    const [fillStyle, strokeStyle] = letter < "a" ? ["#ffffff", "#14171b"] : ["#14171b", "#d9dde3"];
    // With only a pale outline, a black piece on a dark board would look white.
    if (letter >= "a" && inkOn(channels(this.colours.light)) === "#ffffff") this.drawDisc(place, 0.42, strokeStyle);
    const glyph = GLYPHS[letter.toLowerCase()] ?? letter.toUpperCase();
    Object.assign(pen, { fillStyle, strokeStyle, lineWidth: height / 14, font: `${height}px serif` });
    pen.strokeText(glyph, x, y + height / 20);
    pen.fillText(glyph, x, y + height / 20);
  }

  /**
   * @param {number} place
   * @param {string} ink
   */
  drawText(place, ink) {
    const { pen, scene } = this;
    const { side } = this.layout;
    const [x, y] = this.centre(place);
    const cost = scene.terrain.costs?.[place] ?? 1;
    if (cost !== 1) {
      pen.fillStyle = this.colours.block;
      pen.fillRect(x - side / 2, y - side / 2, 0.36 * side, 0.26 * side);
      Object.assign(pen, { fillStyle: inkOn(channels(this.colours.block)), font: `${0.2 * side}px system-ui, sans-serif` });
      pen.fillText(`+${cost}`, x - 0.32 * side, y - 0.36 * side, 0.33 * side);
    }
    const knight = scene.knights?.[place];
    if (knight === "W" || knight === "B") this.drawPiece(place, knight === "W" ? "N" : "n");
    const text = place === scene.knight || scene.terrain.pieces.has(place) ? "" : scene.label?.(place);
    if (!text) return;
    const line = scene.lines?.findLast(({ places, isFaint }) => !isFaint && places.includes(place));
    if (line) this.drawDisc(place, 0.27, this.colours[line.colour]);
    const parts = text.split("/");
    const height = side * Math.min(parts.length > 1 ? 0.28 : 0.34, (line ? 0.7 : 1.3) / Math.max(...parts.map((part) => part.length)));
    pen.fillStyle = line ? inkOn(channels(this.colours[line.colour])) : ink;
    pen.font = `600 ${Math.max(height, 8)}px system-ui, sans-serif`;
    // Squeezed any more, it could not be read.
    if (parts.some((part) => pen.measureText(part).width > 1.2 * side)) return;
    parts.forEach((part, at) => pen.fillText(part, x, y + (1.25 * (at - (parts.length - 1) / 2) + 0.06) * height, side));
    if (parts.length > 1) {
      const { width } = pen.measureText(parts[1]);
      pen.fillRect(x - width / 2, y - 0.5, width, Math.max(1, height / 16));
    }
  }
}

// The chess pieces, drawn in a box of 100 by 100. Fonts differ too much, and some have no such characters.

import { shape } from "./dom.js";

/** @import { Point } from "./layout.js" */

export const LETTERS = [..."KQRBNPkqrbnp"];

/** @type {(x: number, y: number, radius: number) => string} */
const ball = (x, y, radius) => `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0z`;
const BASE = "M25 88h50a3 3 0 0 0 3-3v-3a6 6 0 0 0-6-6H28a6 6 0 0 0-6 6v3a3 3 0 0 0 3 3z";

/**
 * `parts` are filled and outlined, from the back to the front. `lines` are drawn on them.
 * @type {Record<string, {name: string, parts: string[], lines: string} | undefined>}
 */
const DRAWINGS = {
  k: {
    name: "king",
    parts: [
      "M47 7h6v6h6v6h-6v12h-6V19h-6v-6h6z",
      "M31 76c-2-12-15-17-15-29c0-15 23-19 34-4c11-15 34-11 34 4c0 12-13 17-15 29z",
      "M50 28c5 0 8 4 8 8c0 6-5 12-8 20c-3-8-8-14-8-20c0-4 3-8 8-8z",
      BASE,
    ],
    lines: "M33 68q17-5 34 0M32 76h36M43 43l7 15l7-15",
  },
  q: {
    name: "queen",
    parts: ["M30 76L15 31l18 21l-1-31l12 28l6-32l6 32l12-28l-1 31l18-21L70 76z", ball(15, 29, 4.5) + ball(32, 19, 4.5) + ball(50, 14, 4.5) + ball(68, 19, 4.5) + ball(85, 29, 4.5), BASE],
    lines: "M31 66q19-6 38 0M32 76h36",
  },
  r: { name: "rook", parts: ["M32 76l4-38h28l4 38z", "M27 16h11v8h7v-8h10v8h7v-8h11v15l-8 7H35l-8-7z", BASE], lines: "M39 38h22M35 76h30" },
  b: {
    name: "bishop",
    parts: [
      "M33 76c6-4 8-9 9-14h16c1 5 3 10 9 14z",
      "M50 18c10 8 17 16 17 26c0 6-4 10-8 12H41c-4-2-8-6-8-12c0-10 7-18 17-26z",
      "M38 56h24a3 3 0 0 1 0 6H38a3 3 0 0 1 0-6z",
      ball(50, 13, 5),
      BASE,
    ],
    lines: "M57 32l-8 12M42 56h16M37 76h26",
  },
  n: {
    name: "knight",
    parts: ["M31 76c0-12 12-17 16-29c-4 3-9 4-13 6c-3 2-4 6-8 6c-5 0-11-4-10-9c1-5 8-12 11-19c2-4 5-7 9-9l1-11l8 8l5-8l3 9c17 3 26 22 21 56z", BASE],
    lines: `${ball(36, 33, 1.2)}M22 50l1-1M55 28c10 5 14 20 12 40M35 76h35`,
  },
  p: { name: "pawn", parts: ["M32 76c8-7 11-15 11-25h14c0 10 3 18 11 25z", ball(50, 33, 12), "M39 44h22a3.5 3.5 0 0 1 0 7H39a3.5 3.5 0 0 1 0-7z", BASE], lines: "M37 76h26" },
};
/** A piece of a chess variant, which gets its letter. */
const COUNTER = { name: "piece", parts: [ball(50, 50, 32)], lines: "" };

const OUTLINE = "#14171b";

/** @param {string} letter As in a FEN. */
function lookOf(letter) {
  const colours = letter < "a" ? { side: "white", fill: "#ffffff", ink: OUTLINE } : { side: "black", fill: "#2b2f36", ink: "#dfe3e8" };
  return { ...(DRAWINGS[letter.toLowerCase()] ?? COUNTER), ...colours };
}

/**
 * @param {string} letter
 * @returns {string} Such as "black queen".
 */
export function pieceName(letter) {
  const { side, name } = lookOf(letter);
  return `${side} ${name}`;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} letter
 * @param {Point} centre
 * @param {number} size
 */
export function drawPiece(pen, letter, [x, y], size) {
  const { parts, lines, fill, ink } = lookOf(letter);
  pen.save();
  pen.translate(x - size / 2, y - size / 2);
  pen.scale(size / 100, size / 100);
  Object.assign(pen, { fillStyle: fill, strokeStyle: OUTLINE, lineWidth: 3.2 });
  for (const path of parts.map((part) => new Path2D(part))) {
    pen.fill(path);
    pen.stroke(path);
  }
  Object.assign(pen, { fillStyle: ink, strokeStyle: ink, lineWidth: 2.6, font: "600 40px system-ui, sans-serif" });
  if (lines) pen.stroke(new Path2D(lines));
  else pen.fillText(letter.toUpperCase(), 50, 52);
  pen.restore();
}

/**
 * @param {string} letter
 * @returns {SVGElement}
 */
export function pieceIcon(letter) {
  const { parts, lines, fill, ink } = lookOf(letter);
  const style = { viewBox: "0 0 100 100", fill, stroke: OUTLINE, "stroke-width": 3.2, "stroke-linejoin": "round", "aria-hidden": "true" };
  return shape("svg", style, ...parts.map((d) => shape("path", { d })), shape("path", { d: lines, fill: "none", stroke: ink }));
}

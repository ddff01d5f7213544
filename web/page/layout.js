// Where the squares lie on the canvas, with rank 1 at the bottom. All lengths are in CSS pixels.

/** @import { Shape } from "./squares.js" */

/** @typedef {[number, number]} Point */
/** @typedef {Shape & {left: number, top: number, side: number}} Layout `side` is a square's. */

/**
 * @param {number} width Of the canvas, which is square.
 * @param {Shape} shape
 * @returns {Layout}
 */
export function layOut(width, { rows, columns }) {
  // The coordinates need room on the left and below, and those of a large board reach past its last square.
  const [margin, spare] = Math.max(rows, columns) > 26 ? [26, 12] : [18, 2];
  const side = (width - margin - spare) / Math.max(rows, columns, 1);
  return { rows, columns, left: (width + margin - side * columns) / 2, top: (width - margin - side * rows) / 2, side };
}

/**
 * @param {Layout} layout
 * @param {number} place
 * @returns {Point}
 */
export function centreOf({ rows, columns, left, top, side }, place) {
  return [left + ((place % columns) + 0.5) * side, top + (rows - Math.floor(place / columns) - 0.5) * side];
}

/**
 * @param {Layout} layout
 * @param {Point} point
 * @returns {number} -1 beside the squares.
 */
export function placeAt({ rows, columns, left, top, side }, [x, y]) {
  const [row, column] = [rows - 1 - Math.floor((y - top) / side), Math.floor((x - left) / side)];
  return row >= 0 && row < rows && column >= 0 && column < columns ? row * columns + column : -1;
}

// Squares by name, such as "D4", and by place: their index on the board, row by row from A1.

/** @import { SquareJson } from "../generated/knight/v1/knight_pb.js" */
/** @typedef {{rows: number, columns: number}} Shape */

/**
 * @param {number} column
 * @returns {string}
 */
export function fileName(column) {
  const last = String.fromCharCode(65 + (column % 26));
  return column < 26 ? last : fileName(Math.floor(column / 26) - 1) + last;
}

/**
 * @param {Shape} shape
 * @param {number} place
 * @returns {string}
 */
export function nameOf({ columns }, place) {
  return fileName(place % columns) + (Math.floor(place / columns) + 1);
}

/**
 * No board of the page is wide enough for the N of "Nd4" or "Nxd4" to begin a file. Other chess
 * notation keeps its case, by which the server knows and refuses it.
 * @param {string} name
 * @returns {string} The name as the page writes it, such as "D4".
 */
export function plain(name) {
  const square = name.trim().replace(/^Nx?(?=[a-z]\d)/, "");
  return /^[Nn][a-z]/.test(square) ? square : square.toUpperCase();
}

/**
 * @param {Shape} shape
 * @param {string} name
 * @returns {number} -1 if it names no square of the board.
 */
export function placeOf({ rows, columns }, name) {
  const [, file, rank] = /^([A-Z]+)(\d+)$/.exec(plain(name)) ?? [];
  if (!file) return -1;
  const column = [...file].reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0) - 1;
  const row = Number(rank) - 1;
  return row >= 0 && row < rows && column < columns ? row * columns + column : -1;
}

/**
 * @param {string} list Items with spaces or commas between them.
 * @returns {string[]}
 */
export function items(list) {
  return list.split(/[\s,]+/).filter(Boolean).map(plain);
}

/**
 * @param {Shape} shape
 * @param {string} list
 * @returns {number[]}
 */
export function placesOf(shape, list) {
  return items(list).map((name) => placeOf(shape, name)).filter((place) => place >= 0);
}

/**
 * @param {Shape} shape
 * @param {SquareJson[]} [squares] From an answer.
 * @returns {number[]}
 */
export function placesAt({ columns }, squares = []) {
  return squares.map(({ row, column }) => Number(row) * columns + Number(column));
}

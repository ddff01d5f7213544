// Squares by name, such as "D4", and by place: their index on the board, row by row from A1.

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
 * @param {Shape} shape
 * @param {string} name
 * @returns {number} -1 if it names no square of the board.
 */
export function placeOf({ rows, columns }, name) {
  const [, file, rank] = /^([A-Z]+)(\d+)$/.exec(name.trim().toUpperCase()) ?? [];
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
  return list.toUpperCase().split(/[\s,]+/).filter(Boolean);
}

/**
 * @param {Shape} shape
 * @param {string} list
 * @returns {number[]}
 */
export function placesOf(shape, list) {
  return items(list).map((name) => placeOf(shape, name)).filter((place) => place >= 0);
}

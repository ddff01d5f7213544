// Setting up a position on the board: placing, moving and removing its pieces.

import { items, nameOf, placeOf } from "./squares.js";
import { sourceOf } from "./terrain.js";

/** @import { Scene } from "./picture.js" */
/** @import { Shape } from "./squares.js" */
/** @import { State } from "./state.js" */
/** @import { Terrain } from "./terrain.js" */
/** @import { Edit } from "./tools.js" */

/**
 * @param {Shape} shape
 * @param {Map<number, string>} pieces
 * @returns {string}
 */
export function toFen({ rows, columns }, pieces) {
  const rank = (/** @type {number} */ row) => Array.from({ length: columns }, (_, column) => pieces.get(row * columns + column) ?? ".").join("");
  return Array.from({ length: rows }, (_, row) => rank(row)).reverse().join("/").replace(/\.+/g, (empty) => String(empty.length));
}

/**
 * @param {Terrain} terrain
 * @returns {string | undefined} The square of its white knight, if it has just one.
 */
export function onlyKnight(terrain) {
  const knights = [...terrain.pieces].filter(([, letter]) => letter === "N");
  return knights.length === 1 ? nameOf(terrain, knights[0][0]) : undefined;
}

/**
 * @param {State} state
 * @param {Scene} scene
 * @param {[number, string | undefined][]} squares Each with its new piece, or none.
 * @param {number} [start]
 * @returns {Edit}
 */
function arrange(state, scene, squares, start) {
  const { terrain } = scene;
  // The board still shows an earlier position, whose pieces must not replace the typed ones.
  if (terrain.source !== sourceOf(state)) return { changes: {} };
  const pieces = new Map(terrain.pieces);
  for (const [place, letter] of squares) {
    if (letter) pieces.set(place, letter);
    else pieces.delete(place);
  }
  const size = terrain.rows === terrain.columns ? String(terrain.rows) : `${terrain.rows}x${terrain.columns}`;
  const board = { size, fen: pieces.size > 0 ? toFen(terrain, pieces) : "" };
  return {
    changes: start === undefined ? board : { ...board, start: nameOf(terrain, start) },
    scene: { ...scene, knight: start ?? scene.knight, terrain: { ...terrain, pieces, source: sourceOf(board) } },
  };
}

/**
 * Puts the chosen piece on a square, or removes it if it is there already. The travelling knight stays, unless
 * the piece is the only white knight, which becomes the start as a pasted one does.
 * @param {State} state
 * @param {Scene} scene
 * @param {number} place
 * @returns {Edit}
 */
export function placePiece(state, scene, place) {
  if (place === placeOf(scene.terrain, state.start)) return { changes: {} };
  const removes = state.piece === "none" || scene.terrain.pieces.get(place) === state.piece;
  const isStart = !removes && state.piece === "N" && ![...scene.terrain.pieces.values()].includes("N");
  return arrange(state, scene, [[place, removes ? undefined : state.piece]], isStart ? place : undefined);
}

/**
 * @param {State} state
 * @param {Scene} scene
 * @param {number} from
 * @param {number} to Off the board, -1, removes the piece.
 * @returns {Edit}
 */
export function movePiece(state, scene, from, to) {
  const [start, letter] = [placeOf(scene.terrain, state.start), scene.terrain.pieces.get(from)];
  if (from === start) return to < 0 ? { changes: {} } : arrange(state, scene, [[from, undefined], [to, letter]], to);
  if (to === start) return { changes: {} };
  const edit = arrange(state, scene, to < 0 ? [[from, undefined]] : [[from, undefined], [to, letter]]);
  // A piece that is a target stays one.
  const follow = (/** @type {string} */ name) => (placeOf(scene.terrain, name) !== from ? [name] : to < 0 ? [] : [nameOf(scene.terrain, to)]);
  const targets = items(state.targets).flatMap(follow);
  return edit.scene ? { ...edit, changes: { ...edit.changes, targets: (state.goal === "order" ? targets : [...new Set(targets)]).join(" ") } } : edit;
}

/**
 * A piece on the new start becomes the one that travels. To an empty square, the position's knight moves.
 * @param {State} state
 * @param {Scene} scene
 * @param {number} place
 * @returns {Edit}
 */
export function moveStart(state, scene, place) {
  const { terrain } = scene;
  const start = placeOf(terrain, state.start);
  const isCarried = state.job === "path" && terrain.source === sourceOf(state) && /^n$/i.test(terrain.pieces.get(start) ?? "") && !terrain.pieces.has(place);
  return isCarried ? movePiece(state, scene, start, place) : { changes: { start: nameOf(terrain, place) } };
}

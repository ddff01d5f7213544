// What lies on the board before any answer is drawn: blocks, pieces, attacked squares and costs.

import * as requests from "./requests.js";
import { call } from "./rpc.js";
import { placesOf } from "./squares.js";

/** @import { BuildDuelBoardResponseJson } from "../generated/knight/v1/knight_pb.js" */
/** @import { Shape } from "./squares.js" */
/** @import { State } from "./state.js" */

/**
 * @typedef {object} Terrain
 * @property {number} rows
 * @property {number} columns
 * @property {Set<number>} blocked
 * @property {Set<number>} attacked The empty squares that the chosen side attacks.
 * @property {Map<number, string>} pieces Each one's letter in the FEN.
 * @property {number[]} [costs]
 */

/**
 * @param {string} fen One that the server has accepted.
 * @param {Shape} shape
 * @returns {Map<number, string>}
 */
function piecesOf(fen, { rows, columns }) {
  const pieces = new Map();
  fen.split(/[\s[]/)[0].split("/").slice(0, rows).forEach((rank, fromTop) => {
    let place = (rows - 1 - fromTop) * columns;
    for (const [mark] of rank.matchAll(/\d+|[a-z]/gi)) {
      if (Number(mark)) place += Number(mark);
      else pieces.set(place++, mark);
    }
  });
  return pieces;
}

/**
 * @param {State} state
 * @param {AbortSignal} signal
 * @returns {Promise<Terrain>}
 */
export async function survey(state, signal) {
  const fen = state.fen.trim();
  /** @type {Pick<Terrain, "rows" | "columns" | "attacked" | "pieces">} */
  const position = fen
    ? await surveyPosition(state, fen, signal)
    : { ...requests.size(state), attacked: new Set(), pieces: new Map() };
  return { ...position, blocked: new Set(placesOf(position, state.blocked)), costs: requests.costs(state, position) };
}

/**
 * A duel board marks every square that is not free, so the server says which ones are attacked.
 * @param {State} state
 * @param {string} fen
 * @param {AbortSignal} signal
 * @returns {Promise<Pick<Terrain, "rows" | "columns" | "attacked" | "pieces">>}
 */
async function surveyPosition(state, fen, signal) {
  // The piece on the start travels, so it shields nothing.
  const cleared = state.job === "duel" ? undefined : [requests.start(state)];
  const board = { ...requests.common(state).board, blocked: undefined, cleared };
  /** @type {Required<BuildDuelBoardResponseJson>} */
  const { grid } = await call("BuildDuelBoard", { board }, signal);
  const shape = requests.drawable("fen", { rows: grid.length, columns: grid[0].length });
  const pieces = piecesOf(fen, shape);
  const attacked = [...grid.join("")].flatMap((mark, place) => (mark === "#" && !pieces.has(place) ? [place] : []));
  return { ...shape, pieces, attacked: new Set(attacked) };
}

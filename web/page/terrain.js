// What lies on the board before any answer is drawn: blocks, pieces, attacked squares and costs.
// It is used only for drawing. No request or verdict depends on the pieces or the attacks found here.

import * as requests from "./requests.js";
import { placeOf, placesOf } from "./squares.js";

/** @import { BuildDuelBoardResponseJson } from "../generated/knight/v1/knight_pb.js" */
/** @import { Client } from "./rpc.js" */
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
 * No RPC describes a position. But a duel board has its size, and marks every square that is not free.
 * @param {State} state
 * @param {Client} client
 * @returns {Promise<Terrain>} Without the costs.
 */
export async function survey(state, client) {
  const { fen, attackedBy, capturable } = requests.position(state);
  /** @type {(board: object, purpose: string) => Promise<Required<BuildDuelBoardResponseJson>>} */
  const duel = (board, purpose) => client.call("BuildDuelBoard", { board }, purpose);
  const { grid } = fen ? await duel({ fen }, "size") : {};
  const shape = grid ? requests.drawable("fen", { rows: grid.length, columns: grid[0].length }) : requests.size(state);
  const pieces = fen ? piecesOf(fen, shape) : new Map();
  const attacked = new Set();
  // Each capture changes the attacks, so no one set of them would be true for a whole route.
  if (attackedBy && !capturable) {
    // The piece on the start travels, so it shields nothing.
    const travels = state.job === "path" || (state.job === "walk" && state.view === "layer");
    const cleared = travels && pieces.has(placeOf(shape, state.start)) ? [requests.start(state)] : undefined;
    const marks = (await duel({ fen, attackedBy, cleared }, "attacks")).grid.join("");
    [...marks].forEach((mark, place) => mark === "#" && !pieces.has(place) && attacked.add(place));
  }
  return { ...shape, pieces, attacked, blocked: new Set(placesOf(shape, state.blocked)) };
}

// What lies on the board before any answer is drawn: blocks, pieces, attacked squares and costs.
// The server reads the position and finds its attacks.

import * as requests from "./requests.js";
import { placesAt, placesOf } from "./squares.js";

/** @import { DescribeBoardResponseJson, PositionJson } from "../generated/knight/v1/knight_pb.js" */
/** @import { Client } from "./rpc.js" */
/** @import { Shape } from "./squares.js" */
/** @import { State } from "./state.js" */

/**
 * @typedef {object} Terrain
 * @property {string} source The text that gave its size and its pieces.
 * @property {number} rows
 * @property {number} columns
 * @property {Set<number>} blocked
 * @property {Set<number>} attacked With the squares of defended pieces.
 * @property {Map<number, string>} pieces Each one's letter in the FEN.
 * @property {number[]} [costs]
 */

/**
 * @param {Pick<State, "fen" | "size">} state
 * @returns {string}
 */
export function sourceOf({ fen, size }) {
  return fen.trim() ? `fen ${fen}` : `size ${size}`;
}

/**
 * @param {Shape} shape
 * @param {PositionJson} position
 * @returns {Pick<Terrain, "pieces" | "attacked">}
 */
export function contentsOf(shape, { pieces = [], attacked }) {
  const places = placesAt(shape, pieces.map(({ square = {} }) => square));
  return { pieces: new Map(pieces.map(({ letter = "" }, at) => [places[at], letter])), attacked: new Set(placesAt(shape, attacked)) };
}

/**
 * The board as its size or its FEN gives it. No other field can be at fault, so it can be drawn and edited
 * while they are.
 * @param {State} state
 * @param {Client} client
 * @returns {Promise<Terrain>} Without attacks and costs.
 */
export async function describeBoard(state, client) {
  const { fen } = requests.position(state);
  /** @type {DescribeBoardResponseJson} */
  const { position = {} } = fen ? await client.call("DescribeBoard", { board: { fen } }, "pieces") : {};
  const shape = fen ? requests.drawable("fen", { rows: Number(position.rows), columns: Number(position.columns) }) : requests.size(state);
  return { source: sourceOf(state), ...shape, ...contentsOf(shape, position), blocked: new Set(placesOf(shape, state.blocked)) };
}

/**
 * @param {State} state
 * @param {Terrain | undefined} terrain One that is on show.
 * @returns {Terrain | undefined} What `describeBoard` will give, if that one has the same size and pieces.
 */
export function reused(state, terrain) {
  if (terrain?.source !== sourceOf(state)) return undefined;
  return { ...terrain, attacked: new Set(), costs: undefined, blocked: new Set(placesOf(terrain, state.blocked)) };
}

/**
 * @param {State} state
 * @param {Shape} shape
 * @param {Client} client
 * @returns {Promise<Set<number>>} The attacked squares before any move.
 */
export async function findAttacks(state, shape, client) {
  const { fen, attackedBy } = requests.position(state);
  if (!attackedBy) return new Set();
  const hasStart = state.job !== "duel" && (state.job !== "walk" || state.view === "layer");
  /** @type {DescribeBoardResponseJson} */
  const { position = {} } = await client.call("DescribeBoard", { board: { fen, attackedBy }, start: hasStart ? requests.start(state) : undefined }, "attacks");
  return contentsOf(shape, position).attacked;
}

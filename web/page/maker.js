// Gets a new puzzle from the server, as fields of the state.

import { KINDS, LEVELS } from "./kinds.js";
import { solve } from "./puzzle.js";
import { Refusal } from "./requests.js";
import { toFen } from "./setup.js";
import { nameOf, placeOf } from "./squares.js";
import { puzzleOf, usual } from "./state.js";
import { describeBoard, findAttacks } from "./terrain.js";

/** @import { MakePuzzlesResponseJson, SquareJson, VisitSquaresRequestJson } from "../generated/knight/v1/knight_pb.js" */
/** @import { Client } from "./rpc.js" */
/** @import { State } from "./state.js" */

/** A drill or a tour may be impossible on a board that was made for one target, so several are tried. */
const CANDIDATES = 24;

/** @returns {string} */
export function newSeed() {
  return String(crypto.getRandomValues(new Uint32Array(1))[0]);
}

/**
 * @param {State} state Its kind, level and seed choose the puzzle.
 * @param {Client} client
 * @returns {Promise<Partial<State>>}
 */
export async function makePuzzle(state, client) {
  const kind = state.kind || Object.keys(KINDS)[0];
  const { wish, drill, tour } = KINDS[kind].levels[LEVELS.indexOf(state.level)];
  /** @type {MakePuzzlesResponseJson} */
  const { puzzles = [] } = await client.call("MakePuzzles", { ...wish, seed: state.seed, count: drill || tour ? CANDIDATES : 1 });
  for (const { request = {} } of puzzles) {
    const made = fieldsOf(request);
    const changes = drill ? await drillOn(made, drill, client) : tour && { fen: "", size: wish.board?.size ?? "", targets: "", goal: tour };
    const puzzle = { ...made, ...changes };
    if (!changes || (await solve(puzzle, await describeBoard(puzzle, client), client)).length > 0) return { ...puzzleOf(puzzle), kind };
  }
  throw new Refusal("", "none of the puzzles that were tried has a solution; press “New puzzle” to try others");
}

/**
 * @param {VisitSquaresRequestJson} request
 * @returns {State}
 */
function fieldsOf({ board = {}, start = {}, targets = [], inOrder }) {
  const names = (/** @type {SquareJson[]} */ squares) => squares.map(({ name }) => name).join(" ");
  const side = (name = "") => name.replace("SIDE_", "").toLowerCase();
  const rules = { attacked: side(board.attackedBy), capture: side(board.capturable), goal: inOrder ? "order" : "" };
  return { ...usual("play"), ...rules, fen: board.fen ?? "", start: names([start]), targets: names(targets) };
}

/**
 * @param {State} made
 * @param {number} count
 * @param {Client} client
 * @returns {Promise<Partial<State>>} The knight starts on the first safe square, and must visit the next `count`.
 */
async function drillOn(made, count, client) {
  const terrain = await describeBoard(made, client);
  const [pieces, attacked] = [new Map(terrain.pieces), await findAttacks(made, terrain, client)];
  pieces.delete(placeOf(terrain, made.start));
  const safe = Array.from({ length: terrain.rows * terrain.columns }, (_, place) => place).filter((place) => !pieces.has(place) && !attacked.has(place));
  const [start, ...targets] = safe.reverse().slice(0, count + 1).map((place) => nameOf(terrain, place));
  return { fen: toFen(terrain, pieces), start, targets: targets.join(" "), goal: "order" };
}

// The puzzle that the fields hold, as questions for the server: how to solve it, and how an attempt is going.

import * as requests from "./requests.js";
import { listFlag } from "./snippets.js";
import { items } from "./squares.js";

/** @import { SquareJson } from "../generated/knight/v1/knight_pb.js" */
/** @import { Client } from "./rpc.js" */
/** @import { Question } from "./snippets.js" */
/** @import { State } from "./state.js" */
/** @import { Terrain } from "./terrain.js" */

/** The other best routes to one target that Path lists. */
const ALTERNATIVES = 49;
/** The server lists so many squares of a route unless it is asked for more. */
const USUAL_SQUARES = 10_000;

/**
 * @param {State} state
 * @returns {string[]} A tour has none.
 */
export function targetsOf(state) {
  return requests.isTour(state) ? [] : items(state.targets);
}

/**
 * @param {State} state
 * @param {Terrain} terrain
 */
function rules(state, terrain) {
  const allowCapture = (state.capture === "on" && !requests.isTour(state)) || undefined;
  return {
    common: { ...requests.common(state, terrain.costs), allowCapture },
    start: requests.start(state),
    targets: requests.squares(targetsOf(state).join(" ")),
    flag: allowCapture && "--allow-capture",
  };
}

/**
 * @param {State} state
 * @param {Terrain} terrain
 * @returns {Question}
 */
export function mapQuestion(state, terrain) {
  const { common, start, flag } = rules(state, terrain);
  return { method: "MapDistances", request: { ...common, start }, words: ["map", start.name, flag] };
}

/**
 * @param {State} state
 * @param {Terrain} terrain
 * @returns {Question | undefined} None if the puzzle has no goal.
 */
export function solveQuestion(state, terrain) {
  const { common, start, targets, flag } = rules(state, terrain);
  if (requests.isTour(state)) {
    const [closed, squares] = [state.goal === "closed" || undefined, terrain.rows * terrain.columns + 1];
    const maxSquares = squares > USUAL_SQUARES ? squares : undefined;
    return { method: "FindTour", request: { ...common, start, closed, maxSquares }, words: ["tour", start.name, closed && "--closed"] };
  }
  if (!targets) return undefined;
  const words = ["path", start.name, ...targetsOf(state), flag];
  if (targets.length > 1) {
    const inOrder = state.goal === "order" || undefined;
    return { method: "VisitSquares", request: { ...common, start, targets, inOrder }, words: [...words, inOrder ? "" : "--any-order"] };
  }
  const request = { ...common, start, target: targets[0], countPaths: true, maxAlternatives: ALTERNATIVES };
  return { method: "FindPath", request, words: [...words, "--count-paths", `--alternatives=${ALTERNATIVES}`] };
}

/**
 * @param {State} state
 * @param {Terrain} terrain
 * @param {Client} client
 * @returns {Promise<string[]>} The squares of a best solution, from the start. Empty if there is none.
 */
export async function solve(state, terrain, client) {
  const question = solveQuestion(state, terrain);
  /** @type {{path?: SquareJson[]}} */
  const { path = [] } = question ? await client.call(question.method, question.request) : {};
  return path.map(({ name = "" }) => name);
}

/**
 * @param {State} state
 * @param {Terrain} terrain
 * @param {string[]} moves
 * @returns {Question}
 */
export function checkQuestion(state, terrain, moves) {
  const { common, start, targets, flag } = rules(state, terrain);
  const tour = { tour: "TOUR_KIND_OPEN", closed: "TOUR_KIND_CLOSED" }[state.goal];
  const inOrder = (targets && state.goal === "order") || undefined;
  const goal = [...listFlag("targets", targetsOf(state).join(" ")), inOrder && "--in-order", tour && "--tour", state.goal === "closed" ? "--closed" : ""];
  return {
    method: "CheckPath",
    request: { ...common, path: [start, ...moves.map((name) => ({ name }))], targets, inOrder, tour, describe: true },
    words: ["check", start.name, ...moves, ...goal, flag],
  };
}

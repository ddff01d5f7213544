// Play: shows the server's verdict on the moves so far or, when it is asked for, on a solution.

import { showAnswer, showLegend } from "./dom.js";
import { puzzleKey } from "./moves.js";
import { moveNumbers } from "./picture.js";
import { checkQuestion, solve, targetsOf } from "./puzzle.js";
import { isTour } from "./requests.js";
import { showScore } from "./score.js";
import { items, nameOf, placeOf, placesAt, plain } from "./squares.js";
import { contentsOf } from "./terrain.js";
import { wordsFor } from "./verdict.js";

/** @import { CheckPathResponseJson } from "../generated/knight/v1/knight_pb.js" */
/** @import { Job } from "./job.js" */
/** @import { Line, Scene } from "./picture.js" */
/** @import { State } from "./state.js" */
/** @import { Terrain } from "./terrain.js" */

/**
 * A game after its legal moves.
 * @typedef {object} Turn
 * @property {State} state
 * @property {CheckPathResponseJson} verdict
 * @property {Terrain} terrain With the pieces and the attacks as they are now.
 * @property {string[]} route The start and the legal moves.
 * @property {string | undefined} refused The illegal move after them.
 * @property {number | undefined} mistake The number of the first move that is in no best solution.
 * @property {string[]} left The targets that are still to be reached.
 * @property {string[]} solution Its squares, while it is on show.
 */

/** More arrows or numbered targets than these would hide the board. */
const [ARROWS, ORDERED_TARGETS] = [14, 6];

/**
 * @param {Job} job
 * @returns {Promise<void>}
 */
export async function showGame({ state, terrain, board, client, offer }) {
  const solution = state.solution ? await solve(state, terrain, client) : [];
  const moves = solution.length > 0 ? solution.slice(1, 1 + Math.max(Number(state.solution) || 0, 0)) : items(state.played);
  const question = checkQuestion(state, terrain, moves);
  offer(question);
  /** @type {CheckPathResponseJson} */
  const verdict = await client.call(question.method, question.request);
  const [legalMoves, goodMoves] = [Number(verdict.legalMoves), Number(verdict.goodMoves)];
  const route = [plain(state.start), ...moves.slice(0, legalMoves)];
  /** @type {Turn} */
  const turn = {
    state,
    verdict,
    terrain: { ...terrain, ...contentsOf(terrain, verdict.position ?? {}) },
    route,
    refused: moves[legalMoves],
    mistake: verdict.bestMoves !== "-1" && goodMoves < legalMoves ? goodMoves + 1 : undefined,
    left: targetsLeft(state, terrain, route),
    solution,
  };
  board.show(sceneOf(turn));
  showLegend("", []);
  showAnswer(...wordsFor(turn));
  showScore(turn);
}

/**
 * The verdict does not list them. They are only drawn and named: whether the puzzle is solved is the server's word.
 * @param {State} state
 * @param {Terrain} terrain
 * @param {string[]} route
 * @returns {string[]}
 */
function targetsLeft(state, terrain, route) {
  let left = targetsOf(state).map((name) => placeOf(terrain, name));
  for (const place of route.map((name) => placeOf(terrain, name))) {
    if (state.goal !== "order") left = left.filter((target) => target !== place);
    while (left[0] === place) left.shift();
  }
  return left.map((place) => nameOf(terrain, place));
}

/**
 * @param {Turn} turn
 * @returns {Scene}
 */
function sceneOf(turn) {
  const { state, verdict, terrain, route, refused, left, solution } = turn;
  const placesOf = (/** @type {string[]} */ names) => names.map((name) => placeOf(terrain, name));
  const [visited, next] = [placesOf(route), placesAt(terrain, verdict.nextSquares)];
  const isOver = Boolean(verdict.solved) || solution.length > 0;
  const [moves, hints] = [isOver || state.unmarked ? [] : next, state.hint ? placesAt(terrain, verdict.bestNextSquares) : []];
  const isOrdered = state.goal === "order" && targetsOf(state).length > 1;
  const rings = placesOf(isOrdered ? left.slice(0, ORDERED_TARGETS) : left);
  const order = isOrdered ? moveNumbers(rings, targetsOf(state).length - left.length + 1) : undefined;
  const wrong = placeOf(terrain, refused ?? "");
  // A closed tour comes back to its start, so that square is still a target.
  if (state.goal === "closed" && !verdict.solved) rings.push(visited[0]);
  return {
    ...routeMarks(turn, visited, placesOf(solution)),
    terrain: state.unmarked && !isOver ? { ...terrain, attacked: new Set() } : terrain,
    game: { puzzle: puzzleKey(state), legal: route.slice(1), next: next.map((place) => nameOf(terrain, place)), isOver },
    isChessboard: true,
    knight: visited.at(-1),
    recent: visited.length > 1 ? visited.slice(-2).filter((place) => state.unmarked || !terrain.attacked.has(place)) : [],
    spent: isTour(state) ? visited.slice(0, -1) : [],
    rings: [...new Set(rings)],
    order,
    moves,
    hints,
    alarms: wrong < 0 ? [] : [wrong, ...placesAt(terrain, verdict.attackers)],
    describe: (place) =>
      [rings.includes(place) && (order ? `target ${order(place)}` : "a target"), hints.includes(place) ? "a best move" : moves.includes(place) && "a legal move"].filter(Boolean).join("; "),
  };
}

/**
 * During a game the board stays clear, as on a chess site. Only a tour needs its whole line.
 * @param {Turn} turn
 * @param {number[]} visited
 * @param {number[]} solution
 * @returns {Pick<Scene, "lines" | "label">}
 */
function routeMarks({ state, verdict, mistake }, visited, solution) {
  const [first, route] = solution.length > 0 ? [visited.length - 1, solution] : [Math.max(visited.length - 1 - ARROWS, 0), visited];
  /** @type {Line["colour"]} */
  const colour = verdict.optimal && solution.length === 0 ? "good" : "accent";
  /** @type {Line[]} */
  const wrong = mistake ? [{ places: visited.slice(mistake - 1, mistake + 1), colour: "route", style: "arrows" }] : [];
  if (isTour(state)) return { lines: [...wrong, { places: route, colour, style: "thin" }], label: moveNumbers(route) };
  if (!verdict.solved && solution.length === 0) return { lines: mistake && mistake > first ? wrong : [] };
  const places = route.slice(first, first + ARROWS + 1);
  return { lines: [{ places, colour, style: "arrows" }], label: moveNumbers(places, first) };
}

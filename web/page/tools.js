// What a click, a stroke or a drag on the board does to the state.

import { move } from "./moves.js";
import { brush } from "./requests.js";
import { movePiece, moveStart, placePiece } from "./setup.js";
import { items, nameOf } from "./squares.js";

/** @import { Scene } from "./picture.js" */
/** @import { State } from "./state.js" */

/**
 * @typedef {object} Edit
 * @property {Partial<State>} changes
 * @property {Scene} [scene] What to show until the answer comes.
 */

/** @type {Record<string, string | undefined>} */
export const HINTS = {
  target: "Click where the knight must go. Any piece can be dragged.",
  start: "Click where the knight starts.",
  targets: "Click each target in turn. A second click removes one.",
  piece: "Click to place or remove the chosen piece. Drag to move one.",
  stops: "The walk ends when it lands on a target. A second click removes one.",
  blocked: "Drag to paint. A knight jumps over a blocked square but cannot land on it.",
  costs: "Drag to paint. The best route is then the cheapest.",
  black: "A duel is a white and a black knight that attack each other.",
  white: "A duel is a white and a black knight that attack each other.",
};

/**
 * @param {State} state
 * @param {Scene} scene
 * @param {number} place
 * @returns {"paints" | "lifts" | "clicks"} What a press on the square begins.
 */
export function gestureAt({ job, tool }, { knight, terrain, game }, place) {
  if (tool === "blocked" || tool === "costs") return "paints";
  if (job === "play") return place === knight && game && !game.isOver ? "lifts" : "clicks";
  return job === "path" && (place === knight || terrain.pieces.has(place)) ? "lifts" : "clicks";
}

/**
 * @param {State} state
 * @param {string} name
 * @returns {string} The item that the tool puts in its list for a square.
 */
function markOf(state, name) {
  return state.tool === "costs" ? `${name}:${brush(state)}` : name;
}

/**
 * @param {State} state
 * @param {Scene} scene
 * @param {number} place
 * @returns {boolean} Whether the square has the tool's mark, so that a stroke from it erases.
 */
export function isMarked(state, { terrain }, place) {
  return items(state[/** @type {keyof State} */ (state.tool)] ?? "").includes(markOf(state, nameOf(terrain, place)));
}

/**
 * @param {State} state
 * @param {Scene} scene What the board shows.
 * @param {number[]} places One, except in a stroke.
 * @param {boolean} erases
 * @returns {Edit}
 */
export function useTool(state, scene, places, erases) {
  if (state.job === "play") return move(state, scene, places[0]);
  if (state.tool === "piece") return placePiece(state, scene, places[0]);
  if (state.tool === "start") return moveStart(state, scene, places[0]);
  const names = new Set(places.map((place) => nameOf(scene.terrain, place)));
  const without = (/** @type {string} */ list) => items(list).filter((item) => !names.has(item.split(":")[0]));
  const marks = erases ? [] : [...names].map((name) => markOf(state, name));
  if (state.tool === "target") return { changes: { targets: [...names].join(" ") } };
  // A square has at most one fixed colour, and a blocked square has none.
  const unfixed = ["white", "black", "blocked"].includes(state.tool) ? { white: without(state.white).join(" "), black: without(state.black).join(" ") } : {};
  return { changes: { ...unfixed, [state.tool]: [...without(state[/** @type {keyof State} */ (state.tool)]), ...marks].join(" ") } };
}

/**
 * @param {State} state
 * @param {Scene} scene
 * @param {number} from
 * @param {number} to -1 if it is off the board.
 * @returns {Edit}
 */
export function drop(state, scene, from, to) {
  if (state.job !== "play") return movePiece(state, scene, from, to);
  return to < 0 ? { changes: {} } : move(state, scene, to);
}

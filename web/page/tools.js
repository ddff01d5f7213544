// What a click on the board does to the state.

import { items } from "./squares.js";

/** @import { Scene } from "./picture.js" */
/** @import { State } from "./state.js" */

/** @type {Record<string, string>} */
export const HINTS = {
  target: "Click where the knight must go.",
  start: "Click where the knight starts.",
  targets: "The knight visits them in the best order. A second click removes one.",
  stops: "The walk ends when it lands on a target. A second click removes one.",
  blocked: "Drag to paint. A knight jumps over a blocked square but cannot land on it.",
  costs: "Drag to paint. The best route is then the cheapest.",
  played: "Click each square of your route in turn. Dots mark the legal moves.",
  black: "A duel is a white and a black knight that attack each other.",
  white: "A duel is a white and a black knight that attack each other.",
};

/**
 * @param {string} tool
 * @returns {boolean} Whether a drag goes on to other squares.
 */
export function paints(tool) {
  return tool === "blocked" || tool === "costs";
}

/**
 * @param {State} state
 * @returns {Partial<State>}
 */
export function undo(state) {
  return { played: items(state.played).slice(0, -1).join(" ") };
}

/**
 * @param {State} state
 * @param {string} name
 * @returns {boolean} Whether the square has the tool's mark, so that a stroke from it erases.
 */
export function isMarked(state, name) {
  const list = state[/** @type {keyof State} */ (state.tool)] ?? "";
  return items(list).includes(state.tool === "costs" ? `${name}:${state.brush.trim()}` : name);
}

/**
 * @param {State} state
 * @param {string} name
 * @param {boolean} erases
 * @param {Scene} scene What the board shows.
 * @returns {Partial<State>}
 */
export function useTool(state, name, erases, { verdict }) {
  const without = (/** @type {string} */ list) => items(list).filter((item) => item.split(":")[0] !== name);
  const marked = (/** @type {string} */ list, mark = name) => [...without(list), ...(erases ? [] : [mark])].join(" ");
  const [white, black] = [without(state.white).join(" "), without(state.black).join(" ")];
  const played = items(state.played);
  // A move starts where the knight is shown, so it replaces any illegal moves.
  const legal = verdict?.played === state.played ? played.slice(0, verdict.legalMoves) : played;
  switch (state.tool) {
    case "start":
      return { start: name, played: "" };
    case "target":
      return { targets: name };
    case "targets":
      return { targets: marked(state.targets) };
    case "stops":
      return { stops: marked(state.stops) };
    case "white":
      return { white: marked(state.white), black };
    case "black":
      return { black: marked(state.black), white };
    case "costs":
      return { costs: marked(state.costs, `${name}:${state.brush.trim()}`) };
    case "played":
      return played.at(-1) === name ? undo(state) : { played: [...legal, name].join(" ") };
    default:
      return { blocked: marked(state.blocked), white, black };
  }
}

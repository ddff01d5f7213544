// The state is the text of each of the form's fields, by name. The address, the requests, the picture
// and the commands all follow from it. Links hold these names and rely on these defaults.

import { KINDS, LEVELS } from "./kinds.js";
import { LETTERS } from "./pieces.js";
import { isTour } from "./requests.js";

export const DEFAULTS = {
  job: "path",
  size: "8",
  leaper: "2,1",
  fen: "",
  attacked: "",
  blocked: "",
  costs: "",
  start: "A1",
  targets: "H8",
  goal: "",
  capture: "",
  route: "0",
  kind: "",
  level: "easy",
  /** While it is set, Play is waiting for a new puzzle of this kind and level. */
  seed: "",
  unmarked: "",
  played: "",
  hint: "",
  /** How many moves of the solution have been shown. Empty while it is hidden. */
  solution: "",
  white: "",
  black: "",
  view: "layer",
  stops: "",
  rule: "fall-off",
  conditional: "",
  step: "2",
  steps: "30",
  speed: "2",
  tool: "",
  piece: "q",
  brush: "5",
  client: "curl",
};

/** @typedef {typeof DEFAULTS} State */
/** @typedef {keyof State} Key */

export const KEYS = /** @type {Key[]} */ (Object.keys(DEFAULTS));

/** What a puzzle consists of. @type {Key[]} */
const PUZZLE_KEYS = ["size", "leaper", "fen", "attacked", "blocked", "costs", "start", "targets", "goal", "capture"];

/** The tools of each job, with the usual one first. @type {Record<string, string[]>} */
const TOOLS = {
  play: [""],
  path: ["target", "start", "targets", "piece", "blocked", "costs"],
  duel: ["black", "white", "blocked"],
  walk: ["start", "stops", "blocked"],
};

/** A tour has no targets and no costs. */
const TOUR_TOOLS = ["start", "piece", "blocked"];

/** @type {[Key, string[]][]} */
const CHOICES = [
  ["job", Object.keys(TOOLS)],
  ["attacked", ["", "white", "black"]],
  ["goal", ["", "order", "tour", "closed"]],
  ["capture", ["", "on", "white", "black"]],
  ["kind", ["", ...Object.keys(KINDS)]],
  ["level", LEVELS],
  ["view", ["layer", "survival", "means"]],
  ["rule", ["fall-off", "legal-only"]],
  ["speed", ["2", "10", "30"]],
  ["piece", [...LETTERS, "none"]],
  ["client", ["curl", "grpcurl", "knight"]],
];

/**
 * Only a link to Path implies a target. Elsewhere the field is hidden, so nobody would have chosen it.
 * @param {string} job
 * @returns {State}
 */
export function usual(job) {
  return tidy({ ...DEFAULTS, job, targets: job === "path" ? DEFAULTS.targets : "" });
}

/**
 * @param {State} state
 * @returns {string[]} The tools that can change its question, with the usual one first.
 */
export function toolsOf(state) {
  return state.job === "path" && isTour(state) ? TOUR_TOOLS : TOOLS[state.job];
}

/**
 * Replaces the choices that the form does not offer, such as those of an edited address.
 * @param {State} state
 * @returns {State}
 */
export function tidy(state) {
  const tidied = { ...state };
  for (const [key, values] of CHOICES) {
    if (!values.includes(state[key])) tidied[key] = DEFAULTS[key];
  }
  const tools = toolsOf(tidied);
  return { ...tidied, tool: tools.includes(state.tool) ? state.tool : tools[0] };
}

/**
 * @param {State} state
 * @returns {string} The same for two states if they differ only in what cannot change the answer.
 */
export function questionOf(state) {
  return JSON.stringify({ ...state, tool: "", piece: "", brush: "", speed: "", client: "" });
}

/**
 * @param {State} state
 * @returns {Partial<State>} Its puzzle, without any moves.
 */
export function puzzleOf(state) {
  return Object.fromEntries(PUZZLE_KEYS.map((key) => [key, state[key]]));
}

/**
 * @param {string} hash
 * @returns {State}
 */
export function fromAddress(hash) {
  const given = new URLSearchParams(hash.slice(1));
  const state = usual(given.get("job") ?? DEFAULTS.job);
  for (const key of KEYS) state[key] = given.get(key) ?? state[key];
  // In the first release's links, a game is a tool of Path, and the side to take has a name of its own.
  if (state.job === "path" && state.tool === "played") state.job = "play";
  if (state.fen.trim()) state.capture = given.get("capturable") || state.capture;
  return tidy(state);
}

/**
 * @param {Partial<State>} state
 * @returns {string}
 */
export function toAddress(state) {
  const implied = usual(state.job ?? DEFAULTS.job);
  const given = new URLSearchParams({ job: implied.job });
  for (const key of KEYS) {
    const value = state[key];
    if (value !== undefined && value !== implied[key]) given.set(key, value);
  }
  return `#${given.toString().replace(/%2[CF]|%3A/g, decodeURIComponent)}`;
}

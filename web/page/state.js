// The state is the text of each of the form's fields, by name. The address, the requests, the picture
// and the commands all follow from it. Links hold these names and rely on these defaults.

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
  capture: "",
  capturable: "",
  route: "0",
  played: "",
  hint: "",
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
  brush: "5",
  client: "curl",
};

/** @typedef {typeof DEFAULTS} State */
/** @typedef {keyof State} Key */

export const KEYS = /** @type {Key[]} */ (Object.keys(DEFAULTS));

/** The tools of each job, with the usual one first. @type {Record<string, string[]>} */
const TOOLS = {
  path: ["target", "start", "targets", "blocked", "costs", "played"],
  duel: ["black", "white", "blocked"],
  walk: ["start", "stops", "blocked"],
};

/** @type {[Key, string[]][]} */
const CHOICES = [
  ["job", Object.keys(TOOLS)],
  ["attacked", ["", "white", "black"]],
  ["capturable", ["", "white", "black"]],
  ["view", ["layer", "survival", "means"]],
  ["rule", ["fall-off", "legal-only"]],
  ["speed", ["2", "10", "30"]],
  ["client", ["curl", "grpcurl", "knight"]],
];

/**
 * Replaces the choices that the form does not offer, which only an edited address can hold.
 * @param {State} state
 * @returns {State}
 */
export function tidy(state) {
  const tidied = { ...state };
  for (const [key, values] of CHOICES) {
    if (!values.includes(state[key])) tidied[key] = DEFAULTS[key];
  }
  const tools = TOOLS[tidied.job];
  return { ...tidied, tool: tools.includes(state.tool) ? state.tool : tools[0] };
}

/**
 * @param {State} state
 * @returns {string} The same for two states if they differ only in what cannot change the answer.
 */
export function questionOf(state) {
  return JSON.stringify({ ...state, tool: state.tool === "played", brush: "", speed: "", client: "" });
}

/**
 * @param {string} hash
 * @returns {State}
 */
export function fromAddress(hash) {
  const given = new URLSearchParams(hash.slice(1));
  const state = { ...DEFAULTS };
  for (const key of KEYS) state[key] = given.get(key) ?? DEFAULTS[key];
  return tidy(state);
}

/**
 * @param {Partial<State>} state
 * @returns {string}
 */
export function toAddress(state) {
  const usual = tidy({ ...DEFAULTS, job: state.job ?? DEFAULTS.job });
  const given = new URLSearchParams({ job: usual.job });
  for (const key of KEYS) {
    const value = state[key];
    if (value !== undefined && value !== usual[key]) given.set(key, value);
  }
  return `#${given.toString().replace(/%2[CF]|%3A/g, decodeURIComponent)}`;
}

// Everything that the page shows follows from the state, and the address holds the state.
// Each value is the text of the form's field of that name.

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
  route: "0",
  played: "",
  white: "",
  black: "",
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

// The parts of a request that come from the form. The server checks them; only what the page has to
// take apart itself is checked here.

import { items, placeOf } from "./squares.js";

/** @import { Shape } from "./squares.js" */
/** @import { State } from "./state.js" */

/** On a larger board a square would be under two pixels wide. */
export const MAX_SIDE = 300;
export const MAX_STEP = 10n ** 18n;
const MAX_COST = 1_000_000;

/** A request that cannot be answered as it stands. */
export class Refusal extends Error {
  /**
   * @param {string} field The part of the request at fault, such as "board.blocked[2]". It may be empty.
   * @param {string} message
   * @param {Record<string, string | undefined>} [parts] Of the server's message: its `square`, `problem` and `remedies`.
   */
  constructor(field, message, parts = {}) {
    super(message);
    this.field = field;
    this.parts = parts;
  }
}

/**
 * @param {string} list
 * @returns {{name: string}[] | undefined}
 */
export function squares(list) {
  const names = items(list);
  return names.length > 0 ? names.map((name) => ({ name })) : undefined;
}

/**
 * @param {State} state
 * @returns {{name: string}}
 */
export function start(state) {
  if (!state.start.trim()) throw new Refusal("start", "give a square, such as A1");
  return { name: state.start.trim() };
}

/**
 * @param {string} field
 * @param {Shape} shape
 * @returns {Shape}
 */
export function drawable(field, shape) {
  if (Math.max(shape.rows, shape.columns) <= MAX_SIDE) return shape;
  throw new Refusal(field, `this page draws up to ${MAX_SIDE} squares a side; for a larger board, use the command line or the API`);
}

/**
 * @param {State} state
 * @returns {Shape}
 */
export function size(state) {
  const [, rows, columns = rows] = /^\s*(\d+)\s*(?:[x×]\s*(\d+)\s*)?$/i.exec(state.size) ?? [];
  if (!(Number(rows) * Number(columns) > 0)) throw new Refusal("size", "give a side of at least 1, such as 8, or rows x columns, such as 5x9");
  return drawable("size", { rows: Number(rows), columns: Number(columns) });
}

/**
 * @param {State} state
 * @returns {{a: number, b: number}}
 */
export function leaper(state) {
  const [, a, b] = /^\s*(\d{1,9})[\s,]+(\d{1,9})\s*$/.exec(state.leaper) ?? [];
  if (!a) throw new Refusal("leaper", "give the two lengths of the jump, such as 2,1 for the knight");
  return { a: Number(a), b: Number(b) };
}

/**
 * @param {State} state
 * @returns {boolean}
 */
export function isTour({ goal }) {
  return goal === "tour" || goal === "closed";
}

/**
 * @param {State} state
 * @returns {boolean} Whether the question is about a route to targets. No other has costs or captures.
 */
function isRoute(state) {
  return (state.job === "path" || state.job === "play") && !isTour(state);
}

/**
 * @param {State} state
 * @returns {number} The cost to paint.
 */
export function brush(state) {
  if (/^\s*\d+\s*$/.test(state.brush) && Number(state.brush) <= MAX_COST) return Number(state.brush);
  throw new Refusal("brush", `give a whole number from 0 to ${MAX_COST}, in digits alone`);
}

/**
 * @param {State} state
 * @param {Shape} shape
 * @returns {number[] | undefined} One for each place.
 */
export function costs(state, shape) {
  const painted = isRoute(state) ? items(state.costs) : [];
  if (painted.length === 0) return undefined;
  const table = new Array(shape.rows * shape.columns).fill(1);
  for (const item of painted) {
    const [, name = "", cost] = /^(.*):(\d{1,9})$/.exec(item) ?? [];
    const place = placeOf(shape, name);
    if (place < 0) throw new Refusal("costs", `${item} is not a square of this board with a cost, such as C3:5`);
    table[place] = Number(cost);
  }
  return table;
}

/**
 * @param {string} text Such as 1,000 or 1e18.
 * @returns {bigint | undefined}
 */
export function parseStep(text) {
  const [, digits, power = "0"] = /^(\d{1,19})(?:e(\d\d?))?$/i.exec(text.replace(/[\s,]/g, "")) ?? [];
  return digits ? BigInt(digits) * 10n ** BigInt(power) : undefined;
}

/**
 * @param {State} state
 * @param {"step" | "steps"} key
 * @returns {bigint}
 */
export function step(state, key) {
  const step = parseStep(state[key]);
  if (step === undefined || step > MAX_STEP) throw new Refusal(key, "give a whole number from 0 to 1e18");
  return step;
}

/**
 * @param {State} state
 * @returns {{fen?: string, attackedBy?: string, capturable?: string}} Empty without a chess position.
 */
export function position(state) {
  const fen = state.fen.trim();
  if (!fen) return {};
  if (/\smoves:?\s/i.test(fen)) throw new Refusal("fen", "moves after the position are not played; give the position after them");
  const side = (/** @type {string} */ name) => (name ? `SIDE_${name.toUpperCase()}` : undefined);
  return { fen, attackedBy: side(state.attacked), capturable: isRoute(state) && state.capture !== "on" ? side(state.capture) : undefined };
}

/**
 * The fields that every request has.
 * @param {State} state
 * @param {number[]} [costs]
 * @returns {{board: object, leaper?: object}}
 */
export function common(state, costs) {
  const [chess, legs] = [position(state), leaper(state)];
  const shape = chess.fen ? undefined : size(state);
  return {
    board: {
      ...(shape && shape.rows === shape.columns ? { size: shape.rows } : shape),
      ...chess,
      blocked: squares(state.blocked),
      costs,
    },
    leaper: legs.a === 2 && legs.b === 1 ? undefined : legs,
  };
}

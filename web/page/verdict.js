// The words of a game: its task, its rules, and what the server says about the moves.

import { capitalised, count, length, listed } from "./format.js";
import { pieceName } from "./pieces.js";
import { targetsOf } from "./puzzle.js";
import { isTour, leaper, position } from "./requests.js";
import { nameOf, placeOf, placesAt } from "./squares.js";

/** @import { Tone } from "./dom.js" */
/** @import { Turn } from "./game.js" */

/** On a phone, more rules than these would cover the board. All of them are listed under it. */
const OPENING_RULES = 2;

/**
 * @param {Turn} turn
 * @returns {[string, string, Tone]} The headline, the detail and their tone.
 */
export function wordsFor(turn) {
  const { state, verdict, route, refused, mistake, solution } = turn;
  const [played, best] = [length(verdict.legalMoves, verdict.cost), length(verdict.bestMoves, verdict.bestCost)];
  if (solution.length > 0) {
    const step = route.length < solution.length ? `Move ${route.length} goes to ${solution[route.length]}. Step through it with “Back” and “Forward”.` : "That was its last move.";
    return [`Solution: ${best}`, step, ""];
  }
  const task = verdict.solved ? `Solved in ${played}` : taskOf(turn);
  const hints = state.hint ? (verdict.bestNextSquares ?? []).map(({ name = "" }) => name) : [];
  if (refused !== undefined && hints.length === 0) return [task, `${route.at(-1)} to ${refused} is illegal: ${faultOf(turn, refused)}.`, "error"];
  if (verdict.solved && verdict.optimal) return [task, isTour(state) ? "Well done! That is a whole tour." : "Perfect! No solution is better.", "good"];
  if (verdict.solved) return [task, `The best solution takes ${best}. ${mistakeIn(turn)}`, "warning"];
  if (verdict.solved === undefined) {
    const praise = verdict.optimal ? `No route to ${route.at(-1)} is better.` : `The best route to ${route.at(-1)} takes ${best}.`;
    return [task, route.length > 1 ? `${played} so far. ${praise}` : "There is no target, so every route is compared with the best one to the same square.", ""];
  }
  if (verdict.bestMoves === "-1") return [task, "This puzzle has no solution.", "warning"];
  if (verdict.movesLeft === "-1") return [task, `There is no way to finish from here. ${mistakeIn(turn)}${state.hint && " Press “Undo the mistake”."}`, "warning"];
  const left = `${count(verdict.movesLeft ?? 0, "move")} left${isTour(state) ? "" : " with best play"}.`;
  if (hints.length > 0) return [task, `Try ${listed(hints, "or")}. ${left}`, ""];
  if (mistake) return [task, `${mistakeIn(turn)} ${left}`, "warning"];
  return [task, route.length > 1 ? `Good move. ${left}` : `${isTour(state) ? "" : `It can be done in ${best}. `}${rulesOf(turn).slice(0, OPENING_RULES).join(" ")}`, ""];
}

/**
 * @param {Turn} turn
 * @returns {string}
 */
function taskOf({ state, terrain, left }) {
  if (isTour(state)) return state.goal === "closed" ? "Visit every square and return" : "Visit every square once";
  if (left.length === 0) return "Move freely";
  const pieces = left.map((name) => terrain.pieces.get(placeOf(terrain, name)));
  if (left.length === 1 || state.goal === "order") {
    const task = pieces[0] ? `Take the ${pieceName(pieces[0]).split(" ")[1]} on ${left[0]}` : `Reach ${left[0]}`;
    return left.length > 1 ? `${task}, then ${left[1]}` : task;
  }
  const [verb, noun] = pieces.every(Boolean) ? ["Take", "ringed pieces"] : pieces.some(Boolean) ? ["Reach", "targets"] : ["Collect", "stars"];
  return `${verb} ${left.length === 2 ? "both" : `all ${left.length}`} ${noun}`;
}

/**
 * @param {Turn} turn
 * @returns {string[]} The rules that this puzzle adds to the knight's move.
 */
export function rulesOf({ state, terrain }) {
  const [{ attackedBy, capturable }, { a, b }] = [position(state), leaper(state)];
  const takes = capturable || (state.capture === "on" && !isTour(state));
  const rules = [
    a * b !== 2 && `This piece jumps ${a} one way and ${b} the other.`,
    attackedBy && `Never land where ${capitalised(state.attacked)} attacks.`,
    !takes && terrain.pieces.size > 1 && "No piece may be taken.",
    takes && !capturable && "Only a target may be taken.",
    state.goal === "order" && targetsOf(state).length > 1 && "The order counts.",
    isTour(state) && "Never land on a square twice.",
    terrain.costs && "The cheapest route is best.",
  ];
  return rules.flatMap((rule) => (rule ? [rule] : []));
}

/**
 * @param {Turn} turn
 * @returns {string}
 */
function mistakeIn({ route, mistake }) {
  return mistake ? `The first mistake was move ${mistake}, to ${route[mistake]}.` : "";
}

/**
 * @param {Turn} turn
 * @param {string} square
 * @returns {string}
 */
function faultOf({ state, verdict, terrain }, square) {
  const pieceOn = (/** @type {number} */ place) => `the ${pieceName(terrain.pieces.get(place) ?? "?").split(" ")[1]} on ${nameOf(terrain, place)}`;
  const [place, { a, b }] = [placeOf(terrain, square), leaper(state)];
  const attackers = placesAt(terrain, verdict.attackers).map(pieceOn);
  switch (verdict.fault) {
    case "MOVE_FAULT_NOT_A_JUMP":
      return `${a * b === 2 ? "a knight" : "this piece"} does not move that way`;
    case "MOVE_FAULT_OFF_THE_BOARD":
      return "it leaves the board";
    case "MOVE_FAULT_ATTACKED":
      return `${listed(attackers, "and")} ${terrain.pieces.has(place) ? "defend" : "attack"}${attackers.length === 1 ? "s" : ""} ${terrain.pieces.has(place) ? "that piece" : "that square"}`;
    case "MOVE_FAULT_VISITED":
      return "the knight has been there";
    default:
      return terrain.pieces.has(place) && !terrain.blocked.has(place) ? `${pieceOn(place)} may not be taken` : "that square is blocked";
  }
}

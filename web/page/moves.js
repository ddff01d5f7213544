// Making moves in a game, and taking them back.
//
// An illegal move stays at the end of the moves, so that the server can say what is wrong with it. But the
// knight never made it, so the next action replaces it.

import { items, nameOf, plain } from "./squares.js";
import { puzzleOf } from "./state.js";

/** @import { Scene } from "./picture.js" */
/** @import { State } from "./state.js" */
/** @import { Edit } from "./tools.js" */

/**
 * What the server last said about a game. More moves may have been made since.
 * @typedef {object} Game
 * @property {string} puzzle
 * @property {string[]} legal The moves that it accepted.
 * @property {string[]} next The legal moves after those.
 * @property {boolean} isOver
 */

/**
 * @param {State} state
 * @returns {string}
 */
export function puzzleKey(state) {
  return JSON.stringify([state.job, state.seed, puzzleOf(state)]);
}

/**
 * @param {State} state
 * @param {Scene | undefined} scene
 * @returns {Game | undefined} None while the board shows another puzzle.
 */
export function gameOn(state, scene) {
  return scene?.game?.puzzle === puzzleKey(state) ? scene.game : undefined;
}

/**
 * @param {State} state
 * @param {Game | undefined} game
 * @returns {{made: string[], isJudged: boolean}} The moves without any that is known to be illegal.
 */
function movesMade(state, game) {
  const played = items(state.played);
  const isJudged = game !== undefined && game.legal.every((name, at) => name === played[at]) && !game.next.includes(played[game.legal.length]);
  return { made: isJudged ? game.legal : played, isJudged };
}

/**
 * @param {State} state
 * @param {Scene} scene
 * @param {number} place
 * @returns {Edit}
 */
export function move(state, scene, place) {
  const [game, name] = [gameOn(state, scene), nameOf(scene.terrain, place)];
  if (!game || state.solution) return { changes: {} };
  const { made, isJudged } = movesMade(state, game);
  if (isJudged && game.isOver) return { changes: {} };
  // A click on the knight picks it up. So the second click of a double click does nothing.
  if (name === (made.at(-1) ?? plain(state.start))) return { changes: {} };
  const changes = { played: [...made, name].join(" ") };
  if (!isJudged || !game.next.includes(name)) return { changes };
  const pieces = new Map([...scene.terrain.pieces].filter(([at]) => at !== place).map(([at, letter]) => [at === scene.knight ? place : at, letter]));
  return { changes, scene: { ...scene, terrain: { ...scene.terrain, pieces }, knight: place, moves: [], hints: [], alarms: [] } };
}

/**
 * @param {State} state
 * @param {Scene | undefined} scene
 * @returns {Partial<State>}
 */
export function undo(state, scene) {
  return { played: movesMade(state, gameOn(state, scene)).made.slice(0, -1).join(" ") };
}

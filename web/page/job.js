// What each of the three jobs is given.

/** @import { Board } from "./board.js" */
/** @import { Question } from "./snippets.js" */
/** @import { State } from "./state.js" */
/** @import { Terrain } from "./terrain.js" */

/**
 * @typedef {object} Job
 * @property {State} state As it was when the question was asked.
 * @property {Terrain} terrain
 * @property {Board} board
 * @property {AbortSignal} signal Aborted by the next question.
 * @property {(question: Question) => void} offer Shows a question as a command to copy.
 * @property {(change: Partial<State>) => State} note Changes the state without asking anew.
 * @property {(error: unknown) => void} fail
 */

export {};

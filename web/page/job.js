// What each job is given.

/** @import { Board } from "./board.js" */
/** @import { Client } from "./rpc.js" */
/** @import { Question } from "./snippets.js" */
/** @import { State } from "./state.js" */
/** @import { Terrain } from "./terrain.js" */

/**
 * A job draws only what its client gives it. The next question stops that client, and so the job.
 * @typedef {object} Job
 * @property {State} state As it was when the question was asked.
 * @property {Terrain} terrain
 * @property {Board} board
 * @property {Client} client
 * @property {Client} summaryClient For what Pause must not stop.
 * @property {(question: Question) => void} offer Shows a question as a command to copy.
 * @property {boolean} plays Whether a walk goes on to its last step.
 * @property {(step: bigint) => void} reach Says that a step of the walk is now on show.
 */

export {};

// The kinds of puzzle that Play offers, and what each level asks of MakePuzzles.

/** @import { MakePuzzlesRequestJson } from "../generated/knight/v1/knight_pb.js" */

/**
 * @typedef {object} Recipe
 * @property {MakePuzzlesRequestJson} wish
 * @property {number} [drill] The targets are instead the first so many safe squares, from the top right.
 * @property {"tour" | "closed"} [tour] Only the board and the start are used.
 */

export const LEVELS = ["easy", "medium", "hard"];

const AVOID = /** @type {const} */ ({ attackedBy: "SIDE_BLACK" });
const TAKE = /** @type {const} */ ({ ...AVOID, capturable: "SIDE_BLACK" });

/**
 * @param {number} minMoves
 * @param {number} maxMoves
 * @param {MakePuzzlesRequestJson} wish
 * @returns {Recipe} For a puzzle with one best solution.
 */
function moves(minMoves, maxMoves, wish) {
  return { wish: { ...wish, minMoves, maxMoves, unique: true } };
}

/** The first is the usual one. @type {Record<string, {title: string, levels: Recipe[]}>} */
export const KINDS = {
  captures: {
    title: "Take them all",
    levels: [moves(3, 4, { board: TAKE, pieces: "rp" }), moves(5, 7, { board: TAKE, pieces: "rbp" }), moves(9, 14, { board: TAKE, pieces: "qrbnp" })],
  },
  pawns: {
    title: "Pawn maze",
    levels: [moves(2, 3, { pieces: "P".repeat(6) }), moves(4, 5, { pieces: "P".repeat(12) }), moves(6, 12, { pieces: "P".repeat(20) })],
  },
  queen: {
    title: "Past the queen",
    levels: [moves(3, 3, { board: AVOID, pieces: "q" }), moves(5, 6, { board: AVOID, pieces: "q" }), moves(8, 14, { board: AVOID, pieces: "qp" })],
  },
  stars: {
    title: "Collect the stars",
    levels: [moves(3, 4, { targetCount: 2 }), moves(6, 7, { targetCount: 4 }), moves(9, 11, { targetCount: 6 })],
  },
  order: {
    title: "Stars in order",
    levels: [
      moves(3, 4, { targetCount: 2, inOrder: true }),
      moves(6, 8, { board: AVOID, pieces: "r", targetCount: 3, inOrder: true }),
      moves(10, 14, { board: AVOID, pieces: "rb", targetCount: 4, inOrder: true }),
    ],
  },
  drill: {
    title: "Queen drill",
    levels: [
      { wish: { board: AVOID, pieces: "q" }, drill: 4 },
      { wish: { board: AVOID, pieces: "q" }, drill: 12 },
      // The classic drill has its queen on D5.
      { wish: { board: { ...AVOID, fen: "8/8/8/3q4/8/8/8/8" } }, drill: Infinity },
    ],
  },
  tour: {
    title: "Knight’s tour",
    levels: [
      { wish: { board: { size: "5" } }, tour: "tour" },
      { wish: { board: { size: "6" } }, tour: "tour" },
      { wish: { board: { size: "8" } }, tour: "closed" },
    ],
  },
};

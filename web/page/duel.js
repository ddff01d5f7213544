// The duel job: the best board, and the pairs that fixed colours make it lose.

import { showAnswer, showLegend } from "./dom.js";
import { count } from "./format.js";
import * as requests from "./requests.js";
import { listFlag } from "./snippets.js";
import { placesOf } from "./squares.js";

/** @import { BuildDuelBoardResponseJson } from "../generated/knight/v1/knight_pb.js" */
/** @import { Job } from "./job.js" */
/** @import { Line } from "./picture.js" */
/** @import { Shape } from "./squares.js" */

/**
 * @param {Job} job
 * @returns {Promise<void>}
 */
export async function showDuel({ state, terrain, board, client, offer }) {
  const request = { ...requests.common(state), white: requests.squares(state.white), black: requests.squares(state.black) };
  offer({ method: "BuildDuelBoard", request, words: ["duel", ...listFlag("white", state.white), ...listFlag("black", state.black)] });
  /** @type {Required<BuildDuelBoardResponseJson>} */
  const { grid, duels, attackingPairs } = await client.call("BuildDuelBoard", request);
  const [knights, lost] = [grid.join(""), BigInt(attackingPairs) - BigInt(duels)];
  const rings = placesOf(terrain, `${state.white} ${state.black}`);
  board.show({
    terrain,
    knights,
    rings,
    lines: lost > 0n ? lostPairs(terrain, knights, requests.leaper(state)) : [],
    describe: (place) => (knights[place] === "#" ? "" : `${knights[place] === "W" ? "white" : "black"}${rings.includes(place) ? ", fixed" : ""}`),
  });
  showLegend("", []);
  const detail = lost > 0n
    ? `Because of the fixed colours, ${lost} of ${count(attackingPairs, "attacking pair")} cannot be duels. A red line joins each such pair.`
    : "Every pair of knights that attack each other is a duel, so no board has more.";
  showAnswer(count(duels, "duel"), detail);
}

/**
 * @param {Shape} shape
 * @param {string} knights
 * @param {{a: number, b: number}} leaper
 * @returns {Line[]} One between each two knights of one colour that are a jump apart.
 */
function lostPairs({ columns }, knights, { a, b }) {
  return [...knights].flatMap((colour, place) => [[a, b], [a, -b], [b, a], [b, -a]].flatMap(([up, right]) => {
    const [column, other] = [(place % columns) + right, place + up * columns + right];
    const isLost = colour !== "#" && column >= 0 && column < columns && knights[other] === colour;
    return isLost ? [{ places: [place, other], colour: /** @type {const} */ ("bad") }] : [];
  }));
}

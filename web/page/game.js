// "Your move": draws the service's verdict on the moves so far, with the legal moves and a hint.

import { showAnswer, showLegend } from "./dom.js";
import { count, length } from "./format.js";
import { moveNumbers } from "./picture.js";
import * as requests from "./requests.js";
import { listFlag } from "./snippets.js";
import { items, nameOf, placeOf, placesOf, plain } from "./squares.js";

/** @import { CheckPathResponseJson as Verdict, SquareJson } from "../generated/knight/v1/knight_pb.js" */
/** @import { Job } from "./job.js" */
/** @import { Line } from "./picture.js" */

/** @type {Record<string, string>} */
const FAULTS = {
  MOVE_FAULT_NOT_A_JUMP: "is not a jump of this piece",
  MOVE_FAULT_OFF_THE_BOARD: "leaves the board",
  MOVE_FAULT_BLOCKED: "lands on a square that is not free",
  MOVE_FAULT_ATTACKED: "lands on an attacked square",
};

/**
 * @param {Job} job
 * @returns {Promise<void>}
 */
export async function showGame(job) {
  const { state, terrain, client, offer } = job;
  const path = [requests.start(state), ...(requests.squares(state.played) ?? [])];
  const allowCapture = Boolean(state.capture) || undefined;
  // The service can judge the capture of one target among attacks only as a route between its own ends.
  const targets = allowCapture && requests.position(state).attackedBy && items(state.targets).length === 1 ? "" : state.targets;
  const request = { ...requests.common(state, terrain.costs), path, targets: requests.squares(targets), allowCapture };
  offer({ method: "CheckPath", request, words: ["check", ...path.map(({ name }) => name), ...listFlag("targets", targets), allowCapture && "--allow-capture"] });
  showVerdict(job, await client.call("CheckPath", request));
}

/**
 * The map of distances stays hidden, since it would give the answer away.
 * @param {Job} job
 * @param {Verdict} verdict
 */
function showVerdict({ state, terrain, board }, verdict) {
  const names = [plain(state.start), ...items(state.played)];
  const places = names.map((name) => placeOf(terrain, name));
  const legalMoves = Number(verdict.legalMoves);
  const visited = places.slice(0, legalMoves + 1);
  const placesAt = (/** @type {SquareJson[]} */ squares = []) => squares.map(({ name = "" }) => placeOf(terrain, name));
  const moves = verdict.solved ? [] : placesAt(verdict.nextSquares);
  const hints = state.hint ? placesAt(verdict.bestNextSquares) : [];
  const rings = placesOf(terrain, state.targets).filter((place) => !visited.includes(place));
  const pieces = new Map([...terrain.pieces].filter(([place]) => !visited.includes(place)));
  /** @type {Line[]} */
  const lines = [{ places: visited, colour: "good" }];
  if (places[legalMoves + 1] >= 0) lines.unshift({ places: places.slice(legalMoves, legalMoves + 2), colour: "bad" });
  board.show({
    terrain: { ...terrain, pieces },
    knight: visited.at(-1),
    lines,
    rings,
    moves,
    hints,
    verdict: { played: state.played, legalMoves },
    label: moveNumbers(places.slice(0, legalMoves + 2)),
    describe: (place) => [rings.includes(place) && "a target", moves.includes(place) && `a ${hints.includes(place) ? "best" : "legal"} move`].filter(Boolean).join("; "),
  });
  showLegend("", []);

  const list = (/** @type {number[]} */ places, /** @type {string} */ between) => places.map((place) => nameOf(terrain, place)).join(between);
  const hint = state.hint && (hints.length > 0 ? `Best next: ${list(hints, " or ")}.` : "There is no hint here.");
  const show = (/** @type {string} */ headline, /** @type {string[]} */ ...sentences) => showAnswer(headline, sentences.filter(Boolean).join(" "));
  const played = length(verdict.legalMoves, verdict.cost);
  if (!verdict.legal) {
    const isDefended = verdict.fault === "MOVE_FAULT_ATTACKED" && pieces.has(places[legalMoves + 1]);
    const fault = isDefended ? "takes a defended piece" : FAULTS[verdict.fault ?? ""];
    show(`Move ${legalMoves + 1} is illegal`, `${names[legalMoves]} to ${names[legalMoves + 1]} ${fault}.`, hint, outlook(verdict));
  } else if (verdict.solved ?? (rings.length === 0 && legalMoves > 0)) {
    const best = `The best route${verdict.solved ? "" : ` to ${names[legalMoves]}`} takes ${length(verdict.bestMoves, verdict.bestCost)}.`;
    show(`${verdict.optimal ? "Optimal" : "Legal"}: ${played}`, verdict.optimal && verdict.solved ? "No route is better." : best, hint);
  } else {
    const goal = rings.length > 0 ? `Reach ${list(rings, ", ")}.` : "Choose a target to see the legal moves and get hints.";
    show(legalMoves > 0 ? `${played} so far` : "Your move", hint, outlook(verdict), goal);
  }
}

/**
 * @param {Verdict} verdict
 * @returns {string}
 */
function outlook({ solved, movesLeft }) {
  if (solved || movesLeft === undefined) return "";
  return movesLeft === "-1" ? "There is no way to finish from here." : `${count(movesLeft, "move")} left with best play.`;
}

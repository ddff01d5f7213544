// The path job: best routes over the map of distances, and the judgement of a player's route.

import { find, make, showAnswer, showLegend } from "./dom.js";
import { count, integer } from "./format.js";
import * as requests from "./requests.js";
import { call } from "./rpc.js";
import { listFlag } from "./snippets.js";
import { items, nameOf, placeOf, placesOf, plain } from "./squares.js";

/** @import * as proto from "../generated/knight/v1/knight_pb.js" */
/** @import { Job } from "./job.js" */
/** @import { Line, Scene } from "./picture.js" */
/** @import { Question } from "./snippets.js" */

/** @typedef {proto.FindPathResponseJson & proto.VisitSquaresResponseJson} Best */

const ALTERNATIVES = 49;

/** @type {Record<string, string>} */
const FAULTS = {
  MOVE_FAULT_NOT_A_JUMP: "is not a jump of this piece",
  MOVE_FAULT_OFF_THE_BOARD: "leaves the board",
  MOVE_FAULT_BLOCKED: "lands on a square that is not free",
  MOVE_FAULT_ATTACKED: "lands on an attacked square",
};

/**
 * @param {string | undefined} moves
 * @param {string | undefined} cost
 * @returns {string}
 */
function length(moves = "0", cost) {
  return count(moves, "move") + (cost === undefined ? "" : ` at a cost of ${integer(cost)}`);
}

/**
 * @param {Job} job
 * @returns {Promise<void>}
 */
export async function showPath(job) {
  const { state, terrain, signal } = job;
  const common = { ...requests.common(state, terrain.costs), allowCapture: Boolean(state.capture) || undefined };
  const [start, targets = []] = [requests.start(state), requests.squares(state.targets)];
  const capture = state.capture ? ["--allow-capture"] : [];
  const ends = [start.name, ...items(state.targets), ...capture];
  const map = { method: "MapDistances", request: { ...common, start }, words: ["map", ...ends] };
  const route = targets.length > 1
    ? { method: "VisitSquares", request: { ...common, start, targets }, words: ["path", ...ends, "--any-order"] }
    : { method: "FindPath", request: { ...common, start, target: targets[0] }, words: ["path", ...ends] };
  const isPlayed = state.tool === "played";
  const extras = targets.length === 1 && !isPlayed ? { countPaths: true, maxAlternatives: ALTERNATIVES } : {};
  const capturesAll = Boolean(state.capture) && targets.length > 1;
  if (capturesAll && state.attacked && state.fen.trim()) {
    throw new requests.Refusal("targets", "each capture would change the attacks; choose one target, or turn off captures or attacks");
  }
  job.offer(targets.length > 0 ? route : map);

  /** @type {[proto.MapDistancesResponseJson | undefined, Best | undefined]} */
  const [distances, best] = await Promise.all([
    isPlayed ? undefined : call(map.method, map.request, signal),
    targets.length > 0 ? call(route.method, { ...route.request, ...extras }, signal) : undefined,
  ]);
  const scene = { terrain, knight: placeOf(terrain, start.name), rings: placesOf(terrain, state.targets) };
  if (distances) return showBest(job, { ...scene, ...mapOf(distances) }, best);

  const question = checkQuestion(job, capturesAll);
  job.offer(question);
  showJudgement(job, scene, await call(question.method, question.request, signal), best);
}

/**
 * A check lets only the last move capture. So where the best route may capture every target, the
 * player's is checked on a board without them.
 * @param {Job} job
 * @param {boolean} capturesAll
 * @returns {Question}
 */
function checkQuestion({ state, terrain }, capturesAll) {
  const taken = capturesAll ? items(state.targets) : [];
  const blocked = items(state.blocked).filter((name) => !taken.includes(name)).join(" ");
  const cleared = state.fen.trim() ? taken.join(" ") : "";
  const { board, leaper } = requests.common({ ...state, blocked }, terrain.costs);
  const path = [requests.start(state), ...(requests.squares(state.played) ?? [])];
  const allowCapture = (Boolean(state.capture) && !capturesAll) || undefined;
  return {
    method: "CheckPath",
    request: { board: { ...board, cleared: requests.squares(cleared) }, leaper, allowCapture, path },
    words: ["check", ...path.map(({ name }) => name), ...(allowCapture ? ["--allow-capture"] : []), ...listFlag("cleared", cleared)],
    blocked,
  };
}

/**
 * @param {proto.MapDistancesResponseJson} distances
 * @returns {Pick<Scene, "shade" | "label" | "describe">}
 */
function mapOf({ moves = [], costs }) {
  const values = (costs ?? moves).map(Number);
  const most = values.reduce((most, value) => Math.max(most, value), 1);
  showLegend(costs ? "Cost from the start" : "Moves from the start", ["0", integer(most)]);
  return {
    shade: (place) => (values[place] < 0 ? NaN : values[place] / most),
    label: (place) => (values[place] < 0 ? "" : String(values[place])),
    describe: (place) => (values[place] < 0 ? "unreachable" : length(moves[place], costs?.[place])),
  };
}

/**
 * @param {Job} job
 * @param {Scene} scene
 * @param {Best | undefined} best
 */
function showBest({ state, terrain, board }, scene, best) {
  const routes = [best?.path, ...(best?.alternatives ?? []).map(({ squares }) => squares)]
    .flatMap((squares) => (squares ? [squares.map(({ name = "" }) => placeOf(terrain, name))] : []));
  const chosen = routes[Number(state.route)] ?? routes[0];
  const targets = items(state.targets);
  /** @type {Line[]} */
  const lines = routes.map((places) => ({ places, colour: "route", isFaint: true }));
  if (chosen) lines.push({ places: chosen, colour: "route" });
  // A route through several targets is no best route to each square on it, so it shows its own moves.
  const label = targets.length > 1 && chosen ? moveNumbers(chosen) : scene.label;
  board.show({ ...scene, lines, label });
  listRoutes(routes.map((places) => places.map((place) => nameOf(terrain, place)).join(" ")), routes.indexOf(chosen));

  if (!best) return showAnswer("Pick a target", "Each square shows how far it is from the start.");
  if (!best.reachable) {
    const isTaken = placesOf(terrain, state.targets).some((place) => terrain.pieces.has(place) || terrain.blocked.has(place));
    return showAnswer("No route", isTaken && !state.capture ? "A target is occupied. Try letting the knight capture it." : "A target is unreachable.");
  }
  const shown = String(routes.length) === best.pathCount ? "" : ` The first ${routes.length} are shown.`;
  const detail = best.order
    ? `It visits ${best.order.map((index) => targets[index]).join(", then ")}.`
    : `From ${plain(state.start)} to ${targets[0]}: ${count(best.pathCount ?? 1, "best route")}.${shown}`;
  showAnswer(length(best.moves, best.cost), detail);
}

/**
 * @param {number[]} places
 * @returns {(place: number) => string} The moves that land on a place.
 */
function moveNumbers(places) {
  return (place) => places.flatMap((landing, move) => (landing === place ? [move] : [])).join(",");
}

/**
 * @param {string[]} routes
 * @param {number} chosen
 */
export function listRoutes(routes, chosen) {
  const section = find("routes", HTMLElement);
  // Rebuilding the same list would take the keyboard's focus away.
  if (section.dataset.routes !== routes.join()) {
    section.dataset.routes = routes.join();
    const choices = routes.map((route, at) => make("label", {}, make("input", { type: "radio", name: "route", value: String(at) }), route));
    section.replaceChildren(...(routes.length > 0 ? [make("div", {}, ...choices)] : []));
  }
  section.querySelectorAll("input").forEach((input, at) => (input.checked = at === chosen));
}

/**
 * The map stays hidden, since it would give the answer away.
 * @param {Job} job
 * @param {Scene} scene
 * @param {proto.CheckPathResponseJson} judgement
 * @param {Best | undefined} best
 */
function showJudgement({ state, terrain, board }, scene, judgement, best) {
  const names = [plain(state.start), ...items(state.played)];
  const places = names.map((name) => placeOf(terrain, name));
  const moves = Number(judgement.legalMoves);
  const legal = places.slice(0, moves + 1);
  /** @type {Line[]} */
  const lines = [{ places: legal, colour: "good" }];
  if (places[moves + 1] >= 0) lines.unshift({ places: places.slice(moves, moves + 2), colour: "bad" });
  board.show({ ...scene, lines, knight: legal.at(-1), label: moveNumbers(places.slice(0, moves + 2)) });
  showLegend("", []);
  listRoutes([], 0);

  const played = length(judgement.legalMoves, judgement.cost);
  const left = items(state.targets).filter((name) => !legal.includes(placeOf(terrain, name)));
  if (!judgement.legal) {
    showAnswer(`Move ${moves + 1} is illegal`, `${names[moves]} to ${names[moves + 1]} ${FAULTS[judgement.fault ?? ""]}.`);
  } else if (!best) {
    showAnswer(`Legal: ${played}`, `The best route to ${names[moves]} takes ${length(judgement.bestMoves, judgement.bestCost)}.`);
  } else if (left.length > 0) {
    showAnswer(moves > 0 ? `${played} so far` : "Your move", best.reachable ? `Reach ${left.join(", ")}.` : "No route reaches every target.");
  } else if (judgement.legalMoves === best.moves && judgement.cost === best.cost) {
    showAnswer(`Optimal: ${played}`, "No route is better.");
  } else {
    showAnswer(`Legal: ${played}`, best.reachable ? `The best route takes ${length(best.moves, best.cost)}.` : "");
  }
}

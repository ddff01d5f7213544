// The path job: best routes over the map of distances.

import { find, make, showAnswer, showLegend } from "./dom.js";
import { count, integer, length } from "./format.js";
import { moveNumbers } from "./picture.js";
import * as requests from "./requests.js";
import { items, nameOf, placeOf, placesOf, plain } from "./squares.js";

/** @import * as proto from "../generated/knight/v1/knight_pb.js" */
/** @import { Job } from "./job.js" */
/** @import { Line, Scene } from "./picture.js" */

/** @typedef {proto.FindPathResponseJson & proto.VisitSquaresResponseJson} Best */

const ALTERNATIVES = 49;

/**
 * @param {Job} job
 * @returns {Promise<void>}
 */
export async function showPath(job) {
  const { state, terrain, client } = job;
  const [start, targets = []] = [requests.start(state), requests.squares(state.targets)];
  const common = { ...requests.common(state, terrain.costs), start, allowCapture: Boolean(state.capture) || undefined };
  const ends = [start.name, ...items(state.targets), state.capture && "--allow-capture"];
  const map = { method: "MapDistances", request: common, words: ["map", ...ends] };
  const extras = { countPaths: true, maxAlternatives: ALTERNATIVES };
  const route = targets.length > 1
    ? { method: "VisitSquares", request: { ...common, targets }, words: ["path", ...ends, "--any-order"] }
    : { method: "FindPath", request: { ...common, target: targets[0], ...extras }, words: ["path", ...ends, "--count-paths", `--alternatives=${ALTERNATIVES}`] };
  job.offer(targets.length > 0 ? route : map);

  // One after the other, so that a question with two faults always shows the same one.
  /** @type {Best | undefined} */
  const best = targets.length > 0 ? await client.call(route.method, route.request) : undefined;
  const scene = mapOf(await client.call(map.method, map.request));
  showBest(job, { ...scene, terrain, knight: placeOf(terrain, start.name), rings: placesOf(terrain, state.targets) }, best);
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
    return showAnswer("No route", isTaken && !state.capture && !state.capturable ? "A target is occupied. Try letting the knight capture it." : "A target is unreachable.");
  }
  const shown = String(routes.length) === best.pathCount ? "" : ` The first ${routes.length} are shown.`;
  const detail = best.order
    ? `It visits ${best.order.map((index) => targets[index]).join(", then ")}.`
    : `From ${plain(state.start)} to ${targets[0]}: ${count(best.pathCount ?? 1, "best route")}.${shown}`;
  showAnswer(length(best.moves, best.cost), detail);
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
    const choices = routes.map((route, at) => make("label", {}, make("input", { type: "radio", name: "listed-route", value: String(at) }), route));
    section.replaceChildren(...choices);
  }
  section.querySelectorAll("input").forEach((input, at) => (input.checked = at === chosen));
}

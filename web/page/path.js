// The path job: best routes over the map of distances, and tours.

import { find, make, showAnswer, showLegend } from "./dom.js";
import { labelOf } from "./form.js";
import { count, integer, length } from "./format.js";
import { moveNumbers } from "./picture.js";
import { mapQuestion, solve, solveQuestion, targetsOf } from "./puzzle.js";
import { isTour, Refusal } from "./requests.js";
import { nameOf, placeOf, placesAt, plain } from "./squares.js";

/** @import * as proto from "../generated/knight/v1/knight_pb.js" */
/** @import { Job } from "./job.js" */
/** @import { Line, Scene } from "./picture.js" */

/** @typedef {proto.FindPathResponseJson & proto.VisitSquaresResponseJson & proto.FindTourResponseJson} Best */

/** The longest list of targets that the answer spells out. */
const NAMED_TARGETS = 12;

/**
 * @param {Job} job
 * @returns {Promise<void>}
 */
export async function showPath(job) {
  const { state, terrain, board, client } = job;
  const [question, map] = [solveQuestion(state, terrain), mapQuestion(state, terrain)];
  job.offer(question ?? map);
  const scene = { terrain, knight: placeOf(terrain, state.start) };
  if (!question) {
    board.show({ ...scene, ...mapOf(await client.call(map.method, map.request)) });
    listRoutes([], 0);
    return showAnswer(`Distances from ${plain(state.start)}`, "Each square shows how far it is from the start. Choose a target to see the best routes to it.");
  }
  /** @type {Best} */
  const best = await client.call(question.method, question.request);
  if (isTour(state)) return showTour(job, scene, best);
  const advice = best.reachable ? "" : await adviceFor(job);
  // The map says nothing about a route through several targets. And if it is refused, the route is still worth showing.
  const distances = targetsOf(state).length > 1 ? undefined : await client.call(map.method, map.request).catch(ignoreRefusal);
  showBest(job, { ...scene, ...mapOf(distances ?? {}) }, best, advice);
}

/**
 * @param {unknown} error
 * @returns {undefined}
 */
function ignoreRefusal(error) {
  if (!(error instanceof Refusal)) throw error;
}

/**
 * @param {Job} job Its puzzle has no solution.
 * @returns {Promise<string>} Advice that the server has confirmed, if there is any.
 */
async function adviceFor({ state, terrain, client }) {
  const isTaken = (/** @type {number} */ place) => terrain.pieces.has(place) || terrain.blocked.has(place);
  const attacked = targetsOf(state).find((name) => !isTaken(placeOf(terrain, name)) && terrain.attacked.has(placeOf(terrain, name)));
  if (attacked && !state.capture) return `The target ${attacked} is attacked.`;
  if (state.capture === "on" || !targetsOf(state).some((name) => isTaken(placeOf(terrain, name)))) return "";
  const solution = await solve({ ...state, capture: "on" }, terrain, client).catch(ignoreRefusal);
  return solution?.length ? `A target is occupied. Set “${labelOf("capture")}” to “on targets”.` : "";
}

/**
 * @param {proto.MapDistancesResponseJson} distances
 * @returns {Pick<Scene, "shade" | "label" | "describe" | "isChessboard">}
 */
function mapOf({ moves, costs }) {
  if (!moves) {
    showLegend("", []);
    return { isChessboard: true };
  }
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
 * @param {Best} tour
 */
function showTour({ state, terrain, board }, scene, { exists, moves = "0", path }) {
  const [places, kind] = [placesAt(terrain, path), state.goal === "closed" ? "closed tour" : "tour"];
  const numbers = moveNumbers(state.goal === "closed" ? places.slice(0, -1) : places);
  board.show({
    ...scene,
    lines: exists ? [{ places, colour: "route", style: "thin" }] : [],
    label: numbers,
    shade: (place) => parseInt(numbers(place)) / Math.max(Number(moves), 1),
    describe: (place) => numbers(place) && `move ${numbers(place)}`,
  });
  showLegend(exists ? "Move of the tour" : "", exists ? ["0", integer(moves)] : []);
  listRoutes(exists ? [places.map((place) => nameOf(terrain, place)).join(" ")] : [], 0);
  const start = plain(state.start);
  if (exists) showAnswer(`A ${kind} of ${count(moves, "move")}`, `From ${start}, it visits every free square once${state.goal === "closed" ? " and then returns" : ""}.`);
  else showAnswer(`No ${kind}`, `It is proved that none starts on ${start}.`);
}

/**
 * @param {Job} job
 * @param {Scene} scene
 * @param {Best} best
 * @param {string} advice
 */
function showBest({ state, terrain, board }, scene, best, advice) {
  const routes = [best.path, ...(best.alternatives ?? []).map(({ squares }) => squares)].flatMap((squares) => (squares ? [placesAt(terrain, squares)] : []));
  const chosen = routes[Number(state.route)] ?? routes[0];
  const targets = targetsOf(state);
  const rings = targets.map((name) => placeOf(terrain, name));
  /** @type {Line[]} */
  const lines = routes.map((places) => ({ places, colour: "route", style: "faint" }));
  if (chosen) lines.push({ places: chosen, colour: "route" });
  const label = scene.label ?? moveNumbers(chosen ?? []);
  board.show({ ...scene, lines, label, rings, order: state.goal === "order" && rings.length > 1 ? moveNumbers(rings, 1) : undefined });
  listRoutes(routes.map((places) => places.map((place) => nameOf(terrain, place)).join(" ")), routes.indexOf(chosen));

  if (!best.reachable) return showAnswer("No route", advice || (targets.length > 1 ? "No route reaches every target." : "The target is unreachable."));
  const shown = String(routes.length) === best.pathCount ? "" : ` The first ${routes.length} are shown.`;
  const visits = targets.length > NAMED_TARGETS ? `all ${targets.length} targets` : best.order?.map((index) => targets[index]).join(", then ");
  const detail = best.order ? `It visits ${visits}.` : `From ${plain(state.start)} to ${targets[0]}: ${count(best.pathCount ?? 1, "best route")}.${shown}`;
  const notes = [
    best.truncated && `Only its first ${count(chosen.length, "square")} are shown.`,
    state.capture && terrain.attacked.size > 0 && "Crosses mark the attacks before any capture.",
  ];
  showAnswer(length(best.moves, best.cost), [detail, ...notes].filter(Boolean).join(" "));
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

// The walk from every start: a heat map of its survival or its mean steps, and the chosen start's value.

import { showAnswer, showLegend } from "./dom.js";
import { chance, count, decimal, fraction, percent } from "./format.js";
import { Refusal } from "./requests.js";
import { nameOf, placeOf, placesOf } from "./squares.js";

/** @import { FractionJson, MapWalksResponseJson } from "../generated/knight/v1/knight_pb.js" */
/** @import { Job } from "./job.js" */
/** @import { Terrain } from "./terrain.js" */
/** @import { Walk } from "./walk.js" */

/**
 * @typedef {object} Table
 * @property {string} title For the legend.
 * @property {string} meaning Of one value.
 * @property {number[]} values
 * @property {FractionJson[]} [fractions]
 * @property {unknown[]} [targetChances]
 * @property {(value: number, digits: number) => string} format
 * @property {(place: number, digits: number) => string} [text] A square's value, if `values` has only its shade.
 */

/** Fractions are asked for up to this step. */
const EXACT_STEPS = 100n;

/**
 * @param {Terrain} terrain
 * @param {number} place
 * @returns {boolean}
 */
function isFree({ blocked, pieces, attacked }, place) {
  return !blocked.has(place) && !pieces.has(place) && !attacked.has(place);
}

/**
 * @param {Job} job
 * @returns {boolean} Whether the map has a walk from the chosen square.
 */
export function isStart({ state, terrain }) {
  return isFree(terrain, placeOf(terrain, state.start));
}

/**
 * @param {Job} job
 * @param {Walk} walk
 * @param {bigint} [steps]
 * @returns {Promise<MapWalksResponseJson & {log10Survivals?: unknown[]}>}
 */
async function mapWalks({ state, terrain, client, offer }, walk, steps) {
  // The server is not told of this square, so it cannot check it.
  if (placeOf(terrain, state.start) < 0) throw new Refusal("start", "give a square of this board, such as A1");
  const exact = (walk.isSmall && (steps ?? 0n) <= EXACT_STEPS) || undefined;
  const request = { ...walk.request, steps: steps?.toString(), exact };
  const command = steps === undefined ? ["analyze"] : ["survival", `--steps=${steps}`];
  /** @type {MapWalksResponseJson} */
  const map = await client.call("MapWalks", request);
  offer({ method: "MapWalks", request, words: [...command, "--every-start", ...walk.flags, exact && "--exact"] });
  return map;
}

/**
 * @param {Job} job
 * @param {Walk} walk
 * @param {bigint} first
 * @param {bigint} last
 * @returns {AsyncGenerator<bigint>} Each step, once it is on show.
 */
export async function* showSurvivals(job, walk, first, last) {
  for (let step = first; step <= last; step++) {
    const { survivals = [], log10Survivals, exactSurvivals: fractions, targetChances } = await mapWalks(job, walk, step);
    const meaning = `The chance that the walk has not ended after ${count(step, "step")}`;
    const logs = log10Survivals?.map(Number) ?? survivals.map((value) => Math.log10(Number(value)));
    // The shades are relative to the largest chance, which may itself be too small for a double.
    const top = logs.reduce((most, log) => Math.max(most, log), -Number.MAX_VALUE);
    showTable(job, {
      title: "Survival",
      meaning,
      values: logs.map((log) => 10 ** (log - top)),
      fractions,
      targetChances,
      format: (value, digits) => chance(value * 10 ** top, Math.log10(value) + top, digits),
      text: (place, digits) => chance(Number(survivals[place]), logs[place], digits),
    });
    yield step;
  }
}

/**
 * @param {Job} job
 * @param {Walk} walk
 * @returns {Promise<void>}
 */
export async function showMeanSteps(job, walk) {
  const { meanSteps = [], exactMeanSteps: fractions, targetChances } = await mapWalks(job, walk);
  const meaning = "The mean number of steps until the walk ends";
  showTable(job, { title: "Mean steps", meaning, values: meanSteps.map(Number), fractions, targetChances, format: decimal });
}

/**
 * @param {Job} job
 * @param {Table} table
 */
function showTable(job, { title, meaning, values, fractions, targetChances, format, text = (place, digits) => format(values[place], digits) }) {
  const { state, terrain, board } = job;
  const isShaded = (/** @type {number} */ place) => isFree(terrain, place) && values[place] < Infinity;
  const shaded = values.filter((_, place) => isShaded(place));
  const [least, most] = [shaded.reduce((a, b) => Math.min(a, b), Infinity), shaded.reduce((a, b) => Math.max(a, b), 0)];
  // Differences below the accuracy of the values must not look like a pattern.
  const spread = most - least > 1e-6 * most ? most - least : 0;
  const exactly = (/** @type {number} */ place, /** @type {number} */ digits) => fraction(fractions?.[place], digits);
  const chosen = placeOf(terrain, state.start);
  board.show({
    terrain,
    chosen,
    rings: placesOf(terrain, state.stops),
    shade: (place) => (isShaded(place) ? (spread ? (values[place] - least) / spread : 0.5) : NaN),
    label: (place) => (isFree(terrain, place) ? text(place, 3) : ""),
    describe: (place) => (isFree(terrain, place) ? [...new Set([exactly(place, 30), text(place, 6)])].filter(Boolean).join(" = ") : ""),
  });
  showLegend(shaded.length > 0 ? title : "", shaded.length > 0 ? [least, (least + most) / 2, most].map((value) => format(value, 3)) : []);

  const name = nameOf(terrain, chosen);
  if (!isStart(job)) return showAnswer(`${name} is not free`, "No walk starts there. Choose another start.");
  const exact = exactly(chosen, 30);
  const sentences = [
    values[chosen] === Infinity ? "This walk never ends." : `${meaning}${exact && ` is exactly ${exact}`}.`,
    targetChances && `It ends on a target${state.view === "survival" ? " by then" : ""} with chance ${percent(Number(targetChances[chosen]), 4)}.`,
  ];
  showAnswer(`From ${name}: ${text(chosen, 6)}`, sentences.filter(Boolean).join(" "));
}

// The walk from one start: the chance of each square, as the layers stream.

import { showAnswer, showLegend } from "./dom.js";
import { fraction, integer, percent, reduced, survival } from "./format.js";
import * as requests from "./requests.js";
import { placeOf, placesOf } from "./squares.js";

/** @import { Job } from "./job.js" */
/** @import { Layer } from "./rpc.js" */
/** @import { Walk } from "./walk.js" */

/** Fractions are asked for before this step. */
const EXACT_STEPS = 32n;
/** The most layers in one call, which keeps each call within the server's limits. */
const LAYERS_PER_CALL = 1024n;

/**
 * @param {Job} job
 * @param {Walk} walk
 * @param {bigint} first
 * @param {bigint} last
 * @returns {AsyncGenerator<bigint>} Each step, once it is on show.
 */
export async function* showLayers(job, walk, first, last) {
  const { state, client } = job;
  const [start, conditional] = [requests.start(state), Boolean(state.conditional) || undefined];
  for (let from = first; from <= last; ) {
    const exact = (walk.isSmall && from < EXACT_STEPS) || undefined;
    const end = exact ? EXACT_STEPS - 1n : from + LAYERS_PER_CALL - 1n;
    const to = end < last ? end : last;
    const request = { ...walk.request, start, conditional, exact, firstStep: String(from), steps: String(to) };
    for await (const layer of client.layers(request)) {
      showLayer(job, layer);
      job.offer({
        method: "StreamLayers",
        request: { ...request, firstStep: layer.step, steps: layer.step },
        words: ["walk", start.name, `--at=${layer.step}`, ...walk.flags, conditional && "--conditional", exact && "--exact"],
      });
      yield BigInt(layer.step);
    }
    from = to + 1n;
  }
}

/**
 * @param {Job} job
 * @param {Layer} layer
 */
function showLayer({ state, terrain, board }, layer) {
  // The scale is the same at every step, so a walk fades as it loses probability.
  const decades = 2 * Math.ceil(Math.log10(terrain.rows * terrain.columns) / 2) + 2;
  const chances = /** @type {number[]} */ (layer.probabilities);
  const { numerators, denominator = "" } = layer.exact ?? {};
  /** The shared denominator lets squares be compared, so it is kept while it fits. */
  const exactly = (/** @type {number} */ place, /** @type {number} */ digits) =>
    numerators && (fraction({ numerator: numerators[place], denominator }, digits) || fraction(reduced(numerators[place], denominator), digits));
  board.show({
    terrain,
    rings: placesOf(terrain, state.stops),
    knight: layer.step === "0" ? placeOf(terrain, state.start) : undefined,
    shade: (place) => (chances[place] > 0 ? Math.max(1 + Math.log10(chances[place]) / decades, 0) : NaN),
    label: (place) => (chances[place] > 0 ? exactly(place, 6) || percent(chances[place], 2) : ""),
    describe: (place) => [exactly(place, 30), percent(chances[place], 6)].filter(Boolean).join(" = "),
  });
  showLegend("Chance", [`≤1e-${decades}`, `1e-${decades / 2}`, "1"]);

  const goesOn = survival(Number(layer.survival), Number(layer.log10Survival));
  const exact = fraction(layer.exact?.survival, 12);
  const arrived = layer.targetChance === undefined ? "" : ` It has reached a target with chance ${percent(Number(layer.targetChance), 4)}.`;
  const detail = `The chance that the random walk has not ended${exact.includes("/") ? `, exactly ${exact}` : ""}.${arrived}`;
  showAnswer(`Step ${integer(layer.step)}: ${goesOn}`, detail);
}

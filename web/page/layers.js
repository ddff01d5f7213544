// The walk from one start: the chance of each square, as the layers stream.

import { showLayer } from "./chances.js";
import * as requests from "./requests.js";

/** @import { Job } from "./job.js" */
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

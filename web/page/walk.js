// The walk job: the layers as they stream, the survival curve and the means.

import { Curve } from "./curve.js";
import { say, showAnswer, showLegend } from "./dom.js";
import { fraction, integer, percent, reduced, survival } from "./format.js";
import { startPlayer } from "./player.js";
import * as requests from "./requests.js";
import { call, layers } from "./rpc.js";
import { listFlag } from "./snippets.js";
import { placeOf, placesOf } from "./squares.js";

/** @import * as proto from "../generated/knight/v1/knight_pb.js" */
/** @import { Job } from "./job.js" */

/** Fractions are asked for on boards of up to so many squares, and before this step. */
const [EXACT_SQUARES, EXACT_STEPS] = [144, 32n];
/** The most layers in one call, which keeps each call within the server's limits. */
const LAYERS_PER_CALL = 1024n;
const CURVE_POINTS = 160n;

/**
 * @param {string} field
 * @param {string} text Such as 1,000 or 1e18.
 * @returns {bigint}
 */
function readStep(field, text) {
  const [, digits, power = "0"] = /^(\d{1,19})(?:e(\d\d?))?$/i.exec(text.replace(/[\s,]/g, "")) ?? [];
  const step = digits ? BigInt(digits) * 10n ** BigInt(power) : -1n;
  if (step < 0n || step > 10n ** 18n) throw new requests.Refusal(field, "give a whole number from 0 to 1e18");
  return step;
}

/**
 * @param {Job} job
 * @returns {Promise<void>}
 */
export async function showWalk(job) {
  const { state, terrain, signal } = job;
  const [step, steps] = [readStep("step", state.step), readStep("steps", state.steps)];
  const last = step > steps ? step : steps;
  if (last > steps) job.note({ steps: state.step });
  const walk = {
    ...requests.common(state),
    start: requests.start(state),
    edgeRule: state.rule === "legal-only" ? "EDGE_RULE_LEGAL_ONLY" : undefined,
    targets: requests.squares(state.stops),
  };
  const squares = terrain.rows * terrain.columns;
  // The scale is the same at every step, so a walk fades as it loses probability.
  const decades = 2 * Math.ceil(Math.log10(squares) / 2) + 2;
  const curve = new Curve(last, Boolean(walk.targets));
  say("means", "");

  await startPlayer(job, step, last, async (first, last, signal, pace) => {
    for (let from = first; from <= last; ) {
      const exact = squares <= EXACT_SQUARES && from < EXACT_STEPS;
      const end = exact ? EXACT_STEPS - 1n : from + LAYERS_PER_CALL - 1n;
      const to = end < last ? end : last;
      const request = { ...walk, conditional: Boolean(state.conditional) || undefined, firstStep: String(from), steps: String(to) };
      for await (const layer of layers({ ...request, ...(exact && { exact }) }, signal)) {
        showLayer(job, layer, decades);
        curve.mark(BigInt(layer.step));
        const flags = [`--at=${layer.step}`, walk.edgeRule ? "--edge-rule=legal-only" : "", state.conditional && "--conditional"];
        job.offer({
          method: "StreamLayers",
          request: { ...request, firstStep: layer.step, steps: layer.step },
          words: ["walk", walk.start.name, ...flags, ...listFlag("targets", state.stops)],
        });
        await pace();
      }
      from = to + 1n;
    }
  });

  // The layer is on show, so if either of these is refused, only its own place says so.
  const window = { rows: 1, columns: 1 };
  const excuse = (/** @type {unknown} */ error) => (error instanceof requests.Refusal ? say("means", error.message) : job.fail(error));
  drawCurve(curve, { ...walk, window }, last, signal).catch(excuse);
  showMeans({ ...walk, window, exact: squares <= EXACT_SQUARES }, signal).catch(excuse);
}

/**
 * @param {Job} job
 * @param {Required<proto.StreamLayersResponseJson>} layer
 * @param {number} decades The powers of ten that the scale spans.
 */
function showLayer({ state, terrain, board }, layer, decades) {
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

/**
 * @param {Curve} curve
 * @param {object} walk
 * @param {bigint} last
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
async function drawCurve(curve, walk, last, signal) {
  const request = { ...walk, firstStep: "0", steps: String(last), stride: String(last / CURVE_POINTS + 1n) };
  for await (const { step, survival, targetChance } of layers(request, signal)) {
    curve.add(BigInt(step), Number(survival), targetChance === undefined ? undefined : Number(targetChance));
  }
}

/**
 * @param {{targets?: object, window: object, exact: boolean}} request
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
async function showMeans(request, signal) {
  /** @type {proto.AnalyzeWalkResponseJson} */
  const means = await call("AnalyzeWalk", request, signal);
  const steps = Number(means.meanSteps);
  const mean = fraction(means.exactMeanSteps, 6) || steps.toLocaleString("en", { maximumSignificantDigits: 6 });
  const target = request.targets ? ` It ends on a target with chance ${percent(Number(means.targetChance), 4)}.` : "";
  say("means", steps === Infinity ? "This walk never ends." : `On average the walk lasts ${mean} ${mean === "1" ? "move" : "moves"}.${target}`);
}

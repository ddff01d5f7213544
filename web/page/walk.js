// The walk job: one of its views on the board, and the survival curve and the means of the chosen start.

import { Curve } from "./curve.js";
import { find, say } from "./dom.js";
import { count, decimal, fraction, percent } from "./format.js";
import { showLayers } from "./layers.js";
import { play } from "./player.js";
import { explain } from "./refusals.js";
import * as requests from "./requests.js";
import { listFlag } from "./snippets.js";
import { isStart, showMeanSteps, showSurvivals } from "./starts.js";

/** @import { AnalyzeWalkResponseJson } from "../generated/knight/v1/knight_pb.js" */
/** @import { Job } from "./job.js" */

/**
 * What every question about a walk has.
 * @typedef {object} Walk
 * @property {{board: object, edgeRule?: string, targets?: object[]}} request
 * @property {string[]} flags The same for the command line.
 * @property {boolean} isSmall Whether to ask for fractions.
 */

const EXACT_SQUARES = 144;
const CURVE_POINTS = 160n;

/**
 * @param {Job} job
 * @returns {Promise<void>}
 */
export async function showWalk(job) {
  const { state, terrain } = job;
  const [step, steps] = [requests.step(state, "step"), requests.step(state, "steps")];
  const last = step > steps ? step : steps;
  const edgeRule = state.rule === "legal-only" ? "EDGE_RULE_LEGAL_ONLY" : undefined;
  /** @type {Walk} */
  const walk = {
    request: { ...requests.common(state), edgeRule, targets: requests.squares(state.stops) },
    flags: [...(edgeRule ? ["--edge-rule=legal-only"] : []), ...listFlag("targets", state.stops)],
    isSmall: terrain.rows * terrain.columns <= EXACT_SQUARES,
  };

  /** @type {Curve | undefined} */
  let curve;
  /** @type {Job["reach"]} */
  function reach(step) {
    job.reach(step);
    // The board comes first, since these can take far longer.
    curve ??= showSummary(job, walk, last);
    curve.mark(step);
  }

  if (state.view === "means") return showMeanSteps(job, walk).then(() => reach(step));
  const end = job.plays ? last : step;
  await play({ ...job, reach }, (state.view === "layer" ? showLayers : showSurvivals)(job, walk, step, end), end);
}

export function clearSummary() {
  say("means", "");
  find("curve", SVGElement).replaceChildren();
}

/**
 * @param {Job} job
 * @param {Walk} walk
 * @param {bigint} last
 * @returns {Curve} It is filled in later.
 */
function showSummary(job, { request, isSmall }, last) {
  const { state, summaryClient: client } = job;
  clearSummary();
  const curve = new Curve(last, Boolean(request.targets));
  if (state.view !== "layer" && !isStart(job)) return curve;
  const walk = { ...request, start: requests.start(state), window: { rows: 1, columns: 1 } };
  const sampled = { ...walk, firstStep: "0", steps: String(last), stride: String(last / CURVE_POINTS + 1n) };

  async function drawCurve() {
    for (const { step, survival, targetChance } of await client.allLayers(sampled)) {
      curve.add(BigInt(step), Number(survival), targetChance === undefined ? undefined : Number(targetChance));
    }
  }

  async function showMeans() {
    /** @type {AnalyzeWalkResponseJson} */
    const means = await client.call("AnalyzeWalk", { ...walk, exact: isSmall });
    const steps = Number(means.meanSteps);
    const exact = fraction(means.exactMeanSteps, 6);
    const mean = /^\d+$/.test(exact) ? count(exact, "move") : `about ${decimal(steps, steps < 100 ? 3 : 6)} moves${exact && ` (exactly ${exact})`}`;
    const target = request.targets ? ` It ends on a target with chance ${percent(Number(means.targetChance), 4)}.` : "";
    say("means", steps === Infinity ? "This walk never ends." : `On average the walk lasts ${mean}.${target}`);
  }

  const summary = find("summary", HTMLElement);
  summary.ariaBusy = "true";
  Promise.allSettled([drawCurve(), showMeans()]).then((results) => {
    if (client.isStopped) return;
    summary.ariaBusy = "false";
    // The board has its answer, so a refusal here does not replace it.
    const stepField = last > requests.step(state, "steps") ? "step" : "steps";
    for (const result of results) if (result.status === "rejected") say("means", explain(result.reason, state, stepField).message);
  });
  return curve;
}

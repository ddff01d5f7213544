// Shows one layer of a walk: the chance of each square after a step.

import { showAnswer, showLegend } from "./dom.js";
import { labelOf } from "./form.js";
import { chance, fraction, integer, LEAST_LOG10, percent, reduced } from "./format.js";
import { placeOf, placesOf } from "./squares.js";

/** @import { Job } from "./job.js" */
/** @import { Layer } from "./rpc.js" */

/** A step divides a chance by at most 8, so up to this step a chance of 0 is no underflow. */
const SAFE_STEPS = 330;

/**
 * @param {Job} job
 * @param {Layer} layer
 */
export function showLayer({ state, terrain, board }, layer) {
  // The scale is the same at every step, so a walk fades as it loses probability.
  const decades = 2 * Math.ceil(Math.log10(terrain.rows * terrain.columns) / 2) + 2;
  const [chances, log10] = [/** @type {number[]} */ (layer.probabilities), Number(layer.log10Survival)];
  const mayUnderflow = Number(layer.step) > SAFE_STEPS && log10 > -Infinity;
  const isKnown = (/** @type {number} */ place) => chances[place] >= 10 ** LEAST_LOG10;
  const fractions = fractionsOf(layer, 6);
  const decimals = (/** @type {number} */ place) => (isKnown(place) || !mayUnderflow ? percent(chances[place], 6) : `0%, or under ${percent(10 ** LEAST_LOG10, 1)}`);
  board.show({
    terrain,
    rings: placesOf(terrain, state.stops),
    knight: layer.step === "0" ? placeOf(terrain, state.start) : undefined,
    shade: (place) => (isKnown(place) ? Math.max(1 + Math.log10(chances[place]) / decades, 0) : NaN),
    label: (place) => (isKnown(place) ? (fractions?.[place] ?? percent(chances[place], 2)) : ""),
    describe: (place) => [fractionsOf(layer, 30)?.[place], decimals(place)].filter(Boolean).join(" = "),
  });
  const ticks = [`≤${percent(10 ** -decades, 1)}`, percent(10 ** (-decades / 2), 1), "100%"];
  showLegend(state.conditional ? "Chance if the walk has not ended" : "Chance", ticks);

  const exact = fraction(layer.exact?.survival, 12);
  const isFaint = !state.conditional && log10 < -decades && log10 > -Infinity;
  const sentences = [
    `The chance that the walk has not ended${exact.includes("/") ? `, exactly ${exact}` : ""}.`,
    layer.targetChance !== undefined && `It has reached a target with chance ${percent(Number(layer.targetChance), 4)}.`,
    isFaint && `To see where the knight may be, tick “${labelOf("conditional")}”.`,
  ];
  showAnswer(`Step ${integer(layer.step)}: ${chance(Number(layer.survival), log10, 4)}`, sentences.filter(Boolean).join(" "));
}

/**
 * A shared denominator lets squares be compared, so it is kept while it fits.
 * @param {Layer} layer
 * @param {number} digits
 * @returns {string[] | undefined} One for each place, or none unless they all fit.
 */
function fractionsOf({ exact: { numerators, denominator = "" } = {} }, digits) {
  const fitting = (/** @type {string[] | undefined} */ all) => (all?.every(Boolean) ? all : undefined);
  return (
    fitting(numerators?.map((numerator) => fraction({ numerator, denominator }, digits))) ??
    fitting(numerators?.map((numerator) => fraction(reduced(numerator, denominator), digits)))
  );
}

// The chart of a walk's survival, and of its chance to have ended on a target, by step.

import { find, shape } from "./dom.js";
import { integer } from "./format.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [34, 354, 18, 112];

export class Curve {
  #survival = shape("polyline", { class: "survival" });
  #arrived = shape("polyline", { class: "arrived" });
  #now = shape("line", { class: "now", y1: TOP, y2: BOTTOM });
  #last;

  /**
   * @param {bigint} last The last step.
   * @param {boolean} hasTargets
   */
  constructor(last, hasTargets) {
    this.#last = Math.max(Number(last), 1);
    const grid = [0, 0.5, 1].flatMap((chance) => [
      shape("line", { class: "grid", x1: LEFT, x2: RIGHT, y1: height(chance), y2: height(chance) }),
      shape("text", { x: LEFT - 4, y: height(chance) + 3, "text-anchor": "end" }, `${100 * chance}%`),
    ]);
    find("curve", SVGElement).replaceChildren(
      ...grid,
      shape("text", { x: LEFT, y: BOTTOM + 14 }, "step 0"),
      shape("text", { x: RIGHT, y: BOTTOM + 14, "text-anchor": "end" }, integer(last)),
      shape("text", { class: "survival", x: LEFT, y: 10 }, "— the walk has not ended"),
      shape("text", { class: "arrived", x: RIGHT, y: 10, "text-anchor": "end" }, hasTargets ? "— it has reached a target" : ""),
      this.#survival,
      this.#arrived,
      this.#now,
    );
  }

  /**
   * @param {bigint} step
   * @returns {number}
   */
  #across(step) {
    return LEFT + (RIGHT - LEFT) * (Number(step) / this.#last);
  }

  /**
   * @param {bigint} step
   * @param {number} survival
   * @param {number | undefined} arrived
   */
  add(step, survival, arrived) {
    const extend = (/** @type {SVGElement} */ line, /** @type {number} */ chance) =>
      line.setAttribute("points", `${line.getAttribute("points") ?? ""} ${this.#across(step)},${height(chance)}`);
    extend(this.#survival, survival);
    if (arrived !== undefined) extend(this.#arrived, arrived);
  }

  /** @param {bigint} step */
  mark(step) {
    for (const end of ["x1", "x2"]) this.#now.setAttribute(end, String(this.#across(step)));
  }
}

/**
 * @param {number} chance
 * @returns {number}
 */
function height(chance) {
  return BOTTOM - (BOTTOM - TOP) * chance;
}

// Puts a refusal into the page's own words. The server gives its parts as data, and names the fields of a
// request; the page names its controls, and keeps only the advice that one of them can follow.

import { labelOf } from "./form.js";
import { capitalised, listed } from "./format.js";
import { Refusal } from "./requests.js";
import { fileName } from "./squares.js";

/** @import { Key, State } from "./state.js" */

/** The control that fills each part of a request, where their names differ. @type {Record<string, Key | undefined>} */
const CONTROLS = {
  rows: "size",
  columns: "size",
  attacked_by: "attacked",
  capturable: "capture",
  allow_capture: "capture",
  target: "targets",
  path: "played",
  "path[0]": "start",
  first_step: "step",
};

/** @type {Record<string, ((label: string) => string) | undefined>} */
const REMEDIES = {
  "omit:attacked": (label) => `set ${label} to “no”`,
  "omit:capture": (label) => `set ${label} to “none”`,
  "omit:costs": (label) => `empty ${label}`,
  "set:cleared": () => "remove that piece",
  "shrink:size": (label) => `lower ${label}`,
  "shrink:fen": () => "use a smaller position",
  "lower:step": (label) => `lower ${label}`,
  "lower:steps": (label) => `lower ${label}`,
  "approach:targets": (label) => `move the ${label} nearer to the start`,
};

/**
 * @param {unknown} error
 * @param {State} state
 * @param {Key} stepControl The one that gave the request its `steps`.
 * @returns {{control: string, message: string}} The control at fault is empty if there is none.
 */
export function explain(error, state, stepControl = "step") {
  if (!(error instanceof Refusal)) return { control: "", message: `The page failed: ${error}.` };
  const { field = error.field, square, problem, remedies = "" } = error.parts;
  if (problem === undefined) return { control: controlOf(field), message: capitalised(error.message).replace(/\.?$/, ".") };

  const advice = remedies.split(",").flatMap((remedy) => {
    const [change, part = ""] = remedy.split(":");
    const control = controlOf(part);
    const label = labelOf(control) && `“${labelOf(control)}”`;
    return change === "shorten" && label ? [`remove some squares from ${label}`] : (REMEDIES[`${change}:${control}`]?.(label) ?? []);
  });
  const [row, column] = square?.split(",").map(Number) ?? [];
  const subject = square ? `${fileName(column)}${row + 1} ` : "";
  return { control: controlOf(field), message: `${capitalised(subject + problem)}.${advice.length > 0 ? ` ${capitalised(listed(advice, "or"))}.` : ""}` };

  /**
   * @param {string} part Of a request, such as "board.blocked[2]".
   * @returns {string}
   */
  function controlOf(part) {
    const [, item = "", name = ""] = /^(?:board\.)?((\w*)(?:\[\d+\])?)/.exec(part) ?? [];
    if (name === "board") return state.fen.trim() ? "fen" : "size";
    if (name === "targets" && state.job === "walk") return "stops";
    if (name === "steps" && problem !== undefined) return stepControl;
    return CONTROLS[item] ?? CONTROLS[name] ?? name;
  }
}

// The form, whose fields hold the state.

import { find, say } from "./dom.js";
import { KEYS } from "./state.js";
import { HINTS, paints } from "./tools.js";

/** @import { Key, State } from "./state.js" */

/** The field that fills each part of a request, where their names differ. @type {Record<string, Key>} */
const FIELDS = {
  rows: "size",
  columns: "size",
  attacked_by: "attacked",
  target: "targets",
  path: "played",
  "path[0]": "start",
  allow_capture: "capture",
  first_step: "step",
};

/**
 * @param {string} key
 * @returns {HTMLInputElement} Or a select or a group of radio buttons, which have a `value` too.
 */
export function field(key) {
  return /** @type {HTMLInputElement} */ (find("form", HTMLFormElement).elements.namedItem(key));
}

/** @returns {State} */
export function readForm() {
  const text = (/** @type {HTMLInputElement} */ input) => (input.type === "checkbox" && !input.checked ? "" : input.value);
  return /** @type {State} */ (Object.fromEntries(KEYS.map((key) => [key, text(field(key))])));
}

/** @param {State} state */
export function writeForm(state) {
  for (const key of KEYS) {
    const input = field(key);
    if (input.type === "checkbox") input.checked = Boolean(state[key]);
    // Writing the same text would move the caret.
    else if (input.value !== state[key]) input.value = state[key];
  }
  for (const element of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-jobs], [data-tools]"))) {
    const { jobs = state.job, tools = state.tool } = element.dataset;
    element.hidden = !(jobs.split(" ").includes(state.job) && tools.split(" ").includes(state.tool));
  }
  field("size").disabled = Boolean(state.fen.trim());
  field("conditional").disabled = state.view !== "layer";
  for (const id of ["rewind", "back", "play", "forward"]) field(id).disabled = state.view === "means";
  find("give-hint", HTMLElement).ariaPressed = String(Boolean(state.hint));
  find("board", HTMLElement).classList.toggle("paints", paints(state.tool));
  say("tool-hint", HINTS[state.tool]);
}

export function clearInvalid() {
  for (const input of document.querySelectorAll("[aria-invalid]")) {
    for (const name of ["aria-invalid", "aria-describedby"]) input.removeAttribute(name);
  }
}

/**
 * @param {string} part The part of a request that is at fault, such as "board.blocked[2]".
 * @returns {string | undefined} The label of its field, if it has one.
 */
export function markInvalid(part) {
  const [, item = "", name = ""] = /^(?:board\.)?((\w*)(?:\[\d+\])?)/.exec(part) ?? [];
  const input = field(name === "targets" && field("job").value === "walk" ? "stops" : (FIELDS[item] ?? FIELDS[name] ?? name));
  if (!input?.checkVisibility?.()) return undefined;
  input.setAttribute("aria-invalid", "true");
  input.setAttribute("aria-describedby", "detail");
  return input.parentElement?.textContent.trim().split(/[\n,;]/)[0].trim();
}

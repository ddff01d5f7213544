// The form, whose fields hold the state.

import { find, make, say } from "./dom.js";
import { KINDS } from "./kinds.js";
import { LETTERS, pieceIcon, pieceName } from "./pieces.js";
import { isTour } from "./requests.js";
import { KEYS, toolsOf } from "./state.js";
import { HINTS } from "./tools.js";

/** @import { State } from "./state.js" */

/** Adds the choices that come from tables. */
export function buildForm() {
  const choice = (/** @type {Partial<HTMLInputElement>} */ input, /** @type {Node | string} */ face) =>
    make("label", { title: input.ariaLabel ?? "" }, make("input", { type: "radio", ...input }), face);
  find("kinds", HTMLElement).append(...Object.entries(KINDS).map(([value, { title }]) => choice({ name: "kind", value }, title)));
  find("palette", HTMLElement).prepend(...LETTERS.map((value) => choice({ name: "piece", value, ariaLabel: pieceName(value) }, pieceIcon(value))));
}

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
    for (const input of /** @type {NodeListOf<HTMLInputElement>} */ (document.getElementsByName(key))) {
      if (input.type === "checkbox") input.checked = Boolean(state[key]);
      else if (input.type === "radio") input.checked = input.value === state[key];
      // Writing the same text would move the caret.
      else if (input.value !== state[key]) input.value = state[key];
    }
  }
  document.body.dataset.job = state.job;
  for (const element of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-jobs]"))) {
    element.hidden = !element.dataset.jobs?.split(" ").includes(state.job);
  }
  field("size").disabled = Boolean(state.fen.trim());
  field("conditional").disabled = state.view !== "layer";
  for (const key of ["targets", "capture", "costs", "brush"]) field(key).disabled = isTour(state);
  for (const input of /** @type {NodeListOf<HTMLInputElement>} */ (document.getElementsByName("tool"))) input.disabled = !toolsOf(state).includes(input.value);
  for (const id of ["rewind", "back", "play", "forward"]) field(id).disabled = state.view === "means";
  find("give-hint", HTMLElement).ariaPressed = String(Boolean(state.hint));
  find("show-solution", HTMLElement).ariaPressed = String(Boolean(state.solution));
  find("palette", HTMLElement).classList.toggle("idle", state.tool !== "piece");
  say("tool-hint", HINTS[state.tool] ?? "");
}

/**
 * @param {string} control
 * @returns {string} The first words of its label. Empty if it has none.
 */
export function labelOf(control) {
  return field(control)?.labels?.[0]?.querySelector("span")?.textContent ?? "";
}

/** @param {string} control The only one at fault, or empty. */
export function markInvalid(control) {
  for (const input of document.querySelectorAll("[aria-invalid]")) {
    for (const name of ["aria-invalid", "aria-describedby"]) input.removeAttribute(name);
  }
  if (!labelOf(control)) return;
  field(control).setAttribute("aria-invalid", "true");
  field(control).setAttribute("aria-describedby", "detail");
}

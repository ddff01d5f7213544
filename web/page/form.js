// The form's fields, which mirror the state, and the errors next to them.

import { find, make, say } from "./dom.js";
import { KEYS } from "./state.js";
import { HINTS, paints } from "./tools.js";

/** @import { Key, State } from "./state.js" */

/** The field that fills each part of a request, where their names differ. @type {Record<string, Key>} */
const FIELDS = {
  rows: "size",
  columns: "size",
  attacked_by: "attacked",
  cleared: "start",
  target: "targets",
  path: "played",
  allow_capture: "capture",
  first_step: "step",
};

/**
 * @param {string} key
 * @returns {(HTMLInputElement | HTMLSelectElement)[]}
 */
function inputs(key) {
  return /** @type {(HTMLInputElement | HTMLSelectElement)[]} */ ([...document.getElementsByName(key)]);
}

/** @param {(change: Partial<State>) => void} onChange */
export function watchForm(onChange) {
  document.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
    const isOff = target instanceof HTMLInputElement && target.type === "checkbox" && !target.checked;
    onChange({ [target.name]: isOff ? "" : target.value });
  });
}

/**
 * Writes only what differs from `before`, so that a playing walk does not undo what is being typed.
 * @param {State} state
 * @param {Partial<State>} before
 */
export function fillForm(state, before) {
  for (const key of KEYS.filter((key) => state[key] !== before[key])) {
    for (const input of inputs(key)) {
      if (input instanceof HTMLInputElement && input.type === "radio") input.checked = input.value === state[key];
      else if (input instanceof HTMLInputElement && input.type === "checkbox") input.checked = Boolean(state[key]);
      else input.value = state[key];
    }
  }
  for (const element of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-jobs], [data-tools]"))) {
    const { jobs, tools } = element.dataset;
    element.hidden = !(jobs?.split(" ").includes(state.job) || tools === state.tool);
  }
  inputs("size")[0].disabled = Boolean(state.fen.trim());
  find("board", HTMLElement).classList.toggle("paints", paints(state.tool));
  say("tool-hint", HINTS[state.tool] ?? "");
}

export function clearErrors() {
  say("other-error", "");
  for (const error of document.querySelectorAll("label .error")) error.remove();
  for (const input of document.querySelectorAll("[aria-invalid]")) input.removeAttribute("aria-invalid");
}

/**
 * @param {State} state
 * @param {{field: string, message: string}} refusal
 * @returns {string} Where to look for it, since that may be out of sight.
 */
export function showError(state, { field, message }) {
  const [part] = field.replace(/^board\./, "").split(/[.[]/);
  const key = state.job === "walk" && part === "targets" ? "stops" : (FIELDS[part] ?? part);
  const input = inputs(key).find((input) => input.checkVisibility());
  const sentence = message.charAt(0).toUpperCase() + message.slice(1);
  if (!input) {
    say("other-error", sentence);
    return "";
  }
  const label = input.parentElement?.textContent.trim().split(/[\n,;]/)[0].trim();
  input.setAttribute("aria-invalid", "true");
  input.after(make("span", { className: "error", role: "alert" }, sentence));
  return `See the message under “${label}”.`;
}

// Ties the page together. Every action writes the fields, and the address and the answer follow at once.

import { pushAddress, replaceAddress, watchAddress } from "./address.js";
import { Answer } from "./answer.js";
import { Board } from "./board.js";
import { find, make, say } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { field, readForm, writeForm } from "./form.js";
import { isPlaying, stepAfter } from "./player.js";
import { DEFAULTS, fromAddress, questionOf, tidy, toAddress } from "./state.js";
import { isMarked, undo, useTool } from "./tools.js";

/** @import { State } from "./state.js" */

/** Half-typed text is seldom a question, so a request waits this long for the next key. */
const TYPING_MILLISECONDS = 200;

let strokeErases = false;
const board = new Board((name, isDrag, scene) => {
  const state = readForm();
  if (!isDrag) strokeErases = isMarked(state, name);
  edit(useTool(state, name, strokeErases, scene));
});
let answer = new Answer(board);
/** The question that `answer` is for. */
let question = "";

/** @param {State} state */
function write(state) {
  writeForm(state);
  replaceAddress(toAddress(readForm()));
  question = questionOf(readForm());
}

function ask({ delay = 0, plays = false } = {}) {
  answer.stop();
  answer = new Answer(board);
  answer.ask({ delay, plays, onStep: (step) => write({ ...readForm(), step: String(step) }) });
}

/**
 * @param {Partial<State>} changes
 * @param {{delay?: number, plays?: boolean, isNewEntry?: boolean}} options
 */
function edit(changes, options = {}) {
  const edited = tidy({ ...readForm(), ...changes });
  const isNew = questionOf(edited) !== question;
  // A chosen route and a hint belong to one answer.
  const state = isNew ? { ...edited, route: changes.route ?? DEFAULTS.route, hint: changes.hint ?? DEFAULTS.hint } : edited;
  if (options.isNewEntry) pushAddress(toAddress(state));
  write(state);
  if (isNew || options.plays) ask(options);
  else answer.showSnippet();
}

/** @param {string} hash */
function visit(hash) {
  write(fromAddress(hash));
  ask();
}

async function copySnippet() {
  const snippet = find("snippet", HTMLElement);
  try {
    await navigator.clipboard.writeText(snippet.textContent);
    say("copy", "Copied");
  } catch {
    // The clipboard is closed to a page that comes over plain HTTP from another machine.
    getSelection()?.selectAllChildren(snippet);
    say("copy", "Ctrl+C");
  }
}

/** @type {Record<string, (state: State) => unknown>} */
const BUTTONS = {
  "give-hint": ({ hint }) => edit({ hint: hint ? "" : "on" }),
  undo: (state) => edit(undo(state)),
  restart: () => edit({ played: "" }),
  rewind: (state) => edit(stepAfter("rewind", state)),
  back: (state) => edit(stepAfter("back", state)),
  forward: (state) => edit(stepAfter("forward", state)),
  play: (state) => (isPlaying() ? ask() : edit(stepAfter("play", state), { plays: true })),
  reset: ({ job }) => edit({ ...DEFAULTS, job }, { isNewEntry: true }),
  retry: () => ask({ plays: isPlaying() }),
  copy: copySnippet,
};

for (const [id, press] of Object.entries(BUTTONS)) find(id, HTMLElement).addEventListener("click", () => press(readForm()));
find("examples", HTMLElement).append(...EXAMPLES.map(([title, example]) => make("a", { href: toAddress(example) }, title)));
addEventListener("input", ({ target }) => {
  const { name, type, value } = /** @type {HTMLInputElement} */ (target);
  edit(name === "listed-route" ? { route: value } : {}, { delay: type === "text" ? TYPING_MILLISECONDS : 0, isNewEntry: name === "job" });
});
// A playing walk would write over what is being typed.
field("step").addEventListener("focus", () => isPlaying() && ask());
watchAddress(visit);
visit(location.hash);

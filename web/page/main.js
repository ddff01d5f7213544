// Ties the page together: a change of state goes to the form and the address, and asks a new question.

import { Board } from "./board.js";
import { find, make, say, showAnswer, showLegend } from "./dom.js";
import { showDuel } from "./duel.js";
import { EXAMPLES } from "./examples.js";
import { clearErrors, fillForm, showError, watchForm } from "./form.js";
import { listRoutes, showPath } from "./path.js";
import { Refusal } from "./requests.js";
import { snippet } from "./snippets.js";
import { fromAddress, tidy, toAddress } from "./state.js";
import { survey } from "./terrain.js";
import { isMarked, useTool } from "./tools.js";
import { showWalk } from "./walk.js";

/** @import { Job } from "./job.js" */
/** @import { State } from "./state.js" */

/** @type {Record<string, (job: Job) => Promise<void>>} */
const JOBS = { path: showPath, duel: showDuel, walk: showWalk };
/** Browsers refuse to change the address much more often. */
const ADDRESS_MILLISECONDS = 350;

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let state = fromAddress(location.hash);
let asking = new AbortController();
let addressTimer = 0;
let strokeErases = false;
let writeSnippet = () => "";

const board = new Board((name, isDrag) => {
  if (!isDrag) strokeErases = isMarked(state, name);
  change(useTool(state, name, strokeErases));
});

/**
 * @param {Partial<State>} changes
 * @returns {State}
 */
function note(changes) {
  const before = state;
  state = tidy({ ...state, ...changes });
  fillForm(state, before);
  addressTimer ||= setTimeout(() => {
    addressTimer = 0;
    history.replaceState(null, "", toAddress(state));
  }, ADDRESS_MILLISECONDS);
  return state;
}

/** @param {Partial<State>} changes */
function change(changes) {
  const wasPlayed = state.tool === "played";
  const isCosmetic = Object.keys(changes).every((key) => ["client", "speed", "brush", "tool"].includes(key));
  note(isCosmetic ? changes : { route: "0", ...changes });
  if (isCosmetic && wasPlayed === (state.tool === "played")) showSnippet();
  else ask();
}

function showSnippet() {
  const text = writeSnippet();
  say("snippet", text);
  say("copy", "Copy");
  find("copy", HTMLButtonElement).disabled = !text;
}

function reset() {
  // The address may lag behind the state, and only a change of it is noticed.
  history.replaceState(null, "", toAddress(state));
  location.hash = toAddress({ job: state.job });
}

async function ask() {
  asking.abort();
  asking = new AbortController();
  const [{ signal }, asked] = [asking, state];
  /** @type {Job["terrain"] | undefined} */
  let surveyed;
  /** @param {unknown} error */
  function fail(error) {
    if (signal.aborted || (error instanceof DOMException && error.name === "AbortError")) return;
    asking.abort();
    main.ariaBusy = "false";
    board.clear(surveyed);
    listRoutes([], 0);
    showLegend("", []);
    say("means", "");
    find("curve", SVGElement).replaceChildren();
    showSnippet();
    showAnswer("No answer", showError(asked, error instanceof Refusal ? error : { field: "", message: `the page failed: ${error}` }));
  }

  main.ariaBusy = "true";
  clearErrors();
  writeSnippet = () => "";
  try {
    const terrain = (surveyed = await survey(asked, signal));
    signal.throwIfAborted();
    /** @type {Job["offer"]} */
    const offer = (question) => {
      writeSnippet = () => snippet({ ...asked, client: state.client }, terrain, question);
      showSnippet();
    };
    await JOBS[asked.job]({ state: asked, terrain, board, signal, offer, note, fail });
    if (!signal.aborted) main.ariaBusy = "false";
  } catch (error) {
    fail(error);
  }
}

async function copySnippet() {
  try {
    await navigator.clipboard.writeText(writeSnippet());
    say("copy", "Copied");
  } catch {
    // The clipboard is closed to a page that comes over plain HTTP from another machine.
    getSelection()?.selectAllChildren(find("snippet", HTMLElement));
    say("copy", "Now press Ctrl+C");
  }
}

find("examples", HTMLElement).append(...EXAMPLES.map(([title, example]) => make("a", { href: toAddress(example) }, title)));
find("copy", HTMLElement).addEventListener("click", copySnippet);
find("reset", HTMLElement).addEventListener("click", reset);
addEventListener("hashchange", () => {
  note(fromAddress(location.hash));
  ask();
});
watchForm(change);
fillForm(state, {});
ask();

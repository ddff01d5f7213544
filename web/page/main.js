// Ties the page together. Every action writes the fields, and the address and the answer follow at once.

import { pushAddress, replaceAddress, watchAddress } from "./address.js";
import { Answer } from "./answer.js";
import { Board } from "./board.js";
import { copy, forgetCopies } from "./clipboard.js";
import { find, make } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { buildForm, field, readForm, writeForm } from "./form.js";
import { newSeed } from "./maker.js";
import { undo } from "./moves.js";
import { isPlaying, stepAfter } from "./player.js";
import { onlyKnight } from "./setup.js";
import { items } from "./squares.js";
import { DEFAULTS, fromAddress, puzzleOf, questionOf, tidy, toAddress, usual } from "./state.js";
import { sourceOf } from "./terrain.js";
import { drop, gestureAt, isMarked, useTool } from "./tools.js";

/** @import { State } from "./state.js" */
/** @import { Edit } from "./tools.js" */

/** Half-typed text is seldom a question, so a request waits this long for the next key. */
const TYPING_MILLISECONDS = 200;

/** The question that is being answered. */
let question = "";
/** Play has fields of its own, so that no other tab shows the solution of its puzzle. These are the last of each. */
const kept = { play: /** @type {State | undefined} */ (undefined), others: { ...usual("path"), targets: "" } };
/** Whether Path is where the puzzle in Play is being set. */
let isSetting = false;
/** A position that was typed or pasted, until the server has read it. */
let pasted = "";
let strokeErases = false;

const board = new Board({
  gestureAt: (scene, place) => gestureAt(readForm(), scene, place),
  pick: (scene, places, isFirst) =>
    act((state) => {
      if (isFirst) strokeErases = isMarked(state, scene, places[0]);
      return useTool(state, scene, places, strokeErases);
    }),
  drop: (scene, from, to) => act((state) => drop(state, scene, from, to)),
});

const answer = new Answer(board, {
  onStep: (step) => write({ ...readForm(), step: String(step) }),
  onPuzzle: (puzzle) => edit({ ...puzzle, seed: "", played: "" }),
  onTerrain(terrain) {
    const start = terrain.source === pasted && onlyKnight(terrain);
    pasted = "";
    if (start) edit({ start });
  },
});

/** @param {State} state */
function write(state) {
  writeForm(state);
  const written = readForm();
  replaceAddress(toAddress(written));
  question = questionOf(written);
  // Duel and Walk share fields with Path, but nobody sets a puzzle there.
  if (!["play", "path"].includes(written.job) && !isSamePuzzle(written, kept.others)) isSetting = false;
  kept[written.job === "play" ? "play" : "others"] = written;
}

/**
 * @param {Partial<State>} changes
 * @param {{delay?: number, plays?: boolean, isNewEntry?: boolean}} options
 */
function edit(changes, options = {}) {
  const edited = tidy({ ...readForm(), ...changes });
  const isSame = questionOf(edited) === question;
  // A chosen route, a hint and a solution belong to one answer.
  const { route = DEFAULTS.route, hint = "", solution = "" } = changes;
  const state = isSame ? edited : { ...edited, route, hint, solution };
  if (options.isNewEntry) pushAddress(toAddress(state));
  write(state);
  forgetCopies();
  if (!isSame || options.plays) answer.ask({ ...options, isSame });
  else answer.showSnippet();
}

/** @param {(state: State) => Edit} action Something done on the board. */
function act(action) {
  try {
    const { changes, scene } = action(readForm());
    if (scene) board.show(scene);
    edit(changes);
  } catch (error) {
    // The error replaces the answer, so the next edit must ask for it again.
    question = "";
    answer.refuse(error);
  }
}

/** @param {string} hash */
function visit(hash) {
  write(hash.length > 1 ? fromAddress(hash) : firstGame());
  isSetting = isShared();
  forgetCopies();
  answer.ask();
}

/** @returns {State} */
function firstGame() {
  return { ...usual("play"), seed: newSeed() };
}

/**
 * @param {State} one
 * @param {State} other
 * @returns {boolean}
 */
function isSamePuzzle(one, other) {
  return JSON.stringify(puzzleOf(one)) === JSON.stringify(puzzleOf(other));
}

/** Whether Play and Path hold the same puzzle. */
function isShared() {
  return kept.play !== undefined && isSamePuzzle(kept.play, kept.others);
}

/** @returns {State} The last game, unless its puzzle has since been changed in Path. */
function gameToResume() {
  return isSetting && !isShared() ? { ...usual("play"), ...puzzleOf(kept.others) } : (kept.play ?? firstGame());
}

/** @param {State} state The same puzzle, in Play if it was in Path or the other way round. */
function handOver(state) {
  edit(state, { isNewEntry: true });
  isSetting = true;
  scrollTo(0, 0);
}

function newPuzzle() {
  isSetting = false;
  edit({ seed: newSeed(), played: "" }, { isNewEntry: true });
}

/** On a phone the board is above the button. A choice of kind or level stays in view, since the other may follow. */
function showNewPuzzle() {
  newPuzzle();
  // "Next" is about to be hidden, and would take the keyboard's focus with it.
  if (document.activeElement?.id === "next-puzzle") find("board", HTMLElement).focus({ preventScroll: true });
  scrollTo(0, 0);
}

/**
 * Waits until the fields are complete, since a pasted position may still move the start.
 * @param {(game: State) => unknown} use
 */
async function withGame(use) {
  const { job } = readForm();
  if (!(await answer.command()) || readForm().job !== job) return;
  const state = readForm();
  use({ ...usual("play"), ...puzzleOf(state), unmarked: job === "play" ? state.unmarked : "" });
}

/** @type {Record<string, (state: State) => unknown>} */
const BUTTONS = {
  "give-hint": ({ hint }) => edit({ hint: hint ? "" : "on" }),
  undo: (state) => edit(undo(state, board.scene)),
  restart: () => edit({ played: "", hint: "", solution: "" }),
  "show-solution": ({ solution }) => edit({ solution: solution ? "" : "0" }),
  "next-puzzle": showNewPuzzle,
  "new-puzzle": showNewPuzzle,
  "edit-puzzle": (state) => handOver({ ...usual("path"), ...puzzleOf(state), tool: "piece" }),
  "play-this": () => withGame(handOver),
  "copy-link": () => withGame((game) => copy("copy-link", new URL(toAddress(game), location.href).href, "link")),
  rewind: (state) => edit(stepAfter("rewind", state)),
  back: (state) => edit(stepAfter("back", state)),
  forward: (state) => edit(stepAfter("forward", state)),
  play: (state) => (isPlaying() ? answer.pause() : edit(stepAfter("play", state), { plays: true })),
  reset: ({ job }) => edit(usual(job), { isNewEntry: true }),
  retry: () => answer.ask({ plays: isPlaying(), isSame: true }),
  copy: () => answer.command().then((command) => (command ? copy("copy", command, "snippet") : undefined)),
};

/** The fields that do more than change their own text. @type {Record<string, ((value: string) => unknown) | undefined>} */
const INPUTS = {
  job: (job) => edit({ ...(job === "play" ? gameToResume() : kept.others), job }, { isNewEntry: true }),
  kind: newPuzzle,
  level: newPuzzle,
  "listed-route": (route) => edit({ route }),
  fen() {
    pasted = sourceOf(readForm());
    edit({}, { delay: TYPING_MILLISECONDS });
  },
};

buildForm();
for (const [id, press] of Object.entries(BUTTONS)) find(id, HTMLElement).addEventListener("click", () => press(readForm()));
find("examples", HTMLElement).append(...EXAMPLES.map(([title, example]) => make("a", { href: toAddress(example) }, title)));
addEventListener("input", ({ target }) => {
  const { name, type, value } = /** @type {HTMLInputElement} */ (target);
  if (name === "start") pasted = "";
  if (INPUTS[name]) INPUTS[name](value);
  else edit({}, { delay: type === "text" ? TYPING_MILLISECONDS : 0 });
});
// A button with a number of moves goes to the position after them, in the game or in its solution.
addEventListener("click", ({ target }) => {
  const { moves } = target instanceof HTMLElement ? target.dataset : {};
  const { played, solution } = readForm();
  if (moves) edit(solution ? { solution: moves } : { played: items(played).slice(0, Number(moves)).join(" ") });
});
// Not on input, which does not come for the piece that is already chosen.
find("palette", HTMLElement).addEventListener("click", () => edit({ tool: "piece" }));
// A playing walk would write over what is being typed.
field("step").addEventListener("focus", () => isPlaying() && answer.pause());
watchAddress(visit);
visit(location.hash);

// The panel of a game: its buttons, its progress and its list of moves.

import { find, make, say } from "./dom.js";
import { integer } from "./format.js";
import { targetsOf } from "./puzzle.js";
import { rulesOf } from "./verdict.js";

/** @import { Turn } from "./game.js" */

/** A longer list of moves shows only those around the present one. */
const LISTED_MOVES = 400;

/** @param {Turn} turn */
export function showScore(turn) {
  const { state, verdict, route, refused, mistake, left, solution } = turn;
  const [made, best, targets] = [route.length - 1, Number(verdict.bestMoves), targetsOf(state).length];
  const hasGoal = verdict.solved !== undefined && best >= 0;
  find("game", HTMLElement).dataset.phase = solution.length > 0 ? "solution" : verdict.solved ? "solved" : "playing";
  for (const id of ["undo", "restart"]) find(id, HTMLButtonElement).ariaDisabled = String(made === 0 && refused === undefined && solution.length === 0);
  for (const id of ["give-hint", "show-solution"]) find(id, HTMLButtonElement).disabled = !hasGoal;
  leadTo("earlier", made > 0 ? made - 1 : undefined);
  leadTo("later", route.length < solution.length ? made + 1 : undefined);
  leadTo("correct", mistake && mistake - 1);

  say("rules", rulesOf(turn).join(" "));
  const spent = verdict.cost === undefined ? "" : ` · Cost: ${integer(verdict.cost)}`;
  say("tally", `Moves: ${integer(made)}${spent}${hasGoal ? ` · Best: ${integer(verdict.bestCost ?? best)}` : ""}${targets > 1 ? ` · Targets: ${targets - left.length} of ${targets}` : ""}`);
  const movesLeft = Number(verdict.movesLeft);
  find("progress", HTMLProgressElement).value = verdict.solved ? 1 : hasGoal && movesLeft >= 0 ? made / (made + movesLeft) : 0;

  const first = Math.max(made - LISTED_MOVES / 2, 0);
  const list = find("moves", HTMLElement);
  const hadFocus = list.contains(document.activeElement);
  const buttons = (solution.length > 0 ? solution : route).slice(first, first + LISTED_MOVES).map((name, at) => {
    const move = first + at;
    const button = make("button", { type: "button", className: move === mistake ? "mistake" : "" }, `${move > 0 ? `${move}. ` : ""}${name}${move === mistake ? "?" : ""}`);
    button.dataset.moves = String(move);
    return button;
  });
  list.replaceChildren(...buttons);
  const present = buttons[made - first];
  present.ariaCurrent = "step";
  list.scrollTop = present.offsetTop - list.clientHeight / 2;
  if (hadFocus) present.focus({ preventScroll: true });
}

export function clearScore() {
  find("game", HTMLElement).dataset.phase = "playing";
  for (const id of ["rules", "tally", "moves"]) say(id, "");
  find("progress", HTMLProgressElement).value = 0;
  leadTo("correct", undefined);
}

/**
 * A button that leads nowhere is not disabled outright, since it would lose the keyboard's focus.
 * @param {string} id
 * @param {number | undefined} moves The position that the button goes to.
 */
function leadTo(id, moves) {
  const button = find(id, HTMLElement);
  button.dataset.moves = String(moves ?? "");
  button.ariaDisabled = String(moves === undefined);
}

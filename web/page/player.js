// Play, pause and single steps. Only the step on show is kept, so a long walk takes no more memory.

import { find, say } from "./dom.js";
import { field } from "./form.js";
import { MAX_STEP, parseStep } from "./requests.js";

/** @import { Job } from "./job.js" */
/** @import { State } from "./state.js" */

/** How far Play goes on from a step that is after the last one. */
const MORE_STEPS = 30n;

let playing = false;

export function isPlaying() {
  return playing;
}

/** @param {boolean} plays */
export function showPlaying(plays) {
  playing = plays;
  say("play", plays ? "Pause" : "Play");
  // A screen reader could not keep up.
  for (const id of ["answer", "readout"]) find(id, HTMLElement).ariaLive = plays ? "off" : "polite";
}

/**
 * @param {"rewind" | "back" | "forward" | "play"} button
 * @param {State} state
 * @returns {Partial<State>} The step that the button goes to, or plays from.
 */
export function stepAfter(button, state) {
  const [step, last] = [state.step, state.steps].map(parseStep);
  if (button === "rewind") return { step: "0" };
  // Text that is no step stays, so that its error does too.
  if (step === undefined || last === undefined) return {};
  if (button === "play" && step > last) return { steps: String(step + MORE_STEPS < MAX_STEP ? step + MORE_STEPS : MAX_STEP) };
  const steps = { back: step > 0n ? step - 1n : 0n, forward: step + 1n, play: step < last ? step : 0n };
  return { step: String(steps[button]) };
}

/**
 * @param {Job} job
 * @param {AsyncIterable<bigint>} steps Draws each step and then gives its number. It is read at the chosen speed.
 * @param {bigint} last
 * @returns {Promise<void>}
 */
export async function play({ client, reach }, steps, last) {
  let due = performance.now();
  for await (const step of steps) {
    reach(step);
    // After a slow step it goes on from now, and does not rush to catch up.
    due = Math.max(due + 1000 / Number(field("speed").value), performance.now());
    if (step < last) await client.sleep(due - performance.now());
    // A hidden page gets no frames, so it stops reading.
    if (step < last && document.hidden) await client.wait(new Promise(requestAnimationFrame));
  }
}

// Play, pause and single steps. Only the layer on show is kept, so a long walk takes no more memory.

import { find, say } from "./dom.js";
import { sleep } from "./rpc.js";

/** @import { Job } from "./job.js" */

/**
 * Shows the layers from one step to another, and waits for `pace` after each.
 * @typedef {(first: bigint, last: bigint, signal: AbortSignal, pace: () => Promise<void>) => Promise<void>} Screen
 */

/**
 * Shows a step, and obeys the buttons until the next question.
 * @param {Job} job
 * @param {bigint} first
 * @param {bigint} last
 * @param {Screen} screen
 * @returns {Promise<void>}
 */
export function startPlayer({ signal, note, fail }, first, last, screen) {
  let [step, isPlaying, running] = [first, false, new AbortController()];

  /** @param {boolean} plays */
  function setPlaying(plays) {
    isPlaying = plays;
    say("play", plays ? "Pause" : "Play");
    // A screen reader could not keep up.
    for (const id of ["headline", "readout"]) find(id, HTMLElement).ariaLive = plays ? "off" : "polite";
  }

  /**
   * @param {bigint} from
   * @param {bigint} to
   */
  async function run(from, to) {
    running.abort();
    running = new AbortController();
    const own = running.signal;
    let [next, due] = [from, performance.now()];
    step = from;
    setPlaying(to > from);
    await screen(from, to, own, async () => {
      step = next++;
      const { speed } = note({ step: String(step) });
      // After a slow layer it goes on from now, and does not rush to catch up.
      due = Math.max(due + 1000 / Number(speed), performance.now());
      if (step < to) await sleep(due - performance.now(), own);
      // A hidden page gets no frames, so it stops reading.
      if (step < to && document.hidden) await new Promise(requestAnimationFrame);
    });
    if (!own.aborted) setPlaying(false);
  }

  /** @type {Record<string, () => [bigint, bigint]>} */
  const buttons = {
    rewind: () => [0n, 0n],
    back: () => (step > 0n ? [step - 1n, step - 1n] : [0n, 0n]),
    forward: () => (step < last ? [step + 1n, step + 1n] : [last, last]),
    play: () => (isPlaying ? [step, step] : [step < last ? step : 0n, last]),
  };
  for (const [id, range] of Object.entries(buttons)) {
    find(id, HTMLElement).addEventListener("click", () => run(...range()).catch(fail), { signal });
  }
  signal.addEventListener("abort", () => {
    running.abort();
    setPlaying(false);
  });
  return run(first, first);
}

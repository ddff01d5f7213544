// Asks the question that the state holds, and shows its answer, its error, or that there is none yet.

import { find, say, showAnswer, showLegend } from "./dom.js";
import { showDuel } from "./duel.js";
import { clearInvalid, markInvalid, readForm } from "./form.js";
import { showGame } from "./game.js";
import { listRoutes, showPath } from "./path.js";
import { showPlaying } from "./player.js";
import { costs, Refusal } from "./requests.js";
import { Client } from "./rpc.js";
import { snippet } from "./snippets.js";
import { survey } from "./terrain.js";
import { clearSummary, showWalk } from "./walk.js";

/** @import { Board } from "./board.js" */
/** @import { Job } from "./job.js" */
/** @import { Question } from "./snippets.js" */
/** @import { Terrain } from "./terrain.js" */

/** @type {Record<string, (job: Job) => Promise<void>>} */
const JOBS = { path: showPath, played: showGame, duel: showDuel, walk: showWalk };

/** The answer to one question. It draws nothing once it has been stopped. */
export class Answer {
  #main = find("main", HTMLElement);
  #client = new Client((isStalled) => this.#showStall(isStalled));
  #board;
  /** @type {Terrain | undefined} */
  #terrain;
  /** @type {Question | undefined} */
  #question;

  /** @param {Board} board */
  constructor(board) {
    this.#board = board;
  }

  /**
   * @param {object} options
   * @param {number} options.delay The milliseconds to wait before asking.
   * @param {boolean} options.plays
   * @param {(step: bigint) => void} options.onStep
   */
  async ask({ delay, plays, onStep }) {
    const [state, client] = [readForm(), this.#client];
    this.#main.ariaBusy = "true";
    this.#showStall(false);
    this.showSnippet();
    showPlaying(plays);
    try {
      if (delay > 0) await client.sleep(delay);
      const terrain = (this.#terrain = await client.wait(survey(state, client)));
      terrain.costs = costs(state, terrain);
      /** @type {Job["offer"]} */
      const offer = (question) => {
        this.#question = question;
        this.showSnippet();
      };
      /** @type {Job["reach"]} */
      const reach = (step) => {
        this.#settle();
        if (plays) onStep(step);
      };
      await client.wait(JOBS[state.tool === "played" ? "played" : state.job]({ state, terrain, board: this.#board, client, offer, plays, reach }));
      this.#settle();
    } catch (error) {
      if (client.isStopped) return;
      this.#showError(error instanceof Refusal ? error : new Refusal("", `the page failed: ${error}`));
    }
    showPlaying(false);
  }

  stop() {
    this.#client.stop();
    find("summary", HTMLElement).ariaBusy = "false";
  }

  showSnippet() {
    const text = this.#terrain && this.#question ? snippet(readForm(), this.#terrain, this.#question) : "";
    say("snippet", text);
    say("copy", "Copy");
    find("copy", HTMLButtonElement).disabled = !text;
  }

  /** What is on show now answers the question. */
  #settle() {
    this.#main.ariaBusy = "false";
    clearInvalid();
    find("detail", HTMLElement).classList.remove("error");
  }

  /** @param {boolean} isStalled */
  #showStall(isStalled) {
    find("outage", HTMLElement).hidden = !isStalled;
    // The last answer stays for a moment, so that the page does not flicker. It must not stay for long.
    if (isStalled && this.#main.ariaBusy === "true") this.#clear("No answer yet", "");
  }

  /** @param {Refusal} refusal */
  #showError({ field, message }) {
    this.stop();
    this.#question = undefined;
    this.#settle();
    this.#showStall(false);
    this.showSnippet();
    const label = markInvalid(field);
    this.#clear(label ? `Check “${label}”` : "No answer", message.charAt(0).toUpperCase() + message.slice(1));
    find("detail", HTMLElement).classList.add("error");
  }

  /**
   * @param {string} headline
   * @param {string} detail
   */
  #clear(headline, detail) {
    this.#board.show(this.#terrain && { terrain: this.#terrain });
    listRoutes([], 0);
    showLegend("", []);
    clearSummary();
    showAnswer(headline, detail);
  }
}

// Asks the question that the state holds, and shows its answer, its error, or that there is none yet.

import { find, say, showAnswer, showLegend } from "./dom.js";
import { showDuel } from "./duel.js";
import { field, labelOf, markInvalid, readForm } from "./form.js";
import { showGame } from "./game.js";
import { makePuzzle } from "./maker.js";
import { gameOn } from "./moves.js";
import { Outage } from "./outage.js";
import { listRoutes, showPath } from "./path.js";
import { showPlaying } from "./player.js";
import { explain } from "./refusals.js";
import { costs } from "./requests.js";
import { Client } from "./rpc.js";
import { clearScore } from "./score.js";
import { snippet } from "./snippets.js";
import { placeOf } from "./squares.js";
import { describeBoard, findAttacks, reused } from "./terrain.js";
import { clearSummary, showWalk } from "./walk.js";

/** @import { Board } from "./board.js" */
/** @import { Tone } from "./dom.js" */
/** @import { Job } from "./job.js" */
/** @import { Question } from "./snippets.js" */
/** @import { State } from "./state.js" */
/** @import { Terrain } from "./terrain.js" */

/**
 * How an answer changes the state.
 * @typedef {object} Owner
 * @property {(step: bigint) => void} onStep A playing walk shows this step.
 * @property {(puzzle: Partial<State>) => void} onPuzzle The new puzzle has come.
 * @property {(terrain: Terrain) => void} onTerrain The position has been read.
 */

/** @type {Record<string, (job: Job) => Promise<void>>} */
const JOBS = { play: showGame, path: showPath, duel: showDuel, walk: showWalk };

/** Only the latest question is answered: asking stops the clients of the one before. */
export class Answer {
  #main = find("main", HTMLElement);
  // The last answer stays for a moment, so that the page does not flicker. It must not stay for long.
  #outage = new Outage(() => this.isBusy && this.#clear("No answer yet", ""));
  #client = new Client(() => {});
  #summaryClient = this.#client;
  #board;
  #owner;
  /** @type {Terrain | undefined} */
  #terrain;
  /** @type {Question | undefined} */
  #question;
  #isDelayed = false;
  /** Those who wait for the question's command. @type {((command: string) => void)[]} */
  #waiting = [];

  /**
   * @param {Board} board
   * @param {Owner} owner
   */
  constructor(board, owner) {
    this.#board = board;
    this.#owner = owner;
  }

  /** Whether what is on show answers an earlier question. */
  get isBusy() {
    return this.#main.ariaBusy === "true";
  }

  /**
   * @param {object} options
   * @param {number} [options.delay] The milliseconds to wait before asking.
   * @param {boolean} [options.plays]
   * @param {boolean} [options.isSame] The question has not changed, so what is on show stays right.
   */
  async ask({ delay = 0, plays = false, isSame = false } = {}) {
    const newClient = () => new Client((isStalled) => this.#hear(isStalled));
    // Like Pause, Play leaves the summary of its walk alone.
    if (isSame && plays) this.#client.stop();
    else this.#stop();
    if (this.#summaryClient.isStopped) this.#summaryClient = newClient();
    const [state, client, summaryClient] = [readForm(), (this.#client = newClient()), this.#summaryClient];
    if (!isSame) {
      this.#main.ariaBusy = "true";
      this.#terrain = this.#question = undefined;
    }
    this.showSnippet();
    showPlaying(plays);
    try {
      this.#isDelayed = delay > 0;
      if (delay > 0) await client.sleep(delay);
      this.#isDelayed = false;
      this.#outage.expect();
      if (state.job === "play" && state.seed) return this.#owner.onPuzzle(await client.wait(makePuzzle(state, client)));
      const terrain = await client.wait(this.#survey(state, client));
      /** @type {Job["offer"]} */
      const offer = (question) => {
        this.#question = question;
        this.#release(this.showSnippet());
      };
      /** @type {Job["reach"]} */
      const reach = (step) => {
        this.#settle();
        if (plays) this.#owner.onStep(step);
      };
      await client.wait(JOBS[state.job]({ state, terrain, board: this.#board, client, summaryClient, offer, plays, reach }));
      this.#settle();
      showPlaying(false);
    } catch (error) {
      if (!client.isStopped) this.refuse(error);
    }
  }

  /** Stops a playing walk at the step on show. */
  pause() {
    if (this.isBusy) return void this.ask();
    this.#client.stop();
    this.#outage.end();
    showPlaying(false);
  }

  /** @returns {Promise<string>} The command for the fields as they are now, or nothing if they are refused. */
  command() {
    if (this.#question || !this.isBusy) return Promise.resolve(this.showSnippet());
    const command = new Promise((resolve) => this.#waiting.push(resolve));
    if (this.#isDelayed) this.ask();
    return command;
  }

  /** @returns {string} The command now on show. */
  showSnippet() {
    const text = this.#terrain && this.#question ? snippet(readForm(), this.#terrain, this.#question) : "";
    say("snippet", text);
    for (const id of ["copy", "copy-link", "play-this"]) find(id, HTMLButtonElement).disabled = !text && !this.isBusy;
    return text;
  }

  /** @param {unknown} error */
  refuse(error) {
    this.#stop();
    this.#question = undefined;
    this.#settle();
    this.#release(this.showSnippet());
    showPlaying(false);
    const state = readForm();
    const { control, message } = explain(error, state);
    const label = labelOf(control);
    markInvalid(control);
    const isElsewhere = state.job === "play" && !state.seed && !(label && field(control).checkVisibility());
    const advice = isElsewhere ? `${message} To change the puzzle, press “Edit in Path”.` : message;
    this.#clear(label ? `Check “${label}”` : "No answer", advice, "error");
  }

  /**
   * @param {State} state
   * @param {Client} client
   * @returns {Promise<Terrain>}
   */
  async #survey(state, client) {
    const bare = (this.#terrain = await client.wait(describeBoard(state, client)));
    this.#owner.onTerrain(bare);
    // A game's attacks change, so they come with each verdict.
    const attacked = await client.wait(state.job === "play" ? Promise.resolve(bare.attacked) : findAttacks(state, bare, client));
    return (this.#terrain = { ...bare, attacked, costs: costs(state, bare) });
  }

  #stop() {
    this.#client.stop();
    this.#summaryClient.stop();
    find("summary", HTMLElement).ariaBusy = "false";
  }

  /** @param {string} command */
  #release(command) {
    for (const resolve of this.#waiting.splice(0)) resolve(command);
  }

  /** @param {boolean} isStalled Whether any call of a client has failed or is silent. */
  #hear(isStalled) {
    if (isStalled) return this.#outage.show();
    this.#outage.end();
    if (this.isBusy) this.#outage.expect();
  }

  /** What is on show now answers the question. */
  #settle() {
    this.#main.ariaBusy = "false";
    this.#outage.end();
    markInvalid("");
  }

  /**
   * @param {string} headline
   * @param {string} detail
   * @param {Tone} [tone]
   */
  #clear(headline, detail, tone) {
    const [state, { scene }] = [readForm(), this.#board];
    // A position is no answer, and the person who plays or sets it still needs it.
    if (!gameOn(state, scene)) {
      const terrain = this.#terrain ?? reused(state, scene?.game ? undefined : scene?.terrain);
      this.#board.show(terrain && { terrain, knight: state.job === "path" ? placeOf(terrain, state.start) : undefined });
      clearScore();
    }
    listRoutes([], 0);
    showLegend("", []);
    clearSummary();
    showAnswer(headline, detail, tone);
  }
}

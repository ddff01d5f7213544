// The notice that the server is slow or away.
//
// The silence is timed across questions. A new question cancels the calls of the last one, so a person who
// keeps pressing a button would otherwise never be told.

import { find } from "./dom.js";

const PATIENCE_MILLISECONDS = 3000;

export class Outage {
  #notice = find("outage", HTMLElement);
  #timer = 0;
  #onShow;

  /** @param {() => void} onShow */
  constructor(onShow) {
    this.#onShow = onShow;
  }

  /** A question is waiting for the server. */
  expect() {
    if (!this.#notice.hidden) this.#onShow();
    this.#timer ||= setTimeout(() => this.show(), PATIENCE_MILLISECONDS);
  }

  show() {
    this.#notice.hidden = false;
    this.#onShow();
  }

  /** The server has answered, or nothing is waiting for it. */
  end() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#notice.hidden = true;
  }
}

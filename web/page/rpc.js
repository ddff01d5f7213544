// Calls to the service, as JSON over HTTP. While the server is away or busy they keep trying.

import { Refusal } from "./requests.js";

/** @import { StreamLayersResponseJson } from "../generated/knight/v1/knight_pb.js" */
/** @typedef {Required<StreamLayersResponseJson>} Layer */

export const SERVICE = "knight.v1.KnightService";
const RETRY_MILLISECONDS = 700;
/** A call that is silent for so long is reported. It goes on, since a large question can take longer. */
const PATIENCE_MILLISECONDS = 3000;

/**
 * The last answer for each purpose. A request always gets the same answer, so a new question sends
 * only the requests that have changed.
 * @type {Map<string, {body: string, answer: any}>}
 */
const latest = new Map();

/**
 * @param {{code?: string, message?: string, details?: {debug?: {fieldViolations?: {field: string, description: string}[], metadata?: Record<string, string>}}[]}} error
 * @returns {Error} A refusal, unless another try may succeed.
 */
function failure({ code, message = "", details = [] }) {
  if (code === "unavailable") return new Error(message);
  const [violation] = details.flatMap((detail) => detail.debug?.fieldViolations ?? []);
  return new Refusal(violation?.field ?? "", violation?.description ?? message, details.find((detail) => detail.debug?.metadata)?.debug?.metadata);
}

/** The calls of one question. Once it is stopped, every wait throws, so a late answer is never drawn. */
export class Client {
  #controller = new AbortController();
  /** The calls that have failed or are silent. @type {Set<object>} */
  #stalled = new Set();
  #onStall;

  /** @param {(isStalled: boolean) => void} onStall */
  constructor(onStall) {
    this.#onStall = onStall;
  }

  stop() {
    this.#controller.abort();
  }

  get isStopped() {
    return this.#controller.signal.aborted;
  }

  /**
   * @template T
   * @param {Promise<T>} promise
   * @returns {Promise<T>}
   */
  wait(promise) {
    return promise.finally(() => this.#controller.signal.throwIfAborted());
  }

  /** @param {number} milliseconds */
  async sleep(milliseconds) {
    await this.wait(new Promise((resolve) => setTimeout(resolve, milliseconds)));
  }

  /**
   * @template Answer
   * @param {string} method
   * @param {object} request
   * @param {string} purpose Tells apart two calls of one method.
   * @returns {Promise<Answer>}
   */
  call(method, request, purpose = method) {
    return this.#remember(purpose, request, async () => {
      for (;;) {
        try {
          return await this.#watch(request, this.#post(method, request).then((response) => response.json()));
        } catch (error) {
          await this.#recover(request, error);
        }
      }
    });
  }

  /**
   * The layers of a walk, read no faster than the caller takes them. A broken stream is resumed.
   * @param {{firstStep: string, steps: string}} request
   * @returns {AsyncGenerator<Layer>}
   */
  async *layers(request) {
    let { firstStep } = request;
    while (BigInt(firstStep) <= BigInt(request.steps)) {
      try {
        const stream = lines(this.#post("StreamLayers", { ...request, firstStep }));
        for (let line; !(line = await this.#watch(request, stream.next())).done; ) {
          const layer = JSON.parse(line.value);
          if (layer.error) throw failure(layer.error);
          firstStep = String(BigInt(layer.step) + 1n);
          yield layer;
        }
        if (BigInt(firstStep) <= BigInt(request.steps)) throw new Error("the stream ended early");
      } catch (error) {
        await this.#recover(request, error);
      }
    }
  }

  /**
   * @param {{firstStep: string, steps: string}} request
   * @returns {Promise<Layer[]>}
   */
  allLayers(request) {
    return this.#remember("StreamLayers", request, async () => {
      const all = [];
      for await (const layer of this.layers(request)) all.push(layer);
      return all;
    });
  }

  /**
   * @param {string} purpose
   * @param {object} request
   * @param {() => Promise<any>} ask
   * @returns {Promise<any>}
   */
  async #remember(purpose, request, ask) {
    const [body, known] = [JSON.stringify(request), latest.get(purpose)];
    const answer = await this.wait(known?.body === body ? Promise.resolve(known.answer) : ask());
    latest.set(purpose, { body, answer });
    return answer;
  }

  /**
   * @param {string} method
   * @param {object} request
   * @returns {Promise<Response>}
   */
  async #post(method, request) {
    const [headers, { signal }] = [{ "Content-Type": "application/json" }, this.#controller];
    // Relative, so that the page works under a proxy's prefix too.
    const response = await fetch(`./${SERVICE}/${method}`, { method: "POST", headers, body: JSON.stringify(request), signal });
    if (!response.ok) throw failure(await response.json());
    return response;
  }

  /**
   * @template T
   * @param {object} request
   * @param {Promise<T>} reply
   * @returns {Promise<T>}
   */
  async #watch(request, reply) {
    const timer = setTimeout(() => this.#report(request, true), PATIENCE_MILLISECONDS);
    const value = await this.wait(reply).finally(() => clearTimeout(timer));
    this.#report(request, false);
    return value;
  }

  /**
   * Throws a refusal again, or waits until it is time for another try.
   * @param {object} request
   * @param {unknown} error
   */
  async #recover(request, error) {
    this.#report(request, !(error instanceof Refusal));
    if (error instanceof Refusal) throw error;
    await this.sleep(RETRY_MILLISECONDS);
  }

  /**
   * @param {object} request
   * @param {boolean} isStalled
   */
  #report(request, isStalled) {
    this.#stalled[isStalled ? "add" : "delete"](request);
    if (!this.isStopped) this.#onStall(this.#stalled.size > 0);
  }
}

/**
 * @param {Promise<Response>} response
 * @returns {AsyncGenerator<string>}
 */
async function* lines(response) {
  const reader = ((await response).body ?? new ReadableStream()).getReader();
  const decoder = new TextDecoder();
  let unfinished = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const parts = decoder.decode(piece.value, { stream: true }).split("\n");
    parts[0] = unfinished + parts[0];
    unfinished = parts.pop() ?? "";
    yield* parts;
  }
}

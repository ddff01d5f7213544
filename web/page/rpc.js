// Calls to the service, as JSON over HTTP. While the server is away or busy they keep trying.

import { find } from "./dom.js";
import { Refusal } from "./requests.js";

/** @import { StreamLayersResponseJson as Layer } from "../generated/knight/v1/knight_pb.js" */

export const SERVICE = "knight.v1.KnightService";
const RETRY_MILLISECONDS = 700;

/**
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export async function sleep(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}

/**
 * @param {{code?: string, message?: string, details?: {debug?: {fieldViolations?: {field: string, description: string}[]}}[]}} error
 * @returns {Error} A refusal, unless another try may succeed.
 */
function failure({ code, message = "", details = [] }) {
  if (code === "unavailable") return new Error(message);
  const [violation] = details.flatMap((detail) => detail.debug?.fieldViolations ?? []);
  return new Refusal(violation?.field ?? "", violation?.description ?? message);
}

/**
 * @param {string} method
 * @param {object} request
 * @param {AbortSignal} signal
 * @returns {Promise<Response>}
 */
async function post(method, request, signal) {
  const headers = { "Content-Type": "application/json" };
  // Relative, so that the page works under a proxy's prefix too.
  const response = await fetch(`./${SERVICE}/${method}`, { method: "POST", headers, body: JSON.stringify(request), signal });
  const error = response.ok ? undefined : failure(await response.json());
  if (!error || error instanceof Refusal) find("outage", HTMLElement).hidden = true;
  if (error) throw error;
  return response;
}

/**
 * Throws the error again, or waits until it is time for another try.
 * @param {unknown} error
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
async function recover(error, signal) {
  signal.throwIfAborted();
  if (error instanceof Refusal) throw error;
  find("outage", HTMLElement).hidden = false;
  await sleep(RETRY_MILLISECONDS, signal);
}

/**
 * Never gives an answer after `signal` has been aborted, so a late one cannot replace a newer one.
 * @template Answer
 * @param {string} method
 * @param {object} request
 * @param {AbortSignal} signal
 * @returns {Promise<Answer>}
 */
export async function call(method, request, signal) {
  for (;;) {
    try {
      const answer = await (await post(method, request, signal)).json();
      signal.throwIfAborted();
      return answer;
    } catch (error) {
      await recover(error, signal);
    }
  }
}

/**
 * Reads no faster than its caller, which slows the server too.
 * @param {Response} response
 * @returns {AsyncGenerator<string>}
 */
async function* lines(response) {
  const reader = (response.body ?? new ReadableStream()).getReader();
  const decoder = new TextDecoder();
  let unfinished = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const parts = decoder.decode(piece.value, { stream: true }).split("\n");
    parts[0] = unfinished + parts[0];
    unfinished = parts.pop() ?? "";
    yield* parts;
  }
}

/**
 * The layers of a walk. A broken stream is resumed after the last one received.
 * @param {{firstStep: string, steps: string}} request
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Required<Layer>>}
 */
export async function* layers(request, signal) {
  let { firstStep } = request;
  for (;;) {
    try {
      for await (const line of lines(await post("StreamLayers", { ...request, firstStep }, signal))) {
        signal.throwIfAborted();
        const layer = JSON.parse(line);
        if (layer.error) throw failure(layer.error);
        firstStep = String(BigInt(layer.step) + 1n);
        yield layer;
      }
      if (BigInt(firstStep) > BigInt(request.steps)) return;
      throw new Error("the stream ended early");
    } catch (error) {
      await recover(error, signal);
    }
  }
}

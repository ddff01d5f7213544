// The board on the page: it shows a scene, and turns the pointer and the keys into squares.

import { find, say } from "./dom.js";
import { layOut, Picture } from "./picture.js";
import { nameOf } from "./squares.js";

/** @import { Scene } from "./picture.js" */

/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowUp: [1, 0], ArrowDown: [-1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
/** @type {Record<string, string | undefined>} */
const PIECES = { k: "king", q: "queen", r: "rook", b: "bishop", n: "knight", p: "pawn" };

export class Board {
  #canvas = find("board", HTMLCanvasElement);
  /** @type {Scene | undefined} */
  #scene;
  /** The place under the pointer or the keyboard's cursor, or -1. */
  #cursor = -1;

  /** @param {(name: string, isDrag: boolean, scene: Scene) => void} onPick */
  constructor(onPick) {
    const canvas = this.#canvas;
    const pick = (/** @type {boolean} */ isDrag) => {
      if (this.#scene && this.#cursor >= 0) onPick(nameOf(this.#scene.terrain, this.#cursor), isDrag, this.#scene);
    };
    // A tap picks when it ends, since it may turn into a scroll. A stroke of paint picks at once.
    const paints = () => canvas.classList.contains("paints");
    canvas.addEventListener("pointerdown", (event) => {
      this.#moveTo(this.#placeAt(event));
      if (event.button === 0 && paints()) pick(false);
    });
    canvas.addEventListener("click", () => paints() || pick(false));
    canvas.addEventListener("pointermove", (event) => {
      if (this.#moveTo(this.#placeAt(event)) && event.buttons === 1 && paints()) pick(true);
    });
    canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && this.#moveTo(-1));
    // Only the keyboard needs a first square. A click beside the squares must pick none.
    canvas.addEventListener("focus", () => canvas.matches(":focus-visible") && this.#moveTo(this.#scene?.knight ?? this.#scene?.chosen ?? 0));
    canvas.addEventListener("blur", () => this.#moveTo(-1));
    canvas.addEventListener("keydown", (event) => {
      const arrow = ARROWS[event.key];
      if (arrow) this.#moveBy(...arrow, event.shiftKey ? 10 : 1);
      else if (event.key === "Enter" || event.key === " ") pick(false);
      else return;
      event.preventDefault();
    });
    new ResizeObserver(() => this.#draw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw());
  }

  /** @param {Scene | undefined} scene None if the fields describe no board. */
  show(scene) {
    this.#scene = scene;
    if (scene && this.#cursor >= scene.terrain.rows * scene.terrain.columns) this.#cursor = 0;
    this.#draw();
  }

  /**
   * @param {PointerEvent} event
   * @returns {number}
   */
  #placeAt({ offsetX, offsetY }) {
    if (!this.#scene) return -1;
    const { rows, columns } = this.#scene.terrain;
    const { left, top, side } = layOut(this.#canvas.clientWidth, this.#scene.terrain);
    const [row, column] = [rows - 1 - Math.floor((offsetY - top) / side), Math.floor((offsetX - left) / side)];
    return row >= 0 && row < rows && column >= 0 && column < columns ? row * columns + column : -1;
  }

  /**
   * @param {number} up
   * @param {number} right
   * @param {number} times
   */
  #moveBy(up, right, times) {
    if (!this.#scene) return;
    const { rows, columns } = this.#scene.terrain;
    const from = Math.max(this.#cursor, 0);
    const within = (/** @type {number} */ line, /** @type {number} */ lines) => Math.min(Math.max(line, 0), lines - 1);
    this.#moveTo(within(Math.floor(from / columns) + up * times, rows) * columns + within((from % columns) + right * times, columns));
  }

  /**
   * @param {number} place
   * @returns {boolean} Whether the cursor moved.
   */
  #moveTo(place) {
    if (place === this.#cursor) return false;
    this.#cursor = place;
    this.#draw();
    return true;
  }

  #draw() {
    const [canvas, scene, pen] = [this.#canvas, this.#scene, this.#canvas.getContext("2d")];
    if (!pen) return;
    const pixels = Math.round(canvas.clientWidth * devicePixelRatio);
    if (canvas.width !== pixels || canvas.height !== pixels) canvas.width = canvas.height = pixels;
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    if (scene) new Picture(pen, layOut(canvas.clientWidth, scene.terrain), scene).draw(this.#cursor);
    say("readout", !scene || this.#cursor < 0 ? "" : describe(scene, this.#cursor));
  }
}

/**
 * @param {Scene} scene
 * @param {number} place
 * @returns {string}
 */
function describe({ terrain, describe }, place) {
  const letter = terrain.pieces.get(place);
  const facts = [
    letter && `${letter < "a" ? "white" : "black"} ${PIECES[letter.toLowerCase()] ?? "piece"}`,
    terrain.blocked.has(place) && "blocked",
    terrain.attacked.has(place) && "attacked",
    terrain.costs && `costs ${terrain.costs[place]} to land on`,
    describe?.(place),
  ];
  return `${nameOf(terrain, place)}: ${facts.filter(Boolean).join("; ") || "free"}`;
}

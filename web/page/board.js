// The board on the page: it shows a scene, and turns the pointer and the keys into clicks, strokes and drags.

import { find, say } from "./dom.js";
import { centreOf, layOut, placeAt } from "./layout.js";
import { Picture } from "./picture.js";
import { pieceName } from "./pieces.js";
import { nameOf } from "./squares.js";

/** @import { Point } from "./layout.js" */
/** @import { Lifted, Scene } from "./picture.js" */

/**
 * @typedef {object} Handlers
 * @property {(scene: Scene, place: number) => "paints" | "lifts" | "clicks"} gestureAt
 * @property {(scene: Scene, places: number[], isFirst: boolean) => void} pick A click, or a part of a stroke.
 * @property {(scene: Scene, from: number, to: number) => void} drop
 */

/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowUp: [1, 0], ArrowDown: [-1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const SLIDE_MILLISECONDS = 160;

export class Board {
  #canvas = find("board", HTMLCanvasElement);
  #handlers;
  /** @type {Scene | undefined} */
  #scene;
  /** The place under the pointer or the keyboard's cursor, or -1. */
  #cursor = -1;
  /** In a game, whether the player has picked up the knight. */
  #isSelected = false;
  /** The press in progress, with where it began and where it is. @type {{gesture: string, place: number, point: Point} | undefined} */
  #press;
  /** The knight on its way to its square. @type {{from: number, began: number} | undefined} */
  #slide;

  /** @param {Handlers} handlers */
  constructor(handlers) {
    this.#handlers = handlers;
    const canvas = this.#canvas;
    canvas.addEventListener("pointerdown", (event) => event.isPrimary && event.button === 0 && this.#begin(event));
    canvas.addEventListener("pointermove", (event) => event.isPrimary && this.#follow(this.#pointOf(event)));
    canvas.addEventListener("pointerup", (event) => event.isPrimary && this.#end(this.#pointOf(event)));
    canvas.addEventListener("pointercancel", () => {
      this.#press = undefined;
      this.#draw();
    });
    canvas.addEventListener("pointerleave", () => this.#moveTo(-1));
    // A finger that paints or holds a piece must not scroll the page. Anywhere else on the board, it may.
    canvas.addEventListener("touchstart", (event) => this.#press && this.#press.gesture !== "clicks" && event.preventDefault(), { passive: false });
    // Only the keyboard needs a first square. A click beside the squares must pick none.
    canvas.addEventListener("focus", () => canvas.matches(":focus-visible") && this.#moveTo(this.#scene?.knight ?? this.#scene?.chosen ?? 0));
    canvas.addEventListener("blur", () => this.#moveTo(-1));
    canvas.addEventListener("keydown", (event) => {
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      const arrow = ARROWS[event.key];
      if (arrow) this.#moveBy(...arrow, event.shiftKey ? 10 : 1);
      else if (event.key === "Enter" || event.key === " ") this.#click(this.#cursor);
      else return;
      event.preventDefault();
    });
    new ResizeObserver(() => this.#draw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw());
  }

  get scene() {
    return this.#scene;
  }

  /** @param {Scene | undefined} scene None if the fields describe no board. */
  show(scene) {
    const old = this.#scene;
    if (old?.knight !== scene?.knight) {
      const slides = old?.game && old.game.puzzle === scene?.game?.puzzle && this.#press?.gesture !== "lifts" && !matchMedia("(prefers-reduced-motion)").matches;
      this.#slide = slides && old.knight !== undefined ? { from: old.knight, began: performance.now() } : undefined;
      this.#isSelected = false;
    }
    this.#scene = scene;
    if (scene && this.#cursor >= scene.terrain.rows * scene.terrain.columns) this.#cursor = 0;
    this.#draw();
  }

  get #layout() {
    return layOut(this.#canvas.clientWidth, this.#scene?.terrain ?? { rows: 0, columns: 0 });
  }

  /**
   * @param {PointerEvent} event
   * @returns {Point}
   */
  #pointOf({ clientX, clientY }) {
    const { x, y } = this.#canvas.getBoundingClientRect();
    return [clientX - x, clientY - y];
  }

  /** @param {PointerEvent} event */
  #begin(event) {
    const point = this.#pointOf(event);
    const place = placeAt(this.#layout, point);
    if (!this.#scene || place < 0) return;
    this.#canvas.setPointerCapture(event.pointerId);
    this.#press = { gesture: this.#handlers.gestureAt(this.#scene, place), place, point };
    this.#cursor = place;
    if (this.#press.gesture === "paints") this.#handlers.pick(this.#scene, [place], true);
    this.#draw();
  }

  /** @param {Point} point */
  #follow(point) {
    const [press, scene, layout] = [this.#press, this.#scene, this.#layout];
    const place = placeAt(layout, point);
    if (press?.gesture === "paints" && scene) {
      // A quick pointer skips squares between two events.
      const [from, to] = [press.point, point].map(([x, y]) => [Math.floor((x - layout.left) / layout.side), Math.floor((y - layout.top) / layout.side)]);
      const steps = Math.max(Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1]));
      const along = (/** @type {number} */ axis, /** @type {number} */ step) => (Math.round(from[axis] + ((to[axis] - from[axis]) * step) / steps) + 0.5) * layout.side;
      const places = Array.from({ length: steps }, (_, step) => placeAt(layout, [layout.left + along(0, step + 1), layout.top + along(1, step + 1)]));
      if (places.some((place) => place >= 0)) this.#handlers.pick(scene, places.filter((place) => place >= 0), false);
    }
    if (press) press.point = point;
    this.#canvas.classList.toggle("lifts", scene !== undefined && place >= 0 && (press?.gesture ?? this.#handlers.gestureAt(scene, place)) === "lifts");
    if (!this.#moveTo(place) && press?.gesture === "lifts") this.#draw();
  }

  /** @param {Point} point */
  #end(point) {
    this.#follow(point);
    const [press, place] = [this.#press, this.#cursor];
    if (press && this.#scene && press.gesture !== "paints") {
      if (place === press.place) this.#click(place);
      else if (press.gesture === "lifts") this.#handlers.drop(this.#scene, press.place, place);
    }
    this.#press = undefined;
    this.#draw();
  }

  /** @param {number} place */
  #click(place) {
    if (!this.#scene || place < 0) return;
    this.#isSelected = this.#scene.game?.isOver === false && place === this.#scene.knight;
    this.#handlers.pick(this.#scene, [place], true);
    this.#draw();
  }

  /**
   * @param {number} up
   * @param {number} right
   * @param {number} times
   */
  #moveBy(up, right, times) {
    if (!this.#scene) return;
    const { rows, columns } = this.#scene.terrain;
    const from = this.#cursor < 0 ? (this.#scene.knight ?? 0) : this.#cursor;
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

  /** @returns {Lifted | undefined} The piece that is in the hand, or sliding. */
  #lifted() {
    const [press, slide, knight] = [this.#press, this.#slide, this.#scene?.knight];
    if (press?.gesture === "lifts") return press;
    const part = slide ? (performance.now() - slide.began) / SLIDE_MILLISECONDS : 1;
    if (!slide || knight === undefined || part >= 1) return undefined;
    requestAnimationFrame(() => slide === this.#slide && this.#draw());
    const [from, to, eased] = [centreOf(this.#layout, slide.from), centreOf(this.#layout, knight), 1 - (1 - part) ** 2];
    return { place: knight, point: [from[0] + (to[0] - from[0]) * eased, from[1] + (to[1] - from[1]) * eased] };
  }

  #draw() {
    const [canvas, scene, pen] = [this.#canvas, this.#scene, this.#canvas.getContext("2d")];
    if (!pen) return;
    const pixels = Math.round(canvas.clientWidth * devicePixelRatio);
    if (canvas.width !== pixels || canvas.height !== pixels) canvas.width = canvas.height = pixels;
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    if (scene) new Picture(pen, this.#layout, scene).draw({ cursor: this.#cursor, lifted: this.#lifted(), isSelected: this.#isSelected });
    say("readout", !scene || this.#cursor < 0 ? "" : describe(scene, this.#cursor));
  }
}

/**
 * @param {Scene} scene
 * @param {number} place
 * @returns {string}
 */
function describe({ terrain, describe, knight }, place) {
  const letter = terrain.pieces.get(place);
  const facts = [
    place === knight ? "the knight" : letter && pieceName(letter),
    terrain.blocked.has(place) && "blocked",
    terrain.attacked.has(place) && "attacked",
    terrain.costs && `costs ${terrain.costs[place]} to land on`,
    describe?.(place),
  ];
  return `${nameOf(terrain, place)}: ${facts.filter(Boolean).join("; ") || "free"}`;
}

// The marks that can be drawn on a square, or between squares. Sizes are in squares.

import { channels, inkOn } from "./colours.js";
import { centreOf } from "./layout.js";

/** @import { Layout, Point } from "./layout.js" */

export class Marks {
  #pen;
  #layout;

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Layout} layout
   */
  constructor(pen, layout) {
    this.#pen = pen;
    this.#layout = layout;
  }

  /**
   * @param {number} place
   * @param {number} right From its centre.
   * @param {number} down
   * @returns {Point}
   */
  at(place, right = 0, down = 0) {
    const [x, y] = centreOf(this.#layout, place);
    return [x + right * this.#layout.side, y + down * this.#layout.side];
  }

  /**
   * @param {number} place
   * @param {string} colour
   */
  tint(place, colour) {
    this.#pen.fillStyle = colour;
    this.#pen.fillRect(...this.at(place, -0.5, -0.5), this.#layout.side, this.#layout.side);
  }

  /**
   * @param {number} place
   * @param {string} colour
   * @param {number} thickness
   */
  frame(place, colour, thickness) {
    const [x, y] = this.at(place);
    const lineWidth = Math.max(thickness * this.#layout.side, 3);
    const width = Math.max(this.#layout.side - lineWidth, 6);
    Object.assign(this.#pen, { strokeStyle: colour, lineWidth });
    this.#pen.strokeRect(x - width / 2, y - width / 2, width, width);
  }

  /**
   * @param {Point} point
   * @param {number} radius
   * @param {string} colour
   */
  disc(point, radius, colour) {
    this.#pen.beginPath();
    this.#pen.arc(...point, Math.max(radius * this.#layout.side, 2), 0, 2 * Math.PI);
    this.#pen.fillStyle = colour;
    this.#pen.fill();
  }

  /**
   * @param {number} place
   * @param {string} colour
   */
  ring(place, colour) {
    const { side } = this.#layout;
    this.#pen.beginPath();
    this.#pen.arc(...this.at(place), Math.max(0.45 * side, 5), 0, 2 * Math.PI);
    Object.assign(this.#pen, { strokeStyle: colour, lineWidth: Math.max(side / 16, 2) });
    this.#pen.stroke();
  }

  /**
   * @param {Point} point
   * @param {number} size
   * @param {string} colour
   */
  cross([x, y], size, colour) {
    const arm = (size * this.#layout.side) / 2;
    Object.assign(this.#pen, { strokeStyle: colour, lineWidth: arm / 2.5 });
    this.#pen.stroke(new Path2D(`M${x - arm} ${y - arm}L${x + arm} ${y + arm}M${x - arm} ${y + arm}L${x + arm} ${y - arm}`));
  }

  /**
   * @param {number} place
   * @param {number} radius
   * @param {string} colour
   */
  star(place, radius, colour) {
    const corners = Array.from({ length: 10 }, (_, corner) => {
      const [reach, angle] = [Math.max(radius, 6 / this.#layout.side) * (corner % 2 ? 0.5 : 1), (corner * Math.PI) / 5];
      return this.at(place, reach * Math.sin(angle), 0.03 - reach * Math.cos(angle));
    });
    const path = new Path2D(`M${corners.join("L")}z`);
    Object.assign(this.#pen, { fillStyle: colour, strokeStyle: "#6b4400", lineWidth: Math.max(this.#layout.side / 36, 1) });
    this.#pen.fill(path);
    this.#pen.stroke(path);
  }

  /**
   * @param {Point} point
   * @param {string} text
   * @param {number} height
   * @param {string} ink
   */
  text([x, y], text, height, ink) {
    const pixels = this.#setFont(height);
    this.#pen.fillStyle = ink;
    this.#pen.fillText(text, x, y + 0.06 * pixels, 0.94 * this.#layout.side);
  }

  /**
   * @param {number} height
   * @returns {number} The font's size in pixels.
   */
  #setFont(height) {
    const pixels = Math.max(height * this.#layout.side, 8);
    this.#pen.font = `600 ${pixels}px system-ui, sans-serif`;
    return pixels;
  }

  /**
   * A number on a disc, which is stretched if the number needs it.
   * @param {Point} point
   * @param {string} text
   * @param {number} radius
   * @param {string} colour
   */
  badge(point, text, radius, colour) {
    const [pen, { side }, height] = [this.#pen, this.#layout, radius * Math.min(1.3, 2.7 / text.length)];
    this.#setFont(height);
    const width = Math.max(2 * radius * side, Math.min(pen.measureText(text).width + 3, side));
    pen.beginPath();
    pen.roundRect(point[0] - width / 2, point[1] - radius * side, width, 2 * radius * side, radius * side);
    pen.fillStyle = colour;
    pen.fill();
    this.text(point, text, height, inkOn(channels(colour)));
  }

  /**
   * @param {number[]} places
   * @param {number} width
   * @param {string} colour
   */
  line(places, width, colour) {
    Object.assign(this.#pen, { strokeStyle: colour, lineWidth: Math.max(width * this.#layout.side, 0.7) });
    this.#pen.stroke(new Path2D(`M${places.map((place) => this.at(place)).join("L")}`));
  }

  /**
   * It stops short of both centres, so that it hides neither piece.
   * @param {number} from
   * @param {number} to
   * @param {string} colour
   */
  arrow(from, to, colour) {
    const [pen, { side }, [x, y], [endX, endY]] = [this.#pen, this.#layout, this.at(from), this.at(to)];
    const tip = Math.hypot(endX - x, endY - y) / side - 0.26;
    pen.save();
    pen.translate(x, y);
    pen.rotate(Math.atan2(endY - y, endX - x));
    pen.scale(side, side);
    pen.fillStyle = colour;
    pen.fill(new Path2D(`M.26 -.055H${tip - 0.3}V-.17L${tip} 0L${tip - 0.3} .17V.055H.26z`));
    pen.restore();
  }
}

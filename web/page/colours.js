// The colours of the canvas, which follow the style sheet into light or dark.

const NAMES = /** @type {const} */ (["light", "dark", "pale", "deep", "star", "block", "route", "good", "bad", "faint", "card", "accent", "low", "middle", "high"]);

/** @typedef {Record<(typeof NAMES)[number], string>} Palette */

/** @returns {Palette} */
export function palette() {
  const style = getComputedStyle(document.documentElement);
  return /** @type {Palette} */ (Object.fromEntries(NAMES.map((name) => [name, style.getPropertyValue(`--${name}`).trim()])));
}

/**
 * @param {string} colour As #rrggbb.
 * @returns {number[]}
 */
export function channels(colour) {
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
}

/**
 * @param {Palette} colours
 * @returns {number[][]} The channels of 256 shades, from the low end of the legend to the high.
 */
export function ramp(colours) {
  const stops = [colours.low, colours.middle, colours.high].map(channels);
  return Array.from({ length: 256 }, (_, shade) => {
    const [from, to] = stops.slice(shade >> 7);
    return from.map((channel, at) => channel + ((to[at] - channel) * (shade & 127)) / 127);
  });
}

/**
 * @param {ArrayLike<number>} background Its channels.
 * @returns {string} The colour of text that can be read on it.
 */
export function inkOn(background) {
  return 0.3 * background[0] + 0.59 * background[1] + 0.11 * background[2] > 135 ? "#14171b" : "#ffffff";
}

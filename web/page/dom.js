// Finding and making elements. Text goes in only as text, never as markup.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @param {string} id
 * @param {string} text
 */
export function say(id, text) {
  const element = find(id, HTMLElement);
  // A screen reader repeats whatever is written, even if it is the same.
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 * @returns {SVGElement}
 */
export function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @typedef {"" | "good" | "warning" | "error"} Tone */

/**
 * @param {string} headline
 * @param {string} detail
 * @param {Tone} tone
 */
export function showAnswer(headline, detail, tone = "") {
  find("answer", HTMLElement).className = tone;
  say("headline", headline);
  say("detail", detail);
}

/**
 * @param {string} title Empty for no legend.
 * @param {string[]} ticks Evenly spaced, from the low end.
 */
export function showLegend(title, ticks) {
  find("legend", HTMLElement).classList.toggle("unused", !title);
  say("legend-title", title);
  find("legend-ticks", HTMLElement).replaceChildren(...ticks.map((tick) => make("span", {}, tick)));
}

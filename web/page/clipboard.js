// The buttons that copy a text.

import { find } from "./dom.js";

/** The word that each button had before it was pressed. @type {Map<HTMLElement, string>} */
const titles = new Map();

/**
 * @param {string} buttonId
 * @param {string} text
 * @param {string} holderId The element that shows the text if it has to be copied by hand.
 */
export async function copy(buttonId, text, holderId) {
  const [button, holder] = [find(buttonId, HTMLElement), find(holderId, HTMLElement)];
  if (!titles.has(button)) titles.set(button, button.textContent);
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    // The clipboard is closed to a page that comes over plain HTTP from another machine.
    holder.textContent = text;
    getSelection()?.selectAllChildren(holder);
    button.textContent = "Ctrl+C";
  }
}

/** What was copied is out of date. */
export function forgetCopies() {
  for (const [button, title] of titles) button.textContent = title;
  find("link", HTMLElement).textContent = "";
}

// The browser's address, which follows the state.
//
// Browsers refuse to change the address more than about ten times a second for long. So it changes at
// once, except in a long run of changes, such as a playing walk. Even then a click brings it up to date.

const [GAP_MILLISECONDS, BURST] = [350, 30];

let unwritten = "";
let timer = 0;
/** The earliest time for the next change. */
let due = -Infinity;

function flush() {
  clearTimeout(timer);
  if (!unwritten) return;
  history.replaceState(null, "", unwritten);
  unwritten = "";
  due = Math.max(due, performance.now() - BURST * GAP_MILLISECONDS) + GAP_MILLISECONDS;
}

/** @param {string} hash */
export function replaceAddress(hash) {
  clearTimeout(timer);
  unwritten = hash === location.hash ? "" : hash;
  const wait = Math.min(due - performance.now(), GAP_MILLISECONDS);
  if (wait > 0) timer = setTimeout(flush, wait);
  else flush();
}

/**
 * Makes a new entry in the history, so that Back returns to the present state.
 * @param {string} hash
 */
export function pushAddress(hash) {
  flush();
  if (hash !== location.hash) history.pushState(null, "", hash);
}

/** @param {(hash: string) => void} onVisit Called for a link, an edited address, Back and Forward. */
export function watchAddress(onVisit) {
  // This runs before a link is followed.
  addEventListener("click", flush);
  addEventListener("popstate", () => onVisit(location.hash));
}

// The present question as a command for a shell.

import { leaper, position, size } from "./requests.js";
import { SERVICE } from "./rpc.js";
import { items } from "./squares.js";

/** @import { State } from "./state.js" */
/** @import { Terrain } from "./terrain.js" */

/**
 * @typedef {object} Question
 * @property {string} method
 * @property {object} request
 * @property {(string | undefined)[]} words What follows `knight`, apart from the board. Empty ones are left out.
 */

/**
 * A system limits the length of a program's argument, to 128 KiB on Linux. So a long request goes through
 * the shell's own `printf`, and a long list is split over several flags.
 */
const [ARGUMENT_CHARACTERS, FLAG_ITEMS] = [30_000, 4000];

/**
 * @param {string} word
 * @returns {string}
 */
function quoted(word) {
  return /^[\w.,:/=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * @param {string} name
 * @param {string} list
 * @returns {string[]}
 */
export function listFlag(name, list) {
  const all = items(list);
  return Array.from({ length: Math.ceil(all.length / FLAG_ITEMS) }, (_, part) => `--${name}=${all.slice(part * FLAG_ITEMS, (part + 1) * FLAG_ITEMS).join(",")}`);
}

/**
 * @param {State} state
 * @param {Terrain} terrain
 * @param {Question["words"]} words
 * @returns {string}
 */
function commandLine(state, { costs, rows, columns }, words) {
  const [{ fen, attackedBy, capturable }, { a, b }] = [position(state), leaper(state)];
  const flags = [
    fen ? `--fen=${fen}` : `--size=${Object.values(size(state)).join("x")}`,
    attackedBy && `--attacked-by=${state.attacked}`,
    capturable && `--capturable=${state.capture}`,
    (a !== 2 || b !== 1) && `--leaper=${a},${b}`,
    ...listFlag("blocked", state.blocked),
    costs && "--costs=-",
  ];
  const table = Array.from({ length: rows }, (_, row) => costs?.slice(row * columns, (row + 1) * columns).join(" "));
  const command = ["knight", ...words, ...flags].flatMap((word) => (word ? [quoted(word)] : [])).join(" ");
  return costs ? `printf '%s\\n' '${table.join("' '")}' | ${command}` : command;
}

/**
 * @param {State} state
 * @param {Terrain} terrain
 * @param {Question} question
 * @returns {string}
 */
export function snippet(state, terrain, { method, request, words }) {
  if (state.client === "knight") return commandLine(state, terrain, words);
  const [body, url] = [quoted(JSON.stringify(request)), new URL(`./${SERVICE}/${method}`, location.href)];
  const pipe = body.length > ARGUMENT_CHARACTERS ? `printf %s ${body} | ` : "";
  if (state.client === "curl") return `${pipe}curl -sSN -H 'Content-Type: application/json' -d ${pipe ? "@-" : body} ${quoted(url.href)}`;
  const [flag, port] = url.protocol === "http:" ? ["-plaintext ", 80] : ["", 443];
  return `${pipe}grpcurl ${flag}-d ${pipe ? "@" : body} ${quoted(`${url.hostname}:${url.port || port}`)} ${SERVICE}/${method}`;
}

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
  return items(list).length > 0 ? [`--${name}=${items(list).join(",")}`] : [];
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
    capturable && `--capturable=${state.capturable}`,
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
  if (state.client === "curl") return `curl -sSN -H 'Content-Type: application/json' -d ${body} ${quoted(url.href)}`;
  const [flag, port] = url.protocol === "http:" ? ["-plaintext ", 80] : ["", 443];
  return `grpcurl ${flag}-d ${body} ${quoted(`${url.hostname}:${url.port || port}`)} ${SERVICE}/${method}`;
}

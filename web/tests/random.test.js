// Random actions, with replies that come late and out of order. $SEED and $ROUNDS choose another run.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { toAddress } from "../page/state.js";
import { choose, click, layout, open, PHONE, picture, runCommand, server, settled, tap, type } from "./person.js";

const [SEED, ROUNDS] = [Number(process.env.SEED ?? 1), Number(process.env.ROUNDS ?? 10)];

/** What is typed, including some text that the service refuses. */
const TEXTS = {
  size: ["8", "8", "9", "8x10", "5"],
  leaper: ["2,1", "2,1", "3,1"],
  fen: ["", "", "8/8/5p2/4r3/8/3N4/8/8"],
  blocked: ["", "B3", "c2, d4"],
  costs: ["", "C2:4 B3:7"],
  brush: ["0", "9"],
  start: ["A1", "d3", "E4", "Z9"],
  targets: ["", "C2", "e5 f6", "A1 H1 D4"],
  played: ["", "B3", "B3 D4", "F2 G4 F6"],
  white: ["", "C3"],
  black: ["", "A1 E5"],
  stops: ["", "A1", "D4 E5"],
  step: ["0", "3", "11"],
  steps: ["4", "12"],
};

const CONTROLS = {
  type: "input:not([type])",
  choice: "[name=view], [name=client], [type=checkbox]",
  select: "select:not([name=speed])",
  button: "button:not(#copy, #retry, #reset)",
  mode: "[name=job], [name=tool]",
};

/** A change of tab or tool is rare, so that a game or a walk lasts for a while. */
const KINDS = Object.entries({ square: 5, type: 4, choice: 4, select: 2, button: 3, mode: 2 }).flatMap(([kind, weight]) => Array(weight).fill(kind));

/** A linear congruential generator. */
function generator(seed) {
  let state = seed;
  return (choices) => choices[Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * choices.length)];
}

/** Does one thing that the page offers, and says what it was. */
async function act(page, pick) {
  const kind = pick(KINDS);
  if (kind === "square") {
    const name = pick([..."ABCDE"]) + pick([..."12345"]);
    await click(page, name);
    return `click ${name}`;
  }
  const controls = await page.locator(CONTROLS[kind]).evaluateAll((all) =>
    all.filter((control) => control.checkVisibility() && !control.disabled).map(({ id, name, value, type, options = [] }) => ({ id, name, value, type, options: [...options].map(({ value }) => value) })));
  if (controls.length === 0) return act(page, pick);
  const control = pick(controls);
  const value = kind === "type" ? pick(TEXTS[control.name]) : kind === "select" ? pick(control.options) : control.value;
  if (kind === "type") await type(page, control.name, value);
  else if (kind === "select") await page.selectOption(`[name=${control.name}]`, value);
  else if (control.type === "radio") await choose(page, control.name, value);
  else await tap(page, control.id ? `#${control.id}` : `[name=${control.name}]`);
  return `${kind} ${control.id || control.name} ${value}`;
}

function readFields(page) {
  return page.locator("form [name]:not(#routes *)").evaluateAll((inputs) =>
    Object.fromEntries(inputs.filter((input) => input.checked || !["radio", "checkbox"].includes(input.type)).map(({ name, value }) => [name, value])));
}

/** The call that the fields mean, and how its answer begins on the page. It shares no code with the page. */
function meaning(fields) {
  const squares = (list) => list.split(/[ ,]+/).filter(Boolean).map((name) => ({ name }));
  const [rows, columns = rows] = fields.fen ? [8] : fields.size.split("x").map(Number);
  const placeOf = (name) => (parseInt(name[0], 36) - 10 < columns && name.slice(1) <= rows ? (name.slice(1) - 1) * columns + parseInt(name[0], 36) - 10 : -1);
  const side = (name) => (fields.fen && name ? `SIDE_${name.toUpperCase()}` : undefined);
  const [[a, b], start] = [fields.leaper.split(",").map(Number), { name: fields.start }];
  const board = { ...(fields.fen ? { fen: fields.fen } : { rows, columns }), blocked: squares(fields.blocked), attackedBy: side(fields.attacked) };
  const common = { board, leaper: { a, b } };
  if (fields.job === "duel") {
    return ["BuildDuelBoard", { ...common, white: squares(fields.white), black: squares(fields.black) }, ({ duels }) => `${duels} duel`];
  }
  if (fields.job === "walk") {
    const walk = { ...common, targets: squares(fields.stops), edgeRule: `EDGE_RULE_${fields.rule.toUpperCase().replace("-", "_")}`, exact: true };
    const chosen = placeOf(fields.start);
    const exactly = ({ numerator, denominator }) => new RegExp(`is not free|never ends|exactly ${numerator}${denominator === "1" ? "" : `/${denominator}`}\\.`);
    if (fields.view === "layer") {
      const request = { ...walk, start, firstStep: fields.step, steps: fields.step, conditional: Boolean(fields.conditional) };
      return ["StreamLayers", request, ({ step, survival }) => `Step ${step}: ${survival > 1e-5 && survival < 0.9999 ? Number((100 * survival).toPrecision(4)) : ""}`];
    }
    if (chosen < 0) return undefined;
    return ["MapWalks", { ...walk, steps: fields.view === "survival" ? fields.step : undefined }, (map) => exactly((map.exactSurvivals ?? map.exactMeanSteps)[chosen])];
  }
  board.capturable = side(fields.capturable);
  for (const [name, cost] of squares(fields.costs).map(({ name }) => name.split(":"))) {
    if (placeOf(name) < 0) return undefined;
    (board.costs ??= Array(rows * columns).fill(1))[placeOf(name)] = Number(cost);
  }
  const [route, targets] = [{ ...common, allowCapture: Boolean(fields.capture) }, squares(fields.targets)];
  if (fields.tool === "played") {
    const isEndToEnd = route.allowCapture && board.attackedBy && targets.length === 1;
    const words = ({ legal, legalMoves, solved, optimal }) =>
      !legal ? `Move ${Number(legalMoves) + 1} is illegal` : solved ? `${optimal ? "Optimal" : "Legal"}: ${legalMoves} move` : new RegExp(`Your move|\\b${legalMoves} move`);
    return ["CheckPath", { ...route, path: [start, ...squares(fields.played)], targets: isEndToEnd ? [] : targets }, words];
  }
  const words = ({ reachable, moves, cost }) => (reachable ? new RegExp(`^${moves} moves?${cost ? ` at a cost of ${cost}` : ""}\n`) : "No route");
  if (targets.length === 0) return ["MapDistances", { ...route, start }, () => "Pick a target"];
  if (targets.length > 1) return ["VisitSquares", { ...route, start, targets }, words];
  return ["FindPath", { ...route, start, target: targets[0], countPaths: true, maxAlternatives: 49 }, words];
}

async function screen(page) {
  const texts = await page.locator("#headline, #detail, #legend:not(.unused), #routes:visible, #summary:visible, #snippet").allTextContents();
  return { fields: await readFields(page), texts, picture: await picture(page) };
}

async function checkAnswer(page, { fields, texts: [headline, detail] }) {
  const [method, request, words] = meaning(fields) ?? [];
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request) };
  const response = method && (await fetch(`${server.url}knight.v1.KnightService/${method}`, post));
  if (!response?.ok) return assert.match(headline, /^Check “|^No answer$/);
  const answer = await response.json();
  const expected = words(answer);
  assert.match(`${headline}\n${detail}`, typeof expected === "string" ? new RegExp(`^${expected}`) : expected);
  assert.deepEqual(await runCommand(page, { json: true }), answer);
}

for (const [at, [hash, options]] of [
  ["#job=path&speed=30&steps=12", {}],
  ["#fen=8/8/5p2/4r3/8/3N4/8/8&start=D3&targets=E5+F6&attacked=black&capturable=black&tool=played&client=knight&speed=30&steps=12", PHONE],
  ["#job=walk&view=survival&client=knight&speed=30&steps=12", {}],
].entries()) {
  test(`random actions from ${hash}`, async (t) => {
    const [pick, pickDelay] = [generator(7919 * SEED + at), generator(SEED)];
    const [page, twin] = [await open(t, hash, options), await open(t, "", options)];
    await page.route("**/knight.v1.*/*", async (route) => {
      await sleep(pickDelay([0, 0, 20, 80]));
      await route.continue();
    });
    const layouts = new Map();
    const actions = [];
    for (let round = 0; round < ROUNDS; round++) {
      for (let left = pick([1, 2, 3]); left > 0; left--) actions.push(await act(page, pick));
      try {
        await settled(page);
        const seen = await screen(page);
        await checkAnswer(page, seen);

        // Only the choice of a tab, or of "Your move", may change which controls there are.
        const [kind, places] = [`${seen.fields.job} ${seen.fields.tool === "played"}`, await layout(page)];
        assert.deepEqual(places, layouts.get(kind) ?? places);
        layouts.set(kind, places);

        // After a long run of changes, such as a playing walk, the address may need a moment.
        await page.waitForFunction((hash) => location.hash === hash, toAddress(seen.fields));
        await twin.evaluate((href) => history.replaceState(null, "", href), await page.evaluate(() => location.href));
        await twin.reload();
        await settled(twin);
        assert.deepEqual(await screen(twin), seen);
      } catch (error) {
        t.diagnostic(`seed ${SEED}, at ${page.url()}, after: ${actions.join("; ")}`);
        throw error;
      }
    }
  });
}

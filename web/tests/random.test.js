// Random actions, with replies that come late and out of order. $SEED and $ROUNDS choose another run.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { toAddress } from "../page/state.js";
import { choose, click, drag, layout, open, PHONE, picture, runCommand, server, settled, tap, type } from "./person.js";

const [SEED, ROUNDS] = [Number(process.env.SEED ?? 1), Number(process.env.ROUNDS ?? 12)];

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
  choice: "[name=view], [name=piece][value=r], [name=piece][value=N], [type=checkbox]",
  select: "select:not([name=speed])",
  button: "button[id]:not(#copy, #copy-link, #retry, #reset, #new-puzzle, #next-puzzle)",
  mode: "[name=job], [name=tool]",
};

/** A change of tab or tool is rare, so that a game or a walk lasts for a while. */
const KINDS = Object.entries({ square: 5, drag: 1, type: 5, choice: 2, select: 4, button: 2, mode: 1 }).flatMap(([kind, weight]) => Array(weight).fill(kind));

/** A linear congruential generator. */
function generator(seed) {
  let state = seed;
  return (choices) => choices[Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * choices.length)];
}

/** Does one thing that the page offers, and says what it was. */
async function act(page, pick) {
  const kind = pick(KINDS);
  if (kind === "square" || kind === "drag") {
    const names = [0, 1].map(() => pick([..."ABCDE"]) + pick([..."12345"]));
    await (kind === "drag" ? drag(page, ...names) : click(page, names[0]));
    return `${kind} ${names}`;
  }
  const controls = await page.locator(CONTROLS[kind]).evaluateAll((all) =>
    all.filter((control) => control.checkVisibility() && !control.disabled).map(({ id, name, value, type, options = [] }) => ({ id, name, value, type, options: [...options].map(({ value }) => value) })));
  if (controls.length === 0) return act(page, pick);
  const control = pick(controls);
  // The first puzzle of Play comes from a seed that the test does not choose.
  if (control.value === "play") return act(page, pick);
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
function meaning(fields, solution = []) {
  const squares = (list) => list.split(/[ ,]+/).filter(Boolean).map((name) => ({ name }));
  const ranks = fields.fen.replace(/\d+/g, (empty) => ".".repeat(empty)).split("/");
  const [rows, columns = rows] = fields.fen ? [ranks.length, ranks[0].length] : fields.size.split("x").map(Number);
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
    const exactly = ({ numerator, denominator }) =>
      new RegExp(numerator?.length > 30 || denominator?.length > 30 ? "^From " : `is not free|never ends|exactly ${numerator}${denominator === "1" ? "" : `/${denominator}`}\\.`);
    if (fields.view === "layer") {
      const request = { ...walk, start, firstStep: fields.step, steps: fields.step, conditional: Boolean(fields.conditional) };
      return ["StreamLayers", request, ({ step, survival }) => `Step ${step}: ${survival > 1e-5 && survival < 0.9999 ? Number((100 * survival).toPrecision(4)) : ""}`];
    }
    if (chosen < 0) return undefined;
    return ["MapWalks", { ...walk, steps: fields.view === "survival" ? fields.step : undefined }, (map) => exactly((map.exactSurvivals ?? map.exactMeanSteps)[chosen])];
  }
  const tour = { tour: "TOUR_KIND_OPEN", closed: "TOUR_KIND_CLOSED" }[fields.goal];
  if (!tour && fields.capture !== "on") board.capturable = side(fields.capture);
  for (const [name, cost] of squares(tour ? "" : fields.costs).map(({ name }) => name.split(":"))) {
    if (placeOf(name) < 0) return undefined;
    (board.costs ??= Array(rows * columns).fill(1))[placeOf(name)] = Number(cost);
  }
  const [route, targets] = [{ ...common, allowCapture: !tour && fields.capture === "on" }, squares(tour ? "" : fields.targets)];
  const inOrder = fields.goal === "order" && targets.length > 0;
  const best = ({ reachable, moves, cost }) => (reachable ? new RegExp(`^${moves} moves?${cost ? ` at a cost of ${cost}` : ""}\n`) : "No route");
  if (fields.job === "play") {
    const moves = solution.length > 0 ? solution.slice(1, 1 + Number(fields.solution)) : squares(fields.played);
    const words = ({ legal, legalMoves, solved, bestMoves, movesLeft }) => {
      if (solution.length > 0) return `Solution: ${bestMoves} move`;
      if (!legal && !fields.hint) return new RegExp(`to ${moves[legalMoves].name} is illegal`);
      if (solved) return `Solved in ${legalMoves} move`;
      return new RegExp(solved === undefined ? "^Move freely" : movesLeft === "-1" ? "no solution|no way to finish|is illegal" : `\\b${movesLeft} move|^Visit every`);
    };
    return ["CheckPath", { ...route, path: [start, ...moves], targets, inOrder, tour, describe: true }, words];
  }
  if (tour) return ["FindTour", { ...common, start, closed: fields.goal === "closed" }, ({ exists, moves }) => (exists ? `A .*tour of ${moves} move` : "No .*tour")];
  if (targets.length === 0) return ["MapDistances", { ...route, start }, () => "Distances from"];
  if (targets.length > 1) return ["VisitSquares", { ...route, start, targets, inOrder }, best];
  return ["FindPath", { ...route, start, target: targets[0], countPaths: true, maxAlternatives: 49 }, best];
}

async function screen(page) {
  const texts = await page.locator("#headline, #detail, #legend:not(.unused), #routes:visible, #game:visible, #summary:visible, #snippet").allTextContents();
  return { fields: await readFields(page), texts, picture: await picture(page) };
}

/** Nothing if the fields mean no call, or if it is refused. */
async function call(method, request) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request) };
  const response = method && (await fetch(`${server.url}knight.v1.KnightService/${method}`, post));
  return response?.ok ? response.json() : undefined;
}

async function checkAnswer(page, { fields, texts: [headline, detail] }) {
  const solved = fields.job === "play" && fields.solution && (await call(...(meaning({ ...fields, job: "path" }) ?? [])));
  const [method, request, words] = meaning(fields, solved?.path) ?? [];
  const answer = await call(method, request);
  if (!answer) return assert.match(headline, /^Check “|^No answer$/);
  const expected = words(answer);
  assert.match(`${headline}\n${detail}`, typeof expected === "string" ? new RegExp(`^${expected}`) : expected);
  for (const client of ["grpcurl", "knight", "curl"]) {
    await choose(page, "client", client);
    const responses = await runCommand(page, { json: true });
    if (client === "knight") checkCommandLine(method, request, responses, answer);
    else assert.deepEqual(responses, [answer], client);
  }
}

/** It gives a route in a given order as one response for each part, and a verdict without its description. */
function checkCommandLine(method, request, responses, answer) {
  if (method === "VisitSquares" && request.inOrder) {
    const total = (key) => (responses.every(({ reachable }) => reachable) ? responses.reduce((sum, part) => sum + Number(part[key] ?? NaN), 0) : -1);
    assert.equal(total("moves"), Number(answer.moves));
    if (answer.cost) assert.equal(total("cost"), Number(answer.cost));
    return;
  }
  const undescribed = (response) => ({ ...response, position: 0, goodMoves: 0, attackers: 0, nextSquares: response.solved === undefined ? 0 : response.nextSquares });
  assert.deepEqual(responses.map(undescribed), [undescribed(answer)]);
}

const CAPTURES = "fen=8/8/5p2/4r3/8/3N4/8/8&start=D3&targets=E5+F6&attacked=black&capture=black";

for (const [at, [hash, options]] of [
  ["#job=path", {}],
  [`#job=path&${CAPTURES}&goal=order&tool=piece`, {}],
  [`#job=play&${CAPTURES}`, PHONE],
  ["#job=play&goal=closed&played=B3", {}],
  ["#job=walk&view=survival", {}],
].entries()) {
  test(`random actions from ${hash}`, async (t) => {
    const [pick, pickDelay] = [generator(7919 * SEED + at), generator(SEED)];
    const [page, twin] = [await open(t, `${hash}&speed=30&steps=12`, { ...options, reducedMotion: "reduce" }), await open(t, "#job=duel", options)];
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

        // Only the choice of a tab may change which controls there are.
        const [kind, places] = [seen.fields.job, await layout(page)];
        assert.deepEqual(places, layouts.get(kind) ?? places);
        layouts.set(kind, places);

        // After a long run of changes, such as a playing walk, the address may need a moment.
        await page.waitForFunction((hash) => location.hash === hash, toAddress(seen.fields));
        await twin.evaluate((href) => history.replaceState(null, "", href), await page.evaluate(() => location.href));
        await twin.reload();
        await settled(twin);
        // A knight that has been picked up is not in the link.
        const blind = seen.fields.job === "play" ? { picture: "" } : {};
        assert.deepEqual({ ...(await screen(twin)), ...blind }, { ...seen, ...blind });
      } catch (error) {
        t.diagnostic(`seed ${SEED}, at ${page.url()}, after: ${actions.join("; ")}`);
        throw error;
      }
    }
  });
}

// Path, Duel, the examples and the links, in Chromium, against the real server.

import assert from "node:assert/strict";
import { test } from "node:test";
import { EXAMPLES } from "../page/examples.js";
import { nameOf } from "../page/squares.js";
import { choose, click, CLIPBOARD, copied, cutOff, drag, open, PHONE, picture, reads, runCommand, settled, shows, swipe, type, value, visit } from "./person.js";

test("clicks choose the ends, and an alternative changes the picture", async (t) => {
  const page = await open(t);
  await shows(page, "#detail", "108 best routes");
  await choose(page, "tool", "start");
  await click(page, "D4");
  await choose(page, "tool", "target");
  await click(page, "G7");
  await shows(page, "#routes", /^D4 F5 G7D4 E6 G7$/);
  const first = await picture(page);
  await page.getByLabel("D4 E6 G7").check();
  await settled(page);
  assert.notEqual(await picture(page), first);
  await page.reload();
  assert.ok(await page.getByLabel("D4 E6 G7").isChecked());
  await choose(page, "tool", "targets");
  await click(page, "A1");
  await shows(page, "#detail", "It visits");
});

test("a quick drag paints a wall without holes, and a link shows the same thing", async (t) => {
  const page = await open(t, "#tool=blocked", PHONE);
  await drag(page, "A4", "H4");
  await swipe(page, "H5", "A5");
  await shows(page, "#headline", "No route");
  assert.equal(await value(page, "blocked"), "A4 B4 C4 D4 E4 F4 G4 H4 H5 G5 F5 E5 D5 C5 B5 A5");
  await drag(page, "F4", "C4");
  await page.waitForURL(/blocked=A4\+B4\+G4/);
  await settled(page);
  assert.equal(await picture(await open(t, new URL(page.url()).hash, PHONE)), await picture(page));
});

test("a position shows its pieces and attacked squares, and its pieces can be taken", async (t) => {
  const page = await open(t, "#start=E1&targets=F8");
  await type(page, "fen", "8/8/8/3q4/8/8/8/4N3 w - - 0 1");
  await page.selectOption("[name=attacked]", "black");
  await shows(page, "#routes", /^E1 C2 E3 G4 F6 H7 F8$/);
  for (const [name, words] of [["D5", "black queen"], ["G8", "attacked"], ["E3", "2 moves"]]) await reads(page, name, words);
  await page.selectOption("[name=capture]", "black");
  await reads(page, "D5", "black queen; 3 moves");
});

test("Path solves targets in a given order, and finds tours", async (t) => {
  const page = await open(t, "#size=5&targets=D4+B3");
  await shows(page, "#answer", /2 moves.*B3, then D4/s);
  await page.selectOption("[name=goal]", "order");
  await shows(page, "#answer", /3 moves.*D4, then B3/s);
  await page.selectOption("[name=goal]", "tour");
  await shows(page, "#headline", "A tour of 24 moves");
  assert.equal(new Set((await page.textContent("#routes")).split(" ")).size, 25);
  await page.selectOption("[name=goal]", "closed");
  await shows(page, "#headline", "No closed tour");
  await type(page, "size", "120");
  await shows(page, "#headline", "A closed tour of 14,400 moves");
  await choose(page, "client", "knight");
  assert.equal((await runCommand(page, { json: true }))[0].path.length, 14_401);
});

test("every command runs, however long its request is", async (t) => {
  const wall = Array.from({ length: 27_000 }, (_, at) => nameOf({ columns: 300 }, 30_000 + at));
  const page = await open(t, `#size=300&targets=D4&costs=B3:7+C2:5&blocked=${wall.join("+")}`);
  await shows(page, "#headline", "2 moves at a cost of 6");
  for (const client of ["curl", "grpcurl", "knight"]) {
    await choose(page, "client", client);
    assert.equal((await runCommand(page, { json: true }))[0].cost, "6", client);
  }
});

test("no tab is asked about a target that nobody chose", async (t) => {
  const page = await open(t);
  for (const title of ["Fall off", "Fixed colours"]) {
    await page.getByRole("link", { name: title }).click();
    await choose(page, "job", "path");
    await shows(page, "#headline", "Distances from A1");
  }
});

test("links of the first release open the same question", async (t) => {
  const queen = "job=path&fen=8/8/8/3q4/8/8/8/4N3&start=E1&targets=D5&attacked=black";
  const page = await open(t, "#job=duel");
  for (const [hash, words] of [
    ["job=path", /^6 moves.*From A1 to H8/s],
    ["job=path&size=10", /^6 moves.*From A1 to H8/s],
    ["job=path&targets=", /^Distances from A1/],
    [queen, /^No route/],
    [`${queen}&capture=on`, /^3 moves/],
    [`${queen}&capturable=black`, /^3 moves/],
    ["job=path&targets=B3&blocked=B3&capture=on&capturable=black", /^1 move/],
    ["job=path&fen=8/8/8/8/8/8/8/4N3&targets=B3", /From A1 to B3/],
    ["job=path&played=B3&tool=start", /^6 moves/],
    ["job=path&tool=played", /^Reach H8/],
    ["job=path&start=D4&targets=A1&hint=on&tool=played", /Try B3 or C2/],
    ["job=path&targets=C2&played=B3+D4+C2&tool=played", /^Solved in 3 moves.*takes 1 move/s],
    ["job=path&targets=&played=B3+D4+C2&tool=played", /3 moves so far. The best route to C2 takes 1 move/],
    ["job=path&targets=B3+D4&blocked=B3&capture=on&played=B3+D4&tool=played", /^Solved in 2 moves.*Perfect/s],
    [`${queen}&capture=on&played=C2+E3+D5&tool=played`, /^Solved in 3 moves.*Perfect/s],
    [`${queen}&capturable=black&played=D3&tool=played`, /E1 to D3 is illegal/],
    ["job=walk&size=3&steps=8&capturable=black", /^Step 2: 6.25%/],
  ]) {
    await visit(page, `#${hash}`);
    assert.match(await page.innerText("#answer"), words, hash);
  }
});

test("fixing colours loses duels", async (t) => {
  const page = await open(t, "#job=duel");
  await shows(page, "#headline", "168 duels");
  await click(page, "A1");
  await choose(page, "tool", "white");
  await click(page, "C3");
  await shows(page, "#answer", /166 duels.*Because of the fixed colours, 2 of 168/s);
});

test("every example is answered at a phone's width, and its three commands agree", async (t) => {
  const page = await open(t, "#job=path", { ...PHONE, ...CLIPBOARD });
  for (const [title] of EXAMPLES) {
    const before = await page.textContent("#snippet");
    await page.getByRole("link", { name: title }).click();
    await page.waitForFunction((before) => document.querySelector("#snippet").textContent !== before, before);
    await page.waitForSelector('main[aria-busy="false"]');
    assert.deepEqual(await cutOff(page), []);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), title);
    const answers = [];
    for (const client of ["grpcurl", "knight", "curl"]) {
      await choose(page, "client", client);
      answers.push(await runCommand(page, { json: true }));
    }
    assert.deepEqual(answers.slice(1), answers.slice(0, 2), title);
  }
  assert.equal(await copied(page, "#copy"), await page.textContent("#snippet"));
});

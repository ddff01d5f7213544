// The page's main uses, in Chromium, against the real server.

import assert from "node:assert/strict";
import { test } from "node:test";
import { EXAMPLES } from "../page/examples.js";
import { choose, click, open, PHONE, picture, pointAt, press, reads, runCommand, settled, shows, tabTo, tap, type } from "./person.js";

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

test("a drag paints blocks, and a link shows the same thing", async (t) => {
  const page = await open(t, "#targets=C2&tool=blocked");
  await page.mouse.move(...(await pointAt(page, "B3")));
  await page.mouse.down();
  await page.mouse.move(...(await pointAt(page, "C2")), { steps: 1 });
  await page.mouse.up();
  await shows(page, "#headline", "No route");
  await page.waitForURL(/blocked=B3\+C2/);
  assert.equal(await picture(await open(t, new URL(page.url()).hash)), await picture(page));
});

test("a position shows its pieces and attacked squares, and its pieces can be taken", async (t) => {
  const page = await open(t, "#start=E1&targets=F8");
  await type(page, "fen", "8/8/8/3q4/8/8/8/4N3 w - - 0 1");
  await page.selectOption("[name=attacked]", "black");
  await shows(page, "#routes", /^E1 C2 E3 G4 F6 H7 F8$/);
  for (const [name, words] of [["D5", "black queen"], ["G8", "attacked"], ["E3", "2 moves"]]) await reads(page, name, words);
  await page.selectOption("[name=capturable]", "black");
  await reads(page, "D5", "black queen; 3 moves");
});

test("fixing colours loses duels", async (t) => {
  const page = await open(t, "#job=duel");
  await shows(page, "#headline", "168 duels");
  await click(page, "A1");
  await choose(page, "tool", "white");
  await click(page, "C3");
  await shows(page, "#answer", /166 duels.*Because of the fixed colours, 2 of 168/s);
});

test("a walk steps, plays, pauses and jumps", async (t) => {
  const page = await open(t, "#job=walk&step=0&steps=4&speed=30");
  await tap(page, "#forward");
  await reads(page, "B3", "1/8 = 12.5%");
  await tap(page, "#play");
  await settled(page);
  await shows(page, "#headline", "Step 4:");
  await tap(page, "#back");
  await shows(page, "#headline", "Step 3: 12.5%");
  await type(page, "step", "1e18");
  await shows(page, "#headline", /^Step 1,000,000,000,000,000,000: 10\^-124,/);

  await page.selectOption("[name=rule]", "legal-only");
  await choose(page, "tool", "stops");
  await click(page, "A1");
  await shows(page, "#means", "lasts 168 moves");
  await page.waitForSelector("#curve polyline.arrived[points]", { state: "attached" });
  await type(page, "steps", "5000");
  await tap(page, "#play");
  await shows(page, "#headline", /^Step ([4-9]\d|\d{3}):/);
  await tap(page, "#play");
  await settled(page);
  const step = await page.inputValue("[name=step]");
  await tap(page, "#forward");
  await shows(page, "#headline", `Step ${Number(step) + 1}:`);
});

test("the walk from every start is explored with the keyboard alone", async (t) => {
  const page = await open(t, "#job=walk&size=3&steps=3&speed=30", PHONE);
  await tabTo(page, "[name=view]");
  await press(page, "R");
  await shows(page, "#answer", /From A1: 6.25%.*after 2 steps is exactly 1\/16/s);
  await shows(page, "#legend", /Survival.*0%.*6.25%/s);
  await tabTo(page, "#play");
  await press(page, ".");
  await shows(page, "#detail", "after 3 steps is exactly 1/64");
  await tabTo(page, "[name=view]", "Shift+Tab");
  await press(page, "R");
  await shows(page, "#answer", /From A1: 1.33333.*exactly 4\/3/s);
  await tabTo(page, "#board", "Shift+Tab");
  await press(page, "UR.");
  await shows(page, "#headline", /^From B2: 1$/);
  await page.selectOption("[name=rule]", "legal-only");
  await shows(page, "#detail", "This walk never ends.");
  await type(page, "blocked", "B2");
  await shows(page, "#headline", "B2 is not free");
});

test("a long stream does not grow the page's memory", async (t) => {
  const page = await open(t, "#job=walk&size=200&start=CV100&step=200&steps=1000&speed=30");
  const inspector = await page.context().newCDPSession(page);
  const memoryAt = async (step) => {
    await page.waitForFunction((step) => document.querySelector("[name=step]").value >= step, step, { timeout: 120_000 });
    await inspector.send("HeapProfiler.collectGarbage");
    const { usedSize, backingStorageSize } = await inspector.send("Runtime.getHeapUsage");
    return usedSize + backingStorageSize;
  };
  await tap(page, "#play");
  const early = await memoryAt(220);
  const growth = (await memoryAt(420)) - early;
  // Kept, these 200 layers would take 64 MB. The pieces of the stream that are in hand come and go, by up to 8 MB.
  assert.ok(growth < 24e6, `it grew by ${growth} bytes`);
});

test("an error marks its field, leaves nothing of the old answer, and text stays text", async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  const page = await open(t);
  for (const [hash, name, words] of [
    ["start=Z9", "start", "Z9 is off the 8x8 board"],
    ["start=Z9&tool=played", "start", "Z9 is off the 8x8 board"],
    ["job=walk&view=means&start=Z9", "start", "a square of this board"],
    ["size=0", "size", "at least 1"],
    ["size=301", "size", "up to 300"],
    ["leaper=0,0", "leaper", "0"],
    ["job=walk&stops=B3&blocked=B3", "stops", "B3 is blocked"],
    ["job=walk&step=-1", "step", "whole number"],
    ["job=duel&white=A1&black=A1", "black", "A1"],
    ["fen=8/8/8 w moves a1b3", "fen", "not played"],
    ["fen=8/1p6/8&targets=B2&attacked=white&capturable=black", "capturable", "side"],
    [`start=${markup}`, "start", "<img"],
    [`costs=${markup}`, "costs", "<IMG"],
    [`fen=${markup}`, "fen", "<"],
  ]) {
    await page.goto(new URL("#job=walk", page.url()).href);
    await shows(page, "#means", "101338/51901");
    await page.goto(new URL(`#${hash}`, page.url()).href);
    await shows(page, "#detail", words);
    assert.equal(await page.getAttribute("[aria-invalid]", "name"), name);
    assert.deepEqual(await page.locator("#routes, #means, #curve, #snippet").allTextContents(), ["", "", "", ""]);
    assert.ok(await page.isDisabled("#copy"));
    assert.equal(await page.locator("main img").count(), 0);
  }
});

test("every example is answered at a phone's width, and its three commands agree", async (t) => {
  const page = await open(t, "", { ...PHONE, permissions: ["clipboard-read", "clipboard-write"] });
  for (const [title] of EXAMPLES) {
    const before = await page.textContent("#snippet");
    await page.getByRole("link", { name: title }).click();
    await page.waitForFunction((before) => document.querySelector("#snippet").textContent !== before, before);
    await page.waitForSelector('main[aria-busy="false"]');
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), title);
    const answers = [];
    for (const client of ["grpcurl", "knight", "curl"]) {
      await choose(page, "client", client);
      answers.push(await runCommand(page, { json: true }));
    }
    assert.deepEqual(answers.slice(1), answers.slice(0, 2), title);
  }
  await tap(page, "#copy");
  await shows(page, "#copy", "Copied");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), await page.textContent("#snippet"));
});

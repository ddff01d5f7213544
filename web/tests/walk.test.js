// Walk: its player, and numbers of every size.

import assert from "node:assert/strict";
import { test } from "node:test";
import { chance } from "../page/format.js";
import { choose, click, cutOff, open, PHONE, press, reads, settled, shows, tabTo, tap, type, value, visit } from "./person.js";

/** The numbers that are written on the squares when a link is followed. */
async function labelsAt(page, hash) {
  await visit(page, hash);
  return page.locator("#board").evaluate((canvas) => {
    const [pen, texts] = [canvas.getContext("2d"), []];
    pen.fillText = (text) => texts.push(text);
    canvas.dispatchEvent(new PointerEvent("pointercancel"));
    delete pen.fillText;
    // The coordinates come first.
    return texts.slice(16);
  });
}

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
  await tap(page, "#rewind");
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

test("a board has one unit at every step, and its legend says what it shows", async (t) => {
  const page = await open(t, "#job=walk");
  await shows(page, "#means", "about 1.95 moves (exactly 101338/51901)");
  await shows(page, "#legend", /^Chance≤0.01%1%100%$/);
  for (const [hash, unit] of [["step=6", /^\d+$/], ["step=7", /%$/], ["step=24", /%$/], ["step=33", /%$/], ["step=500", /%$/], ["step=40&view=survival", /%$/]]) {
    const labels = await labelsAt(page, `#job=walk&${hash}`);
    assert.ok(labels.length >= 32 && labels.every((label) => unit.test(label)), `${hash}: ${labels}`);
  }
  await visit(page, "#job=walk&conditional=on");
  await shows(page, "#legend", "Chance if the walk has not ended");
});

test("a chance that is too small for a double is never called 0", async (t) => {
  const page = await open(t, "#job=walk&step=2700", PHONE);
  await shows(page, "#headline", "Step 2,700: 1.693e-334%");
  await reads(page, "D4", "0%, or under 1e-298%");
  assert.deepEqual(await cutOff(page), []);
  const [, advice] = /tick “(.*)”/.exec(await page.textContent("#detail"));
  await page.getByLabel(advice).check();
  await reads(page, "D4", "5.4");
  assert.deepEqual(await cutOff(page), []);
  await choose(page, "view", "survival");
  await shows(page, "#headline", /^From A1: 1.69\d*e-334%$/);
  await reads(page, "D4", "8.");
});

test("a tiny chance has only the digits that are known", () => {
  const cases = [[-Infinity, "0%"], [-400, "1e-398%"], [-400.0000001, "1e-398%"], [-399.5, "3.162e-398%"], [-999_999.5, "3.2e-999998%"], [-1e12, "10^-1,000,000,000,000%"]];
  for (const [log10, text] of cases) assert.equal(chance(0, log10, 4), text);
});

test("Play goes on from a step after the last one, and leaves a bad step to be corrected", async (t) => {
  const page = await open(t, "#job=walk&speed=30");
  await type(page, "step", "100");
  await tap(page, "#play");
  await settled(page);
  await shows(page, "#headline", "Step 130:");
  assert.equal(await value(page, "steps"), "130");
  await type(page, "step", "x");
  for (const button of ["#play", "#forward", "#back"]) {
    await tap(page, button);
    await settled(page);
    assert.deepEqual([await value(page, "step"), await page.textContent("#headline")], ["x", "Check “Step”"]);
  }
});

// Errors: which field they blame, their words, and whether their advice works.

import assert from "node:assert/strict";
import { test } from "node:test";
import { click, cutOff, open, PHONE, settled, shows, tap, type, value, visit } from "./person.js";
import { serve } from "./server.js";

test("an error marks its field, leaves nothing of the old answer, and text stays text", async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  const page = await open(t, "#job=path", PHONE);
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
    ["fen=8/1p6/8&targets=B2&attacked=white&capture=black", "capture", "side"],
    ["fen=8/8/8/8/8/8/8/8/x9", "fen", "such as 8/8/8/3p4/8/8/PP6/8"],
    ["job=play&played=Ngf3", "played", '"Ngf3" is not a square'],
    [`start=${markup}`, "start", "<img"],
    [`costs=${markup}`, "costs", "<IMG"],
    [`fen=${markup}`, "fen", "<"],
  ]) {
    await visit(page, "#job=walk");
    await shows(page, "#means", "101338/51901");
    await visit(page, `#${hash}`);
    await shows(page, "#detail", words);
    assert.match(await page.textContent("#detail"), /[^.]\.$/);
    assert.equal(await page.getAttribute("[aria-invalid]", "name"), name);
    assert.deepEqual(await page.locator("#routes, #means, #curve, #snippet").allTextContents(), ["", "", "", ""]);
    assert.deepEqual(await cutOff(page), []);
    assert.ok(await page.isDisabled("#copy"));
    assert.equal(await page.locator("main img").count(), 0);
  }
});

test("a cost that cannot be painted is blamed on its own field, and paints nothing", async (t) => {
  const page = await open(t, "#targets=C2&tool=costs");
  for (const cost of ["1,000", "2000000", "-1", ""]) {
    await type(page, "brush", cost);
    await click(page, "C2");
    await shows(page, "#headline", "Check “Cost to paint”");
    assert.deepEqual([await page.getAttribute("[aria-invalid]", "name"), await value(page, "costs")], ["brush", ""]);
  }
  await type(page, "brush", "1000");
  await shows(page, "#headline", /^1 move$/);
  await click(page, "C2");
  await shows(page, "#headline", "1 move at a cost of 1,000");
});

test("advice names the page's controls, and following it gives an answer", async (t) => {
  const limited = await serve(0, "--max-work", "20000000");
  t.after(limited.kill);
  const page = await open(t, "#job=duel", { url: limited.url });
  const fill = (text) => (control) => control.fill(text);
  const select = (control, label) => control.selectOption({ label });
  const many = [..."ABC"].flatMap((file) => [2, 3, 4, 5, 6, 7, 8].map((rank) => file + rank)).join("+");
  const rivals = "fen=8/8/8/8/8/1p6/8/8&targets=C2&attacked=white&capture=black";
  for (const [hash, advice, follow] of [
    [rivals, /Set “(Captures)” to “(.*?)”/, select],
    [rivals, /or set “(.*?)” to “(.*?)”/, select],
    ["fen=8/8/8/8/8/1p6/8/8&targets=B3", /Set “(.*?)” to “(.*?)”/, select],
    [`targets=${many}`, /Remove some squares from “(.*?)”/, fill("A2 A3")],
    ["job=walk&view=survival&step=1e9", /Lower “(Step)”/, fill("5")],
    ["job=walk&view=means&size=300", /Lower “(Size)”/, fill("5")],
  ]) {
    await visit(page, "#job=duel");
    await visit(page, `#${hash}`);
    const detail = await page.textContent("#detail");
    assert.match(detail, advice);
    assert.doesNotMatch(detail, /--|_|board\.\w|window|exact/);
    const [, label, choice] = advice.exec(detail);
    await follow(page.locator(`label:has(> span:text-is("${label}")) > :is(input, select)`), choice);
    await settled(page);
    assert.match(await page.textContent("#headline"), /^(\d+ moves?|From A1: .*)$/, hash);
  }
  // A defended piece cannot be taken either, so that advice is not given.
  await visit(page, "#fen=8/8/8/8/p7/1p6/8/8&targets=B3&attacked=black");
  await shows(page, "#detail", /^The target is unreachable.$/);

  await visit(page, "#fen=8/8/8/3q4/8/8/8/8&targets=D4&attacked=black");
  await shows(page, "#detail", "The target D4 is attacked.");

  await visit(page, "#job=play&targets=Z9");
  await shows(page, "#detail", "press “Edit in Path”");
  await tap(page, "#edit-puzzle");
  await type(page, "targets", "B3");
  await shows(page, "#headline", "1 move");
});

// The page acts on what the person sees, however quick the person or slow the server.

import assert from "node:assert/strict";
import { test } from "node:test";
import { choose, click, CLIPBOARD, copied, hold, layout, middle, open, PHONE, picture, settled, shows, tabTo, tap, type, value } from "./person.js";
import { serve } from "./server.js";

test("a click uses what was typed, without Enter", async (t) => {
  const page = await open(t, "#job=path&tool=costs&targets=C2");
  await type(page, "brush", "9");
  await click(page, "C2");
  assert.equal(await page.inputValue("[name=costs]"), "C2:9");
  await shows(page, "#headline", "1 move at a cost of 9");
});

test("a click beside the squares picks none", async (t) => {
  const page = await open(t);
  await page.locator("#board").click({ position: { x: 5, y: 100 } });
  assert.equal(await page.inputValue("[name=targets]"), "H8");
});

test("no control moves when an answer or an error comes", async (t) => {
  for (const options of [{}, PHONE]) {
    const page = await open(t, "#job=path", options);
    const before = await layout(page);
    for (const targets of ["", "Z9", "A2 A3 A4 A5 A6 A7 A8 B1 B2 B3", "B3"]) {
      await type(page, "targets", targets);
      await settled(page);
      assert.deepEqual(await layout(page), before, targets);
    }
    await type(page, "targets", "H8");
    await page.mouse.move(...(await middle(page, "[name=tool][value=blocked]")));
    await page.mouse.down();
    await settled(page);
    await page.mouse.up();
    assert.ok(await page.isChecked("[name=tool][value=blocked]"));
    assert.deepEqual(await layout(page), before);
  }
});

test("Play, tapped at once after typing, plays the typed walk", async (t) => {
  const page = await open(t, "#job=walk&steps=6&speed=30");
  for (const [name, text] of [["size", "3"], ["step", "4"]]) {
    await type(page, name, text);
    await tap(page, "#play");
    await settled(page);
    await shows(page, "#answer", /Step 6: .*1\/4096/s);
  }
});

test("Back and Forward return to what was on the screen", async (t) => {
  const page = await open(t);
  await click(page, "C2");
  await page.getByRole("link", { name: "Four corners" }).click();
  await shows(page, "#detail", "It visits");
  await page.goBack();
  await shows(page, "#detail", "From A1 to C2");

  await choose(page, "tool", "blocked");
  await choose(page, "job", "duel");
  await shows(page, "#headline", "168 duels");
  await type(page, "size", "5");
  await page.goBack();
  await shows(page, "#detail", "From A1 to C2");
  assert.ok(await page.isChecked("[name=tool][value=blocked]"));
  await page.goForward();
  await shows(page, "#headline", "48 duels");
  await tap(page, "#reset");
  await shows(page, "#headline", "168 duels");
  await page.goBack();
  await shows(page, "#headline", "48 duels");
});

test("the address keeps up with more changes than a browser allows", async (t) => {
  const page = await open(t, "#job=duel");
  await page.locator("[name=size]").evaluate((size) => {
    for (let change = 0; change < 500; change++) {
      size.value = String(1 + (change % 7));
      size.dispatchEvent(new Event("input", { bubbles: true }));
    }
  });
  await page.getByRole("link", { name: "Four corners" }).click();
  await shows(page, "#detail", "It visits");
  await page.goBack();
  await shows(page, "#headline", "8 duels");
  assert.equal(await page.inputValue("[name=size]"), "3");
});

test("a new question cancels the old one, whose answer never shows", async (t) => {
  const page = await open(t);
  const held = await hold(page, "FindPath");
  await click(page, "B3");
  const [route, cancelled] = [await held(), page.waitForEvent("requestfailed", (request) => request.url().endsWith("FindPath"))];
  await click(page, "B2");
  await shows(page, "#headline", "4 moves");
  await route.continue();
  await cancelled;
  await shows(page, "#headline", "4 moves");
});

test("a slow reply is announced and awaited, and a lost one can be asked for again", async (t) => {
  const page = await open(t);
  await page.clock.install();
  for (const [square, moves, finish] of [["B3", "1 move", (route) => route.continue()], ["B2", "4 moves", () => tap(page, "#retry")]]) {
    const [held, before] = [await hold(page, "FindPath"), await picture(page)];
    await click(page, square);
    const route = await held();
    await page.clock.fastForward(3000);
    await page.waitForSelector("#outage");
    assert.deepEqual(await page.locator("#headline, #routes").allTextContents(), ["No answer yet", ""]);
    assert.notEqual(await picture(page), before);
    await finish(route);
    await shows(page, "#headline", moves);
    assert.ok(await page.isHidden("#outage"));
  }
});

test("a frozen server is announced, and answers when it wakes", async (t) => {
  const own = await serve();
  t.after(own.kill);
  const page = await open(t, "#job=path", { url: own.url });
  own.signal("SIGSTOP");
  await click(page, "C2");
  await page.waitForSelector("#outage");
  await shows(page, "#headline", "No answer yet");
  await tap(page, "#retry");
  own.signal("SIGCONT");
  await shows(page, "#detail", "From A1 to C2");
  assert.ok(await page.isHidden("#outage"));
});

test("a playing walk goes on after the server restarts, and stops for typing", async (t) => {
  let own = await serve();
  t.after(() => own.kill());
  const page = await open(t, "#job=walk&step=0&steps=100000&speed=30", { url: own.url });
  // The browser holds a whole call's layers, so the server stops just as a later call begins.
  let calls = 0;
  await page.route("**/StreamLayers", async (route) => {
    if (++calls === 2) await own.kill();
    await route.continue();
  });
  await tap(page, "#play");
  await page.waitForSelector("#outage");
  const step = Number(await page.inputValue("[name=step]"));
  own = await serve(own.port);
  await page.waitForSelector("#outage", { state: "hidden" });
  await page.waitForFunction((step) => document.querySelector("[name=step]").value > step, step);
  await type(page, "step", "12");
  await settled(page);
  await shows(page, "#headline", "Step 12:");
});

test("a silent server is announced even if the question keeps changing", async (t) => {
  const page = await open(t, "#job=walk");
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 3_600_000);
  await page.route("**/StreamLayers", () => {});
  for (const isAnnounced of [false, true, true]) {
    await tap(page, "#forward");
    await page.clock.runFor(2000);
    assert.equal(await page.isVisible("#outage"), isAnnounced);
  }
  await page.unroute("**/StreamLayers");
  await tap(page, "#forward");
  await shows(page, "#headline", "Step 6:");
  assert.ok(await page.isHidden("#outage"));
});

test("Play and Pause keep the picture while the server is slow, and Pause asks nothing", async (t) => {
  const page = await open(t, "#job=walk&step=3");
  const screen = async () => [await picture(page), await page.locator("#headline, #means, #snippet").allTextContents()];
  const [before, held] = [await screen(), await hold(page, "StreamLayers")];
  await tap(page, "#play");
  await held();
  await page.waitForSelector("#outage");
  assert.deepEqual(await screen(), before);
  const calls = [];
  page.on("request", (request) => calls.push(request.url()));
  await tap(page, "#play");
  await settled(page);
  assert.deepEqual([await screen(), calls, await page.isHidden("#outage")], [before, [], true]);
});

test("Copy, pressed at once after typing, copies the new command", async (t) => {
  const page = await open(t, "#job=path&client=knight", CLIPBOARD);
  assert.match(await copied(page, "#copy"), /^knight path A1 H8 /);
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 3_600_000);
  await type(page, "targets", "C2");
  assert.match(await copied(page, "#copy"), /^knight path A1 C2 /);
  await type(page, "fen", "8/8/8/8/8/8/8/4N3");
  assert.match(await copied(page, "#copy"), /^knight path E1 C2 /);
});

test("the board leaves the browser's shortcuts alone", async (t) => {
  const page = await open(t);
  await tabTo(page, "#board");
  await page.evaluate(() => addEventListener("keydown", (event) => (window.isTaken = event.defaultPrevented)));
  for (const [keys, isTaken] of [["Alt+ArrowLeft", false], ["Meta+ArrowRight", false], ["Control+Enter", false], ["ArrowRight", true]]) {
    await page.keyboard.press(keys);
    assert.equal(await page.evaluate(() => window.isTaken), isTaken, keys);
  }
  await shows(page, "#readout", "B1:");
  assert.equal(await value(page, "targets"), "H8");
});

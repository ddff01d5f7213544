// Setting a puzzle in Path, and handing it over to Play.

import assert from "node:assert/strict";
import { test } from "node:test";
import { choose, click, CLIPBOARD, copied, drag, hold, open, PHONE, press, settled, shows, swipe, tabTo, tap, type, value } from "./person.js";

const position = async (page) => `${await value(page, "fen")} ${await value(page, "start")}`;

test("pieces are placed, moved and removed, however slow the server is", async (t) => {
  const page = await open(t, "#job=path", PHONE);
  await page.route("**/DescribeBoard", () => {});
  await choose(page, "piece", "r");
  await click(page, "E5", "A8", "A1");
  await choose(page, "piece", "P");
  await click(page, "B2", "C2", "C2");
  assert.equal(await position(page), "r7/8/8/4r3/8/8/1P6/8 A1");
  await page.waitForSelector("#outage");
  await drag(page, "A8", "B2");
  await swipe(page, "E5", "H5");
  await drag(page, "A1", "D3");
  assert.equal(await position(page), "8/8/8/7r/8/8/1r6/8 D3");
  await drag(page, "B2", [3, 3]);
  assert.equal(await position(page), "8/8/8/7r/8/8/8/8 D3");
  await page.unroute("**/DescribeBoard");
  await choose(page, "piece", "none");
  await click(page, "H5");
  assert.equal(await position(page), " D3");
  await shows(page, "#detail", "From D3 to H8");
});

test("the keyboard places a piece on a board of any shape", async (t) => {
  const page = await open(t, "#size=3x12&targets=C2&tool=piece");
  await tabTo(page, "#board");
  await press(page, "UUR.");
  assert.equal(await position(page), "1q10/12/12 A1");
  await settled(page);
  await press(page, ".");
  assert.deepEqual([await value(page, "fen"), await value(page, "size")], ["", "3x12"]);
});

test("a pasted position's only white knight becomes the start, and moves with it", async (t) => {
  const page = await open(t, "#targets=F8&tool=start");
  for (const [fen, start] of [["8/8/8/3q4/8/8/8/4N2n w - - 0 1", "E1"], ["8/8/8/3q4/8/8/8/1N4N1", "E1"], ["8/8/8/3q4/8/2N5/8/8", "C3"]]) {
    await page.fill("[name=fen]", fen);
    await settled(page);
    assert.equal(await position(page), `${fen} ${start}`);
  }
  await click(page, "H1");
  assert.equal(await position(page), "8/8/8/3q4/8/8/8/7N H1");
  await type(page, "start", "A1");
  await shows(page, "#detail", "From A1");
});

test("a click on the old position does not overwrite a pasted one", async (t) => {
  const page = await open(t, "#tool=piece");
  const held = await hold(page, "DescribeBoard");
  await page.fill("[name=fen]", "8/8/8/3r4/8/8/8/8");
  const route = await held();
  await click(page, "B7");
  await route.continue();
  await settled(page);
  await click(page, "B7");
  assert.equal(await position(page), "8/1q6/8/3r4/8/8/8/8 A1");
});

test("the link opens the puzzle for play, with no moves, hint or solution", async (t) => {
  const page = await open(t, "#targets=E5+F6&attacked=black&capture=black", CLIPBOARD);
  await page.fill("[name=fen]", "8/8/5p2/4r3/8/3N4/8/8");
  const link = await copied(page, "#copy-link");
  await tap(page, "#play-this");
  await shows(page, "#tally", "Moves: 0");
  await click(page, "F2");
  await tap(page, "#show-solution");
  await shows(page, "#headline", "Solution");
  assert.equal(await copied(page, "#copy-link"), link);

  const pupil = await open(t, new URL(link).hash);
  await shows(pupil, "#answer", /Take both ringed pieces.*5 moves/s);
  await shows(pupil, "#moves", /^D3$/);
});

test("without a clipboard, the link is selected to be copied by hand", async (t) => {
  const page = await open(t, "#targets=C2");
  await page.evaluate(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
  await tap(page, "#copy-link");
  await shows(page, "#copy-link", "Ctrl+C");
  assert.match(await page.evaluate(() => String(getSelection())), /#job=play&targets=C2$/);
});

test("changing the puzzle begins a new game, and only looking at it does not", async (t) => {
  const page = await open(t, "#job=play&targets=E6&played=B3");
  await tap(page, "#edit-puzzle");
  await shows(page, "#detail", "From A1 to E6");
  await choose(page, "job", "play");
  await shows(page, "#moves", /^A11. B3$/);
  await choose(page, "job", "path");
  await type(page, "targets", "D4");
  await choose(page, "job", "play");
  await shows(page, "#headline", "Reach D4");
  await shows(page, "#moves", /^A1$/);

  await click(page, "B3");
  await page.goBack();
  await shows(page, "#detail", "From A1 to D4");
  await type(page, "targets", "C5");
  await choose(page, "job", "play");
  await shows(page, "#headline", "Reach C5");
  await shows(page, "#moves", /^A1$/);
});

test("a click in Walk leaves the game alone", async (t) => {
  const page = await open(t, "#job=play&targets=E6&played=B3");
  await tap(page, "#edit-puzzle");
  await choose(page, "job", "walk");
  await settled(page);
  await click(page, "B1");
  assert.equal(await value(page, "start"), "B1");
  await choose(page, "job", "play");
  await shows(page, "#moves", /^A11. B3$/);
});

test("a target follows its piece, and a placed only white knight is the start", async (t) => {
  const page = await open(t, "#fen=8/8/5p2/4r3/8/8/8/8&targets=E5+F6&capture=black&tool=piece");
  await drag(page, "E5", "E6");
  assert.equal(await value(page, "targets"), "E6 F6");
  await drag(page, "F6", [3, 3]);
  assert.equal(await value(page, "targets"), "E6");
  await choose(page, "piece", "N");
  await click(page, "D4", "G2");
  assert.equal(await position(page), "8/8/4r3/8/3N4/8/6N1/8 D4");
});

test("a tour offers only the tools that change it", async (t) => {
  const page = await open(t, "#targets=C2");
  await page.selectOption("[name=goal]", "tour");
  await click(page, "D4");
  await shows(page, "#detail", "From D4, it visits every free square");
  assert.deepEqual(await page.locator("[name=tool]:enabled").evaluateAll((tools) => tools.map(({ value }) => value)), ["start", "piece", "blocked"]);
  await page.selectOption("[name=goal]", "");
  await shows(page, "#detail", "From D4 to C2");
});

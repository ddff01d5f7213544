// "Your move": the page draws the service's verdict.

import assert from "node:assert/strict";
import { test } from "node:test";
import { choose, click, open, PHONE, picture, pointAt, press, reads, runCommand, settled, shows, tabTo, tap, type } from "./person.js";

/** The pawn on F6 defends the rook on E5. */
const PUZZLE = "#fen=8/8/5p2/4r3/8/3N4/8/8&start=D3&targets=E5 F6&attacked=black&capturable=black&tool=played";

test("the copied command gives the page's verdict on several targets", async (t) => {
  const page = await open(t, "#start=D4&targets=A1 H1&tool=played&client=knight");
  await click(page, "B3");
  await shows(page, "#detail", "6 moves left");
  await click(page, "A1", "C2", "E3", "G4", "F2", "H1");
  await shows(page, "#headline", "Optimal: 7 moves");
  assert.match(await runCommand(page), /^optimal in 7 moves/);
});

test("a capture puzzle takes one call for each move, and a wrong move says why", async (t) => {
  const page = await open(t, PUZZLE, PHONE);
  const calls = [];
  page.on("request", (request) => request.method() === "POST" && calls.push(request.url().split("/").at(-1)));
  async function move(name, words) {
    await page.touchscreen.tap(...(await pointAt(page, name)));
    await shows(page, "#answer", words);
    assert.deepEqual(calls.splice(0), ["CheckPath"], name);
  }
  await reads(page, "F2", "a legal move");
  await move("E5", "D3 to E5 takes a defended piece");
  await move("C5", "D3 to C5 lands on an attacked square");
  await move("D4", "D3 to D4 is not a jump");
  await move("F2", /1 move so far\s+.*4 moves left/s);
  await move("G4", "3 moves left");
  await reads(page, "F6", "black pawn; a target; a legal move");
  await move("F6", "2 moves left");
  await move("D7", "1 move left");
  await reads(page, "F6", "a legal move");
  await reads(page, "D3", "free");
  await move("E5", "Optimal: 5 moves");
  await tap(page, "#undo");
  await reads(page, "E5", "black rook");
  await tap(page, "#restart");
  await shows(page, "#headline", "Your move");
});

test("a hint is drawn, is in the link, and lasts for one move", async (t) => {
  const page = await open(t, "#start=D4&targets=A1&tool=played");
  const plain = await picture(page);
  await tap(page, "#give-hint");
  await shows(page, "#detail", "Best next: B3 or C2.");
  assert.notEqual(await picture(page), plain);
  await page.reload();
  await shows(page, "#detail", "Best next: B3 or C2.");
  await click(page, "B3");
  await shows(page, "#detail", /^1 move left/);
});

test("a game is played with the keyboard alone", async (t) => {
  const page = await open(t, "#targets=C2");
  await tabTo(page, "[name=tool]");
  await press(page, "RRRRR");
  await shows(page, "#headline", "Your move");
  await tabTo(page, "#board", "Shift+Tab");
  await press(page, "UR.");
  await shows(page, "#detail", "A1 to B2 is not a jump");
  await press(page, "U.");
  await shows(page, "#headline", "1 move so far");
  await tabTo(page, "#undo");
  await press(page, ".");
  await tabTo(page, "#give-hint", "Shift+Tab");
  await press(page, ".");
  await shows(page, "#detail", "Best next: C2.");
  await tabTo(page, "#board", "Shift+Tab");
  await press(page, "URR.");
  await shows(page, "#headline", "Optimal: 1 move");
});

test("squares may be typed in chess notation", async (t) => {
  const page = await open(t, "#start=Ng1&targets=Ne5");
  await shows(page, "#detail", "From G1 to E5");
  await choose(page, "tool", "played");
  await type(page, "played", "Nf3 Nxe5");
  await shows(page, "#headline", "Optimal: 2 moves");
  await type(page, "played", "Ngf3");
  await shows(page, "#detail", '"Ngf3" is not a square');
});

test("links to games from earlier releases keep their verdicts", async (t) => {
  const queen = "fen=8/8/8/3q4/8/8/8/4N3&start=E1&targets=D5&attacked=black&capture=on";
  const page = await open(t);
  for (const [hash, headline, output] of [
    ["targets=C2&played=B3+D4+C2", "Legal: 3 moves", /^legal in 3 moves/],
    ["targets=&played=B3+D4+C2", "Legal: 3 moves", /^legal in 3 moves/],
    ["targets=B3+D4&blocked=B3&capture=on&played=B3+D4", "Optimal: 2 moves", /^optimal in 2 moves/],
    ["targets=B3+D4&fen=8/8/8/8/8/1p6/8/8&capture=on&played=B3+D4", "Optimal: 2 moves", /^optimal in 2 moves/],
    [`${queen}&played=C2+E3+D5`, "Optimal: 3 moves", /^optimal in 3 moves/],
    [`${queen}&played=D3`, "Move 1 is illegal", /^illegal at move 1/],
  ]) {
    await page.goto(new URL(`#job=path&${hash}&tool=played&client=knight`, page.url()).href);
    await settled(page);
    assert.equal(await page.textContent("#headline"), headline, hash);
    assert.match(await runCommand(page), output, hash);
  }
});

// Play: making moves, and what the page says about them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { KINDS, LEVELS } from "../page/kinds.js";
import { choose, click, cutOff, drag, hold, open, PHONE, picture, pointAt, press, reads, runCommand, settled, shows, swipe, tabTo, tap, type, value, visit } from "./person.js";

/** The pawn on F6 defends the rook on E5. The only best solution is F2 G4 F6 D7 E5. */
const PUZZLE = "#job=play&fen=8/8/5p2/4r3/8/3N4/8/8&start=D3&targets=E5+F6&attacked=black&capture=black";

test("the mouse moves by a click, by two clicks, by a double click and by a drag", async (t) => {
  const page = await open(t, PUZZLE);
  await click(page, "E5");
  await shows(page, "#detail", "the pawn on F6 defends that piece");
  await click(page, "F2");
  await shows(page, "#detail", "4 moves left");
  await click(page, "F2", "G4");
  await shows(page, "#detail", "3 moves left");
  await page.mouse.dblclick(...(await pointAt(page, "F6")));
  await shows(page, "#detail", "2 moves left");
  // Dropped beside the board or on its own square, the knight has not moved.
  await drag(page, "F6", [3, 3]);
  await drag(page, "F6", "F6");
  await drag(page, "F6", "D7");
  await shows(page, "#detail", "1 move left");
  await drag(page, "D7", "E5");
  await shows(page, "#answer", /Solved in 5 moves.*Perfect/s);
  await click(page, "G4");
  assert.equal(await value(page, "played"), "F2 G4 F6 D7 E5");
});

test("a finger taps or drags, and scrolls the page only from an empty square", async (t) => {
  const page = await open(t, PUZZLE, PHONE);
  for (const name of ["D3", "F2"]) await page.touchscreen.tap(...(await pointAt(page, name)));
  await shows(page, "#detail", "4 moves left");
  await swipe(page, "F2", "G4");
  await shows(page, "#detail", "3 moves left");
  assert.equal(await page.evaluate(() => scrollY), 0);
  await swipe(page, "B1", "B7");
  await page.waitForFunction(() => scrollY > 0);
  assert.equal(await value(page, "played"), "F2 G4");
});

test("a game is played with the keyboard alone", async (t) => {
  const page = await open(t, "#job=play&targets=C2");
  await tabTo(page, "#board");
  await press(page, ".UR.");
  await shows(page, "#detail", "A1 to B2 is illegal: a knight does not move that way");
  await press(page, "U.");
  await shows(page, "#tally", "Moves: 1");
  await tabTo(page, "#undo");
  await press(page, ".");
  await tabTo(page, "#give-hint", "Shift+Tab");
  await press(page, ".");
  await shows(page, "#detail", "Try C2.");
  await tabTo(page, "#board", "Shift+Tab");
  await press(page, "URR.");
  await shows(page, "#headline", "Solved in 1 move");
  await tabTo(page, "#next-puzzle");
  await press(page, ".");
  assert.equal(await page.evaluate(() => document.activeElement.id), "board");
});

test("a puzzle with many rules leaves a phone's board clear, and its tally is in costs", async (t) => {
  const page = await open(t, "#job=play&fen=8/8/8/3p4/8/8/8/4N3&attacked=black&start=E1&targets=F8+G6&goal=order&costs=C3:5&leaper=3,2", PHONE);
  const [task, board] = await Promise.all(["#answer > div", "#board"].map((part) => page.locator(part).boundingBox()));
  assert.ok(task.y + task.height <= board.y);
  await shows(page, "#rules", /jumps 3.*The order counts.*cheapest/);
  await visit(page, "#job=play&targets=D4&costs=B3:5&played=B3");
  await shows(page, "#tally", "Moves: 1 · Cost: 5 · Best: 2");
});

test("each move takes one call, which gives the attacks after it and the piece that forbids it", async (t) => {
  const page = await open(t, PUZZLE);
  const calls = [];
  page.on("request", (request) => request.method() === "POST" && calls.push(request.url().split("/").at(-1)));
  async function move(name, words) {
    await click(page, name);
    await shows(page, "#answer", words);
    assert.deepEqual(calls.splice(0), ["CheckPath"], name);
  }
  await move("C5", "D3 to C5 is illegal: the rook on E5 attacks that square");
  await move("F2", "4 moves left");
  await move("G4", "3 moves left");
  await reads(page, "F6", "black pawn; a target; a legal move");
  await reads(page, "E5", "black rook; attacked");
  await move("F6", "Take the rook on E5");
  await reads(page, "E5", "black rook; a target");
  await move("D7", "1 move left");
  await reads(page, "F6", "a legal move");
  await reads(page, "E1", "attacked");
  await move("E5", "Solved in 5 moves");
  await reads(page, "E1", "free");
  await tap(page, "#undo");
  await reads(page, "E5", "black rook");
  await page.check("[name=unmarked]");
  for (const name of ["E1", "F6"]) await reads(page, name, "free");
});

test("every kind of illegal move is explained, and Undo takes back a move that was made", async (t) => {
  const page = await open(t);
  for (const [hash, words] of [
    ["targets=H8&played=B3+D4&blocked=D4", "B3 to D4 is illegal: that square is blocked"],
    ["targets=H8&played=B3+D4&fen=8/8/8/8/3P4/8/8/8", "the pawn on D4 may not be taken"],
    ["targets=H8&played=B3+D4&fen=3r4/8/8/2b5/8/8/8/8&attacked=black", "the bishop on C5 and the rook on D8 attack that square"],
    ["targets=C3&played=B3+D4&size=3", "it leaves the board"],
    ["goal=tour&played=B3+A1", "the knight has been there"],
  ]) {
    await visit(page, `#job=play&${hash}`);
    await shows(page, "#detail", words);
    await tap(page, "#undo");
    assert.equal(await value(page, "played"), "");
  }
});

test("a capture on a target is judged alike at every later move, and by the copied command", async (t) => {
  const page = await open(t, "#job=play&fen=8/8/8/3q4/8/8/8/4N3&start=E1&targets=D5&attacked=black&capture=on&client=knight");
  await click(page, "C2", "E3", "D5");
  await shows(page, "#headline", "Solved in 3 moves");
  await type(page, "played", "Nc2 Ne3 Nxd5 Nf4");
  await shows(page, "#headline", "Solved in 4 moves");
  assert.match(await page.textContent("#snippet"), /--targets=D5/);
  assert.match(await runCommand(page), /^legal in 4 moves/);
  await visit(page, "#job=play&fen=8/8/8/3q4/8/8/8/4N3&start=E1&targets=F8&attacked=black&capture=on&played=C2+E3+D5");
  await shows(page, "#detail", "E3 to D5 is illegal: the queen on D5 may not be taken");
});

test("the first mistake is named until it is undone", async (t) => {
  const page = await open(t, "#job=play&targets=E6");
  await click(page, "B3", "A1", "C2");
  await shows(page, "#detail", "The first mistake was move 2, to A1. 2 moves left");
  await click(page, "D4", "E6");
  await shows(page, "#answer", /Solved in 5 moves.*takes 3 moves. The first mistake was move 2/s);
  await shows(page, "#moves .mistake", "2. A1?");
  await tap(page, "#correct");
  await shows(page, "#detail", "Good move. 2 moves left");
  assert.equal(await value(page, "played"), "B3");
  await visit(page, "#job=play&goal=tour&size=5&played=B3+D2+C4+A5");
  await shows(page, "#detail", "no way to finish from here. The first mistake was move 3, to C4.");
  await visit(page, "#job=play&goal=closed&size=5&played=B3");
  await shows(page, "#detail", /^This puzzle has no solution.$/);
});

test("in a given order, only the next target counts", async (t) => {
  const page = await open(t, "#job=play&targets=D4+B3+D4&goal=order");
  for (const [name, task, reached] of [["B3", "Reach D4, then B3", 0], ["D4", "Reach B3, then D4", 1], ["B3", "Reach D4", 2], ["D4", "Solved in 4 moves", 3]]) {
    await click(page, name);
    await settled(page);
    assert.equal(await page.textContent("#headline"), task);
    await shows(page, "#tally", `Targets: ${reached} of 3`);
  }
});

test("a hint is drawn, is in the link, and lasts for one move", async (t) => {
  const page = await open(t, "#job=play&start=D4&targets=A1");
  const plain = await picture(page);
  await tap(page, "#give-hint");
  await shows(page, "#detail", "Try B3 or C2.");
  assert.notEqual(await picture(page), plain);
  await page.reload();
  await shows(page, "#detail", "Try B3 or C2.");
  await click(page, "B3");
  await shows(page, "#detail", /^Good move. 1 move left/);
});

test("moves made while a reply is on its way all count, apart from an illegal one", async (t) => {
  const page = await open(t, "#job=play&targets=E6");
  await page.route("**/CheckPath", () => {});
  await click(page, "H8", "B3", "B3", "D4");
  await page.unroute("**/CheckPath");
  await click(page, "E6");
  await shows(page, "#answer", /Solved in 3 moves.*Perfect/s);

  // A click on the old board is no move in the new puzzle.
  const held = await hold(page, "MakePuzzles");
  await tap(page, "#next-puzzle");
  const route = await held();
  await click(page, "B3");
  await route.continue();
  await shows(page, "#tally", "Moves: 0");
  assert.equal(await value(page, "played"), "");
});

test("the solution shows only when it is asked for", async (t) => {
  const page = await open(t, `${PUZZLE}&played=F2`);
  const before = await picture(page);
  for (const job of ["path", "duel", "walk", "path", "play"]) {
    await choose(page, "job", job);
    await settled(page);
    assert.doesNotMatch(await page.textContent("main"), /D7/, job);
  }
  assert.equal(await picture(page), before);
  await tap(page, "#show-solution");
  await shows(page, "#moves", "D31. F22. G43. F64. D75. E5");
  await click(page, "B2");
  await page.getByRole("button", { name: "2. G4" }).click();
  await shows(page, "#detail", "Move 3 goes to F6");
  await tap(page, "#later");
  await reads(page, "F6", "the knight");
  await tap(page, "#earlier");
  await reads(page, "F6", "black pawn");
  await tap(page, "#show-solution");
  await shows(page, "#moves", /^D31. F2$/);
  assert.equal(await picture(page), before);
});

test("the page opens on a puzzle, a new one differs, and Back returns to the old one", async (t) => {
  const page = await open(t, "");
  await shows(page, "#headline", "Take both ringed pieces");
  const first = await value(page, "fen");
  await choose(page, "level", "medium");
  await shows(page, "#headline", "Take all 3 ringed pieces");
  const second = await value(page, "fen");
  await tap(page, "#new-puzzle");
  await settled(page);
  assert.notEqual(await value(page, "fen"), second);
  for (const fen of [second, first]) {
    await page.goBack();
    await page.waitForFunction((fen) => document.querySelector("[name=fen]").value === fen, fen);
  }
});

test("a phone shows a new puzzle at once and whole, upright or on its side", async (t) => {
  const page = await open(t, PUZZLE, PHONE);
  for (const viewport of [{ width: 375, height: 667 }, { width: 667, height: 375 }, { width: 844, height: 340 }]) {
    await page.setViewportSize(viewport);
    await visit(page, `${PUZZLE}&solution=1`);
    assert.deepEqual(await cutOff(page), []);
    await tap(page, "#new-puzzle");
    await settled(page);
    for (const part of ["#answer > div", "#board", "#give-hint", "#undo"]) {
      const { x, y, width, height } = await page.locator(part).boundingBox();
      assert.ok(y >= 0 && y + height <= viewport.height && x + width <= viewport.width, `${part} at ${viewport.width}`);
    }
  }
});

test("every kind has longer puzzles at each level, fits a phone's first screen, and is solved by its hints", async (t) => {
  const page = await open(t, "#job=path", { ...PHONE, viewport: { width: 375, height: 560 } });
  for (const kind of Object.keys(KINDS)) {
    let shortest = Infinity;
    for (const level of LEVELS.toReversed()) {
      await visit(page, `#job=play&kind=${kind}&level=${level}&seed=7`);
      const best = Number(/Best: (\d+)/.exec(await page.textContent("#tally"))[1]);
      assert.ok(best < shortest, `${kind} ${level}`);
      if (kind === "drill" && level === "hard") assert.equal(best, 158);
      shortest = best;
      const bottom = (element) => element.getBoundingClientRect().bottom + scrollY;
      const [task, board, hint, undo] = await Promise.all(["#answer > div", "#board", "#give-hint", "#undo"].map((part) => page.locator(part).evaluate(bottom)));
      assert.ok(Math.max(board, hint, undo) <= 560 && task <= board - (await page.locator("#board").boundingBox()).height, `${kind} ${level}`);
      assert.deepEqual(await cutOff(page), []);
    }
    const side = Number(await value(page, "size"));
    for (let move = 0; move < shortest; move++) {
      await tap(page, "#give-hint");
      await shows(page, "#detail", "Try ");
      await page.touchscreen.tap(...(await pointAt(page, /Try (\w+)/.exec(await page.textContent("#detail"))[1], side)));
      await shows(page, "#tally", `Moves: ${move + 1} `);
    }
    await shows(page, "#answer.good", `Solved in ${shortest} moves`);
  }
});

// One game in Firefox, with every way to move.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { centreOf, layOut } from "../page/layout.js";
import { placeOf } from "../page/squares.js";
import { launchFirefox } from "./browser.js";
import { serve } from "./server.js";

const SHAPE = { rows: 8, columns: 8 };
const PATIENCE_MILLISECONDS = 30_000;
const [DOWN, UP] = [{ type: "pointerDown", button: 0 }, { type: "pointerUp", button: 0 }];
/** WebDriver's codes. */
const KEYS = { enter: "\uE007", right: "\uE014", down: "\uE015" };

test("a game is played in Firefox by clicks, a drag and keys", async (t) => {
  const server = await serve();
  t.after(server.kill);
  const send = await launchFirefox(t);
  const { context } = await send("browsingContext.create", { type: "tab" });
  const read = async (expression) => JSON.parse((await send("script.evaluate", { expression: `JSON.stringify(${expression})`, target: { context }, awaitPromise: false })).result.value);
  const perform = (type, actions) => send("input.performActions", { context, actions: [{ type, id: type, actions }] });
  async function shows(words) {
    const text = () => read('document.querySelector("#answer").innerText');
    for (const end = Date.now() + PATIENCE_MILLISECONDS; Date.now() < end && !words.test(await text()); ) await sleep(50);
    assert.match(await text(), words);
  }

  await send("browsingContext.setViewport", { context, viewport: { width: 1300, height: 900 } });
  const url = `${server.url}#job=play&fen=8/8/5p2/4r3/8/3N4/8/8&start=D3&targets=E5+F6&attacked=black&capture=black`;
  await send("browsingContext.navigate", { context, url, wait: "complete" });
  await shows(/Take both ringed pieces/);
  const box = await read('document.querySelector("#board").getBoundingClientRect()');
  function over(name) {
    const [x, y] = centreOf(layOut(box.width, SHAPE), placeOf(SHAPE, name));
    return { type: "pointerMove", x: Math.round(box.x + x), y: Math.round(box.y + y) };
  }
  const click = (name) => [over(name), DOWN, UP];

  for (const [actions, words] of [
    [click("E5"), /the pawn on F6 defends that piece/],
    [click("F2"), /4 moves left/],
    [[...click("F2"), ...click("G4")], /3 moves left/],
    [[...click("F6"), DOWN, UP], /2 moves left/],
    [[over("F6"), DOWN, over("D7"), UP], /1 move left/],
  ]) {
    await perform("pointer", actions);
    await shows(words);
  }
  await perform("key", [KEYS.down, KEYS.down, KEYS.right, KEYS.enter].flatMap((value) => [{ type: "keyDown", value }, { type: "keyUp", value }]));
  await shows(/Solved in 5 moves.*Perfect/s);
  assert.equal(await read('document.querySelector("[name=played]").value'), "F2 G4 F6 D7 E5");
});

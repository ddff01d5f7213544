// The page's main uses, in Chromium, against the real server.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { dirname, resolve } from "node:path";
import { after, test } from "node:test";
import { EXAMPLES } from "../page/examples.js";
import { layOut } from "../page/picture.js";
import { placeOf } from "../page/squares.js";
import { launch } from "./browser.js";
import { KNIGHT, serve } from "./server.js";

const [server, browser] = await Promise.all([serve(), launch()]);
after(() => Promise.all([browser.close(), server.kill()]));

/** Opens the page for one test, which fails if a script throws, the policy is broken, or another host is asked. */
async function open(t, hash = "", { url = server.url, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1300, height: 900 }, ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content.Security.Policy|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url + hash);
  await page.waitForSelector('main[aria-busy="false"]');
  return page;
}

async function shows(page, selector, text) {
  const element = page.locator(selector);
  await element.filter({ hasText: text }).waitFor().catch(async () => assert.fail(`${selector} is "${await element.allTextContents()}", not ${text}`));
}

async function type(page, name, text) {
  await page.fill(`[name=${name}]`, text);
  await page.press(`[name=${name}]`, "Enter");
}

/** Where a square of the 8x8 board is in the window. */
async function pointAt(page, name) {
  const shape = { rows: 8, columns: 8 };
  const box = await page.locator("#board").boundingBox();
  const [{ left, top, side }, place] = [layOut(box.width, shape), placeOf(shape, name)];
  return [box.x + left + ((place % 8) + 0.5) * side, box.y + top + (7.5 - Math.floor(place / 8)) * side];
}

async function click(page, tool, ...names) {
  await page.check(`[name=tool][value=${tool}]`);
  for (const name of names) await page.mouse.click(...(await pointAt(page, name)));
}

const picture = (page) => page.locator("#board").evaluate((canvas) => canvas.toDataURL());

test("clicks choose the ends, and an alternative changes the picture", async (t) => {
  const page = await open(t);
  await shows(page, "#detail", "108 best routes");
  await click(page, "start", "D4");
  await click(page, "target", "G7");
  await shows(page, "#routes", /^D4 F5 G7D4 E6 G7$/);
  const first = await picture(page);
  await page.getByLabel("D4 E6 G7").check();
  await page.waitForSelector('main[aria-busy="false"]');
  assert.notEqual(await picture(page), first);
  await click(page, "targets", "A1");
  await shows(page, "#detail", "It visits");
});

test("a drag paints blocks and costs, and a link shows the same thing", async (t) => {
  const page = await open(t, "#targets=C2");
  await click(page, "costs", "C2");
  await shows(page, "#headline", "1 move at a cost of 5");
  await click(page, "blocked");
  await page.mouse.move(...(await pointAt(page, "B3")));
  await page.mouse.down();
  await page.mouse.move(...(await pointAt(page, "C2")), { steps: 1 });
  await page.mouse.up();
  await shows(page, "#headline", "No route");
  await page.waitForURL(/blocked=B3\+C2/);
  await page.locator("#board").blur();
  assert.equal(await picture(await open(t, new URL(page.url()).hash)), await picture(page));
});

test("a position shows its pieces and attacked squares", async (t) => {
  const page = await open(t, "#start=E1&targets=F8");
  await type(page, "fen", "8/8/8/3q4/8/8/8/4N3 w - - 0 1");
  await page.selectOption("[name=attacked]", "black");
  await shows(page, "#routes", /^E1 C2 E3 G4 F6 H7 F8$/);
  for (const [name, words] of [["D5", "black queen"], ["G8", "attacked"], ["E3", "2 moves"]]) {
    await page.mouse.move(...(await pointAt(page, name)));
    await shows(page, "#readout", `${name}: ${words}`);
  }
});

test("a played route is judged, with the keyboard alone", async (t) => {
  const page = await open(t, "#targets=C2&tool=played");
  while (await page.evaluate(() => document.activeElement.id !== "board")) await page.keyboard.press("Tab");
  const press = async (keys) => {
    for (const key of keys) await page.keyboard.press({ U: "ArrowUp", D: "ArrowDown", R: "ArrowRight", ".": "Enter" }[key]);
  };
  await press("UR.");
  await shows(page, "#detail", "A1 to B2 is not a jump");
  await press(".R.");
  await shows(page, "#headline", "Optimal: 1 move");
  await type(page, "played", "b3 d4 c2");
  await shows(page, "#answer", /Legal: 3 moves\s+The best route takes 1 move/);
});

test("squares may be typed in chess notation", async (t) => {
  const page = await open(t, "#start=Ng1&targets=Ne5");
  await shows(page, "#detail", "From G1 to E5");
  await page.check("[name=tool][value=played]");
  await type(page, "played", "Nf3 Nxe5");
  await shows(page, "#headline", "Optimal: 2 moves");
  await type(page, "played", "Ngf3");
  await shows(page, "[name=played] + .error", '"Ngf3" is not a square');
});

test("a played route may capture every target, as the best one does", async (t) => {
  for (const board of ["blocked=B3", "fen=8/8/8/8/8/1p6/8/8"]) {
    const page = await open(t, `#targets=B3 D4&${board}&capture=on&tool=played&played=B3 D4&client=knight`);
    await shows(page, "#headline", "Optimal: 2 moves");
    const command = (await page.textContent("#snippet")).replace("knight", KNIGHT);
    assert.equal(execFileSync("sh", ["-c", command], { encoding: "utf8" }), "optimal in 2 moves\n");
  }
  const page = await open(t, "#targets=B3 D4&fen=8/8/8/8/8/1p6/8/8&capture=on&attacked=black");
  await shows(page, "[name=targets] + .error", "Each capture would change the attacks");
});

test("an error leaves nothing of the old answer, and a reset works at once", async (t) => {
  const page = await open(t, "#job=walk");
  await shows(page, "#means", "On average");
  await page.evaluate(() => {
    const size = document.querySelector("[name=size]");
    size.value = "5";
    size.dispatchEvent(new Event("change", { bubbles: true }));
    document.querySelector("#reset").click();
  });
  await page.waitForFunction(() => document.querySelector("[name=size]").value === "8");
  await shows(page, "#means", "101338/51901");
  await type(page, "fen", "8/8/8 w moves a1b3");
  await shows(page, "[name=fen] + .error", "not played");
  assert.deepEqual(await page.locator("#means, #curve, #snippet").allTextContents(), ["", "", ""]);
  assert.ok(await page.isDisabled("#copy"));
});

test("fixing colours loses duels", async (t) => {
  const page = await open(t, "#job=duel");
  await shows(page, "#headline", "168 duels");
  await click(page, "black", "A1");
  await click(page, "white", "C3");
  await shows(page, "#answer", /166 duels\s+Because of the fixed colours, 2 of 168/);
});

test("a walk steps, plays, pauses and jumps", async (t) => {
  const page = await open(t, "#job=walk&step=0&steps=4&speed=30");
  await page.click("#forward");
  await page.mouse.move(...(await pointAt(page, "B3")));
  await shows(page, "#readout", "B3: 1/8 = 12.5%");
  await page.click("#play");
  await shows(page, "#headline", "Step 4:");
  await page.click("#back");
  await shows(page, "#headline", "Step 3: 12.5%");
  await type(page, "step", "1e18");
  await shows(page, "#headline", /^Step 1,000,000,000,000,000,000: 10\^-124,/);

  await page.selectOption("[name=rule]", "legal-only");
  await click(page, "stops", "A1");
  await shows(page, "#means", "lasts 168 moves");
  await page.waitForSelector("#curve polyline.arrived[points]", { state: "attached" });
  await page.click("#play");
  await shows(page, "#headline", /^Step [4-9]\d:/);
  await page.click("#play");
  await shows(page, "#play", "Play");
  const step = await page.inputValue("[name=step]");
  await page.click("#forward");
  await shows(page, "#headline", `Step ${Number(step) + 1}:`);
});

test("a long stream does not grow the page's memory", async (t) => {
  const page = await open(t, "#job=walk&size=200&start=CV100&step=200&steps=100000&speed=30");
  const inspector = await page.context().newCDPSession(page);
  const memoryAt = async (step) => {
    await page.waitForFunction((step) => document.querySelector("[name=step]").value >= step, step, { timeout: 120_000 });
    await inspector.send("HeapProfiler.collectGarbage");
    const { usedSize, backingStorageSize } = await inspector.send("Runtime.getHeapUsage");
    return usedSize + backingStorageSize;
  };
  await page.click("#play");
  const early = await memoryAt(230);
  // Kept, these 150 layers would take 48 MB.
  assert.ok((await memoryAt(380)) < early + 12e6);
});

test("an error appears next to its field, and text stays text", async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  for (const [hash, name, words] of [
    ["start=Z9", "start", "Z9 is off the 8x8 board"],
    ["size=0", "size", "at least 1"],
    ["size=301", "size", "up to 300"],
    ["leaper=0,0", "leaper", "0"],
    ["job=walk&stops=B3&blocked=B3", "stops", "B3 is blocked"],
    ["job=walk&step=-1", "step", "whole number"],
    ["job=duel&white=A1&black=A1", "black", "A1"],
    [`start=${markup}`, "start", "<img"],
    [`costs=${markup}`, "costs", "<IMG"],
    [`fen=${markup}`, "fen", "<"],
  ]) {
    const page = await open(t, `#${hash}`);
    await shows(page, `[name=${name}][aria-invalid] + .error`, words);
    assert.equal(await page.locator("main img").count(), 0);
  }
});

test("a new question cancels the old one, whose answer never shows", async (t) => {
  const page = await open(t);
  const held = new Promise((resolve) => page.route("**/FindPath", resolve, { times: 1 }));
  await type(page, "targets", "B3");
  const [route, cancelled] = [await held, page.waitForEvent("requestfailed", (request) => request.url().endsWith("FindPath"))];
  await type(page, "targets", "B2");
  await shows(page, "#headline", "4 moves");
  await route.continue();
  await cancelled;
  await shows(page, "#headline", "4 moves");
});

test("a playing walk goes on after the server restarts", async (t) => {
  let own = await serve();
  t.after(() => own.kill());
  const page = await open(t, "#job=walk&step=0&steps=100000&speed=30", { url: own.url });
  await page.click("#play");
  await shows(page, "#headline", /^Step [1-9]/);
  await own.kill();
  await page.waitForSelector("#outage", { timeout: 60_000 });
  const step = Number(await page.inputValue("[name=step]"));
  own = await serve(own.port);
  await page.waitForSelector("#outage", { state: "hidden" });
  await page.waitForFunction((step) => document.querySelector("[name=step]").value > step, step);
});

test("every example is answered at a phone's width, and its three commands agree", async (t) => {
  const page = await open(t, "", { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
  const env = { ...process.env, PATH: `${dirname(resolve(KNIGHT))}:${process.env.PATH}`, no_proxy: "*" };
  for (const [title] of EXAMPLES) {
    const before = await page.textContent("#snippet");
    await page.getByRole("link", { name: title }).click();
    await page.waitForFunction((before) => document.querySelector("#snippet").textContent !== before, before);
    await page.waitForSelector('main[aria-busy="false"]');
    assert.notEqual(await page.textContent("#headline"), "No answer", title);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, title);
    const answers = [];
    for (const client of ["grpcurl", "knight", "curl"]) {
      await page.check(`[name=client][value=${client}]`);
      const command = `${await page.textContent("#snippet")}${client === "knight" ? " --json" : ""}`;
      answers.push(JSON.parse(execFileSync("sh", ["-c", command], { env, maxBuffer: 1 << 24 })));
    }
    assert.deepEqual(answers.slice(1), answers.slice(0, 2), title);
  }
});

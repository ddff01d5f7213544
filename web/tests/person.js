// Uses the page as a person does: keys one at a time, no Enter, and clicks at a point of the window.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { after } from "node:test";
import { promisify } from "node:util";
import { centreOf, layOut } from "../page/layout.js";
import { placeOf } from "../page/squares.js";
import { launch } from "./browser.js";
import { KNIGHT, serve } from "./server.js";

export const [server, browser] = await Promise.all([serve(), launch()]);
after(() => Promise.all([browser.close(), server.kill()]));

export const PHONE = { viewport: { width: 375, height: 700 }, colorScheme: "dark", hasTouch: true };
export const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };

/** Opens the page for one test, which fails if a script throws, the policy is broken, or another host is asked. */
export async function open(t, hash = "#job=path", { url = server.url, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1300, height: 900 }, ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content.Security.Policy|Trusted|Throttling/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url + hash);
  await settled(page);
  return page;
}

/** Follows a link within the page. */
export async function visit(page, hash) {
  await page.evaluate((hash) => new Promise((resolve) => {
    addEventListener("popstate", resolve, { once: true });
    location.href = hash;
  }).then(() => {}), hash);
  await settled(page);
}

/** Holds back the next call of a method. The result waits for that call. */
export async function hold(page, method) {
  let arrive;
  const held = new Promise((resolve) => (arrive = resolve));
  await page.route(`**/${method}`, arrive, { times: 1 });
  return () => held;
}

/** Waits until nothing is busy or playing. */
export function settled(page) {
  return page.waitForFunction(
    () => document.querySelector("main").ariaBusy && !document.querySelector('[aria-busy="true"]') && document.querySelector("#play").textContent === "Play",
  );
}

export async function shows(page, selector, text) {
  const element = page.locator(selector);
  await element.filter({ hasText: text }).waitFor({ state: "attached" }).catch(async () => assert.fail(`${selector} is "${await element.allTextContents()}", not ${text}`));
}

/** Where a control is in the window. Unlike Playwright's own click, a later click there does not follow it. */
export async function middle(page, selector) {
  return page.locator(selector).evaluate((element) => {
    element.scrollIntoView({ block: "nearest", inline: "nearest" });
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  });
}

/** Clicks with no time between the press and the release. */
export async function tap(page, selector) {
  await page.mouse.click(...(await middle(page, selector)));
}

export const choose = (page, name, value) => tap(page, `[name=${name}][value=${value}]`);

export async function type(page, name, text) {
  await tap(page, `[name=${name}]`);
  await page.keyboard.press("ControlOrMeta+A");
  await (text ? page.keyboard.type(text) : page.keyboard.press("Backspace"));
}

/** Where a square of the board is in the window. */
export async function pointAt(page, name, side = 8) {
  const shape = { rows: side, columns: side };
  const box = await page.locator("#board").evaluate((canvas) => {
    canvas.scrollIntoView({ block: "nearest" });
    return { ...canvas.getBoundingClientRect().toJSON(), width: canvas.clientWidth };
  });
  const [x, y] = centreOf(layOut(box.width, shape), placeOf(shape, name));
  return [box.x + x, box.y + y];
}

export async function click(page, ...names) {
  for (const name of names) await page.mouse.click(...(await pointAt(page, name)));
}

/** With the mouse, in one jump. `to` is a square or a point. */
export async function drag(page, from, to) {
  await page.mouse.move(...(await pointAt(page, from)));
  await page.mouse.down();
  await page.mouse.move(...(Array.isArray(to) ? to : await pointAt(page, to)));
  await page.mouse.up();
}

/** With a finger. */
export async function swipe(page, from, to) {
  const [[x, y], [endX, endY]] = [await pointAt(page, from), await pointAt(page, to)];
  const inspector = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => inspector.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", { x, y });
  for (const part of [0.3, 0.6, 1]) await touch("touchMove", { x: x + part * (endX - x), y: y + part * (endY - y) });
  await touch("touchEnd");
  await inspector.detach();
}

export const value = (page, name) => page.inputValue(`[name=${name}]`);

/** The text that a button copies. */
export async function copied(page, button) {
  await tap(page, button);
  await shows(page, button, "Copied");
  return page.evaluate(() => navigator.clipboard.readText());
}

export async function reads(page, name, words) {
  await page.mouse.move(...(await pointAt(page, name)));
  await shows(page, "#readout", `${name}: ${words}`);
}

export async function tabTo(page, selector, key = "Tab") {
  for (let presses = 0; !(await page.evaluate((selector) => document.activeElement.matches(selector), selector)); presses++) {
    assert.ok(presses < 60, `${key} does not reach ${selector}`);
    await page.keyboard.press(key);
  }
}

/** U, D, L and R are the arrow keys, and a dot is Enter. */
export async function press(page, keys) {
  for (const key of keys) await page.keyboard.press({ U: "ArrowUp", D: "ArrowDown", L: "ArrowLeft", R: "ArrowRight", ".": "Enter" }[key]);
}

/** The board at rest, without its cursor. */
export function picture(page) {
  return page.locator("#board").evaluate(async (canvas) => {
    canvas.dispatchEvent(new PointerEvent("pointerleave"));
    for (let last; last !== (last = canvas.toDataURL()); ) await new Promise(requestAnimationFrame);
    return canvas.toDataURL();
  });
}

/** Where the board and each visible control are, counted from the top of the page. */
export function layout(page) {
  return page.evaluate(() => {
    scrollTo(0, 0);
    const controls = [...document.querySelectorAll("main :is(canvas, input, select, button):not(#routes *, #game button, #retry)")];
    return controls.filter((control) => control.checkVisibility()).map((control) => {
      const { x, y, width, height } = control.getBoundingClientRect();
      return `${control.name || control.id} ${[x, y, width, height].map(Math.round)}`;
    });
  });
}

/** The texts that do not fit their boxes. */
export function cutOff(page) {
  return page.locator("#answer > div, #legend, #means, .hint, #tally, .controls button").evaluateAll((boxes) =>
    boxes.filter((box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth).map((box) => box.textContent.trim()));
}

/** Gives the command on show to a shell, as if it were pasted. With `json`, the result is the API's responses. */
export async function runCommand(page, { json = false } = {}) {
  const command = await page.textContent("#snippet");
  const running = promisify(execFile)("sh", [], { env: { ...process.env, KNIGHT, no_proxy: "*" }, maxBuffer: 1 << 26 });
  running.child.stdin.end(`knight() { "$KNIGHT" "$@" ${json ? "--json" : ""}; }; ${command}\n`);
  const { stdout } = await running;
  return json ? stdout.split(/(?<=^}|^{.*})\n(?={)/m).map((response) => JSON.parse(response)) : stdout;
}

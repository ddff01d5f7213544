// Uses the page as a person does: keys one at a time, no Enter, and clicks at a point of the window.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { after } from "node:test";
import { promisify } from "node:util";
import { layOut } from "../page/picture.js";
import { placeOf } from "../page/squares.js";
import { launch } from "./browser.js";
import { KNIGHT, serve } from "./server.js";

export const [server, browser] = await Promise.all([serve(), launch()]);
after(() => Promise.all([browser.close(), server.kill()]));

export const PHONE = { viewport: { width: 375, height: 700 }, colorScheme: "dark", hasTouch: true };

/** Opens the page for one test, which fails if a script throws, the policy is broken, or another host is asked. */
export async function open(t, hash = "", { url = server.url, ...options } = {}) {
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

/** Waits until nothing is busy or playing. */
export function settled(page) {
  return page.waitForFunction(
    () => document.querySelector("main").ariaBusy && !document.querySelector('[aria-busy="true"]') && document.querySelector("#play").textContent === "Play",
  );
}

export async function shows(page, selector, text) {
  const element = page.locator(selector);
  await element.filter({ hasText: text }).waitFor().catch(async () => assert.fail(`${selector} is "${await element.allTextContents()}", not ${text}`));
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

/** Where a square of the 8x8 board is in the window. */
export async function pointAt(page, name) {
  const shape = { rows: 8, columns: 8 };
  await middle(page, "#board");
  const box = await page.locator("#board").boundingBox();
  const [{ left, top, side }, place] = [layOut(box.width, shape), placeOf(shape, name)];
  return [box.x + left + ((place % 8) + 0.5) * side, box.y + top + (7.5 - Math.floor(place / 8)) * side];
}

export async function click(page, ...names) {
  for (const name of names) await page.mouse.click(...(await pointAt(page, name)));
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

/** The board without its cursor. */
export function picture(page) {
  return page.locator("#board").evaluate((canvas) => {
    canvas.dispatchEvent(new PointerEvent("pointerleave", { pointerType: "mouse" }));
    return canvas.toDataURL();
  });
}

/** Where the board and each visible control are, counted from the top of the page. */
export function layout(page) {
  return page.evaluate(() => {
    scrollTo(0, 0);
    const controls = [...document.querySelectorAll("main :is(canvas, input, select, button):not(#routes *, #retry)")];
    return controls.filter((control) => control.checkVisibility()).map((control) => {
      const { x, y, width, height } = control.getBoundingClientRect();
      return `${control.name || control.id} ${[x, y, width, height].map(Math.round)}`;
    });
  });
}

/** Runs the command on show. With `json`, it gives the API's response. */
export async function runCommand(page, { json = false } = {}) {
  const command = await page.textContent("#snippet");
  const script = `knight() { "$KNIGHT" "$@" ${json ? "--json" : ""}; }; ${command}`;
  const { stdout } = await promisify(execFile)("sh", ["-c", script], { env: { ...process.env, KNIGHT, no_proxy: "*" }, maxBuffer: 1 << 24 });
  return json ? JSON.parse(stdout) : stdout;
}

// Headless browsers: $CHROMIUM and $FIREFOX, or those on the PATH.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import WebSocket from "ws";

const onPath = (...names) => execFileSync("sh", ["-c", names.map((name) => `command -v ${name}`).join(" || ")], { encoding: "utf8" }).trim();

export function launch() {
  const executablePath = process.env.CHROMIUM ?? onPath("chromium");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"] });
}

/**
 * Starts Firefox for one test, and gives a function that sends it a command of WebDriver BiDi. Playwright
 * needs commands that the extended support release lacks. Offline, Firefox can reach only loopback.
 */
export async function launchFirefox(t) {
  const profile = await mkdtemp(join(tmpdir(), "knight-firefox-"));
  await writeFile(join(profile, "user.js"), 'user_pref("network.dns.disabled", true);\n');
  const flags = ["--headless", "--offline", "--no-remote", "--profile", profile, "--remote-debugging-port=0"];
  const child = spawn(process.env.FIREFOX ?? onPath("firefox-esr", "firefox"), flags, { stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  t.after(async () => {
    child.kill();
    await exited;
    await rm(profile, { recursive: true, maxRetries: 5 });
  });
  const unlessExited = (begin) => Promise.race([new Promise(begin), exited.then(() => Promise.reject(new Error("Firefox has ended")))]);
  const url = await unlessExited((resolve) => createInterface(child.stderr).on("line", (line) => /BiDi listening on/.test(line) && resolve(line.split(" ").at(-1))));

  const [socket, replies] = [new WebSocket(`${url}/session`), []];
  socket.on("message", (text) => {
    const reply = JSON.parse(text);
    replies[reply.id]?.(reply);
  });
  await once(socket, "open");
  async function send(method, params) {
    const reply = await unlessExited((resolve) => socket.send(JSON.stringify({ id: replies.push(resolve) - 1, method, params })));
    if (reply.error) throw new Error(`${method}: ${reply.message}`);
    return reply.result;
  }
  await send("session.new", { capabilities: {} });
  return send;
}

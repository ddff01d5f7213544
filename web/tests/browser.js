// Headless browsers: $CHROMIUM and $FIREFOX, or those on the PATH.

import { execFileSync } from "node:child_process";
import { chromium, firefox } from "playwright-core";

const onPath = (...names) => execFileSync("sh", ["-c", names.map((name) => `command -v ${name}`).join(" || ")], { encoding: "utf8" }).trim();

export function launch() {
  const executablePath = process.env.CHROMIUM ?? onPath("chromium");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"] });
}

/** An unmodified Firefox, driven by WebDriver BiDi. It is kept offline, where it can reach only loopback. */
export function launchFirefox() {
  const executablePath = process.env.FIREFOX ?? onPath("firefox-esr", "firefox");
  return firefox.launch({ channel: "moz-firefox", executablePath, args: ["--offline"], firefoxUserPrefs: { "network.dns.disabled": true } });
}

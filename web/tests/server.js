// Runs the binary that $KNIGHT names, on loopback.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

export const KNIGHT = process.env.KNIGHT ?? "../target/debug/knight";

export async function serve(port = 0, ...flags) {
  const child = spawn(KNIGHT, ["serve", "--listen", `127.0.0.1:${port}`, ...flags], { stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  const url = await new Promise((resolve, reject) => {
    createInterface(child.stderr).on("line", (line) => {
      const [, url] = /the page is at (http:\/\/[\d.:]+\/)/.exec(line) ?? [];
      if (url) resolve(url);
    });
    exited.then(() => reject(new Error("the server did not start")), reject);
  });
  return { url, port: new URL(url).port, signal: (name) => child.kill(name), kill: () => child.kill("SIGKILL") && exited };
}

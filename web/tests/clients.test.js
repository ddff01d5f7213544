// The JSON and Connect side of the server, as curl, `buf curl` and Connect's own client see it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { after, test } from "node:test";
import { Code, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import { KnightService } from "../generated/knight/v1/knight_pb.js";
import { serve } from "./server.js";

const server = await serve();
after(server.kill);

const route = { start: { name: "D4" }, target: { name: "G7" } };
const offBoard = { ...route, target: { name: "Z9" } };
const walk = { board: { size: 3 }, start: { name: "A1" }, steps: 3 };
const SURVIVALS = [1, 0.25, 0.0625, 0.015625];
const names = ({ path }) => path.map(({ name }) => name).join(" ");

const TOOLS = {
  curl: ["curl", "-sSN", "--fail-with-body", "--noproxy", "*", "-H", "Content-Type: application/json"],
  "curl over HTTP/2": ["curl", "-sSN", "--fail-with-body", "--noproxy", "*", "--http2-prior-knowledge", "-H", "Content-Type: application/json"],
  "buf curl": ["buf", "curl", "--schema", "../proto"],
  "buf curl with reflection": ["buf", "curl", "--http2-prior-knowledge"],
};

for (const [name, [tool, ...flags]] of Object.entries(TOOLS)) {
  test(`${name} gets an answer, an error with its details, and a stream`, () => {
    const run = (method, request) =>
      spawnSync(tool, [...flags, "-d", JSON.stringify(request), `${server.url}knight.v1.KnightService/${method}`], { encoding: "utf8" });
    assert.equal(names(JSON.parse(run("FindPath", route).stdout)), "D4 F5 G7");

    const refused = run("FindPath", offBoard);
    const { code, details } = JSON.parse(refused.stdout || refused.stderr);
    assert.notEqual(refused.status, 0);
    assert.equal(code, "invalid_argument");
    assert.deepEqual(details.map(({ type }) => type).sort(), ["google.rpc.BadRequest", "google.rpc.ErrorInfo"]);

    const layers = run("StreamLayers", walk).stdout.split(/(?<=^}|^{.*})\n(?={)/m);
    assert.deepEqual(layers.map((layer) => JSON.parse(layer).survival), SURVIVALS);
  });
}

for (const httpVersion of ["1.1", "2"]) {
  for (const useBinaryFormat of [false, true]) {
    test(`Connect's client works over HTTP/${httpVersion} in ${useBinaryFormat ? "binary" : "JSON"}`, async () => {
      const transport = createConnectTransport({ baseUrl: server.url, httpVersion, useBinaryFormat, idleConnectionTimeoutMs: 100 });
      const client = createClient(KnightService, transport);
      const survivals = async (request) => {
        const found = [];
        for await (const { survival } of client.streamLayers(request)) found.push(survival);
        return found;
      };
      assert.equal(names(await client.findPath(route, { timeoutMs: 60_000 })), "D4 F5 G7");
      assert.deepEqual(await survivals(walk), SURVIVALS);
      for (const call of [() => client.findPath(offBoard), () => survivals({ ...walk, start: { name: "Z9" } })]) {
        await assert.rejects(call, ({ code, details }) => {
          const violation = details.find(({ type }) => type === "google.rpc.BadRequest");
          return code === Code.InvalidArgument && Buffer.from(violation.value).includes("Z9 is off");
        });
      }
    });
  }
}

// Calls a running `knight serve`: npm start -- 127.0.0.1:50051

import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { credentials, loadPackageDefinition, status, type ServiceError } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

import type { ProtoGrpcType } from "./generated/knight.js";
import type { StreamLayersResponse__Output } from "./generated/knight/v1/StreamLayersResponse.js";

// A JavaScript number holds 53 bits, so 64-bit fields are read as strings.
// Fields are named in camelCase: a request with `count_paths` is taken, and the field ignored.
// These options must match those of `npm run generate`.
const proto = fileURLToPath(new URL("../../../proto/knight/v1/knight.proto", import.meta.url));
const definition = loadSync(proto, { longs: String, defaults: true });
const { KnightService } = (loadPackageDefinition(definition) as unknown as ProtoGrpcType).knight.v1;

const client = new KnightService(process.argv[2] ?? "127.0.0.1:50051", credentials.createInsecure());
const findPath = promisify(client.findPath.bind(client));
const buildDuelBoard = promisify(client.buildDuelBoard.bind(client));

function isBadRequest(error: unknown): error is ServiceError {
  return error instanceof Error && "code" in error && error.code === status.INVALID_ARGUMENT;
}

const route = await findPath({ start: { name: "D4" }, target: { name: "G7" } });
console.log(`path: ${route?.path.map((square) => square.name).join(" ")} (${route?.moves} moves)`);

const duel = await buildDuelBoard({ board: { size: 3 } });
console.log(`duel: ${duel?.grid.join("/")} (${duel?.duels} duels)`);

const layers: AsyncIterable<StreamLayersResponse__Output> = client.streamLayers({
  board: { size: 3 },
  start: { name: "A1" },
  steps: 3,
});
for await (const layer of layers) {
  console.log(`step ${layer.step}: survival ${layer.survival}`);
}

try {
  await findPath({ start: { name: "D4" }, target: { name: "Z9" } });
} catch (error) {
  if (!isBadRequest(error)) throw error;
  console.log(`bad request: ${error.details}`);
}

const huge = await buildDuelBoard({ board: { size: 999_999_999 }, window: { rows: 1, columns: 1 } });
console.log(`past 2^53: ${BigInt(huge?.duels ?? 0)} duels`);

client.close();

// The one-click examples. Each is a link to a state.

/** @import { State } from "./state.js" */

const SWAMP = ["C", "D", "E", "F"].flatMap((file) => [3, 4, 5, 6].map((rank) => `${file}${rank}:9`));

/** @type {[string, Partial<State>][]} */
export const EXAMPLES = [
  ["Avoid the queen", { fen: "8/8/8/3q4/8/8/8/4N3", attacked: "black", start: "E1", targets: "F8" }],
  ["Four corners", { start: "D4", targets: "A1 H1 A8 H8", tool: "targets" }],
  ["Costly squares", { costs: SWAMP.join(" "), tool: "costs" }],
  ["Take them all", { fen: "8/8/8/4b3/1r4p1/n7/8/1N6", attacked: "black", capture: "black", start: "B1", targets: "A3 B4 E5 G4", tool: "piece" }],
  ["Closed tour", { goal: "closed", targets: "", tool: "blocked" }],
  ["Fixed colours", { job: "duel", size: "6", black: "C3", white: "D4" }],
  ["Fall off", { job: "walk", size: "3", step: "2", steps: "8" }],
  ["Return time", { job: "walk", rule: "legal-only", stops: "A1", step: "4", steps: "500" }],
  ["Every start", { job: "walk", view: "survival", step: "5" }],
  ["200×200", { job: "walk", size: "200", start: "BH70", step: "60", steps: "5000", speed: "30" }],
];

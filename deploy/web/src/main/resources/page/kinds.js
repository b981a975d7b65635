// What kind of code a frame is in, and the colour that stands for it.

/** @import { Site } from "#api" */

const OWN_COLOUR = [
  "interpreted",
  "baseline",
  "optimized",
  "regexp",
  "wasm",
  "builtin",
  "native",
  "kernel",
  "program",
  "runtime",
  "library",
];
/** @type {Record<string, string>} */
const KINDS_OF_GROUPS = {
  "own code": "program",
  service: "program",
  executable: "native",
  module: "native",
  runtime: "runtime",
  kernel: "kernel",
  unknown: "unknown",
};
const LEAVING_CODE = ["deoptimization", "uncommon trap", "exception"];
const GLUE = ["native wrapper", "stub", "adapter", "buffer", "safepoint"];

/** Other profilers' files state no kind of code, but a frame that they name is the program's or its runtime's. @param {Site} frame */
export function kindOf(frame) {
  if (frame.group) return KINDS_OF_GROUPS[frame.group.type] ?? "library";
  const isNamed = Boolean(frame.function) || frame.file !== null || frame.function_file !== null;
  // V8's own profiler has this name for all time that it cannot place.
  if (frame.kind !== "unknown" || !isNamed || frame.function === "(program)") return frame.kind;
  return frame.runtime ? "runtime" : "program";
}

/** A CSS colour. Rare kinds share one, since nobody tells seventeen apart. @param {string} kind */
export function kindColour(kind) {
  if (OWN_COLOUR.includes(kind)) return `var(--${kind})`;
  if (LEAVING_CODE.includes(kind)) return "var(--deoptimization)";
  return GLUE.includes(kind) ? "var(--stub)" : "var(--unknown)";
}

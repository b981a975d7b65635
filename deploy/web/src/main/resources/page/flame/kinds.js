// What a frame's colour stands for.
import { kindColour } from "../site-parts.js";

/** @import { Site } from "#api" */

/** Other profilers' files state no kind of code, but a frame that they name is the program's or its runtime's. @param {Site} frame */
export function kindOf(frame) {
  const isNamed = Boolean(frame.function) || frame.file !== null || frame.function_file !== null;
  // V8's own profiler has this name for all time that it cannot place.
  if (frame.kind !== "unknown" || !isNamed || frame.function === "(program)") return frame.kind;
  return frame.runtime ? "runtime" : "program";
}

/** @param {string} kind */
export function colourOf(kind) {
  return kind === "program" || kind === "runtime" ? `var(--${kind})` : kindColour(kind);
}

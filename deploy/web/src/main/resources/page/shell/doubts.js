// The shares of samples that deserve doubt, each with its reason and its cure. docs/output.md defines them.
import { formatShare, shareOf } from "../format.js";
import { splitPath } from "../site.js";

/** @import { Summary } from "#api" */
/** @typedef {{ name: string, share: number | null, brief: string | null, reasons: string[] }} Doubt */

const MAX_NAMED_MODULES = 5;

const UNRESOLVED_REASONS = new Map([
  [
    "no symbols",
    "Native or kernel code that no symbol covers. Run `hotline symbols publish FILE` on the build's debug file, and old samples get their lines too.",
  ],
  [
    "no code at address",
    "Nothing is known to have been there at that time. Usually a jitdump is missing: start the program with `hotline record`.",
  ],
  [
    "code lost",
    "A code record that the samples need is missing, was rejected, or is too old. The resolver's log says which.",
  ],
]);

/** @param {Summary} summary @returns {Doubt[]} */
export function doubtsIn(summary) {
  /** @param {string} name @param {number} samples @param {string} reason */
  const doubt = (name, samples, reason, whole = summary.samples) => ({
    name,
    share: shareOf(samples, whole),
    brief: null,
    reasons: [reason],
  });
  return [
    unresolved(summary),
    doubt(
      "no line",
      summary.without_line,
      "The function is known and the line is not, as in V8's interpreted and baseline code. Native code needs `-g`.",
    ),
    doubt(
      "inferred",
      summary.inferred,
      "The function, file or line was worked out, and not stated by the runtime. Such rows are marked.",
    ),
    doubt(
      "uncertain",
      summary.uncertain,
      "The name is from a perf map, which has no times, so other code may have been at the address. A jitdump has them.",
    ),
    doubt(
      "unconfirmed",
      summary.unconfirmed,
      "Code from before the sample may be missing, as after the end of a jitdump that is cut short.",
    ),
    doubt(
      "shed",
      summary.shed,
      "A live producer had no memory for them, and they are in no row. Check that it reaches Kafka, or raise its `--memory-budget`.",
      summary.samples + summary.shed,
    ),
    doubt(
      "broken stacks",
      summary.broken,
      "Outer frames are missing, so totals are too low. Build with `-fno-omit-frame-pointer`, or run a JVM with `-XX:+PreserveFramePointer`.",
    ),
    doubt(
      "down-sampled",
      summary.down_sampled,
      "Their stacks are estimates, and so are the flame graph, the callers and the totals of functions and files. Self and charged stay exact. Raise the resolver's `--stack-budget`.",
    ),
  ];
}

/** @param {Summary} summary @returns {Doubt} */
function unresolved(summary) {
  /** @param {number} samples */
  const percent = (samples) => formatShare(shareOf(samples, summary.samples));
  const byReason = Object.entries(summary.unresolved)
    .filter(([, samples]) => samples > 0)
    .sort((a, b) => b[1] - a[1]);
  const reasons = byReason.map(
    ([reason, samples]) => `${percent(samples)} ${reason}. ${UNRESOLVED_REASONS.get(reason) ?? ""}`,
  );
  const modules = Object.entries(summary.without_symbols_by_module)
    .slice(0, MAX_NAMED_MODULES)
    .map(([module, samples]) => `${splitPath(module).name} ${percent(samples)}`);
  if (modules.length > 0) reasons.push(`Without symbols: ${modules.join(", ")}.`);
  return {
    name: "unresolved",
    share: shareOf(
      byReason.reduce((sum, [, samples]) => sum + samples, 0),
      summary.samples,
    ),
    brief: byReason.map(([reason]) => reason).join(", ") || null,
    reasons: reasons.length > 0 ? reasons : ["Samples whose code has no name."],
  };
}

// The shares of the weight that deserve doubt, each with its reason and its cure. docs/output.md defines them.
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
  /** @param {string} name @param {number} weight @param {string} reason */ const doubt = (
    name,
    weight,
    reason,
    whole = summary.weight,
  ) => ({
    name,
    share: shareOf(weight, whole),
    brief: null,
    reasons: [reason.trim()],
  });
  return [
    unresolved(summary),
    doubt(
      "no line",
      summary.weights.without_line,
      `The function is known and the line is not. ${summary.advice.without_line}`,
    ),
    doubt(
      "inferred",
      summary.weights.inferred,
      "The function, file or line was worked out, and not stated by the runtime. Such rows are marked.",
    ),
    doubt(
      "uncertain",
      summary.weights.uncertain,
      "The name is from a perf map, which has no times, so other code may have been at the address. A jitdump has them.",
    ),
    doubt(
      "unconfirmed",
      summary.weights.unconfirmed,
      "Code from before the sample may be missing, as after the end of a jitdump that is cut short.",
    ),
    doubt(
      "shed",
      summary.weights.shed,
      "A live producer had no memory for them, and they are in no row. Check that it reaches Kafka, or raise its `--memory-budget`.",
      summary.weight + summary.weights.shed,
    ),
    doubt(
      "broken stacks",
      summary.weights.broken,
      `Outer frames are missing, so totals are too low. ${summary.advice.broken}`,
    ),
    doubt(
      "down-sampled",
      summary.weights.down_sampled,
      "Their stacks are estimates, and so are the flame graph, the callers and the totals of functions and files. Self and charged stay exact. Raise the resolver's `--stack-budget`.",
    ),
  ];
}

/** @param {Summary} summary @returns {Doubt} */
function unresolved(summary) {
  /** @param {number} weight */
  const percent = (weight) => formatShare(shareOf(weight, summary.weight));
  const byReason = Object.entries(summary.weights.unresolved)
    .filter(([, weight]) => weight > 0)
    .sort((a, b) => b[1] - a[1]);
  const reasons = byReason.map(
    ([reason, weight]) => `${percent(weight)} ${reason}. ${UNRESOLVED_REASONS.get(reason) ?? ""}`,
  );
  const modules = Object.entries(summary.weights.without_symbols_by_module)
    .slice(0, MAX_NAMED_MODULES)
    .map(([module, weight]) => `${splitPath(module).name} ${percent(weight)}`);
  if (modules.length > 0) reasons.push(`Without symbols: ${modules.join(", ")}.`);
  return {
    name: "unresolved",
    share: shareOf(
      byReason.reduce((sum, [, weight]) => sum + weight, 0),
      summary.weight,
    ),
    brief: byReason.map(([reason]) => reason).join(", ") || null,
    reasons: reasons.length > 0 ? reasons : ["Code that has no name."],
  };
}

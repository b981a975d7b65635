// A JVM's own account of a line, in words.
import { formatShare, plural } from "../format.js";

/** @import { Instruction, SourceLine } from "#api" */
/** @typedef {{ tag: string, text: string, isWarning: boolean }} Note */

/** @param {SourceLine} line @returns {Note[]} */
export function notesOf(line) {
  return [
    ...line.deoptimizations.map(({ reason, count }) => ({
      tag: "deoptimized",
      text: `${plural(count, "time")}: ${reason ?? "reason unknown"}`,
      isWarning: true,
    })),
    ...line.methods.flatMap(({ function: name, deoptimizations }) =>
      deoptimizations
        ? [
            {
              tag: "method",
              text: `${name}: ${plural(deoptimizations, "deoptimization")} since the JVM's start`,
              isWarning: true,
            },
          ]
        : [],
    ),
    ...line.instructions.flatMap((instruction) => {
      const text = describe(instruction);
      return text ? [{ tag: instruction.type, text, isWarning: false }] : [];
    }),
  ];
}

/** Null for a bare count, as of a static call, which would only push the code apart. @param {Instruction} instruction */
function describe({ executions, outcomes, exception_seen }) {
  if (outcomes.length === 0 && !exception_seen) return null;
  const shares = outcomes.map(
    ({ name, line, probability }) => `${formatShare(probability)} ${name}${line === null ? "" : ` → line ${line}`}`,
  );
  return [shares.join(", "), executions !== null && plural(executions, "time"), exception_seen && "exception seen"]
    .filter(Boolean)
    .join(" · ");
}

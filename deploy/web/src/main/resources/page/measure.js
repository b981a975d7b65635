// The shares and amounts of every view, which all go by weight.
import { formatCount, formatShare, formatWeight, hasScale, shareOf } from "./format.js";

/** @import { Counts, Selection, Summary } from "#api" */
/** @typedef {(typeof COUNTS)[number]} CountName */
/** @typedef {ReturnType<typeof measureOf>} Measure */

/** The first is the default. */
export const COUNTS = /** @type {const} */ (["charged", "self", "total"]);

/** The order in which every view shows them: each takes in more of the stack than the last. */
export const COUNT_COLUMNS = /** @type {const} */ (["self", "charged", "total"]);

const DEOPT_EVENT = "deoptimization";

export const COUNT_MEANINGS = {
  self: "What was measured with its innermost frame here",
  charged: "What was measured here, or in the builtins, runtime and kernel code called from here",
  total: "What was measured with this anywhere in its stack",
};

/** @param {{ selection: Selection, summary: Summary }} answer */
export function measureOf({ selection, summary }) {
  const unit = selection.event?.unit ?? "";
  return {
    /** @param {Counts} counts @param {CountName} name */
    of: (counts, name) => counts[`${name}_weight`],
    /** @param {number} weight */
    percent: (weight) => formatShare(shareOf(weight, summary.weight)),
    /** @param {number} weight */
    brief: (weight) => (hasScale(unit) && weight !== 0 ? formatWeight(weight, unit) : formatCount(weight)),
    /** @param {number} weight */
    spelled: (weight) => formatWeight(weight, unit),
  };
}

/** Whether its weights are heights at a moment, which are never added over time. @param {Selection["event"]} event */
export function comesInSnapshots(event) {
  return event?.measure === "level" || event?.measure === "since start";
}

/** Whether its counts may be called samples. Objects in a heap, goroutines and counts that a reader made up are none. @param {Selection["event"]} event */
export function countsSamples(event) {
  return event === null || (event.counted && !comesInSnapshots(event) && event.name !== DEOPT_EVENT);
}

/** @param {string} word */
export function capitalized(word) {
  return word[0].toUpperCase() + word.slice(1);
}

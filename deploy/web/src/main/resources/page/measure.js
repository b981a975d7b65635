// Whether samples or weights make an answer's shares, decided once for every view.
import { formatCount, formatShare, formatWeight, plural, shareOf } from "./format.js";

/** @import { Counts, Selection, Summary } from "#api" */
/** @typedef {(typeof COUNTS)[number]} CountName */
/** @typedef {ReturnType<typeof measureOf>} Measure */

/** The first is the default. */
export const COUNTS = /** @type {const} */ (["charged", "self", "total"]);

/** The order in which every view shows them: each takes in more of the stack than the last. */
export const COUNT_COLUMNS = /** @type {const} */ (["self", "charged", "total"]);

export const COUNT_MEANINGS = {
  self: "Samples whose innermost frame is here",
  charged: "Samples here, or in the builtins, runtime and kernel code called from here",
  total: "Samples with this anywhere in their stack",
};

/** @param {{ selection: Selection, summary: Summary }} answer */
export function measureOf({ selection, summary }) {
  const unit = selection.event?.by_weight ? selection.event.unit : null;
  const whole = unit === null ? summary.samples : summary.weight;
  return {
    /** @param {Counts} counts @param {CountName} name */
    of: (counts, name) => (unit === null ? counts[name] : counts[`${name}_weight`]),
    /** @param {{ samples: number, weight: number }} call */
    ofCall: (call) => (unit === null ? call.samples : call.weight),
    /** @param {number} amount */
    percent: (amount) => formatShare(shareOf(amount, whole)),
    /** @param {number} amount */
    brief: (amount) => (unit === null ? formatCount(amount) : formatWeight(amount, unit)),
    /** @param {number} amount */
    spelled: (amount) => (unit === null ? plural(amount, "sample") : formatWeight(amount, unit)),
  };
}

/** @param {string} word */
export function capitalized(word) {
  return word[0].toUpperCase() + word.slice(1);
}

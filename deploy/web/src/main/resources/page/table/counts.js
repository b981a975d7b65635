// The three counts, as the views offer and show them.
import { segments } from "../controls.js";
import { h } from "../dom.js";
import { capitalized, COUNT_COLUMNS, COUNT_MEANINGS } from "../measure.js";

/** @import { Counts } from "#api" */
/** @import { CountName, Measure } from "../measure.js" */

/** @param {string} label @param {CountName} count @param {(count: CountName) => void} choose */
export function countPicker(label, count, choose) {
  const choices = COUNT_COLUMNS.map((value) => ({
    text: capitalized(value),
    title: COUNT_MEANINGS[value],
    value,
    chosen: value === count,
  }));
  return segments(label, choices, choose);
}

/** The three counts, at the head of a side panel. @param {Measure} measure @param {Counts} counts */
export function countTiles(measure, counts) {
  const tiles = COUNT_COLUMNS.map((name) => {
    const amount = measure.of(counts, name);
    return h(
      "div",
      { title: COUNT_MEANINGS[name] },
      h("span", {}, capitalized(name)),
      h("b", {}, measure.percent(amount)),
      h("span", {}, measure.brief(amount)),
    );
  });
  return h("div", { class: "tiles" }, tiles);
}

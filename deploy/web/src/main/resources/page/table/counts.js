// The three counts, as the views offer and show them.
import { segments } from "../controls.js";
import { h } from "../dom.js";
import { shareOf } from "../format.js";
import { capitalized, COUNT_COLUMNS, COUNT_MEANINGS } from "../measure.js";

/** @import { Counts } from "#api" */
/** @import { Child } from "../dom.js" */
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

/** The parts of one count, in a side panel. @param {string} title @param {string} count @param {Measure} measure @param {number} whole @param {{ amount: number, label: Child[] }[]} parts */
export function breakdown(title, count, measure, whole, parts) {
  const items = parts.map(({ amount, label }) =>
    h(
      "li",
      {},
      h(
        "span",
        { class: "number meter", "--fill": shareOf(amount, whole), title: measure.spelled(amount) },
        measure.percent(amount),
      ),
      h("span", { class: "clip" }, label),
    ),
  );
  return (
    items.length > 0 &&
    h(
      "section",
      { "aria-label": title },
      h("h3", {}, title, h("small", {}, count)),
      h("ul", { class: "neighbours" }, items),
    )
  );
}

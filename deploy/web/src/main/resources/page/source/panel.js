// The selected line in detail, and the map of a file's heat.
import { h } from "../dom.js";
import { splitPath } from "../site.js";
import { breakdown, countTiles } from "../table/counts.js";
import { tierList } from "../table/tiers.js";
import { excerpt } from "./row-parts.js";
import { countsOf } from "./rows.js";

/** @import { Source, SourceLine } from "#api" */
/** @import { Child } from "../dom.js" */
/** @import { Heat } from "./heat.js" */
/** @import { Row } from "./rows.js" */

const MAX_COLUMNS = 8;
const MAX_MAP_MARKS = 300;
const EXCERPT_BEFORE_UNITS = 8;

/** @param {Source} source @param {Row} row @param {Heat} heat @returns {Child[]} */
export function describeRow(source, row, heat) {
  const place = [splitPath(source.file).name, row.number, row.type === "excerpt" ? row.column.column : null];
  const title = h(
    "h2",
    {},
    h("span", { class: "function", title: source.file }, place.filter((part) => part !== null).join(":")),
  );
  const counts = countsOf(row);
  if (counts === null) return [title, h("p", { class: "muted" }, "Nothing was counted on this line.")];
  const line = row.type === "line" ? row.counts : null;
  return [
    title,
    countTiles(heat.measure, counts),
    line && columnList(line, row.type === "line" ? row.text : null, heat),
    line && tierList(line, heat),
  ];
}

/** @param {SourceLine} line @param {string | null} text @param {Heat} heat */
function columnList(line, text, heat) {
  const count = heat.amountOf(line) > 0 ? heat.count : "total";
  const parts = line.columns
    .map((column) => ({ column, amount: heat.measure.of(column, count) }))
    .filter(({ amount }) => amount > 0)
    .sort((a, b) => b.amount - a.amount)
    .slice(0, MAX_COLUMNS)
    .map(({ column, amount }) => ({
      amount,
      label: [
        h("span", { class: "column-number" }, `:${column.column}`),
        text !== null && h("span", { class: "snippet" }, excerpt(text, column, heat, EXCERPT_BEFORE_UNITS)),
      ],
    }));
  return breakdown("Columns", count, heat.measure, heat.measure.of(line, count), parts);
}

/** Marks beside the scroll bar, the hottest on top. @param {Row[]} rows @param {Heat} heat @param {(index: number) => void} choose */
export function heatMap(rows, heat, choose) {
  const indexes = heat.hottestFirst.slice(0, MAX_MAP_MARKS).filter((index) => heat.amountOf(countsOf(rows[index])) > 0);
  const hottest = indexes.length === 0 ? 1 : heat.amountOf(countsOf(rows[indexes[0]]));
  return indexes.reverse().map((index) => {
    const amount = heat.amountOf(countsOf(rows[index]));
    const title = `Line ${rows[index].number}: ${heat.measure.percent(amount)}`;
    return h("i", {
      "--top": (index + 0.5) / rows.length,
      "--heat": Math.sqrt(amount / hottest),
      title,
      onclick: () => choose(index),
    });
  });
}

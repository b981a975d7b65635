// Draws one row of the annotated source.
import { h } from "../dom.js";
import { formatCount, UNKNOWN } from "../format.js";
import { capitalized, COUNT_COLUMNS, COUNT_MEANINGS } from "../measure.js";
import { tierBar } from "../table/tiers.js";
import { cutIndex, markColumns } from "./marks.js";
import { countsOf, MAX_LINE_UNITS } from "./rows.js";

/** @import { Child } from "../dom.js" */
/** @import { Heat } from "./heat.js" */
/** @import { Column } from "./marks.js" */
/** @import { Row } from "./rows.js" */

const EXCERPT_BEFORE_UNITS = 32;
const EXCERPT_AFTER_UNITS = 96;
const MAX_LISTED_COLUMNS = 6;

/** @param {Heat} heat @param {string} caption */
export function headRow(heat, caption) {
  const counts = COUNT_COLUMNS.map((name) =>
    h(
      "span",
      { class: name === heat.count ? "number ranked" : "number", title: COUNT_MEANINGS[name] },
      capitalized(name),
    ),
  );
  return h(
    "div",
    { class: "row head" },
    h(
      "div",
      { class: "gutter" },
      counts,
      h("span", { class: "tiers" }, "Tier"),
      h("span", { class: "line-number" }, "Line"),
    ),
    h("span", { class: "origin", title: caption }, caption),
  );
}

/** @param {Row} row @param {Heat} heat */
export function drawRow(row, heat) {
  const counts = countsOf(row);
  const cells = COUNT_COLUMNS.map((name) => {
    const amount = counts === null ? 0 : heat.measure.of(counts, name);
    const title = amount > 0 && `${capitalized(name)}: ${heat.measure.spelled(amount)}`;
    return h(
      "span",
      { class: name === heat.count ? "number ranked" : "number", title },
      amount > 0 && heat.measure.percent(amount),
    );
  });
  const number = {
    line: String(row.number ?? UNKNOWN),
    excerpt: row.type === "excerpt" && `:${row.column.column}`,
    note: null,
  }[row.type];
  return h(
    "div",
    {
      class: `row ${row.type}${counts === null ? "" : " sampled"}`,
      "data-line": row.type === "line" && row.number,
      "--heat": counts && heat.ofLine(counts),
    },
    h(
      "div",
      { class: "gutter" },
      cells,
      tierBar(row.type === "line" ? row.counts : null, heat),
      h("span", { class: "line-number" }, number),
    ),
    h("span", { class: "text" }, content(row, heat)),
  );
}

/** @param {Row} row @param {Heat} heat @returns {Child[]} */
function content(row, heat) {
  if (row.type === "note") {
    return [
      row.indent,
      h("span", { class: row.note.isWarning ? "vm warning" : "vm" }, h("b", {}, row.note.tag), ` ${row.note.text}`),
    ];
  }
  if (row.type === "excerpt") return excerpt(row.text, row.column, heat, EXCERPT_BEFORE_UNITS);
  const columns = row.counts?.columns ?? [];
  const inferred = row.counts?.inferred === true && h("span", { class: "badge" }, "inferred");
  if (row.number === null) return [h("span", { class: "aside" }, "In this file, with no line"), inferred];
  if (row.text === null)
    return [
      row.counts?.functions.map((name) => name ?? "(anonymous)").join(", ") ?? null,
      ...columnChips(columns, heat, null),
      inferred,
    ];
  const end = cutIndex(row.text, MAX_LINE_UNITS);
  if (end < row.text.length) {
    return [
      ...marked(row.text, columns, heat, 0, end),
      h("span", { class: "aside" }, `… ${formatCount(row.text.length - end)} more characters`),
      inferred,
    ];
  }
  const unplaced = columns.filter(({ text_index }) => text_index === null || text_index >= end);
  return [...marked(row.text, columns, heat, 0, end), ...columnChips(unplaced, heat, end + 1), inferred];
}

/** @param {string} text @param {Column} column @param {Heat} heat @param {number} beforeUnits @returns {Child[]} */
export function excerpt(text, column, heat, beforeUnits) {
  if (column.text_index === null) return [h("span", { class: "aside" }, "past the end of the line")];
  const start = cutIndex(text, column.text_index - beforeUnits);
  return [
    start > 0 && "…",
    ...marked(text, [column], heat, start, cutIndex(text, column.text_index + EXCERPT_AFTER_UNITS)),
  ];
}

/** @param {string} text @param {Column[]} columns @param {Heat} heat @param {number} start @param {number} end */
function marked(text, columns, heat, start, end) {
  return markColumns(text, columns, start, end).map((piece) =>
    piece.column === null ? piece.text : mark(piece.column, heat, piece.text),
  );
}

/** @param {Column[]} columns @param {Heat} heat @param {number | null} endColumn Past the text, where V8 puts a return. */
function columnChips(columns, heat, endColumn) {
  /** @param {Column} column */
  const label = ({ column }) => (column === endColumn ? "end of line" : `column ${column}`);
  return columns
    .toSorted((a, b) => heat.amountOf(b) - heat.amountOf(a))
    .slice(0, MAX_LISTED_COLUMNS)
    .map((column) => h("span", { class: "column-chip" }, mark(column, heat, label(column))));
}

/** A column with none of the chosen count, such as a call with only a total, is just underlined. @param {Column} column @param {Heat} heat @param {string} text */
function mark(column, heat, text) {
  const warmth = heat.ofColumn(column);
  const title = `Column ${column.column}: ${COUNT_COLUMNS.map((name) => `${name} ${heat.measure.percent(heat.measure.of(column, name))}`).join(", ")}`;
  return h(
    "mark",
    {
      class: warmth === 0 ? "cold" : warmth === 1 && "hottest",
      "data-column": column.column,
      "--heat": Math.sqrt(warmth),
      title,
    },
    text,
  );
}

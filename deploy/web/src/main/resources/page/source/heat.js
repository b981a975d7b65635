// How hot each part of a file is, relative to the file's hottest.
import { tierColours } from "../table/tiers.js";
import { countsOf, sampledIndexes } from "./rows.js";

/** @import { Counts, Source } from "#api" */
/** @import { CountName, Measure } from "../measure.js" */
/** @import { Row } from "./rows.js" */
/** @typedef {ReturnType<typeof heatOf>} Heat */

/** @param {Source} source @param {Row[]} rows @param {Measure} measure @param {CountName} count */
export function heatOf(source, rows, measure, count) {
  /** @param {Counts | null} counts */
  const amountOf = (counts) => (counts === null ? 0 : measure.of(counts, count));
  /** @param {Counts[]} all */
  const largestOf = (all) => all.reduce((largest, counts) => Math.max(largest, amountOf(counts)), 0) || 1;
  const hottestLine = largestOf(source.lines);
  const hottestColumn = largestOf(source.lines.flatMap(({ columns }) => columns));
  const sampled = sampledIndexes(rows);
  /** @param {number} index */
  const totalAt = (index) => countsOf(rows[index])?.total ?? 0;
  return {
    measure,
    count,
    amountOf,
    sampled,
    /** Row indexes. Samples with no line are no place to open a file at. */
    hottestFirst: sampled
      .filter((index) => rows[index].number !== null)
      .sort((a, b) => amountOf(countsOf(rows[b])) - amountOf(countsOf(rows[a])) || totalAt(b) - totalAt(a)),
    /** @param {Counts | null} counts */
    ofLine: (counts) => amountOf(counts) / hottestLine,
    /** @param {Counts} counts */
    ofColumn: (counts) => amountOf(counts) / hottestColumn,
    tierColour: tierColours(source.lines),
  };
}

// The layout of two texts side by side: which rows of the diff stand at a line, and which lines are folded away.

/** @import { DiffRow, DiffSource } from "#api" */
/** @typedef {DiffSource["lines"][number] & { rows: DiffRow[] }} Line */
/** @typedef {{ start: number, end: number, isFolded: boolean }} Run */

const CONTEXT_LINES = 5;
const MIN_FOLDED_LINES = 8;

/** A row with no samples in the selection has the base's place. @param {DiffRow} row */
export function isOfBase(row) {
  return row.samples === 0;
}

/** @param {DiffSource["lines"]} lines @returns {(row: DiffRow) => number | null} The index of a row's line. */
export function lineFinder(lines) {
  const inBase = new Map(lines.map(({ base_line }, index) => [base_line, index]));
  const inSelection = new Map(lines.map(({ line }, index) => [line, index]));
  return (row) => {
    const line = row.line ?? (row.file === row.function_file ? row.function_line : null);
    return line === null ? null : ((isOfBase(row) ? inBase : inSelection).get(line) ?? null);
  };
}

/** @param {Pick<DiffSource, "lines" | "rows">} source @returns {Line[]} */
export function withRows({ lines, rows }) {
  const indexOf = lineFinder(lines);
  const placed = lines.map((line) => ({ ...line, rows: /** @type {DiffRow[]} */ ([]) }));
  for (const row of rows) {
    // Samples with no line are no change of the function's first line.
    const index = row.line === null && row.compared === null ? null : indexOf(row);
    if (index !== null) placed[index].rows.push(row);
  }
  return placed;
}

/** The rows that a line's figures add up. Totals overlap, so the one that changed most stands alone. @param {DiffRow[]} rows @param {boolean} areTotals */
export function countedRows(rows, areTotals) {
  return areTotals ? rows.toSorted((a, b) => Math.abs(b.change) - Math.abs(a.change)).slice(0, 1) : rows;
}

/** It is noise if every part is. @param {{ change: number, noise: boolean | null }[]} parts */
export function sumOf(parts) {
  return { change: parts.reduce((sum, { change }) => sum + change, 0), noise: parts.every(({ noise }) => noise) };
}

/** Cuts lines into runs, of which the long ones far from any wanted line are folded. @param {boolean[]} wanted @returns {Run[]} */
export function foldRuns(wanted) {
  /** @type {Run[]} */
  const runs = [];
  let shownStart = 0;
  let quietStart = 0;
  for (let index = 0; index <= wanted.length; index++) {
    if (index < wanted.length && !wanted[index]) continue;
    const quietEnd = index === wanted.length ? index : index - CONTEXT_LINES;
    if (quietEnd - quietStart >= MIN_FOLDED_LINES) {
      runs.push(
        { start: shownStart, end: quietStart, isFolded: false },
        { start: quietStart, end: quietEnd, isFolded: true },
      );
      shownStart = quietEnd;
    }
    quietStart = index + 1 + CONTEXT_LINES;
  }
  runs.push({ start: shownStart, end: wanted.length, isFolded: false });
  return runs.filter(({ start, end }) => start < end);
}

/** Cuts a line before and after the words in which it differs from another. @param {string} text @param {string} other */
export function splitAtEdit(text, other) {
  const [own, others] = [text, other].map((line) => line.match(/[\p{L}\p{N}_]+|\s+|./gsu) ?? []);
  const shorter = Math.min(own.length, others.length);
  let head = 0;
  while (head < shorter && own[head] === others[head]) head++;
  let tail = 0;
  while (head + tail < shorter && own.at(-1 - tail) === others.at(-1 - tail)) tail++;
  return [own.slice(0, head), own.slice(head, own.length - tail), own.slice(own.length - tail)].map((words) =>
    words.join(""),
  );
}

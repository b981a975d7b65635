// A file as rows of one height, so that any of them is found by arithmetic and only those in sight need drawing.
import { notesOf } from "./notes.js";

/** @import { Counts, Source, SourceLine } from "#api" */
/** @import { Column } from "./marks.js" */
/** @import { Note } from "./notes.js" */
/**
 * @typedef {{ type: "line", number: number | null, text: string | null, counts: SourceLine | null }
 *   | { type: "excerpt", number: number, text: string, column: Column }
 *   | { type: "note", number: number | null, indent: string, note: Note }} Row
 */

/** A longer line is cut, and each of its sampled columns gets a row with the text around it. */
export const MAX_LINE_UNITS = 240;

const MAX_INDENT_UNITS = 40;

/** Lines with samples and no text, as past the end of a file that has changed, still get a row. @param {Pick<Source, "text" | "lines">} source */
export function buildRows({ text, lines }) {
  /** @type {Row[]} */
  const rows = [];
  const texts = text ?? [];
  let plainCount = 0;
  /** @param {number} endCount */
  const addPlainLines = (endCount) => {
    for (; plainCount < Math.min(endCount, texts.length); plainCount++) {
      rows.push({ type: "line", number: plainCount + 1, text: texts[plainCount], counts: null });
    }
  };
  for (const counts of lines) {
    const notes = notesOf(counts);
    if (counts.total === 0 && notes.length === 0) continue;
    const number = counts.line;
    addPlainLines(number === null ? texts.length : number - 1);
    const lineText = number === null ? null : (texts[number - 1] ?? null);
    rows.push({ type: "line", number, text: lineText, counts });
    plainCount = number ?? plainCount;
    if (number !== null && lineText !== null && lineText.length > MAX_LINE_UNITS) {
      for (const column of counts.columns) rows.push({ type: "excerpt", number, text: lineText, column });
    }
    const indent = /^\s*/.exec(lineText?.slice(0, MAX_INDENT_UNITS) ?? "")?.[0] ?? "";
    for (const note of notes) rows.push({ type: "note", number, indent, note });
  }
  addPlainLines(texts.length);
  return rows;
}

/** @param {Row} row @returns {Counts | null} */
export function countsOf(row) {
  if (row.type === "note") return null;
  return row.type === "line" ? row.counts : row.column;
}

/** @param {Row} row @param {string | null} name */
export function isOfFunction(row, name) {
  return name !== null && row.type === "line" && row.counts?.functions.includes(name) === true;
}

/** The indexes of the rows with samples. A long line leaves its place to its excerpts. @param {Row[]} rows */
export function sampledIndexes(rows) {
  const indexes = [];
  for (let index = 0; index < rows.length; index++) {
    const hasExcerpts = rows[index].type === "line" && rows[index + 1]?.type === "excerpt";
    if (countsOf(rows[index]) !== null && !hasExcerpts) indexes.push(index);
  }
  return indexes;
}

/** The row that a link means, or the next that there is; null for none. @param {Row[]} rows @param {number} line @param {number | null} column */
export function indexOfPlace(rows, line, column) {
  const lineIndex = rows.findIndex(({ number }) => number !== null && number >= line);
  if (lineIndex === -1) return null;
  for (let index = lineIndex + 1; column !== null && index < rows.length; index++) {
    const row = rows[index];
    if (row.type !== "excerpt") break;
    if (row.column.column >= column) return index;
  }
  return lineIndex;
}

/** The next line that has the text, in any case, going round the end. @param {Row[]} rows @param {string} text @param {number} afterIndex */
export function indexOfText(rows, text, afterIndex) {
  const wanted = text.toLowerCase();
  for (let step = 1; step <= rows.length; step++) {
    const index = (afterIndex + step) % rows.length;
    const row = rows[index];
    if (row.type === "line" && row.text?.toLowerCase().includes(wanted)) return index;
  }
  return null;
}

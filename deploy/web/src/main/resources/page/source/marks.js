// Where a line's sampled columns fall in its text. A mark covers the expression there, or one token if no end is known.

/** @import { SourceLine } from "#api" */
/** @typedef {SourceLine["columns"][number]} Column */
/** @typedef {{ text: string, column: Column | null }} Piece */

const MAX_TOKEN_UNITS = 60;
const TOKEN = /^(?:(?:\.|->)?[\p{L}\p{N}_$#]+|[-+*/%&|^<>=!?~]+|.)/su;

/**
 * Cuts `text[start, end)` into pieces, of which those at a sampled column are marks. An expression within another
 * interrupts the outer one's mark.
 * @param {string} text @param {Column[]} columns In order.
 * @returns {Piece[]}
 */
export function markColumns(text, columns, start = 0, end = text.length) {
  const placed = columns.flatMap((column) => {
    const index = column.text_index;
    return index !== null && index >= start && index < end ? [{ column, index }] : [];
  });
  /** @type {Piece[]} */
  const pieces = [];
  /** @type {{ column: Column, end: number }[]} The innermost last. */
  const open = [];
  let done = start;
  /** @param {number} index */
  const cutUpTo = (index) => {
    while (done < index) {
      while ((open.at(-1)?.end ?? end) <= done) open.pop();
      const next = Math.min(index, open.at(-1)?.end ?? end);
      pieces.push({ text: text.slice(done, next), column: open.at(-1)?.column ?? null });
      done = next;
    }
  };
  placed.forEach(({ column, index }, order) => {
    cutUpTo(index);
    const limit = Math.min(placed[order + 1]?.index ?? end, index + MAX_TOKEN_UNITS);
    const tokenEnd = index + (TOKEN.exec(text.slice(index, limit))?.[0].length ?? 0);
    open.push({ column, end: column.text_end === null ? tokenEnd : cutIndex(text, column.text_end) });
  });
  cutUpTo(end);
  return pieces;
}

/** The nearest place to cut at or before an index, which is never inside a surrogate pair. @param {string} text @param {number} index */
export function cutIndex(text, index) {
  if (index <= 0) return 0;
  if (index >= text.length) return text.length;
  return (text.charCodeAt(index) & 0xfc00) === 0xdc00 ? index - 1 : index;
}

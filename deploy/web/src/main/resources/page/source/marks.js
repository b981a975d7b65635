// Where a line's sampled columns fall in its text. A runtime gives only a start, so a mark covers the token there.

/** @import { SourceLine } from "#api" */
/** @typedef {SourceLine["columns"][number]} Column */
/** @typedef {{ text: string, column: Column | null }} Piece */

const MAX_TOKEN_UNITS = 60;
const TOKEN = /^(?:(?:\.|->)?[\p{L}\p{N}_$#]+|[-+*/%&|^<>=!?~]+|.)/su;

/**
 * Cuts `text[start, end)` into pieces, of which those at a sampled column are marks.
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
  let done = start;
  placed.forEach(({ column, index }, order) => {
    const limit = Math.min(placed[order + 1]?.index ?? end, index + MAX_TOKEN_UNITS);
    if (index < done || limit <= index) return;
    const token = TOKEN.exec(text.slice(index, limit))?.[0] ?? "";
    if (index > done) pieces.push({ text: text.slice(done, index), column: null });
    pieces.push({ text: token, column });
    done = index + token.length;
  });
  if (done < end) pieces.push({ text: text.slice(done, end), column: null });
  return pieces;
}

/** The nearest place to cut at or before an index, which is never inside a surrogate pair. @param {string} text @param {number} index */
export function cutIndex(text, index) {
  if (index <= 0) return 0;
  if (index >= text.length) return text.length;
  return (text.charCodeAt(index) & 0xfc00) === 0xdc00 ? index - 1 : index;
}

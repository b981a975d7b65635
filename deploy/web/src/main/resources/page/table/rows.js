// What the tables of counts and of changes share: keys, and the way to more rows.
import { h, onKeys } from "../dom.js";
import { formatCount } from "../format.js";
import { amend } from "../router.js";
import { positiveInteger } from "../state.js";

/** @import { State } from "../state.js" */

const DEFAULT_ROWS = 200;
const MAX_ROWS = 5000; // More would make the page slow, and a search finds any row.

/** @param {State} state */
export function rowLimit(state) {
  return Math.min(MAX_ROWS, positiveInteger(state.limit) ?? DEFAULT_ROWS);
}

/** @param {number} shownCount @param {number} rowCount */
export function moreRows(shownCount, rowCount) {
  if (shownCount >= rowCount) return null;
  const onclick = () => amend({ limit: String(Math.min(MAX_ROWS, shownCount * 5)) });
  return h(
    "p",
    { class: "more" },
    `The first ${formatCount(shownCount)} of ${formatCount(rowCount)} rows.`,
    shownCount < MAX_ROWS && h("button", { onclick, "data-key": "more" }, "Show more"),
  );
}

/**
 * A table's body that is one stop for Tab. The arrows select a row, and Enter follows its link.
 * @param {HTMLTableRowElement[]} rows @param {(index: number) => void} onSelect Called for the reader's own choices.
 */
export function selectableBody(rows, onSelect) {
  const element = h("tbody", {}, rows);
  let selectedIndex = 0;
  for (const link of element.querySelectorAll("a")) link.tabIndex = -1;

  /** @param {number} index */
  function mark(index) {
    const previous = rows[selectedIndex];
    selectedIndex = index;
    Object.assign(rows[index], { tabIndex: 0, ariaCurrent: "true" }).dataset.key = "row";
    if (previous !== rows[index]) {
      // A row that loses its tabindex drops the focus, so that is handed on first.
      if (previous === document.activeElement) rows[index].focus({ preventScroll: true });
      for (const name of ["tabindex", "aria-current", "data-key"]) previous.removeAttribute(name);
    }
    return rows[index];
  }

  /** @param {number} index */
  function choose(index) {
    mark(Math.max(0, Math.min(rows.length - 1, index)));
    rows[selectedIndex].focus({ preventScroll: true });
    rows[selectedIndex].scrollIntoView({ block: "nearest" });
    onSelect(selectedIndex);
  }

  rows.forEach((row, index) => row.addEventListener("click", () => choose(index)));
  onKeys(element, {
    ArrowDown: () => choose(selectedIndex + 1),
    ArrowUp: () => choose(selectedIndex - 1),
    Home: () => choose(0),
    End: () => choose(rows.length - 1),
    Enter: () => rows[selectedIndex].querySelector("a")?.click(),
  });
  mark(0);
  return { element, mark };
}

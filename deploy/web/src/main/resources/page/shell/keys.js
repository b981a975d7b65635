// The keys that work everywhere, and the list of all keys. A test presses each one that is listed here or in docs/web.md.
import { byId, h, onKeys } from "../dom.js";
import { currentState, go } from "../router.js";
import { onTab, VIEWS } from "../state.js";

/** Spaces part the keys of one entry. */
const KEYS = {
  Everywhere: [
    ["0 1 2 3 4 5 6 7 8", "Switch the view"],
    ["/", "Search, in a view that can"],
    [".", "Focus the view"],
    ["r", "Refresh"],
    ["?", "Show these keys"],
  ],
  Timeline: [
    ["← → Home End", "Move"],
    ["Shift", "Select while moving"],
    ["Enter", "Show the selected range"],
    ["Esc", "Drop the selection"],
  ],
  "Flame graph": [
    ["← → ↑ ↓", "Move between frames"],
    ["Enter", "Zoom in, or unfold"],
    ["Esc", "Zoom out"],
    ["s", "Open the source"],
  ],
  Tables: [
    ["↑ ↓ Home End", "Select a row"],
    ["Enter", "Open the source"],
  ],
  Source: [
    ["↑ ↓", "Previous or next line with counts"],
    ["n p", "Next or previous by heat"],
  ],
};

export function keyList() {
  return Object.entries(KEYS).flatMap(([title, entries]) => [
    h("h3", {}, title),
    h(
      "dl",
      { class: "keys", "aria-label": title },
      entries.flatMap(([keys, action]) => [
        h(
          "dt",
          {},
          keys.split(" ").map((key) => h("kbd", {}, key)),
        ),
        h("dd", {}, action),
      ]),
    ),
  ]);
}

/** Focuses the part of the view that takes its keys. */
export function focusView() {
  const main = byId("view");
  /** @type {HTMLElement} */ (main.querySelector("[tabindex='0']") ?? main).focus();
}

/** @param {() => void} refresh */
export function startShortcuts(refresh) {
  /** @param {number} index */
  const open = (index) => {
    go(onTab(currentState(), VIEWS[index]));
    focusView();
  };
  onKeys(document.documentElement, {
    ...Object.fromEntries(VIEWS.map((_, index) => [index, () => open(index)])),
    "/": () => /** @type {HTMLElement | null} */ (document.querySelector("input[type=search]"))?.focus(),
    ".": focusView,
    "?": () => byId("keys").togglePopover(),
    r: refresh,
  });
}

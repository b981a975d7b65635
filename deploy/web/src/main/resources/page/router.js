// Keeps the state in the address bar, so that sharing and the back button need nothing more.
import { formatState, parseState } from "./state.js";

/** @import { State } from "./state.js" */

const changes = new EventTarget();

export function currentState() {
  return parseState(location.search);
}

/** Makes a step that the back button undoes. @param {Partial<State>} change */
export function go(change) {
  move(change, "pushState");
}

/** For what changes with each key press, and so would flood the browser's history. @param {Partial<State>} change */
export function amend(change) {
  move(change, "replaceState");
}

/** @param {Partial<State>} change @param {"pushState" | "replaceState"} method */
function move(change, method) {
  const state = currentState();
  const search = formatState({ ...state, ...change });
  if (search === formatState(state)) return;
  history[method](null, "", search);
  changes.dispatchEvent(new Event("change"));
}

/** @param {() => void} onChange */
export function startRouter(onChange) {
  changes.addEventListener("change", onChange);
  addEventListener("popstate", onChange);
  document.addEventListener("click", (event) => {
    const href = event.target instanceof Element && event.target.closest("a")?.getAttribute("href");
    if (!href || !href.startsWith("?") || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(parseState(href));
  });
}

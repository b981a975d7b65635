// The links between the views.
import { byId, fill, h } from "../dom.js";
import { splitPath } from "../site.js";
import { formatState, inView, VIEWS } from "../state.js";

/** @import { State } from "../state.js" */

const TITLES = {
  flame: "Flame graph",
  lines: "Lines",
  functions: "Functions",
  files: "Files",
  source: "Source",
  diff: "Diff",
};

/** Draws the tabs, and names the page for the browser's history. @param {State} state */
export function drawTabs(state) {
  const tabs = VIEWS.map((view) =>
    h(
      "a",
      { href: formatState(inView(state, view)), "aria-current": view === state.view && "page", "data-key": view },
      TITLES[view],
    ),
  );
  fill(byId("tabs"), tabs);
  const subject = state.file === null ? TITLES[state.view] : splitPath(state.file).name;
  document.title = [subject, state.service, "Hotline"].filter(Boolean).join(" · ");
}

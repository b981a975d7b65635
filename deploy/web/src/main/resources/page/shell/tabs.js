// The links between the views.
import { byId, fill, h } from "../dom.js";
import { splitPath } from "../site.js";
import { formatState, onTab, VIEWS } from "../state.js";

/** @import { State } from "../state.js" */

const TITLES = {
  overview: "Overview",
  flame: "Flame graph",
  lines: "Lines",
  functions: "Functions",
  files: "Files",
  source: "Source",
  diff: "Diff",
  packages: "Packages",
  who: "Who",
};

/** Draws the tabs, and names the page for the browser's history. @param {State} state @param {number} serviceCount */
export function drawTabs(state, serviceCount) {
  const tabs = VIEWS.filter((view) => view !== "overview" || serviceCount > 1).map((view) =>
    h(
      "a",
      { href: formatState(onTab(state, view)), "aria-current": view === state.view && "page", "data-key": view },
      TITLES[view],
    ),
  );
  fill(byId("tabs"), tabs);
  const subject = state.file === null ? TITLES[state.view] : splitPath(state.file).name;
  document.title = [subject, state.service, "Hotline"].filter(Boolean).join(" · ");
}

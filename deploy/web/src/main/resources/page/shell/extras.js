// What belongs to no view: refreshing, downloads, the theme, and the keys that work everywhere.
import { iconButton, popover } from "../controls.js";
import { byId, fill, h, onKeys } from "../dom.js";
import { currentState, go } from "../router.js";
import { formatQuery, inView, selectionQuery, VIEWS } from "../state.js";

const KEYS = {
  Everywhere: [
    ["1 – 6", "Switch the view"],
    ["/", "Search"],
    [".", "Focus the view"],
    ["r", "Refresh"],
    ["?", "Show these keys"],
  ],
  Timeline: [
    ["← →", "Move; with Shift, select"],
    ["Enter", "Show the selected range"],
  ],
  "Flame graph": [
    ["← → ↑ ↓", "Move between frames"],
    ["Enter", "Zoom in"],
    ["Esc", "Zoom out"],
    ["s", "Open the source"],
  ],
  Tables: [
    ["↑ ↓", "Select a row"],
    ["Enter", "Open the source"],
  ],
  Source: [
    ["↑ ↓", "Previous or next line with samples"],
    ["n p", "Next or previous by heat"],
  ],
};

const EXPORTS = [
  ["pprof", "pprof", "Stacks, for go tool pprof and go build -pgo"],
  ["folded", "Folded", "Stacks, for flamegraph.pl and speedscope"],
  ["csv", "CSV", "Lines, for a spreadsheet"],
  ["parquet", "Parquet", "Lines over time, for a database"],
];

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @param {() => void} refresh */
export function drawExtras(refresh) {
  const sections = Object.entries(KEYS).flatMap(([title, keys]) => [
    h("h3", {}, title),
    h(
      "dl",
      { class: "keys" },
      keys.flatMap(([key, action]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, action)]),
    ),
  ]);
  const [help, panel] = popover("keys", ["?"], sections);
  Object.assign(help, { className: "icon", title: "Keys", ariaLabel: "Keys" });
  fill(
    byId("extras"),
    iconButton("↻", "Refresh", refresh),
    downloads(),
    iconButton("◐", "Light or dark", toggleTheme),
    help,
    panel,
  );
  document.documentElement.dataset.theme = withStorage((storage) => storage.getItem("theme")) ?? "";
}

function downloads() {
  const list = h("dl", { class: "keys" });
  const [button, panel] = popover("downloads", ["⤓"], [h("h3", {}, "Download the selection"), list]);
  Object.assign(button, { className: "icon", title: "Download", ariaLabel: "Download" });
  panel.addEventListener("beforetoggle", () =>
    fill(
      list,
      EXPORTS.flatMap(([format, name, use]) => {
        const href = `api/export?${formatQuery({ ...selectionQuery(currentState()), format })}`;
        return [h("dt", {}, h("a", { href, download: true }, name)), h("dd", {}, use)];
      }),
    ),
  );
  return [button, panel];
}

/** Toggling back to the system's theme follows the system again. */
function toggleTheme() {
  const { dataset } = document.documentElement;
  const other = prefersDark.matches ? "light" : "dark";
  const theme = dataset.theme === other ? "" : other;
  dataset.theme = theme;
  withStorage((storage) => storage.setItem("theme", theme));
  dispatchEvent(new Event("themechange"));
}

/** @template T @param {(storage: Storage) => T} use */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // A browser that blocks cookies refuses storage too.
  }
}

/** @param {() => void} refresh */
export function startShortcuts(refresh) {
  /** @param {string} selector */
  const focus = (selector) => /** @type {HTMLElement | null} */ (document.querySelector(selector))?.focus();
  prefersDark.addEventListener("change", () => dispatchEvent(new Event("themechange")));
  onKeys(document.documentElement, {
    ...Object.fromEntries(VIEWS.map((view, index) => [index + 1, () => go(inView(currentState(), view))])),
    "/": () => focus("input[type=search]"),
    ".": () => focus("main [tabindex='0']"),
    "?": () => byId("keys").togglePopover(),
    r: refresh,
  });
}

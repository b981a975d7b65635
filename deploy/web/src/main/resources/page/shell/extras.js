// What belongs to no view: refreshing, downloads, the theme and the help.
import { iconButton, popover } from "../controls.js";
import { byId, fill, h } from "../dom.js";
import { formatMoment } from "../time.js";
import { downloads } from "./downloads.js";
import { keyList } from "./keys.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @param {() => void} refresh */
export function drawExtras(refresh) {
  const [help, panel] = popover("keys", ["?"], keyList());
  Object.assign(help, { className: "icon", title: "Keys", ariaLabel: "Keys" });
  const title = "Refresh. Until then, the page counts only what had arrived by this time.";
  fill(
    byId("extras"),
    h(
      "button",
      { class: "refresh", title, "aria-label": "Refresh", onclick: refresh },
      h("span", { id: "as-of" }),
      "↻",
    ),
    downloads(),
    iconButton("◐", "Light or dark", toggleTheme),
    help,
    panel,
  );
  document.documentElement.dataset.theme = withStorage((storage) => storage.getItem("theme")) ?? "";
  prefersDark.addEventListener("change", () => dispatchEvent(new Event("themechange")));
}

/** @param {number} millis */
export function drawSnapshotTime(millis) {
  byId("as-of").textContent = formatMoment(millis);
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

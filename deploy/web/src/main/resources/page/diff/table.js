// The diff's rows.
import { h } from "../dom.js";
import { formatPoints, formatShare, plural, UNKNOWN } from "../format.js";
import { functionTag, locationLink } from "../site-parts.js";
import { locationOf, sourceState } from "../site.js";
import { formatState } from "../state.js";
import { selectableBody } from "../table/rows.js";
import { baseState } from "./bases.js";
import { directionOf, gaugesOf, signed } from "./costs.js";
import { isOfBase } from "./lines.js";

/** @import { Diff, DiffRow } from "#api" */
/** @import { State } from "../state.js" */

const WHY_WHOLE = "Its lines cannot be paired for sure, so they are summed";

/** @param {State} state @param {Diff} diff @param {"line" | "function" | "package"} by @param {(index: number) => void} onSelect */
export function changeTable(state, diff, by, onSelect) {
  const largest = Math.max(...diff.rows.map(({ change }) => Math.abs(change))) || 1;
  const inBase = baseState(state, diff.base_selection);
  const gauge = gaugesOf(diff).at(0);
  /** @param {number} share @param {number} samples */
  const side = (share, samples) =>
    h(
      "td",
      { class: `number side${samples === 0 ? " zero" : ""}`, title: plural(samples, "sample") },
      formatShare(share),
    );
  /** @param {Node} place @param {Node} name */
  const inOrder = (place, name) => (by === "line" ? [place, name] : [name, place]);
  const rows = diff.rows.map((row) => {
    const cost = gauge?.of(row);
    return h(
      "tr",
      { class: directionOf(row), title: locationOf(row) },
      h("td", { class: "number change" }, formatPoints(row.change)),
      h(
        "td",
        { class: "number muted margin" },
        row.margin === null ? UNKNOWN : `±${formatPoints(row.margin).replace("+", "")}`,
      ),
      h(
        "td",
        { class: "balance", "--fill": Math.abs(row.change) / largest },
        h("i"),
        row.noise && h("span", {}, cost?.noise === false ? "same share" : "noise"),
      ),
      side(row.base_share, row.base_samples),
      side(row.share, row.samples),
      gauge && cost
        ? h(
            "td",
            {
              class: `number cost figure ${directionOf(cost)}`,
              title: `${gauge.format(cost.base)} → ${gauge.format(cost.selection)}`,
            },
            signed(cost.change, gauge.format),
          )
        : null,
      inOrder(
        h(
          "td",
          { class: "name" },
          isOfBase(row) ? locationLink(inBase, { ...row, ...row.base_position }) : locationLink(state, row),
        ),
        h("td", { class: "name" }, nameWithBadges(row, inBase)),
      ),
    );
  });
  const head = h(
    "tr",
    {},
    h("th", { class: "number brief", title: "Of the share of the whole, in percentage points" }, "Change, pp"),
    h("th", { class: "number brief margin", title: "The largest change that sampling noise explains" }, "Noise"),
    h("th", { class: "balance", "aria-label": "Size of the change" }),
    h("th", { class: "number brief side" }, "Base"),
    h("th", { class: "number brief side" }, "Selection"),
    gauge ? h("th", { class: "number brief cost", title: "The absolute change" }, `Δ ${gauge.name}`) : null,
    inOrder(h("th", { class: "name" }, "Location"), h("th", { class: "name" }, "Function")),
  );
  const body = selectableBody(rows, onSelect);
  return {
    element: h("table", { class: "rows" }, h("thead", {}, head), body.element),
    /** @param {number} index */
    mark(index) {
      body.mark(index);
      if (index > 0) rows[index].scrollIntoView({ block: "nearest" });
    },
  };
}

/** @param {DiffRow} row @param {State} inBase */
function nameWithBadges(row, inBase) {
  const name = functionTag(row);
  if (row.compared !== null)
    name.append(h("span", { class: "badge", title: row.compared === "whole function" && WHY_WHOLE }, row.compared));
  const earlier = row.base_position && sourceState(inBase, { ...row, ...row.base_position });
  if (earlier) {
    const text = row.base_line === null ? "base" : `was line ${row.base_line}`;
    name.append(h("a", { class: "badge", href: formatState(earlier), title: "Open the base's source" }, text));
  }
  return name;
}

// The hottest lines, functions, files or groups, beside the callers and callees of the selected one.
import { searchBox, segments } from "../controls.js";
import { fill, h } from "../dom.js";
import { plural, shareOf } from "../format.js";
import { capitalized, COUNT_COLUMNS, COUNT_MEANINGS, COUNTS, measureOf } from "../measure.js";
import { amend, go } from "../router.js";
import { action, message } from "../shell/messages.js";
import { fileTag, functionTag, kindTag, locationLink } from "../site-parts.js";
import { locationOf, nameOf } from "../site.js";
import { oneOf, selectionQuery } from "../state.js";
import { createCalls } from "./calls.js";
import { countTiles } from "./counts.js";
import { moreRows, rowLimit, selectableBody } from "./rows.js";
import { tierBar, tierColours, tierList } from "./tiers.js";

/** @import { Top } from "#api" */
/** @import { State } from "../state.js" */
/** @import { View } from "../view.js" */
/** @import { TierScale } from "./tiers.js" */
/** @typedef {Top["rows"][number]} Row */
/** @typedef {(typeof SORTS)[number]} Sort */
/** @typedef {"line" | "function" | "file" | "package" | "module" | "service"} Grain */

const SORTS = /** @type {const} */ ([...COUNTS, "location", "function"]);
const ROW_ID = /^[0-9a-f]{16}$/;
const COLLATOR = new Intl.Collator("en", { numeric: true });

/** @param {Grain[]} grains The first is the default. @returns {View} */
export function createTableView(grains) {
  const grain = h("div");
  const search = searchBox(`Search ${grains[0]}s`, (text) => amend({ search: text, row: null }));
  const tally = h("span", { class: "muted", role: "status" });
  const scroller = h("div", { class: "scroller" });
  const subject = h("div");
  const calls = createCalls();
  const panel = h("aside", { "aria-label": "The selected row" }, subject, calls.element);
  /** @type {{ top: Top, sort: Sort, rows: Row[], scale: TierScale, mark: (index: number) => HTMLElement, panelKey: string } | null} */
  let drawn = null;
  let shownKey = "";

  /** @param {State} state @param {Top} top @param {Row[]} beyond The selected row, if it is too cold to be among the top's. */
  function draw(state, top, beyond) {
    const by = oneOf(state.by, grains);
    const choices = grains.map((value) => ({ text: `By ${value}`, value, chosen: value === by }));
    fill(grain, grains.length > 1 && segments("A row is", choices, (value) => go({ by: value, row: null })));
    search.show(state.search);
    tally.textContent = plural(top.row_count, by);
    panel.hidden = top.rows.length === 0;
    if (top.rows.length === 0) {
      drawn = null;
      fill(
        scroller,
        message(`No ${by} matches`, "The search looks for plain text in all that a row shows.", [
          action("Clear the search", { ...state, search: null }),
        ]),
      );
      return;
    }
    const sort = oneOf(state.sort, SORTS);
    if (drawn?.top !== top || drawn.sort !== sort || beyond.some((row) => !drawn?.rows.includes(row))) {
      const rows = [...inOrder(top.rows, sort), ...beyond];
      const scale = { measure: measureOf(top), count: oneOf(sort, COUNTS), tierColour: tierColours(rows) };
      const body = selectableBody(tableRows(state, rows, by, scale), (index) => amend({ row: rows[index].id }));
      fill(
        scroller,
        h("table", { class: `rows counted by-${by}` }, head(by, sort), body.element),
        moreRows(top.rows.length, top.row_count),
      );
      drawn = { top, sort, rows, scale, mark: body.mark, panelKey: "" };
    }
    const index = Math.max(
      0,
      drawn.rows.findIndex((row) => row.id === state.row),
    );
    const selected = drawn.rows[index];
    const panelKey = `${selected.id} ${state.skip}`;
    if (panelKey === drawn.panelKey) return;
    drawn.panelKey = panelKey;
    const element = drawn.mark(index);
    // A refresh, or more rows, leaves the reader where they were.
    if (selected.id !== shownKey) element.scrollIntoView({ block: "nearest" });
    shownKey = selected.id;
    fill(
      subject,
      h(
        "h2",
        {},
        by === "file"
          ? fileTag(state, selected)
          : [functionTag(selected), locationOf(selected) !== null && locationLink(state, selected)],
      ),
      countTiles(drawn.scale.measure, selected),
      selected.tiers.length > 1 && tierList(selected, drawn.scale),
    );
    calls.show(state, { by: groupingOf(by), row: selected.id });
  }

  return {
    tools: h("div", { class: "tools" }, tally, search.input, grain),
    body: h("div", { class: "split" }, scroller, panel),
    close: calls.close,
    async load({ state, reader }) {
      const query = {
        ...selectionQuery(state),
        by: groupingOf(oneOf(state.by, grains)),
        sort: oneOf(state.sort, COUNTS),
        search: state.search,
      };
      const top = await reader.get("top", { ...query, limit: rowLimit(state) });
      const isBeyond = ROW_ID.test(state.row ?? "") && top.rows.every(({ id }) => id !== state.row);
      const beyond = isBeyond ? (await reader.get("top", { ...query, row: state.row })).rows : [];
      return { summary: top.summary, notices: top.notices, draw: () => draw(state, top, beyond) };
    },
  };
}

/** @param {Grain} by */
function groupingOf(by) {
  return by === "line" ? "position" : by;
}

/** The server sorts by counts. Names only order the hottest rows that it sent. @param {Row[]} rows @param {Sort} sort */
function inOrder(rows, sort) {
  if (sort === "location") return rows.toSorted((a, b) => COLLATOR.compare(locationOf(a) ?? "", locationOf(b) ?? ""));
  return sort === "function" ? rows.toSorted((a, b) => COLLATOR.compare(nameOf(a), nameOf(b))) : rows;
}

/** @param {Grain} by @param {Sort} sort */
function head(by, sort) {
  /** @param {Sort} name @param {string | null} meaning Of a count. */
  const sorter = (name, meaning) =>
    h(
      "th",
      {
        class: meaning && "number counts",
        title: meaning,
        "aria-sort": name === sort && (meaning ? "descending" : "ascending"),
      },
      h("button", { "data-key": name, onclick: () => go({ sort: name, row: null }) }, capitalized(name)),
    );
  const names = byGrain(by, sorter("location", null), sorter("function", null), h("th", { class: "code" }, "Code")) ?? [
    h("th", {}, capitalized(by)),
    h("th", { class: "code" }, "Type"),
  ];
  return h(
    "thead",
    {},
    h(
      "tr",
      {},
      COUNT_COLUMNS.map((name) => sorter(name, COUNT_MEANINGS[name])),
      names,
    ),
  );
}

/** What a row is comes first. Null for a group, which has only a name and a type. @param {Grain} by @param {Node} place @param {Node} name @param {Node} code */
function byGrain(by, place, name, code) {
  if (by === "file") return [place, code];
  if (by === "function") return [name, place, code];
  return by === "line" ? [place, name, code] : null;
}

/** @param {State} state @param {Row[]} rows @param {Grain} by @param {TierScale} scale */
function tableRows(state, rows, by, scale) {
  const { measure, count: ranked } = scale;
  const largest = Math.max(...rows.map((row) => measure.of(row, ranked)));
  return rows.map((row) => {
    const counts = COUNT_COLUMNS.map((name) => {
      const amount = measure.of(row, name);
      return h(
        "td",
        {
          class: `number${name === ranked ? " meter" : ""}${amount === 0 ? " zero" : ""}`,
          "--fill": name === ranked && shareOf(amount, largest),
        },
        h("span", { class: "amount" }, measure.brief(amount)),
        " ",
        h("span", { class: "share" }, measure.percent(amount)),
      );
    });
    const name = functionTag(row);
    for (const { reason, count } of row.deoptimizations)
      name.append(h("span", { class: "badge warning", title: plural(count, "time") }, reason));
    const place = by === "file" ? fileTag(state, row) : locationLink(state, row);
    return h(
      "tr",
      { title: locationOf(row) },
      counts,
      byGrain(
        by,
        h("td", {}, place),
        h("td", {}, name),
        h("td", { class: "code" }, row.kind === "unknown" ? kindTag(row) : tierBar(row, scale)),
      ) ?? [h("td", {}, name), h("td", { class: "code muted" }, row.group?.type ?? "")],
    );
  });
}
